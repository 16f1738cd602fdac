/* A listing as tables, as one JSON object to a line, or as bare names. */
#include <string.h>

#include "core/record.h"
#include "events/describe.h"
#include "listing/listing.h"
#include "results/table.h"

enum {
    NAME,
    PLACE,
    CODE,
    COUNTERS,
    HELP,
    COLUMNS
};

static void add_event_row(table *to, const entry *each)
{
    table_set(to, PLACE, each->place);
    table_set(to, CODE, each->detail);
    if (each->also != NULL)
        table_print(to, HELP, "%s [also %s]", each->help != NULL ? each->help : "", each->also);
    if (each->unit == NULL)
        return;
    unsigned code = (unsigned)each->request.code;
    short_text notation = describe_notation(each->unit->unit.kind, &each->request);
    table_print(to, CODE, "%u (0x%02X%s%s)", code, code, notation.text[0] ? ", " : "",
                notation.text);
    table_set(to, COUNTERS, describe_counters(each->counters).text);
}

static void show_table(const listing *shown, enum entry_type type, buffer *to)
{
    static const table_column columns[][COLUMNS] = {
        [ENTRY_EVENT] = {{"event", false},
                         {"unit", false},
                         {"code", false},
                         {"counters", false},
                         {"description", false}},
        [ENTRY_METRIC] =
            {{"metric", false}, {"group", false}, {"", false}, {"", false}, {"description", false}},
        [ENTRY_CHIP] =
            {{"chip", false}, {"units", false}, {"", false}, {"", false}, {"description", false}},
    };
    table made;
    table_start(&made, columns[type], COLUMNS);
    for (size_t index = 0; index < shown->count; index++) {
        const entry *each = &shown->entries[index];
        if (each->type != type)
            continue;
        table_add_row(&made);
        table_set(&made, NAME, each->name);
        table_set(&made, PLACE, type == ENTRY_METRIC ? each->also : each->place);
        table_set(&made, HELP, each->help);
        if (type == ENTRY_EVENT)
            add_event_row(&made, each);
        else if (type == ENTRY_METRIC)
            table_print(&made, HELP, "%s%s%s", each->help ? each->help : "",
                        each->help && each->help[0] ? ": " : "", each->detail);
    }
    if (made.row_count > 0) {
        buffer_put(to, to->length > 0 ? "\n" : "");
        table_write_text(&made, 0, to);
    }
    table_free(&made);
}

static bool has_events_on(const listing *shown, const listed_unit *unit)
{
    for (size_t index = 0; index < shown->count; index++) {
        if (shown->entries[index].unit == unit)
            return true;
    }
    return false;
}

static void show_qualifiers(const listed_unit *of, buffer *to)
{
    static const table_column columns[] = {{"qualifier", false}, {"meaning", false}};
    static const char *const modes[] = {"user mode", "privileged modes", "hypervisor mode"};
    table made;
    table_start(&made, columns, PMK_LENGTH(columns));
    for (unsigned index = 0; index < PMK_LENGTH(modes); index++) {
        if ((of->modes >> index & 1) == 0)
            continue;
        table_add_row(&made);
        table_print(&made, 0, ":%c", "ukh"[index]);
        table_print(&made, 1, "Count in %s", modes[index]);
    }
    for (unsigned index = 0; of->qualifiers >> index != 0; index++) {
        const pmk_qualifier *row = &of->unit.kind->qualifiers[index];
        if ((of->qualifiers >> index & 1) == 0)
            continue;
        table_add_row(&made);
        table_print(&made, 0, row->width <= 16 ? ",%s=0..%u" : ",%s=N", row->name,
                    (unsigned)pmk_low_bits(row->width));
        table_set(&made, 1, row->help);
    }
    if (made.row_count > 0)
        table_write_text(&made, 2, to);
    table_free(&made);
}

/* Codes belong to a unit: writing one into the chip's other unit counts something else. */
static void show_unit(const listing *shown, const listed_unit *of, bool whole, buffer *to)
{
    const pmk_unit *unit = &of->unit;
    bool concerned = whole || has_events_on(shown, of);
    buffer_print(to, "\nUnit %s is the ", unit->name);
    buffer_sanitized(to, unit->kind->title);
    buffer_put(to, unit->type->span == 0 ? ", programmed through the core's own registers"
                                         : ", programmed through memory-mapped registers");
    if (!concerned) {
        buffer_put(to, ". Its codes are its own: those above mean something else there.\n");
        return;
    }
    buffer_put(to, ".");
    if (whole)
        buffer_print(to, " Other codes: %s/event=CODE,counter=N/.", unit->name);
    buffer_put(to, "\n");
    show_qualifiers(of, to);
}

void show_as_text(const listing *shown, bool whole, buffer *to)
{
    bool any_unit = whole;
    show_table(shown, ENTRY_EVENT, to);
    show_table(shown, ENTRY_METRIC, to);
    show_table(shown, ENTRY_CHIP, to);
    for (size_t index = 0; index < shown->unit_count; index++)
        any_unit |= has_events_on(shown, &shown->units[index]);
    for (size_t index = 0; any_unit && index < shown->unit_count; index++)
        show_unit(shown, &shown->units[index], whole, to);
    if (whole && shown->absence != NULL)
        buffer_print(to, "\nNo hardware event can be counted: %s\n", shown->absence);
    if (whole && shown->unit_count == 0 && shown->count > 0 && shown->entries->type != ENTRY_CHIP)
        buffer_put(to, "\nTracepoints show in a search, such as: pmukit list sched\n");
}

/* Takes one name off a list that is separated by ", ". */
static bool next_name(const char **names, pmk_text *name)
{
    if (*names == NULL || **names == '\0')
        return false;
    *name = (pmk_text){*names, strcspn(*names, ",")};
    *names += name->length + strspn(*names + name->length, ", ");
    return true;
}

static void write_names(pmk_writer *writer, const char *key, const char *names)
{
    pmk_json_open(writer, key, '[');
    for (pmk_text name; next_name(&names, &name);)
        pmk_json_text(writer, NULL, name);
    pmk_json_close(writer, ']');
}

static void write_event(pmk_writer *writer, const entry *each)
{
    write_names(writer, "also", each->also);
    pmk_json_string(writer, "pmu", each->place);
    pmk_json_string(writer, "encoding", each->detail);
    if (each->unit == NULL)
        return;
    const pmk_kind *kind = each->unit->unit.kind;
    short_text notation = describe_notation(kind, &each->request);
    pmk_json_unsigned(writer, "code", each->request.code);
    pmk_json_string(writer, "notation", notation.text[0] != '\0' ? notation.text : NULL);
    pmk_json_open(writer, "counters", '[');
    for (unsigned counter = 0; counter < PMK_MAX_COUNTERS; counter++) {
        if ((each->counters >> counter & 1) != 0)
            pmk_json_unsigned(writer, NULL, counter);
    }
    pmk_json_close(writer, ']');
    pmk_json_open(writer, "qualifiers", '[');
    for (unsigned index = 0; each->unit->qualifiers >> index != 0; index++) {
        if ((each->unit->qualifiers >> index & 1) != 0)
            pmk_json_string(writer, NULL, kind->qualifiers[index].name);
    }
    pmk_json_close(writer, ']');
    pmk_json_open(writer, "modes", '[');
    for (unsigned index = 0; index < 3; index++) {
        if ((each->unit->modes >> index & 1) != 0)
            pmk_json_text(writer, NULL, (pmk_text){&"ukh"[index], 1});
    }
    pmk_json_close(writer, ']');
}

void show_as_json(const listing *shown, buffer *to)
{
    static const char *const types[] = {"event", "metric", "chip"};
    for (size_t index = 0; index < shown->count; index++) {
        const entry *each = &shown->entries[index];
        pmk_writer writer;
        pmk_writer_start(&writer, buffer_write, to);
        writer.fresh = true;
        pmk_json_open(&writer, NULL, '{');
        pmk_json_string(&writer, "type", types[each->type]);
        pmk_json_string(&writer, "name", each->name);
        if (each->type == ENTRY_EVENT) {
            write_event(&writer, each);
        } else if (each->type == ENTRY_METRIC) {
            pmk_json_string(&writer, "group", each->also);
            pmk_json_string(&writer, "formula", each->detail);
        } else {
            write_names(&writer, "units", each->place);
        }
        pmk_json_string(&writer, "description", each->help);
        pmk_json_close(&writer, '}');
        buffer_put(to, "\n");
    }
}

static bool is_first_of_group(const listing *shown, const entry *metric)
{
    const entry *first = shown->entries;
    while (first->also == NULL || strcmp(first->also, metric->also) != 0)
        first++;
    return first == metric;
}

void show_as_names(const listing *shown, buffer *to)
{
    for (size_t index = 0; index < shown->count; index++) {
        const entry *each = &shown->entries[index];
        const char *others = each->also;
        if (each->type == ENTRY_METRIC && others != NULL && !is_first_of_group(shown, each))
            others = NULL;
        buffer_sanitized(to, each->name);
        buffer_put(to, "\n");
        for (pmk_text name; next_name(&others, &name);)
            buffer_print(to, "%.*s\n", (int)name.length, name.at);
    }
}
