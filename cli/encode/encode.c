/* pmukit encode: from event names to register values. */
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "offline/recipe.h"
#include "results/output.h"

typedef struct encode_settings {
    string_list events;
    uint64_t bits;
    target_options chip;
    output_options output;
} encode_settings;

/* Unless --bits chose, the snippet serves both widths and the compiler picks. */
static void write_both_widths(const encode_settings *settings, const char *events, recipe *made,
                              buffer *to)
{
    pmk_problem problem;
    bool is_arm = PMK_REG_SPACE(made->chip.maps[0].rows[0].reg) == PMK_SPACE_ARM;
    buffer_put(to, is_arm ? "#ifdef __aarch64__\n\n" : "#if __riscv_xlen == 64\n\n");
    write_snippet(made, to);
    recipe_free(made);
    buffer_put(to, "\n#else\n\n");
    if (recipe_make(made, &settings->chip, 32, events, &problem) == 0)
        write_snippet(made, to);
    else
        buffer_put(to,
                   "#error \"these events need 64-bit code; pmukit encode --bits 32 says why\"\n");
    buffer_put(to, "\n#endif\n");
}

static int encode(const encode_settings *settings, output *out, pmk_problem *problem)
{
    char *events = join_list(&settings->events);
    buffer text = {0};
    recipe made;
    int result = recipe_make(&made, &settings->chip, settings->bits, events, problem);
    if (result == 0 && strcmp(output_format(out), "json") == 0) {
        write_recipe_json(&made, &text);
    } else if (result == 0 && strcmp(output_format(out), "c") == 0) {
        write_snippet_heading(&made, &text);
        if (made.chip.has_two_widths && settings->bits == 0)
            write_both_widths(settings, events, &made, &text);
        else
            write_snippet(&made, &text);
    } else if (result == 0) {
        write_recipe_text(&made, &text);
    }
    output_text(out, text.text, text.length);
    recipe_free(&made);
    buffer_free(&text);
    free(events);
    return result;
}

static int run_encode(void *given, char **operands)
{
    const encode_settings *settings = given;
    pmk_problem problem;
    if (*operands != NULL) {
        note("encode takes its events after -e, as in: -e %s", *operands);
        return PMK_BAD_INPUT;
    }
    output *out = output_open(&settings->output, "text,json,c", stdout, &problem);
    int result = out != NULL ? encode(settings, out, &problem) : -1;
    result |= output_close(out, result == 0, &problem);
    return result == 0 ? 0 : complain(&problem);
}

static const option_row encode_rows[] = {
    {"event", 'e', OPTION_LIST, offsetof(encode_settings, events), "EVENT,...",
     "The events, separated by commas; the chip's usual ones by default"},
    {"bits", 0, OPTION_COUNT, offsetof(encode_settings, bits), "32|64",
     "AArch32 or AArch64, RV32 or RV64; the core's widest by default"},
    {0},
};

static const option_group encode_groups[] = {
    {encode_rows, 0},
    {chip_option_rows, offsetof(encode_settings, chip)},
    {output_option_rows, offsetof(encode_settings, output)},
    {0}};

const command encode_command = {
    .name = "encode",
    .summary = "Show the register writes that count some events",
    .usage = "--chip NAME [-e EVENT,...] [OPTION...]",
    .details = "It needs no hardware. Formats: text, json, and c for a C89 snippet.\n\n"
               "Examples:\n"
               "  pmukit encode --chip p1013 -e instructions,l1i-misses,l1d-misses\n"
               "  pmukit encode --chip cortex-r5 -e cycles,l1d-misses --format c -o counters.c\n",
    .groups = encode_groups,
    .settings_size = sizeof(encode_settings),
    .run = run_encode,
};
