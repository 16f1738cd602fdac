/* The rules that every driver keeps, on the 750, e500, device monitor, XScale, 80312 and DMC-620.
 */
#include <stdio.h>
#include <string.h>

#include "driver_check.h"
#include "driver_subjects.h"

#define QUARTER_LAP (UINT64_C(1) << 30)

static const subject *driver;
static unsigned char found[sizeof model];

static void prepare(bool interrupts)
{
    driver->start();
    memcpy(found, driver->registers, driver->register_bytes);
    start_bench(interrupts);
    add_unit_of(driver->chip, driver->unit, driver->route, &model);
}

static int choose_driver(void **state)
{
    driver = *state;
    prepare(false);
    return 0;
}

static void assert_as_found(void)
{
    assert_memory_equal(driver->registers, found, driver->register_bytes);
}

static bool is_mapped(void)
{
    return bench.context->units->type->span != 0;
}

/* One call of the handler must be enough to end the interrupt. */
static void serve_interrupt(void)
{
    if (!driver->take_interrupt())
        return;
    assert_code(pmk_poll(bench.context), 0);
    assert_false(driver->take_interrupt());
}

static struct {
    unsigned long at;
    bool other;
    uint64_t times;
} staged;

static void count_when_due(void *user)
{
    (void)user;
    if (model.bus.accesses == staged.at)
        driver->count(staged.other, staged.times);
}

/* Makes events happen after that many more accesses. */
static void stage(unsigned long accesses, bool other, uint64_t times)
{
    staged.at = model.bus.accesses + accesses;
    staged.other = other;
    staged.times = times;
    model.bus.before_access = count_when_due;
}

static bool has_happened(void)
{
    return model.bus.accesses > staged.at;
}

TEST(counts_and_leaves_the_registers_as_found)
{
    for (int interrupts = 0; interrupts < 2; interrupts++) {
        prepare(interrupts);
        assert_opens(driver->both);
        assert_false(driver->take_interrupt());
        driver->count(false, 1000);
        driver->count(true, 77);
        assert_counted(0, 1000);
        assert_counted(1, 77);
        assert_closes();
        assert_as_found();
    }
}

TEST(a_real_zero_is_ok)
{
    memset(driver->registers, 0, driver->register_bytes);
    assert_opens(driver->event);
    assert_counted(0, 0);
}

TEST(a_wrap_is_768_field_case_8)
{
    assert_opens(driver->event);
    for (int step = 0; step < 4; step++) {
        driver->count(false, step < 3 ? QUARTER_LAP : 0xFFFFFF00U - *driver->value);
        assert_code(pmk_reset(bench.set), 0);
    }
    driver->count(false, 768);
    assert_int_equal(*driver->value, 0x200);
    assert_counted(0, 768);
}

TEST(an_unattended_counter_is_suspect_field_case_8)
{
    assert_opens(driver->event);
    driver->count(false, 8 * QUARTER_LAP + 5);
    bench.now += 8 * QUARTER_LAP + 5;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

TEST(polling_in_time_keeps_the_total_over_many_wraps)
{
    assert_opens(driver->both);
    for (int step = 0; step < 21; step++) {
        driver->count(false, QUARTER_LAP);
        driver->count(true, QUARTER_LAP - 1);
        bench.now += pmk_safe_ticks(bench.set) / 3;
        assert_code(pmk_poll(bench.context), 0);
        assert_false(driver->take_interrupt());
    }
    assert_counted(0, 21 * QUARTER_LAP);
    assert_counted(1, 21 * (QUARTER_LAP - 1));
}

TEST(the_interrupt_alone_keeps_two_sets_right)
{
    pmk_set *second;
    pmk_count count;
    prepare(true);
    assert_opens(driver->event);
    assert_code(open_second(&second, driver->other), 0);
    for (int step = 0; step < 100; step++) {
        driver->count(false, QUARTER_LAP / 4 + 1);
        driver->count(true, step < 50 ? QUARTER_LAP / 4 + 1 : QUARTER_LAP / 3);
        bench.now += UINT64_C(1) << 40; /* the clock is no help */
        /* A handler that serves one set may raise the interrupt again for the other. */
        if (driver->take_interrupt())
            assert_code(pmk_poll(bench.context), 0);
        serve_interrupt();
    }
    assert_counted(0, 100 * (QUARTER_LAP / 4 + 1));
    assert_code(pmk_read(second, &count, 1), 0);
    assert_ok(count, 50 * (QUARTER_LAP / 4 + 1 + QUARTER_LAP / 3));
    assert_closes();
    assert_code(pmk_close(second), 0);
    assert_as_found();
}

static void bring_to(uint32_t value)
{
    while (*driver->value != value) {
        uint32_t left = value - *driver->value;
        driver->count(false, left < QUARTER_LAP ? left : QUARTER_LAP);
        driver->count(true, left < QUARTER_LAP ? left : QUARTER_LAP);
        assert_code(pmk_reset(bench.set), 0);
    }
}

/* Whichever access the events come before, and also if they carry the counter over. */
TEST(an_interrupted_read_loses_nothing_field_case_10)
{
    for (int interrupts = 0; interrupts < 2; interrupts++) {
        bool inside = true;
        for (unsigned long point = 0; inside; point++) {
            prepare(interrupts);
            assert_opens(driver->both);
            bring_to(bench.set->slots[0].width == 31 ? 0x7FFFFF00 : 0xFFFFFF00);
            stage(point, false, 10000);
            assert_int_equal(bench_read(&bench, 0).status, PMK_OK);
            inside = has_happened();
            model.bus.before_access = NULL;
            serve_interrupt();
            assert_counted(0, inside ? 10000 : 0);
        }
    }
}

TEST(a_polled_read_writes_nothing_field_case_10)
{
    assert_opens(driver->both);
    unsigned long writes = model.bus.writes;
    driver->count(false, 5);
    assert_counted(0, 5);
    assert_int_equal(model.bus.writes, writes);
}

TEST(a_wrap_while_another_is_being_served_is_kept)
{
    bool inside = true;
    for (unsigned long point = 0; inside; point++) {
        prepare(true);
        assert_opens(driver->both);
        bring_to(bench.set->slots[0].width == 31 ? 0x7FFFFF00 : 0xFFFFFF00);
        driver->count(false, 0x300);
        bench.now += UINT64_C(1) << 40;
        assert_true(driver->take_interrupt());
        /* The 80312's two counters began apart, so this is enough for either. */
        stage(point, true, 0x1000);
        assert_code(pmk_poll(bench.context), 0);
        inside = has_happened();
        model.bus.before_access = NULL;
        serve_interrupt();
        assert_counted(0, 0x300);
        assert_counted(1, inside ? 0x1000 : 0);
    }
}

TEST(a_reset_is_state_lost_field_case_6)
{
    assert_opens(driver->event);
    driver->count(false, 5000);
    assert_counted(0, 5000);
    memset(driver->registers, 0, driver->register_bytes);
    *driver->value = 20;
    pmk_count count = bench_read(&bench, 0);
    assert_not_ok(count, PMK_SUSPECT, STATE_LOST);
    assert_int_equal(count.value, 5000);
}

TEST(a_reset_before_the_first_event_is_noticed_too)
{
    assert_opens(driver->event);
    memset(driver->registers, 0, driver->register_bytes);
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
}

TEST(saving_around_a_power_down_gives_5020_field_case_6)
{
    assert_opens(driver->event);
    driver->count(false, 5000);
    assert_code(pmk_suspend(bench.context), 0);
    assert_as_found();
    memset(driver->registers, 0, driver->register_bytes);
    assert_code(pmk_resume(bench.context), 0);
    driver->count(false, 20);
    assert_counted(0, 5020);
}

TEST(a_unit_that_ignores_writes_is_unavailable)
{
    model.bus.ignores_writes = true;
    assert_opens(driver->event);
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, LOCKED);
}

TEST(all_ones_is_no_unit_and_gets_no_write)
{
    model.bus.reads_ones = true;
    assert_refused(model, driver->event, PMK_WHY(IDENTITY));
}

TEST(a_unit_that_stops_answering_misses_one_sample_field_case_12)
{
    assert_opens(driver->event);
    driver->count(false, 1000);
    model.bus.reads_ones = true;
    assert_int_equal(bench_read(&bench, 0).status, PMK_SUSPECT);
    model.bus.reads_ones = false;
    driver->count(false, 2000);
    if (is_mapped())
        assert_counted(0, 3000);
}

TEST(any_access_may_fail_in_an_open)
{
    for (int interrupts = 0; interrupts < 2; interrupts++) {
        prepare(interrupts);
        assert_opens(driver->both);
        for (unsigned long access = model.bus.accesses; access > 0; access--) {
            prepare(interrupts);
            model.bus.fail_at = access;
            assert_int_not_equal(bench_open(&bench, driver->both), 0);
            assert_as_found();
            assert_opens(driver->both);
            driver->count(true, 9);
            assert_counted(1, 9);
        }
    }
}

TEST(any_access_may_fail_in_a_read_field_case_12)
{
    for (int interrupts = 0; interrupts < 2; interrupts++) {
        bool failed = true;
        for (unsigned long access = 1; failed; access++) {
            pmk_count count;
            prepare(interrupts);
            assert_opens(driver->both);
            bring_to(bench.set->slots[0].width == 31 ? 0x7FFFFF00 : 0xFFFFFF00);
            driver->count(false, 1000);
            model.bus.fail_at = model.bus.accesses + access;
            int result = pmk_read(bench.set, &count, 1);
            failed = model.bus.accesses >= model.bus.fail_at;
            model.bus.fail_at = 0;
            assert_code(result, failed ? PMK_E_ACCESS : 0);
            assert_int_equal(count.status, failed ? PMK_SUSPECT : PMK_OK);
            driver->count(false, 2000);
            assert_counted(0, 3000);
        }
    }
}

TEST(any_access_may_fail_in_a_close)
{
    bool failed = true;
    for (unsigned long access = 1; failed; access++) {
        prepare(false);
        assert_opens(driver->both);
        model.bus.fail_at = model.bus.accesses + access;
        int result = pmk_close(bench.set);
        failed = model.bus.accesses >= model.bus.fail_at;
        assert_code(result, failed ? PMK_E_ACCESS : 0);
    }
}

TEST(a_zero_that_nothing_vouches_for_is_suspect_field_case_28)
{
    /* A debugger cannot run the known-answer check on an emulated core. A mapped unit's own clock
     * vouches for it all the same. */
    const pmk_route debugger = {.access = driver->route->access};
    memset(driver->registers, 0, driver->register_bytes);
    bench.context->units->route = &debugger;
    bench.context->config.emulated = 1;
    assert_opens(driver->event);
    assert_int_equal(bench_read(&bench, 0).status, is_mapped() ? PMK_OK : PMK_SUSPECT);
}

#define RULE(function)                                                                             \
    {                                                                                              \
#function, function, choose_driver, NULL, NULL                                             \
    }

int main(void)
{
    static const struct CMUnitTest rules[] = {
        RULE(counts_and_leaves_the_registers_as_found),
        RULE(a_real_zero_is_ok),
        RULE(a_wrap_is_768_field_case_8),
        RULE(an_unattended_counter_is_suspect_field_case_8),
        RULE(polling_in_time_keeps_the_total_over_many_wraps),
        RULE(the_interrupt_alone_keeps_two_sets_right),
        RULE(an_interrupted_read_loses_nothing_field_case_10),
        RULE(a_polled_read_writes_nothing_field_case_10),
        RULE(a_wrap_while_another_is_being_served_is_kept),
        RULE(a_reset_is_state_lost_field_case_6),
        RULE(a_reset_before_the_first_event_is_noticed_too),
        RULE(saving_around_a_power_down_gives_5020_field_case_6),
        RULE(a_unit_that_ignores_writes_is_unavailable),
        RULE(all_ones_is_no_unit_and_gets_no_write),
        RULE(a_unit_that_stops_answering_misses_one_sample_field_case_12),
        RULE(any_access_may_fail_in_an_open),
        RULE(any_access_may_fail_in_a_read_field_case_12),
        RULE(any_access_may_fail_in_a_close),
        RULE(a_zero_that_nothing_vouches_for_is_suspect_field_case_28),
    };
    static struct CMUnitTest tests[PMK_LENGTH(subjects) * PMK_LENGTH(rules)];
    static char names[PMK_LENGTH(tests)][96];
    for (size_t index = 0; index < PMK_LENGTH(tests); index++) {
        const subject *each = &subjects[index / PMK_LENGTH(rules)];
        tests[index] = rules[index % PMK_LENGTH(rules)];
        snprintf(names[index], sizeof names[index], "%s_%s", each->name, tests[index].name);
        tests[index].name = names[index];
        tests[index].initial_state = (void *)each;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
