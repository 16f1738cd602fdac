/* decode against encode, for every event of every chip, with seeded qualifiers and modes. */
#include <stdlib.h>
#include <string.h>

#include "drivers/systick.h"
#include "offline/recipe.h"
#include "registers/mistakes.h"
#include "support/check.h"

static uint64_t next_random(uint64_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    *seed ^= *seed << 17;
    return *seed;
}

/* One event as it was asked for. */
typedef struct trial {
    const char *chip, *unit;
    const pmk_event_name *event;
    const pmk_qualifier *qualifier; /* or null */
    uint64_t qualifier_value;
    const char *modes;
    uint64_t bits;
} trial;

/* What decoding all of its writes showed. */
typedef struct findings {
    bool event, qualifier_field;
    uint64_t qualifier_value;
    bool leaves_out_user, leaves_out_kernel;
} findings;

static bool is_among(const char *name, const char *const *names)
{
    while (*names != NULL && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static bool is_field_of(const pmk_qualifier *qualifier, const char *name)
{
    static const char *const others[][2] = {{"inv", "INVERT"}, {"inc", "INCR"},
                                            {"count", "INCR"}, {"divider", "D"},
                                            {"long", "LC"},    {"rtc", "RTCSELECT"}};
    for (size_t index = 0; index < sizeof others / sizeof *others; index++) {
        if (!strcmp(qualifier->name, others[index][0]) && !strcmp(name, others[index][1]))
            return true;
    }
    return pmk_same_name(pmk_text_of(qualifier->name), name);
}

static bool means(const event_meaning *found, const pmk_event_name *asked)
{
    return found->row != NULL && found->row->code == asked->code &&
           found->row->counters == asked->counters;
}

static void decode_step(const recipe *made, const step *each, const trial *asked, findings *found)
{
    static const char *const no_user[] = {"U", "DU", "FCU", "UINH", NULL};
    static const char *const no_kernel[] = {"P", "DP", "FCS", "MINH", NULL};
    explanation meaning;
    string_list warnings = {0};
    /* By its name, as a user would give it. */
    const register_row *row = register_named(each->map, pmk_text_of(each->row->name));
    assert_ptr_equal(row, each->row);
    explain(&meaning, each->map, row, each->selected, each->value);
    find_mistakes(made->chip.maps, made->chip.map_count, &meaning, &warnings);
    /* The device monitor's first carries have the codes of the core's best-known events. */
    for (size_t index = 0; index < warnings.count; index++) {
        if (strstr(warnings.items[index], "for a chain") == NULL)
            fail_msg("%s %s: %s", asked->chip, asked->event->name, warnings.items[index]);
        free((char *)warnings.items[index]);
    }
    free(warnings.items);
    for (size_t index = 0; index < meaning.field_count; index++) {
        const field_value *part = &meaning.fields[index];
        bool is_filter = row->role != ROLE_STOPS && row->role != ROLE_STARTS && part->value != 0;
        found->event |= part->of->kind == FIELD_EVENT && means(&part->event, asked->event);
        found->leaves_out_user |= is_filter && is_among(part->of->name, no_user);
        found->leaves_out_kernel |= is_filter && is_among(part->of->name, no_kernel);
        if (asked->qualifier != NULL && is_field_of(asked->qualifier, part->of->name)) {
            found->qualifier_field = true;
            found->qualifier_value = part->value;
        }
    }
}

static size_t qualifiers_checked, modes_checked;

/* Returns false if the chip refuses that combination. */
static bool round_trip(const trial *asked, const char *extra, pmk_problem *problem)
{
    target_options options = {.chip = asked->chip};
    findings found = {0};
    explanation counter;
    recipe made;
    char *term = asked->qualifier == NULL
                     ? copy_string(extra)
                     : format_string("%s,%s=%llu", extra, asked->qualifier->name,
                                     (unsigned long long)asked->qualifier_value);
    char *event = format_string("%s/%s%s/%s", asked->unit, asked->event->name, term, asked->modes);
    bool encoded = recipe_make(&made, &options, asked->bits, event, problem) == 0;
    if (encoded) {
        for (size_t index = 0; index < made.step_count; index++)
            decode_step(&made, &made.steps[index], asked, &found);
        assert_int_equal(made.reading_count, 1);
        explain(&counter, made.readings->map, made.readings->low.row, 0, 0);
        if (!found.event && !means(&counter.fixed, asked->event))
            fail_msg("%s %s does not decode to itself", asked->chip, event);
        if (found.qualifier_field)
            assert_int_equal(found.qualifier_value, asked->qualifier_value);
        assert_int_equal(found.leaves_out_user, strcmp(asked->modes, "k") == 0);
        assert_int_equal(found.leaves_out_kernel, strcmp(asked->modes, "u") == 0);
        qualifiers_checked += found.qualifier_field;
        modes_checked += *asked->modes != '\0';
    }
    recipe_free(&made);
    free(event);
    free(term);
    return encoded;
}

static void try_variations(trial asked, const pmk_kind *kind, const char *extra, uint64_t *seed)
{
    pmk_problem refusal;
    size_t qualifiers = 0;
    while (kind->qualifiers != NULL && kind->qualifiers[qualifiers].name != NULL)
        qualifiers++;
    asked.modes = next_random(seed) % 2 ? "u" : "k";
    asked.bits = next_random(seed) % 2 ? 32 : 0;
    round_trip(&asked, extra, &refusal);
    asked.modes = "";
    for (size_t round = 0; round < qualifiers && round < 4; round++) {
        asked.qualifier = &kind->qualifiers[next_random(seed) % qualifiers];
        asked.qualifier_value = next_random(seed) & pmk_low_bits(asked.qualifier->width);
        /* These are modes by another name. */
        if (strstr(asked.qualifier->name, "inh") == NULL &&
            strcmp(asked.qualifier->name, "high") != 0)
            round_trip(&asked, extra, &refusal);
    }
}

/* SysTick has no event to select, and encode says so. */
static bool has_registers(const pmk_chip_names *chip)
{
    return chip->units[0].kind->type->driver != &pmk_systick_driver;
}

TEST(every_event_of_every_chip_decodes_to_itself)
{
    const pmk_chip_names *chip;
    uint64_t seed = 20240607;
    size_t events = 0;
    for (size_t index = 0; (chip = catalogue_chip_at(index)) != NULL; index++) {
        if (!has_registers(chip))
            continue;
        for (size_t unit = 0; unit < PMK_CHIP_UNITS && chip->units[unit].kind != NULL; unit++) {
            const pmk_kind *kind = chip->units[unit].kind;
            const char *extra = strcmp(kind->name, "iop310-pmon") == 0 ? ",mode=3" : "";
            trial asked = {.chip = chip->name, .unit = chip->units[unit].name, .modes = ""};
            size_t position = 0;
            while ((asked.event = pmk_next_event(kind, &position)) != NULL) {
                pmk_problem problem;
                if (!round_trip(&asked, extra, &problem))
                    fail_msg("%s: %s", chip->name, problem.text);
                try_variations(asked, kind, extra, &seed);
                events++;
            }
        }
    }
    assert_in_range(events, 2000, SIZE_MAX);
    assert_in_range(qualifiers_checked, 200, SIZE_MAX);
    assert_in_range(modes_checked, 1000, SIZE_MAX);
}

TEST(fields_do_not_overlap_and_names_are_distinct)
{
    const pmk_chip_names *chip;
    for (size_t index = 0; (chip = catalogue_chip_at(index)) != NULL; index++) {
        target_options options = {.chip = chip->name};
        pmk_problem problem;
        offline_chip offline;
        if (!has_registers(chip))
            continue;
        assert_int_equal(offline_open(&offline, &options, 0, &problem), 0);
        for (const register_map *map = offline.maps; map != offline.maps + offline.map_count;
             map++) {
            assert_in_range(map->count, 3, 200);
            for (const register_row *row = map->rows; row != map->rows + map->count; row++) {
                uint64_t seen = 0;
                size_t fields = 0;
                assert_ptr_equal(register_named(map, pmk_text_of(row->name)), row);
                assert_ptr_equal(register_at(map, row->reg), row);
                for (const field *each = row->fields; each && each->name; each++, fields++) {
                    assert_int_equal(seen & each->mask, 0);
                    seen |= each->mask;
                }
                assert_in_range(fields, 0, MOST_FIELDS);
            }
        }
        offline_close(&offline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_of_every_chip_decodes_to_itself),
        cmocka_unit_test(fields_do_not_overlap_and_names_are_distinct),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
