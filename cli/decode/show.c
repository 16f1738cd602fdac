#include "cli/decode/show.h"

#include <inttypes.h>
#include <stdlib.h>

#include "results/write_json.h"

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

void show_fields(buffer *to, const explanation *of, const char *name)
{
    static const table_column columns[] = {
        {"field", false}, {"mask", false}, {"value", true}, {"meaning", false}};
    char *place = register_place(of->map, of->row);
    buffer text = {0};
    table rows;
    buffer_print(&text, "%s = ", name);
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

void show_json(buffer *to, const explanation *of, const string_list *warnings)
{
    pmk_writer json;
    json_start(&json, to);
    pmk_json_open(&json, NULL, '{');
    pmk_json_string(&json, "unit", of->map->unit->name);
    pmk_json_string(&json, "register", of->row->name);
    if (of->row->is_windowed)
        pmk_json_unsigned(&json, "counter", of->selected);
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

void summary_start(table *made)
{
    static const table_column columns[] = {
        {"register", false}, {"value", false}, {"meaning", false}};
    table_start(made, columns, PMK_LENGTH(columns));
}

void summary_add(table *to, const explanation *of, const char *name)
{
    buffer text = {0};
    table_add_row(to);
    table_set(to, 0, name);
    write_hex(&text, of->value);
    table_set(to, 1, text.text);
    buffer_cut(&text, 0);
    if (of->row->role == ROLE_COUNTER)
        buffer_print(&text, "%" PRIu64, of->value);
    write_fields(&text, of);
    table_print(to, 2, "%s%s%s", of->row->help, text.length > 0 ? ": " : "",
                text.length > 0 ? text.text : "");
    buffer_free(&text);
}
