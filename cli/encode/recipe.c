/* A recipe as text and as JSON. */
#include <stdlib.h>

#include "offline/recipe.h"
#include "results/table.h"
#include "results/write_json.h"

static void write_steps(const recipe *shown, const register_map *map, buffer *to)
{
    static const table_column columns[] = {{"write", true}, {"where", false}, {"why", false}};
    static const char *const operators[] = {"= ", "|= ", "&= ~", "= "};
    table rows;
    table_start(&rows, columns, 3);
    for (size_t index = 0; index < shown->step_count; index++) {
        const step *each = &shown->steps[index];
        buffer text = {0};
        if (each->map != map)
            continue;
        char *place = register_place(map, each->row);
        table_add_row(&rows);
        buffer_print(&text, "%s %s", each->row->name, operators[each->action]);
        write_hex(&text, each->value);
        table_set(&rows, 0, text.text);
        table_set(&rows, 1, place);
        buffer_cut(&text, 0);
        write_step_purpose(&text, each);
        table_set(&rows, 2, text.text);
        buffer_free(&text);
        free(place);
    }
    table_write_text(&rows, 2, to);
    table_free(&rows);
}

static void write_source(buffer *to, const step *source)
{
    char *place = register_place(source->map, source->row);
    buffer_print(to, "%s (%s)", source->row->name, place);
    if (source->row->is_windowed)
        buffer_print(to, " of counter %u", source->selected);
    free(place);
}

static void write_readings(const recipe *shown, const register_map *map, buffer *to)
{
    static const table_column columns[] = {{"event", false}, {"bits", true}, {"read", false}};
    table rows;
    table_start(&rows, columns, 3);
    for (size_t index = 0; index < shown->reading_count; index++) {
        const reading *each = &shown->readings[index];
        buffer text = {0};
        if (each->map != map)
            continue;
        write_source(&text, &each->low);
        if (each->high.row != NULL) {
            buffer_print(&text, "; bits %u up in ", each->low_bits);
            write_source(&text, &each->high);
        }
        if (each->shift != 0)
            buffer_print(&text, ", times %u", 1U << each->shift);
        table_add_row(&rows);
        table_set(&rows, 0, each->event);
        table_print(&rows, 1, "%u", each->bits);
        table_set(&rows, 2, text.text);
        buffer_free(&text);
    }
    table_write_text(&rows, 2, to);
    table_free(&rows);
}

void write_recipe_text(const recipe *shown, buffer *to)
{
    bool has_halves = false;
    for (size_t index = 0; index < shown->chip.map_count; index++) {
        const register_map *map = &shown->chip.maps[index];
        if (!recipe_uses(shown, map))
            continue;
        buffer_put(to, "Unit ");
        buffer_sanitized(to, map->unit->name);
        buffer_put(to, " (");
        buffer_sanitized(to, map->unit->kind->title);
        buffer_print(to, ")\n%s\n\n", map->remark);
        write_steps(shown, map, to);
        buffer_put(to, "\n");
        write_readings(shown, map, to);
        buffer_put(to, "\n");
    }
    for (size_t index = 0; index < shown->reading_count; index++)
        has_halves |= shown->readings[index].high.row != NULL;
    buffer_put(to,
               "Read before and after the work, and subtract modulo 2^bits. Read again before a "
               "counter can wrap.\n");
    if (has_halves)
        buffer_put(to, "Read two halves as high, low, high, and again if the two highs differ.\n");
}

static void write_register_keys(pmk_writer *json, const step *of)
{
    char *place = register_place(of->map, of->row);
    const pmk_unit *unit = of->map->unit;
    pmk_json_string(json, "register", of->row->name);
    pmk_json_string(json, "where", place);
    if (unit->type->span != 0)
        pmk_json_unsigned(json, "offset", PMK_REG_NUMBER(of->row->reg));
    else if (PMK_REG_SPACE(of->row->reg) > PMK_SPACE_CP14)
        pmk_json_unsigned(json, "number", PMK_REG_NUMBER(of->row->reg));
    if (unit->base != 0)
        pmk_json_unsigned(json, "address", unit->base + PMK_REG_NUMBER(of->row->reg));
    if (of->row->is_windowed)
        pmk_json_unsigned(json, "selected", of->selected);
    free(place);
}

static void write_step_json(pmk_writer *json, const step *each)
{
    static const char *const actions[] = {"write", "set", "clear", "unlock"};
    buffer text = {0};
    pmk_json_open(json, NULL, '{');
    pmk_json_string(json, "unit", each->map->unit->name);
    write_register_keys(json, each);
    pmk_json_string(json, "action", actions[each->action]);
    pmk_json_unsigned(json, "value", each->value);
    write_hex(&text, each->value);
    pmk_json_string(json, "hex", text.text);
    buffer_cut(&text, 0);
    write_step_purpose(&text, each);
    pmk_json_string(json, "why", text.text);
    pmk_json_close(json, '}');
    buffer_free(&text);
}

void write_recipe_json(const recipe *shown, buffer *to)
{
    pmk_writer json;
    json_start(&json, to);
    pmk_json_open(&json, NULL, '{');
    pmk_json_string(&json, "chip", shown->chip.on->context->chip);
    pmk_json_open(&json, "writes", '[');
    for (size_t index = 0; index < shown->step_count; index++)
        write_step_json(&json, &shown->steps[index]);
    pmk_json_close(&json, ']');
    pmk_json_open(&json, "reads", '[');
    for (size_t index = 0; index < shown->reading_count; index++) {
        const reading *each = &shown->readings[index];
        pmk_json_open(&json, NULL, '{');
        pmk_json_string(&json, "event", each->event);
        pmk_json_string(&json, "unit", each->map->unit->name);
        write_register_keys(&json, &each->low);
        pmk_json_unsigned(&json, "bits", each->bits);
        pmk_json_unsigned(&json, "scale", UINT64_C(1) << each->shift);
        if (each->high.row != NULL) {
            pmk_json_open(&json, "high", '{');
            write_register_keys(&json, &each->high);
            pmk_json_unsigned(&json, "shift", each->low_bits);
            pmk_json_close(&json, '}');
        }
        pmk_json_close(&json, '}');
    }
    pmk_json_close(&json, ']');
    pmk_record_end(&json);
}
