/* pmukit decode: from register values to fields and event names. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "hosted/nearest.h"
#include "registers/mistakes.h"
#include "results/output.h"
#include "results/table.h"
#include "results/write_json.h"

typedef struct decode_settings {
    target_options chip;
    output_options output;
} decode_settings;

typedef struct decode_job {
    offline_chip chip;
    bool json;
    unsigned selected; /* by an earlier PMSELR */
    buffer text;
    string_list warnings;
} decode_job;

static void describe_unknown(const offline_chip *chip, pmk_text name, pmk_text typed,
                             pmk_problem *problem)
{
    pmk_nearest nearest;
    pmk_nearest_start(&nearest, name);
    pmk_describe(problem, PMK_BAD_INPUT, "no register '%.*s'", (int)typed.length, typed.at);
    for (const register_map *map = chip->maps; map != PMK_END(chip->maps, chip->map_count); map++) {
        const register_row *row = register_named(map, name);
        if (row != NULL) {
            pmk_problem_append(problem, "; did you mean %s.%s?", map->unit->name, row->name);
            return;
        }
        for (size_t index = 0; index < map->count; index++)
            pmk_nearest_offer(&nearest, map->rows[index].name);
    }
    if (!pmk_nearest_suggest(&nearest, problem))
        pmk_problem_append(problem, "; pmukit decode with no register lists them");
}

static void describe_ambiguous(const explanation *one, const explanation *other,
                               pmk_problem *problem)
{
    pmk_describe(problem, PMK_BAD_INPUT, "two units have a register %s: write", one->row->name);
    for (const explanation *each = one; each != NULL; each = each == one ? other : NULL) {
        buffer purpose = {0};
        write_purpose(&purpose, each);
        pmk_problem_append(problem, "%s %s.%s (%s: %s)", each == one ? "" : " or",
                           each->map->unit->name, each->row->name, each->map->unit->kind->title,
                           each->reserved == 0 && purpose.length > 0 ? purpose.text
                                                                     : each->row->help);
        buffer_free(&purpose);
    }
}

/* Explains [UNIT.]REGISTER=VALUE. */
static int read_operand(decode_job *job, const char *operand, explanation *made,
                        pmk_problem *problem)
{
    const char *equals = strchr(operand, '=');
    uint64_t value;
    if (equals == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT, "write [UNIT.]REGISTER=VALUE, not '%s'", operand);
    const char *digits = equals + 1 + strspn(equals + 1, " ");
    pmk_text typed = {operand, strcspn(operand, " =")};
    pmk_text unit = {operand, strcspn(operand, ".=")};
    bool has_unit = unit.length < typed.length;
    pmk_text name =
        has_unit ? (pmk_text){operand + unit.length + 1, typed.length - unit.length - 1} : typed;
    /* A leading zero is hex without its 0x far more often than it is octal. */
    if ((digits[0] == '0' && digits[1] != '\0' && pmk_name_letter(digits[1]) != 'x') ||
        !pmk_parse_unsigned(pmk_text_of(digits), 0, &value))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "'%s' is not a value: write hex with 0x, or decimal with no leading 0",
                        digits);
    made->row = NULL;
    for (size_t index = 0; index < job->chip.map_count; index++) {
        const register_map *map = &job->chip.maps[index];
        const register_row *row = register_named(map, name);
        explanation found;
        if (row == NULL || (has_unit && !pmk_same_name(unit, map->unit->name) &&
                            !pmk_same_name(unit, map->unit->kind->name)))
            continue;
        explain(&found, map, row, job->selected, value);
        if (made->row != NULL) {
            describe_ambiguous(made, &found, problem);
            return -1;
        }
        *made = found;
    }
    if (made->row == NULL) {
        describe_unknown(&job->chip, name, typed, problem);
        return -1;
    }
    if (value > UINT32_MAX && made->row->present <= UINT32_MAX)
        return pmk_fail(problem, PMK_BAD_INPUT, "%s has 32 bits, and %s has more", made->row->name,
                        digits);
    if (made->row->role == ROLE_SELECTOR)
        job->selected = (unsigned)value & 31;
    return 0;
}

static void write_event(buffer *to, const event_meaning *event)
{
    write_event_names(to, event);
    if (event->row != NULL && event->row->help != NULL)
        buffer_print(to, ": %s", event->row->help);
    else if (!event->is_none)
        buffer_put(to, ": the chip's manual says what it counts");
}

static void write_meaning(buffer *to, const field_value *of)
{
    if (of->of->kind == FIELD_EVENT) {
        write_event(to, &of->event);
        return;
    }
    buffer_put(to, of->of->help);
    if (of->of->kind == FIELD_COUNTERS && of->value != 0) {
        buffer_put(to, " ");
        write_counter_list(to, of);
    }
}

static void write_text(buffer *to, const explanation *of)
{
    static const table_column columns[] = {
        {"field", false}, {"mask", false}, {"value", true}, {"meaning", false}};
    char *place = register_place(of->map, of->row);
    buffer text = {0};
    table rows;
    buffer_print(&text, "%s.%s = ", of->map->unit->name, of->row->name);
    write_hex(&text, of->value);
    buffer_print(&text, " (%s, %s): %s", of->map->unit->kind->title, place, of->row->help);
    buffer_put(to, to->length > 0 ? "\n" : "");
    buffer_sanitized(to, text.text);
    buffer_put(to, "\n\n");
    table_start(&rows, columns, 4);
    for (size_t index = 0; index < of->field_count; index++) {
        table_add_row(&rows);
        table_set(&rows, 0, of->fields[index].of->name);
        buffer_cut(&text, 0);
        write_hex(&text, of->fields[index].mask);
        table_set(&rows, 1, text.text);
        table_print(&rows, 2, "%" PRIu64, of->fields[index].value);
        buffer_cut(&text, 0);
        write_meaning(&text, &of->fields[index]);
        table_set(&rows, 3, text.text);
    }
    if (of->field_count == 0) {
        buffer_cut(&text, 0);
        if (of->row->is_fixed)
            write_event(&text, &of->fixed);
        table_add_row(&rows);
        table_print(&rows, 2, "%" PRIu64, of->value);
        table_set(&rows, 3, text.text);
    }
    table_write_text(&rows, 2, to);
    table_free(&rows);
    buffer_free(&text);
    free(place);
}

static void write_event_keys(pmk_writer *json, const event_meaning *event)
{
    pmk_json_string(json, "event", event->row != NULL ? event->row->name : NULL);
    pmk_json_string(json, "portable", event->portable);
    pmk_json_string(json, "notation", event->notation[0] != '\0' ? event->notation : NULL);
}

static void write_json(buffer *to, const explanation *of, const string_list *warnings)
{
    pmk_writer json;
    json_start(&json, to);
    pmk_json_open(&json, NULL, '{');
    pmk_json_string(&json, "unit", of->map->unit->name);
    pmk_json_string(&json, "register", of->row->name);
    pmk_json_unsigned(&json, "value", of->value);
    write_event_keys(&json, &of->fixed);
    pmk_json_open(&json, "fields", '[');
    for (const field_value *each = of->fields; each != PMK_END(of->fields, of->field_count);
         each++) {
        buffer meaning = {0};
        write_meaning(&meaning, each);
        pmk_json_open(&json, NULL, '{');
        pmk_json_string(&json, "name", each->of->name);
        pmk_json_unsigned(&json, "mask", each->mask);
        pmk_json_unsigned(&json, "value", each->value);
        write_event_keys(&json, &each->event);
        pmk_json_string(&json, "meaning", meaning.text);
        pmk_json_close(&json, '}');
        buffer_free(&meaning);
    }
    pmk_json_close(&json, ']');
    pmk_json_open(&json, "warnings", '[');
    for (size_t index = 0; index < warnings->count; index++)
        pmk_json_string(&json, NULL, warnings->items[index]);
    pmk_json_close(&json, ']');
    pmk_record_end(&json);
}

static void show(decode_job *job, const explanation *of)
{
    size_t first = job->warnings.count;
    find_mistakes(&job->chip, of, &job->warnings);
    string_list own = {first < job->warnings.count ? job->warnings.items + first : NULL,
                       job->warnings.count - first};
    if (job->json)
        write_json(&job->text, of, &own);
    else
        write_text(&job->text, of);
    for (size_t index = 0; index < own.count; index++) {
        char *bare = (char *)own.items[index];
        own.items[index] = format_string("%s.%s: %s", of->map->unit->name, of->row->name, bare);
        free(bare);
    }
}

static void list_registers(decode_job *job)
{
    static const table_column columns[] = {{"register", false}, {"where", false}, {"what", false}};
    table rows;
    table_start(&rows, columns, 3);
    for (const register_map *map = job->chip.maps;
         map != PMK_END(job->chip.maps, job->chip.map_count); map++) {
        for (const register_row *row = map->rows; row != PMK_END(map->rows, map->count); row++) {
            char *place = register_place(map, row);
            explanation zero;
            table_add_row(&rows);
            table_print(&rows, 0, "%s.%s", map->unit->name, row->name);
            table_set(&rows, 1, place);
            table_set(&rows, 2, row->help);
            free(place);
            explain(&zero, map, row, 0, 0);
            if (job->json)
                write_json(&job->text, &zero, &job->warnings);
        }
    }
    if (!job->json)
        table_write_text(&rows, 0, &job->text);
    table_free(&rows);
}

static int run_decode(void *given, char **operands)
{
    const decode_settings *settings = given;
    decode_job job = {0};
    pmk_problem problem;
    output *out = output_open(&settings->output, "text,json", stdout, &problem);
    int result = out != NULL ? offline_open(&job.chip, &settings->chip, 0, &problem) : -1;
    job.json = result == 0 && strcmp(output_format(out), "json") == 0;
    if (result == 0 && *operands == NULL)
        list_registers(&job);
    for (; result == 0 && *operands != NULL; operands++) {
        explanation meaning;
        result = read_operand(&job, *operands, &meaning, &problem);
        if (result == 0)
            show(&job, &meaning);
    }
    if (result == 0)
        output_text(out, job.text.text, job.text.length);
    result |= output_close(out, result == 0, &problem);
    for (size_t index = 0; index < job.warnings.count; index++) {
        if (result == 0)
            note("warning: %s", job.warnings.items[index]);
        free((char *)job.warnings.items[index]);
    }
    free(job.warnings.items);
    buffer_free(&job.text);
    offline_close(&job.chip);
    return result == 0 ? 0 : complain(&problem);
}

static const option_group decode_groups[] = {
    {chip_option_rows, offsetof(decode_settings, chip)},
    {output_option_rows, offsetof(decode_settings, output)},
    {0}};

const command decode_command = {
    .name = "decode",
    .summary = "Explain the values of counter registers",
    .usage = "--chip NAME [OPTION...] [[UNIT.]REGISTER=VALUE...]",
    .details =
        "It needs no hardware, and warns of likely mistakes, such as a value that looks meant\n"
        "for the chip's other unit. With no register it lists them. Formats: text and json.\n\n"
        "Examples:\n"
        "  pmukit decode --chip p1013 device.PMLCA2=0x007B0000\n"
        "  pmukit decode --chip ppc750 MMCR0=0x42 MMCR1=0x2A000000\n",
    .groups = decode_groups,
    .settings_size = sizeof(decode_settings),
    .run = run_decode,
};
