/* ROM tables of shapes that the simulated chips do not have. */
#include "support/check.h"
#include "targets/rom_table.h"

typedef struct component {
    uint32_t address, class, type, architecture;
    uint32_t entries[6];
} component;

#define LOSES_CONNECTION 0xDEAD0000U

/* A list of components that ends with address 0. Anything else faults. */
static int read_components(void *user, uint64_t address, uint32_t *words, size_t count)
{
    const component *found = user;
    unsigned offset = address & 0xFFF;
    if (address - offset == LOSES_CONNECTION)
        return -1;
    while (found->address != 0 && found->address != address - offset)
        found++;
    if (found->address == 0)
        return ROM_FAULT;
    const uint32_t id[] = {0x0D, found->class << 4, 0x05, 0xB1};
    for (size_t index = 0; index < count; index++, offset += 4) {
        words[index] = offset == 0xFCC ? found->type : offset == 0xFBC ? found->architecture : 0;
        if (offset >= 0xFF0)
            words[index] = id[(offset - 0xFF0) / 4];
        if (offset < sizeof found->entries)
            words[index] = found->entries[offset / 4];
    }
    return 0;
}

static rom_contents survey_of(component *components)
{
    rom_contents survey;
    assert_int_equal(rom_walk(read_components, components, components->address, &survey), 0);
    return survey;
}

TEST(follows_negative_offsets_and_skips_absent_and_unpowered_entries)
{
    component chip[] = {{0xE00FF000, 1, 0, 0, {0xFFF01003, 0xFFF05002, 0xFFF06003, 0xFFF02003}},
                        {0xE0000000, 9, 0x15, 0, {0}},
                        {0xE0001000, 9, 0x16, 0, {0}},
                        {0xE0004000, 9, 0x15, 0, {0}},
                        {0}};
    rom_contents survey = survey_of(chip);
    assert_int_equal(survey.count, 1);
    assert_int_equal(survey.cores[0].debug, 0xE0000000);
    assert_int_equal(survey.cores[0].pmu, 0xE0001000);
    assert_int_equal(survey.unreadable, 1);
}

TEST(a_core_without_a_pmu_is_not_given_its_neighbours)
{
    component chip[] = {{0x10000, 1, 0, 0, {0x13003, 0x10003, 0x12003, 0x200003}},
                        {0x20000, 9, 0x15, 0, {0}},
                        {0x22000, 9, 0x15, 0, {0}},
                        {0x23000, 9, 0x16, 0, {0}},
                        {0x210000, 9, 0x16, 0, {0}},
                        {0}};
    rom_contents survey = survey_of(chip);
    assert_int_equal(survey.count, 3);
    assert_false(survey.cores[0].has_pmu);
    assert_int_equal(survey.cores[1].pmu, 0x23000);
    assert_false(survey.cores[2].has_debug);
    assert_int_equal(survey.cores[2].pmu, 0x210000);
}

TEST(walks_a_class_9_table_that_points_back_at_its_parent)
{
    component chip[] = {{0x10000, 1, 0, 0, {0x1003, 0x1003}},
                        {0x11000, 9, 0, 0x47700AF7, {0xFFFFF003, 0x1003}},
                        {0x12000, 9, 0x16, 0, {0}},
                        {0}};
    rom_contents survey = survey_of(chip);
    assert_int_equal(survey.count, 1);
    assert_int_equal(survey.cores[0].pmu, 0x12000);
}

TEST(a_lost_connection_is_not_an_empty_table)
{
    component chip[] = {{0x10000, 1, 0, 0, {LOSES_CONNECTION - 0x10000 + 3}}, {0}};
    rom_contents survey;
    assert_int_equal(rom_walk(read_components, chip, 0x10000, &survey), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_negative_offsets_and_skips_absent_and_unpowered_entries),
        cmocka_unit_test(a_core_without_a_pmu_is_not_given_its_neighbours),
        cmocka_unit_test(walks_a_class_9_table_that_points_back_at_its_parent),
        cmocka_unit_test(a_lost_connection_is_not_an_empty_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
