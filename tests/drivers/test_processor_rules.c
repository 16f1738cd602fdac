/* The rules that every driver keeps, on each form of the Arm PMU, the DWT and RISC-V. */
#include <stdio.h>
#include <string.h>

#include "processor_subjects.h"

#define STEP (UINT64_C(1) << 27)

static const subject *which;
static const family *unit;
static unsigned char found[sizeof model];

static void remember(void)
{
    memcpy(found, unit->registers, unit->register_bytes);
}

static void prepare(bool interrupts)
{
    start_bench(interrupts);
    unit->start(which);
    remember();
}

static int choose(void **state)
{
    which = *state;
    unit = which->family;
    prepare(false);
    return 0;
}

static void assert_as_found(void)
{
    /* An M profile's cycle count is never written, as it may be firmware's clock. */
    if (unit == &arm_family && which->variant == ARM_MODEL_M_PROFILE)
        model.arm.regs.values[31] = 0;
    assert_memory_equal(unit->registers, found, unit->register_bytes);
}

static void assert_all_counted(uint64_t expected)
{
    for (size_t event = 0; event < bench.set->count; event++)
        assert_counted(event, expected);
}

static void run(uint64_t cycles)
{
    unit->run(cycles);
    bench.now += cycles;
}

static void run_polled(uint64_t cycles)
{
    for (; cycles > 0; cycles -= cycles < STEP ? cycles : STEP) {
        run(cycles < STEP ? cycles : STEP);
        assert_code(pmk_poll(bench.context), 0);
    }
}

TEST(counts_and_leaves_the_registers_as_found)
{
    for (int interrupts = 0; interrupts < 2; interrupts++) {
        prepare(interrupts);
        assert_opens(which->events);
        run(1000);
        assert_all_counted(1000);
        assert_closes();
        assert_as_found();
    }
}

TEST(a_running_cycle_counter_is_shared_field_case_3)
{
    unit->start_own_clock();
    unit->run(77);
    assert_opens(which->events);
    run(1000);
    assert_all_counted(1000);
    assert_closes();
    assert_int_equal(*unit->disturbances, 0);
    /* It must go on running for its owner. */
    remember();
    unit->run(5);
    assert_memory_not_equal(unit->registers, found, unit->register_bytes);
}

TEST(polling_keeps_the_total_over_many_wraps_field_case_8)
{
    assert_opens(which->events);
    run_polled(100 * STEP + 768);
    assert_all_counted(100 * STEP + 768);
}

TEST(a_reset_is_state_lost_field_case_6)
{
    assert_opens(which->events);
    run(5000);
    assert_all_counted(5000);
    memset(unit->registers, 0, unit->register_bytes);
    run(20);
    for (size_t event = 0; event < bench.set->count; event++) {
        assert_not_ok(bench_read(&bench, event), PMK_SUSPECT, STATE_LOST);
        assert_int_equal(bench_read(&bench, event).value, 5000);
    }
}

TEST(saving_around_a_power_down_gives_5020_field_case_6)
{
    assert_opens(which->events);
    run(5000);
    assert_code(pmk_suspend(bench.context), 0);
    assert_as_found();
    memset(unit->registers, 0, unit->register_bytes);
    assert_code(pmk_resume(bench.context), 0);
    run(20);
    assert_counted(bench.set->count - 1, 5020);
    assert_counted(0, 5020);
}

static unsigned long due;

static void run_when_due(void *user)
{
    (void)user;
    if (model.bus.accesses == due)
        run(10000);
}

/* The counters are brought close to 2^32 first, so the interruption also carries them over. */
TEST(an_interrupted_read_loses_nothing_field_cases_9_and_10)
{
    bool inside = true;
    for (unsigned long point = 0; inside; point++) {
        prepare(false);
        assert_opens(which->events);
        run_polled(0xFFFFFF00);
        due = model.bus.accesses + point;
        model.bus.before_access = run_when_due;
        pmk_count counts[2];
        unsigned disturbances = *unit->disturbances;
        assert_code(pmk_read(bench.set, counts, bench.set->count), 0);
        inside = model.bus.accesses > due;
        model.bus.before_access = NULL;
        for (size_t event = 0; event < bench.set->count; event++)
            assert_in_range(counts[event].value, 0xFFFFFF00, UINT64_C(0xFFFFFF00) + 10000);
        assert_all_counted(UINT64_C(0xFFFFFF00) + (inside ? 10000 : 0));
        assert_int_equal(*unit->disturbances, disturbances);
    }
}

TEST(a_read_of_all_zeros_is_a_missed_sample_field_case_12)
{
    assert_opens(which->events);
    run(1000);
    assert_all_counted(1000);
    *unit->reads_zeros = true;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, NO_ANSWER);
    *unit->reads_zeros = false;
    run(2000);
    assert_all_counted(3000);
}

TEST(any_access_may_fail_in_an_open)
{
    for (int interrupts = 0; interrupts < 2; interrupts++) {
        prepare(interrupts);
        assert_opens(which->events);
        for (unsigned long access = model.bus.accesses; access > 0; access--) {
            prepare(interrupts);
            model.bus.fail_at = access;
            assert_code(bench_open(&bench, which->events), PMK_E_ACCESS);
            assert_as_found();
            assert_opens(which->events);
            run(9);
            assert_all_counted(9);
        }
    }
}

TEST(any_access_may_fail_in_a_read_field_case_12)
{
    bool failed = true;
    for (unsigned long access = 1; failed; access++) {
        pmk_count count;
        prepare(false);
        assert_opens(which->events);
        run_polled(0xFFFFFF00);
        run(1000);
        model.bus.fail_at = model.bus.accesses + access;
        int result = pmk_read(bench.set, &count, 1);
        failed = model.bus.accesses >= model.bus.fail_at;
        model.bus.fail_at = 0;
        assert_code(result, failed ? PMK_E_ACCESS : 0);
        assert_int_equal(count.status, failed ? PMK_SUSPECT : PMK_OK);
        run(2000);
        assert_all_counted(UINT64_C(0xFFFFFF00) + 3000);
    }
}

TEST(a_failure_in_a_close_is_reported)
{
    bool failed = true;
    for (unsigned long access = 1; failed; access++) {
        prepare(true);
        assert_opens(which->events);
        model.bus.fail_at = model.bus.accesses + access;
        int result = pmk_close(bench.set);
        failed = model.bus.accesses >= model.bus.fail_at;
        assert_code(result, failed ? PMK_E_ACCESS : 0);
    }
}

int main(void)
{
#define RULE(function) cmocka_unit_test_setup(function, choose)
    static const struct CMUnitTest rules[] = {
        RULE(counts_and_leaves_the_registers_as_found),
        RULE(a_running_cycle_counter_is_shared_field_case_3),
        RULE(polling_keeps_the_total_over_many_wraps_field_case_8),
        RULE(a_reset_is_state_lost_field_case_6),
        RULE(saving_around_a_power_down_gives_5020_field_case_6),
        RULE(an_interrupted_read_loses_nothing_field_cases_9_and_10),
        RULE(a_read_of_all_zeros_is_a_missed_sample_field_case_12),
        RULE(any_access_may_fail_in_an_open),
        RULE(any_access_may_fail_in_a_read_field_case_12),
        RULE(a_failure_in_a_close_is_reported),
    };
    static struct CMUnitTest tests[PMK_LENGTH(subjects) * PMK_LENGTH(rules)];
    static char names[PMK_LENGTH(tests)][96];
    size_t made = 0;
    for (const subject *each = subjects; each != subjects + PMK_LENGTH(subjects); each++) {
        for (size_t rule = 0; rule < PMK_LENGTH(rules); rule++, made++) {
            snprintf(names[made], sizeof names[made], "%s_%s", each->name, rules[rule].name);
            tests[made] =
                (struct CMUnitTest){names[made], rules[rule].test_func, choose, NULL, (void *)each};
        }
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
