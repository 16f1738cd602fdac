/* top's arithmetic and spelling, apart from any screen. */
#include <stdlib.h>
#include <string.h>

#include "cli/top/accounts.h"
#include "cli/top/spelling.h"
#include "cli/top/words.h"
#include "os/lib/clock.h"
#include "support/check.h"

static void assert_spelt(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

static const pmk_spec *parsed(const char *text)
{
    static pmk_spec event;
    assert_true(event_parse(text, &event));
    return &event;
}

TEST(modes_and_flags_go_where_each_form_has_them)
{
    assert_spelt(spell_with_modes(parsed("Com:60,threshold=4"), PMK_MODE_USER),
                 "Com:60:u,threshold=4");
    assert_spelt(spell_with_modes(parsed("cpu/event=1,inv/k"), 5), "cpu/event=1,inv/:uh");
    assert_spelt(spell_with_modes(parsed("cycles:uk"), 0), "cycles");
    assert_spelt(spell_with_flag(parsed("cycles:u"), "long", true), "cycles:u,long=1");
    assert_spelt(spell_with_flag(parsed("core/cycles,DIVIDER,counter=31/u"), "divider", false),
                 "core/cycles,counter=31/:u");
    assert_true(spelt_flag(parsed("core/cycles,divider/"), "divider"));
    assert_false(spelt_flag(parsed("cycles,divider=0"), "divider"));
}

TEST(groups_and_ratios_survive_changes)
{
    view setup;
    pmk_problem problem;
    view_reset(&setup);
    assert_int_equal(view_add_events(&setup, "{a,b}:u,{c,d:k},cpu-cycles", &problem), 0);
    assert_spelt(view_events_text(&setup), "{a:u,b:u},{c,d:k},cpu-cycles");
    setup.counters[1].enabled = false;
    setup.counters[2].ratio = 4;
    setup.counters[3].ratio = 1;
    view_remove(&setup, 0);
    assert_spelt(view_events_text(&setup), "{c,d:k},cpu-cycles");
    assert_int_equal(view_divisor_row(&setup, 0), 3);
    assert_int_equal(view_divisor_row(&setup, 1), 2);
    assert_int_equal(view_divisor_row(&setup, 2), -1);
    assert_int_equal(view_divisor_row(&setup, 3), -1);
}

TEST(amounts_keep_their_unit_and_mark)
{
    assert_string_equal(words_amount(999960, NULL, "/s", PMK_OK).text, "1.000 M/s");
    assert_string_equal(words_amount(6.4e9, "bytes", "/s", PMK_ESTIMATED).text, "~6.400 GB/s");
    assert_string_equal(words_amount(2.5e12, "ns", "", PMK_SUSPECT).text, "?2500.0 s");
    assert_string_equal(words_amount(0.00125, NULL, "", PMK_OK).text, "0.00125");
    assert_string_equal(words_whole(UINT64_MAX, PMK_OK).text, "18,446,744,073,709,551,615");
}

static int start(void **state)
{
    monitor *made = *state = allocate(1, sizeof *made);
    pmk_problem problem;
    view_reset(&made->setup);
    int result = view_add_events(&made->setup, "cycles,instructions", &problem);
    model_follow(&made->seen, &made->setup);
    return result;
}

static int finish(void **state)
{
    model_free(&((monitor *)*state)->seen);
    free(*state);
    return 0;
}

/* An update in which cycles are sound, and instructions are as given. */
static void update(monitor *of, uint64_t elapsed_ms, uint64_t cycles, uint64_t instructions,
                   int status, int reason)
{
    record sample;
    record_start(&sample, "interval", NULL);
    sample.elapsed_ns = elapsed_ms * PMK_NS_PER_MS;
    count_add_sample(record_add_count(&sample, "", 0), cycles, PMK_OK, NO_REASON);
    count_add_sample(record_add_count(&sample, "", 0), instructions, status, reason_code(reason));
    model_add(&of->seen, &of->setup, &sample, true);
    record_free(&sample);
}

#define assert_cell(column, expected)                                                              \
    assert_string_equal(words_cell(*state, 1, COLUMN_##column).text, expected)

static void rates_are_per_second_and_ratios_of_the_last_update(void **state)
{
    update(*state, 500, 4000, 3000, PMK_OK, 0);
    update(*state, 2000, 8000, 2000, PMK_ESTIMATED, 0);
    assert_cell(TOTAL, "~5,000");
    assert_cell(RATE, "~1.000 k/s");
    assert_cell(MEAN, "~2.000 k/s");
    assert_cell(PEAK, "6.000 k/s");
    assert_cell(RATIO, "~0.250 /cyc");
    update(*state, 1000, 0, 0, PMK_OK, 0);
    assert_cell(RATIO, "- /cyc");
}

static void a_total_that_lacks_an_update_stays_suspect_field_case_20(void **state)
{
    update(*state, 1000, 1, 100, PMK_OK, 0);
    update(*state, 1000, 1, 0, PMK_UNAVAILABLE, PMK_WHY(NO_COUNTER));
    assert_cell(RATE, "unavailable");
    update(*state, 1000, 1, 100, PMK_OK, 0);
    assert_cell(TOTAL, "?200");
    assert_cell(MEAN, "?100.0 /s");
}

static void doubt_about_zeros_ends_with_the_first_count_field_case_28(void **state)
{
    update(*state, 1000, 1, 0, PMK_SUSPECT, PMK_WHY(UNPROVEN));
    assert_cell(TOTAL, "?0");
    assert_cell(RATE, "?0 /s");
    update(*state, 1000, 1, 7, PMK_OK, 0);
    assert_cell(TOTAL, "7");
}

TEST(the_firmwares_load_is_marked_when_it_is_suspect)
{
    record load;
    record_start(&load, "load", NULL);
    load.has_load = true;
    load.load.last = load.load.max = 30;
    load.load.mean = 25;
    load.load.min = 20;
    count_add_sample(record_add_count(&load, "", 0), 1, PMK_SUSPECT,
                     reason_code(PMK_WHY(MAY_HAVE_WRAPPED)));
    source firmware = {.records = {.items = &load, .count = 1}};
    account_table shown = accounts_of(&(monitor){.firmware = &firmware}, 80);
    assert_int_equal(shown.count, 1);
    assert_int_equal(shown.lines->status, PMK_SUSPECT);
    assert_string_equal(shown.lines->figures,
                        "  ?30.0%   mean ?25.0%, lowest ?20.0%, highest ?30.0%");
    accounts_free(&shown);
    record_free(&load);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modes_and_flags_go_where_each_form_has_them),
        cmocka_unit_test(groups_and_ratios_survive_changes),
        cmocka_unit_test(amounts_keep_their_unit_and_mark),
        cmocka_unit_test(the_firmwares_load_is_marked_when_it_is_suspect),
        cmocka_unit_test_setup_teardown(rates_are_per_second_and_ratios_of_the_last_update, start,
                                        finish),
        cmocka_unit_test_setup_teardown(a_total_that_lacks_an_update_stays_suspect_field_case_20,
                                        start, finish),
        cmocka_unit_test_setup_teardown(doubt_about_zeros_ends_with_the_first_count_field_case_28,
                                        start, finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
