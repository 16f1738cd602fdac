/* Calls at awkward moments: on another core, out of order, during a pass, and after a failure. */
#include "models/plain_unit.h"
#include "support/check.h"

static test_bench bench;
static plain_unit unit;
static unsigned this_cpu;
static pmk_region *region;
static pmk_task *first, *second, *timer, *uart;

static unsigned which_cpu(void *user)
{
    (void)user;
    return this_cpu;
}

static void open_all(const pmk_config *config)
{
    unit = (plain_unit){.width = 32, .has_flags = true, .has_snapshot = true};
    bench_start(&bench, config);
    plain_attach(&bench, "core", &unit);
    assert_code(bench_open(&bench, "cycles"), 0);
    assert_code(pmk_region_add(&region, bench.set, "work"), 0);
    assert_code(pmk_task_add(&first, bench.set, "A"), 0);
    assert_code(pmk_task_add(&second, bench.set, "B"), 0);
    assert_code(pmk_interrupt_add(&timer, bench.set, "timer"), 0);
    assert_code(pmk_interrupt_add(&uart, bench.set, "uart"), 0);
    assert_code(pmk_task_switch(bench.set, first), 0);
}

static pmk_count of_task(pmk_task *task)
{
    pmk_count count;
    assert_code(pmk_task_read(task, &count, 1), 0);
    return count;
}

static pmk_count of_region(void)
{
    pmk_count count;
    assert_code(pmk_region_read(region, &count, 1), 0);
    return count;
}

static int discard(void *user, const char *text, size_t length)
{
    (void)user;
    (void)text;
    (void)length;
    return 0;
}

TEST(another_core_reaches_no_counter_field_case_17)
{
    uint64_t memory[PMK_SET_WORDS(1, 0)];
    pmk_set *other;
    pmk_count count;
    uint64_t value;
    this_cpu = 0;
    open_all(&(pmk_config){.cpu = which_cpu});
    plain_run(&unit, 70);
    this_cpu = 1;
    unsigned reads = unit.reads;
    assert_code(pmk_read(bench.set, &count, 1), PMK_E_STATE);
    assert_code(pmk_peek(bench.set, &value, 1), PMK_E_STATE);
    assert_code(pmk_region_read(region, &count, 1), PMK_E_STATE);
    assert_code(pmk_task_read(first, &count, 1), PMK_E_STATE);
    assert_code(pmk_report(bench.set, discard, NULL), PMK_E_STATE);
    assert_code(pmk_stop(bench.set), PMK_E_STATE);
    assert_code(pmk_reset(bench.set), PMK_E_STATE);
    assert_code(pmk_poll(bench.context), PMK_E_STATE);
    assert_code(pmk_suspend(bench.context), PMK_E_STATE);
    assert_code(pmk_task_switch(bench.set, second), PMK_E_STATE);
    assert_code(pmk_interrupt_enter(timer), PMK_E_STATE);
    assert_code(pmk_open(&other, bench.context, "r3", memory, sizeof memory), PMK_E_STATE);
    assert_code(pmk_close(bench.set), PMK_E_STATE);
    assert_int_equal(unit.reads, reads);
    this_cpu = 0;
    assert_ok(bench_read(&bench, 0), 70);
}

TEST(a_reset_leaves_a_run_and_an_own_work_pass_whole)
{
    open_all(NULL);
    assert_code(pmk_region_own_work(region), 0);
    plain_run(&unit, 5000);
    PMK_INTERRUPT(timer, plain_run(&unit, 700));
    pmk_begin(region);
    plain_run(&unit, 30);
    pmk_interrupt_enter(timer);
    plain_run(&unit, 99);
    pmk_reset(bench.set);
    plain_run(&unit, 1);
    pmk_interrupt_exit(timer);
    plain_run(&unit, 4);
    pmk_end(region);
    assert_ok(of_region(), 34);
    assert_ok(of_task(first), 4);
    assert_ok(of_task(timer), 100);
    assert_int_equal(of_task(timer).min, 100);
    assert_code(pmk_region_own_work(region), PMK_E_STATE);
}

TEST(tasks_are_charged_again_after_a_missing_exit)
{
    open_all(NULL);
    pmk_interrupt_enter(timer);
    pmk_interrupt_enter(uart);
    plain_run(&unit, 10);
    assert_code(pmk_interrupt_exit(timer), PMK_E_STATE);
    plain_run(&unit, 500);
    assert_ok(of_task(first), 500);
    assert_not_ok(of_task(timer), PMK_SUSPECT, MISUSED);
    assert_not_ok(of_task(uart), PMK_SUSPECT, MISUSED);
}

TEST(a_shared_account_entered_through_another_is_suspect)
{
    open_all(NULL);
    pmk_interrupt_enter(timer);
    pmk_interrupt_enter(uart);
    PMK_INTERRUPT(timer, plain_run(&unit, 1000));
    assert_code(pmk_interrupt_exit(uart), 0);
    assert_code(pmk_interrupt_exit(timer), 0);
    assert_not_ok(of_task(timer), PMK_SUSPECT, MISUSED);
    assert_not_ok(of_task(uart), PMK_SUSPECT, MISUSED);
    assert_ok(of_task(first), 0);
}

TEST(a_failed_read_at_a_switch_puts_both_tasks_in_doubt)
{
    open_all(NULL);
    pmk_region_own_work(region);
    pmk_begin(region);
    plain_run(&unit, 1000);
    unit.unreachable = true;
    pmk_task_switch(bench.set, second);
    unit.unreachable = false;
    pmk_poll(bench.context);
    pmk_task_switch(bench.set, first);
    pmk_end(region);
    assert_not_ok(of_task(first), PMK_SUSPECT, NO_ANSWER);
    assert_not_ok(of_task(second), PMK_SUSPECT, NO_ANSWER);
    assert_not_ok(of_region(), PMK_SUSPECT, NO_ANSWER);
    assert_ok(bench_read(&bench, 0), 1000);
}

TEST(a_watch_tells_of_a_pass_that_may_have_wrapped)
{
    const pmk_watch_options options = {.size = sizeof options, .budget = 100};
    uint64_t value;
    open_all(NULL);
    assert_code(pmk_region_overruns(region, &value), PMK_E_STATE);
    assert_code(pmk_region_watch(region, &options), 0);
    pmk_begin(region);
    plain_run(&unit, (2ULL << 32) + 10);
    pmk_end(region);
    assert_int_equal(pmk_region_overruns(region, &value), PMK_SUSPECT);
    assert_int_equal(pmk_region_percentile(region, 500, &value), PMK_SUSPECT);
    assert_int_equal(pmk_region_worst(region, &value, 1), PMK_SUSPECT);
    pmk_close(bench.set);
    assert_code(pmk_region_overruns(region, &value), PMK_E_STATE);
}

TEST(a_constant_out_of_range_is_no_other_event)
{
    static const uint32_t events[] = {PMK_RAW(0x100000), PMK_RAW(0x200003), PMK_RAW(1ULL << 32),
                                      PMK_CYCLES | PMK_UNIT(8), PMK_RAW(3) | PMK_COUNTER(31)};
    uint64_t memory[PMK_SET_WORDS(1, 0)];
    pmk_set *set;
    open_all(NULL);
    for (size_t index = 0; index < PMK_LENGTH(events); index++)
        assert_code(pmk_open_codes(&set, bench.context, &events[index], 1, memory, sizeof memory),
                    PMK_E_EVENT);
}

TEST(a_set_can_be_closed_after_its_context_was_made_anew)
{
    static uint64_t memory[PMK_SET_WORDS(1, 0)];
    pmk_set *set;
    open_all(NULL);
    assert_code(pmk_open(&set, bench.context, "r3", memory, sizeof memory), 0);
    open_all(NULL);
    assert_code(pmk_close(set), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_core_reaches_no_counter_field_case_17),
        cmocka_unit_test(a_reset_leaves_a_run_and_an_own_work_pass_whole),
        cmocka_unit_test(tasks_are_charged_again_after_a_missing_exit),
        cmocka_unit_test(a_shared_account_entered_through_another_is_suspect),
        cmocka_unit_test(a_failed_read_at_a_switch_puts_both_tasks_in_doubt),
        cmocka_unit_test(a_watch_tells_of_a_pass_that_may_have_wrapped),
        cmocka_unit_test(a_constant_out_of_range_is_no_other_event),
        cmocka_unit_test(a_set_can_be_closed_after_its_context_was_made_anew),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
