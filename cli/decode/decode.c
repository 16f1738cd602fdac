/* pmukit decode: from register values, typed or read from a target, to fields and event names. */
#include <stdlib.h>
#include <string.h>

#include "cli/decode/show.h"
#include "cli/options.h"
#include "hosted/nearest.h"
#include "offline/chip.h"
#include "registers/mistakes.h"
#include "results/output.h"
#include "targets/schemes.h"

typedef struct decode_settings {
    target_options chip;
    output_options output;
} decode_settings;

typedef struct decode_job {
    target *live; /* null without --target */
    offline_chip offline;
    register_map *maps; /* of the one or the other */
    size_t map_count;
    bool json;
    unsigned selected; /* by an earlier PMSELR */
    table *summary;    /* if set, text has a line for each register in place of its fields */
    buffer text;
    string_list warnings;
} decode_job;

static void describe_unknown(const decode_job *job, pmk_text name, pmk_text typed,
                             pmk_problem *problem)
{
    pmk_nearest nearest;
    pmk_nearest_start(&nearest, name);
    pmk_describe(problem, PMK_BAD_INPUT, "no register '%.*s'", (int)typed.length, typed.at);
    for (const register_map *map = job->maps; map != PMK_END(job->maps, job->map_count); map++) {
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

/* Finds the register of [UNIT.]REGISTER, and explains the value in it. */
static int find_register(const decode_job *job, const char *operand, uint64_t value,
                         explanation *made, pmk_problem *problem)
{
    pmk_text typed = {operand, strcspn(operand, " =")};
    pmk_text unit = {operand, strcspn(operand, ".=")};
    bool has_unit = unit.length < typed.length;
    pmk_text name =
        has_unit ? (pmk_text){operand + unit.length + 1, typed.length - unit.length - 1} : typed;
    made->row = NULL;
    for (const register_map *map = job->maps; map != PMK_END(job->maps, job->map_count); map++) {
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
    if (made->row == NULL)
        describe_unknown(job, name, typed, problem);
    return made->row != NULL ? 0 : -1;
}

static void show(decode_job *job, const explanation *of, bool was_read)
{
    const char *unit = of->map->unit->name;
    char *name = was_read && of->row->is_windowed
                     ? format_string("%s.%s[%u]", unit, of->row->name, of->selected)
                     : format_string("%s.%s", unit, of->row->name);
    string_list own = {0};
    /* The registers of an idle counter hold anything, so only those asked for are checked. */
    if (job->summary == NULL)
        find_mistakes(job->maps, job->map_count, of, &own);
    if (job->json)
        show_json(&job->text, of, &own);
    else if (job->summary != NULL)
        summary_add(job->summary, of, name);
    else
        show_fields(&job->text, of, name);
    for (size_t index = 0; index < own.count; index++) {
        string_list_add(&job->warnings, format_string("%s: %s", name, own.items[index]));
        free((char *)own.items[index]);
    }
    free(own.items);
    free(name);
}

static int explain_value(decode_job *job, const char *operand, const char *digits,
                         pmk_problem *problem)
{
    explanation meaning;
    uint64_t value;
    /* A leading zero is hex without its 0x far more often than it is octal. */
    if ((digits[0] == '0' && digits[1] != '\0' && pmk_name_letter(digits[1]) != 'x') ||
        !pmk_parse_unsigned(pmk_text_of(digits), 0, &value))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "'%s' is not a value: write hex with 0x, or decimal with no leading 0",
                        digits);
    if (find_register(job, operand, value, &meaning, problem) != 0)
        return -1;
    if (value > UINT32_MAX && meaning.row->present <= UINT32_MAX)
        return pmk_fail(problem, PMK_BAD_INPUT, "%s has 32 bits, and %s has more",
                        meaning.row->name, digits);
    if (meaning.row->role == ROLE_SELECTOR)
        job->selected = (unsigned)value & 31;
    show(job, &meaning, false);
    return 0;
}

/* Reads and shows a register; a windowed one, for each counter. */
static int read_register(decode_job *job, const register_map *map, const register_row *row,
                         pmk_problem *problem)
{
    pmk_unit unit = *map->unit;
    EACH_COUNTER_IN (counter, register_instances(map, row)) {
        explanation meaning;
        explain(&meaning, map, row, (unsigned)counter,
                register_read(&unit, row, (unsigned)counter));
        if (unit.fault != 0)
            return pmk_fail(problem, PMK_FAILED, "cannot read %s.%s: %s", unit.name, row->name,
                            job->live->fault.text);
        show(job, &meaning, true);
    }
    return 0;
}

static int read_named(decode_job *job, const char *operand, pmk_problem *problem)
{
    explanation found;
    if (job->live == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "write [UNIT.]REGISTER=VALUE, not '%s'; or give --target to read it",
                        operand);
    if (find_register(job, operand, 0, &found, problem) != 0)
        return -1;
    if (found.row->is_unread)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "pmukit does not read %s on this target: name no register to see those "
                        "that it reads",
                        found.row->name);
    return read_register(job, found.map, found.row, problem);
}

/* A server may lack a register or two, so it fails only if none can be read. */
static int read_all(decode_job *job, pmk_problem *problem)
{
    table rows;
    bool any = false;
    summary_start(&rows);
    job->summary = &rows;
    pmk_describe(problem, PMK_BAD_INPUT,
                 "this target reaches no counter registers: add a unit with --pmu");
    for (const register_map *map = job->maps; map != PMK_END(job->maps, job->map_count); map++) {
        for (const register_row *row = map->rows; row != PMK_END(map->rows, map->count); row++) {
            if (row->is_unread)
                continue;
            if (read_register(job, map, row, problem) == 0)
                any = true;
            else
                string_list_add(&job->warnings, copy_string(problem->text));
        }
    }
    if (!job->json)
        table_write_text(&rows, 0, &job->text);
    job->summary = NULL;
    table_free(&rows);
    return any ? 0 : -1;
}

static void list_registers(decode_job *job)
{
    static const table_column columns[] = {{"register", false}, {"where", false}, {"what", false}};
    table rows;
    table_start(&rows, columns, 3);
    for (const register_map *map = job->maps; map != PMK_END(job->maps, job->map_count); map++) {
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
                show_json(&job->text, &zero, &job->warnings);
        }
    }
    if (!job->json)
        table_write_text(&rows, 0, &job->text);
    table_free(&rows);
}

static int open_chip(decode_job *job, const target_options *options, pmk_problem *problem)
{
    if (target_is_linux(options)) {
        int result = offline_open(&job->offline, options, 0, problem);
        job->maps = job->offline.maps;
        job->map_count = job->offline.map_count;
        return result;
    }
    if ((job->live = target_open(options, problem)) == NULL)
        return -1;
    for (pmk_unit *unit = job->live->context->units; unit != NULL; unit = unit->next) {
        if (unit->route == NULL)
            continue;
        if (target_probe_unit(job->live, unit, problem) != 0)
            return -1;
        job->maps = reallocate(job->maps, job->map_count + 1, sizeof *job->maps);
        register_map_make(&job->maps[job->map_count++], unit);
    }
    return 0;
}

static int close_chip(decode_job *job, pmk_problem *problem)
{
    offline_close(&job->offline);
    if (job->live != NULL)
        register_maps_free(job->maps, job->map_count);
    return target_close(job->live, problem);
}

static int decode(decode_job *job, char **operands, pmk_problem *problem)
{
    int result = 0;
    if (*operands == NULL && job->live != NULL)
        return read_all(job, problem);
    if (*operands == NULL)
        list_registers(job);
    for (; result == 0 && *operands != NULL; operands++) {
        const char *equals = strchr(*operands, '=');
        result = equals != NULL
                     ? explain_value(job, *operands, equals + 1 + strspn(equals + 1, " "), problem)
                     : read_named(job, *operands, problem);
    }
    return result;
}

static int run_decode(void *given, char **operands)
{
    const decode_settings *settings = given;
    decode_job job = {0};
    pmk_problem problem;
    pmk_problem later;
    output *out = output_open(&settings->output, "text,json", stdout, &problem);
    int result = out != NULL ? open_chip(&job, &settings->chip, &problem) : -1;
    job.json = result == 0 && strcmp(output_format(out), "json") == 0;
    if (result == 0)
        result = decode(&job, operands, &problem);
    result |= close_chip(&job, result == 0 ? &problem : &later);
    if (result == 0)
        output_text(out, job.text.text, job.text.length);
    result |= output_close(out, result == 0, result == 0 ? &problem : &later);
    for (size_t index = 0; index < job.warnings.count; index++) {
        if (result == 0)
            note("warning: %s", job.warnings.items[index]);
        free((char *)job.warnings.items[index]);
    }
    free(job.warnings.items);
    buffer_free(&job.text);
    return result == 0 ? 0 : complain(&problem);
}

static const option_group decode_groups[] = {
    {chip_option_rows, offsetof(decode_settings, chip)},
    {target_option_rows, offsetof(decode_settings, chip)},
    {output_option_rows, offsetof(decode_settings, output)},
    {0}};

const command decode_command = {
    .name = "decode",
    .summary = "Explain the values of counter registers",
    .usage = "--chip NAME [OPTION...] [[UNIT.]REGISTER=VALUE...]\n"
             "--target TARGET [OPTION...] [[UNIT.]REGISTER...]",
    .details =
        "With --chip it needs no hardware, and with no register it lists them. With --target it\n"
        "reads the registers named, or all, and changes none. It warns of likely mistakes, such\n"
        "as a value that looks meant for the chip's other unit. Formats: text and json.\n\n"
        "Examples:\n"
        "  pmukit decode --chip p1013 device.PMLCA2=0x007B0000\n"
        "  pmukit decode --chip ppc750 MMCR0=0x42 MMCR1=0x2A000000\n"
        "  pmukit decode --target openocd:127.0.0.1:6666\n",
    .groups = decode_groups,
    .settings_size = sizeof(decode_settings),
    .run = run_decode,
};
