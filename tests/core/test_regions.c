/* Regions, watches, tasks and interrupts. Each test runs on every path that an edge can take. */
#include "models/plain_unit.h"
#include "support/check.h"

enum {
    GAP = 200000000
};

static const plain_unit models[] = {
    {.width = 32, .has_flags = true, .has_snapshot = true, .start = 0xFFFFF000},
    {.width = 32, .has_snapshot = true, .start = 0xFFFFF000},
    {.width = 64, .has_snapshot = true, .start = 0xFFFFF000},
    {.width = 32, .has_flags = true, .start = 0xFFFFF000},
};

static test_bench bench;
static plain_unit unit;
static unsigned this_cpu;

#define EACH_MODEL(model) for (size_t(model) = 0; (model) < PMK_LENGTH(models); (model)++)

static void open_on(size_t model, uint64_t read_cost, const pmk_config *config)
{
    unit = models[model];
    unit.read_cost = read_cost;
    bench_start(&bench, config);
    plain_attach(&bench, "core", &unit);
    assert_code(bench_open(&bench, "cycles,l2-misses,r5"), 0);
    assert_code(pmk_longest_gap(bench.set, GAP), 0);
}

static pmk_region *add(const char *name)
{
    pmk_region *region;
    assert_code(pmk_region_add(&region, bench.set, name), 0);
    return region;
}

static void pass(pmk_region *region, uint64_t cycles)
{
    assert_code(pmk_begin(region), 0);
    plain_run(&unit, cycles);
    assert_code(pmk_end(region), 0);
}

static pmk_count result(pmk_region *region, size_t event)
{
    pmk_count counts[3];
    assert_code(pmk_region_read(region, counts, 3), 0);
    return counts[event];
}

static pmk_count task_cycles(pmk_task *task)
{
    pmk_count count;
    assert_code(pmk_task_read(task, &count, 1), 0);
    return count;
}

TEST(passes_give_sum_lowest_and_highest_less_own_cost)
{
    EACH_MODEL (model) {
        open_on(model, 3, NULL);
        pmk_region *region = add("work");
        assert_not_ok(result(region, 0), PMK_UNAVAILABLE, NO_PASS);
        const uint64_t lengths[] = {500, 500, 0, 9000, 700, 9000};
        for (size_t index = 0; index < PMK_LENGTH(lengths); index++)
            pass(region, lengths[index]);
        pmk_count cycles = result(region, 0);
        assert_ok(cycles, 19700);
        assert_int_equal(cycles.samples, 6);
        assert_int_equal(cycles.min, 0);
        assert_int_equal(cycles.max, 9000);
        assert_true(cycles.overhead >= 3);
        assert_not_ok(result(region, 1), PMK_UNAVAILABLE, NO_EVENT);
        assert_ok(result(region, 2), 0);
        assert_ptr_equal(add("work"), region);
    }
}

TEST(enclosing_regions_lose_the_cost_of_inner_ones)
{
    EACH_MODEL (model) {
        open_on(model, 3, NULL);
        pmk_region *outer = add("outer");
        pmk_region *middle = add("middle");
        pmk_region *inner = add("inner");
        for (int round = 0; round < 3; round++) {
            pmk_begin(outer);
            plain_run(&unit, 1);
            pmk_begin(middle);
            pass(inner, 10);
            pass(inner, 100);
            pmk_end(middle);
            pmk_end(outer);
        }
        assert_ok(result(inner, 0), 330);
        assert_ok(result(middle, 0), 330);
        assert_ok(result(outer, 0), 333);
    }
}

TEST(regions_and_totals_stay_right_past_many_wraps)
{
    EACH_MODEL (model) {
        open_on(model, 0, NULL);
        pmk_region *whole = add("whole");
        pmk_region *step = add("step");
        for (int round = 0; round < 100; round++)
            pass(step, GAP);
        pmk_begin(whole);
        for (int round = 0; round < 100; round++) {
            pass(step, GAP);
            plain_run(&unit, GAP);
            if (round % 7 == 0)
                pmk_poll(bench.context);
        }
        pmk_end(whole);
        assert_ok(result(step, 0), 200ULL * GAP);
        assert_int_equal(result(step, 0).max, GAP);
        assert_ok(result(whole, 0), 200ULL * GAP);
        assert_ok(bench_read(&bench, 0), 300ULL * GAP);
    }
}

TEST(only_the_passes_that_may_have_wrapped_are_suspect)
{
    unit = (plain_unit){.width = 32, .has_flags = true, .has_snapshot = true};
    bench_start(&bench, NULL);
    plain_attach(&bench, "core", &unit);
    bench_open(&bench, "cycles,r4,r5");
    pmk_region *brief = add("brief");
    pmk_region *endless = add("endless");
    pass(brief, 10);
    plain_run(&unit, 3ULL << 32);
    pass(brief, 10);
    pass(endless, (1ULL << 32) + 10);
    assert_ok(result(brief, 0), 20);
    assert_not_ok(result(endless, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
    assert_ok(result(endless, 1), 0);

    pmk_begin(brief);
    plain_run(&unit, 3ULL << 32);
    pmk_reset(bench.set);
    pmk_end(brief);
    assert_not_ok(result(brief, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

TEST(a_clock_judges_each_pass_by_its_own_length)
{
    unit = (plain_unit){.width = 32, .has_snapshot = true};
    bench_start(&bench,
                &(pmk_config){.clock = bench_clock, .clock_hz = 1000, .cycles_hz = 1024000});
    plain_attach(&bench, "core", &unit);
    bench_open(&bench, "cycles,r4,r5");
    pmk_region *region = add("work");
    bench.now += 1 << 30;
    pass(region, 10);
    assert_ok(result(region, 0), 10);
    pmk_begin(region);
    bench.now += 1 << 22;
    plain_run(&unit, 1ULL << 32);
    pmk_end(region);
    assert_not_ok(result(region, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

TEST(a_pass_across_a_reset_is_dropped_field_case_6)
{
    EACH_MODEL (model) {
        open_on(model, 0, NULL);
        pmk_region *region = add("work");
        pass(region, 100);
        pmk_begin(region);
        plain_power_off(&unit);
        pmk_end(region);
        pmk_count cycles = result(region, 0);
        assert_not_ok(cycles, PMK_SUSPECT, STATE_LOST);
        assert_int_equal(cycles.value, 100);
        assert_int_equal(cycles.dropped, 1);
    }
}

TEST(a_pass_carries_on_across_a_saved_power_down)
{
    EACH_MODEL (model) {
        open_on(model, 0, NULL);
        pmk_region *region = add("work");
        pmk_begin(region);
        plain_run(&unit, 5000);
        pmk_suspend(bench.context);
        plain_power_off(&unit);
        pmk_resume(bench.context);
        plain_run(&unit, 20);
        pmk_end(region);
        assert_ok(result(region, 0), 5020);
    }
}

TEST(a_wrong_order_is_an_error_and_no_number)
{
    EACH_MODEL (model) {
        open_on(model, 0, NULL);
        pmk_region *first = add("first");
        pmk_region *second = add("second");
        assert_int_equal(pmk_end(first), PMK_E_STATE);
        pmk_begin(first);
        assert_int_equal(pmk_begin(first), PMK_E_STATE);
        pmk_begin(first);
        pmk_begin(second);
        plain_run(&unit, 40);
        assert_int_equal(pmk_end(first), PMK_E_STATE);
        assert_int_equal(pmk_end(second), 0);
        pass(first, 7);
        assert_ok(result(second, 0), 40);
        assert_not_ok(result(first, 0), PMK_SUSPECT, MISUSED);
        assert_int_equal(result(first, 0).value, 7);
        assert_int_equal(result(first, 0).dropped, 3);
        assert_int_equal(pmk_longest_gap(bench.set, 1), PMK_E_STATE);
        assert_int_equal(pmk_begin(NULL), PMK_E_ARGUMENT);
        pmk_close(bench.set);
        assert_int_equal(pmk_begin(first), PMK_E_STATE);
    }
}

static unsigned which_cpu(void *user)
{
    (void)user;
    return this_cpu;
}

TEST(a_pass_that_ends_on_another_core_is_left_out_field_case_17)
{
    EACH_MODEL (model) {
        this_cpu = 0;
        open_on(model, 0, &(pmk_config){.cpu = which_cpu});
        pmk_region *outer = add("outer");
        pmk_region *region = add("work");
        pass(region, 10);
        pmk_begin(outer);
        pmk_begin(region);
        plain_run(&unit, 999);
        this_cpu = 1;
        unsigned reads = unit.reads;
        assert_int_equal(pmk_end(region), PMK_E_STATE);
        assert_int_equal(unit.reads, reads);
        this_cpu = 0;
        assert_int_equal(pmk_end(outer), 0);
        pass(region, 20);
        pmk_count cycles = result(region, 0);
        assert_not_ok(cycles, PMK_SUSPECT, MISUSED);
        assert_int_equal(cycles.value, 30);
        assert_int_equal(cycles.max, 20);
        assert_int_equal(cycles.dropped, 1);
    }
}

static void add_overrun(pmk_region *region, uint64_t value, void *sum)
{
    (void)region;
    *(uint64_t *)sum += value;
}

TEST(a_watch_keeps_overruns_percentiles_and_the_worst_pass)
{
    EACH_MODEL (model) {
        uint64_t called_with = 0;
        uint64_t values[3];
        pmk_watch_options watch = {sizeof watch, 1, 9800, add_overrun, &called_with};
        open_on(model, 2, NULL);
        pmk_region *region = add("loop");
        assert_code(pmk_region_watch(region, &watch), PMK_WHY(NO_EVENT));
        watch.event = 0;
        assert_code(pmk_region_watch(region, &watch), 0);
        assert_int_equal(pmk_region_percentile(region, 500, values), PMK_UNAVAILABLE);
        for (uint64_t step = 0; step < 100; step++) {
            uint64_t hundreds = step * 37 % 100 + 1; /* 1 to 100, shuffled */
            pmk_begin(region);
            plain_run(&unit, 100 * hundreds);
            plain_count(&unit, 5, 200 - hundreds);
            pmk_end(region);
        }
        assert_int_equal(called_with, 9900 + 10000);
        assert_int_equal(pmk_region_overruns(region, values), 0);
        assert_int_equal(values[0], 2);
        for (unsigned percent = 1; percent <= 100; percent++) {
            assert_int_equal(pmk_region_percentile(region, 10 * percent, values), 0);
            assert_in_range(values[0], 100 * percent, percent <= 80 ? 125 * percent : 10000);
        }
        assert_int_equal(pmk_region_worst(region, values, 1), PMK_OK);
        assert_int_equal(pmk_region_worst(region, values, 3), PMK_UNAVAILABLE);
        assert_int_equal(values[0], 10000);
        assert_int_equal(values[2], 100);
        pmk_reset(bench.set);
        assert_int_equal(pmk_region_overruns(region, values), PMK_UNAVAILABLE);
        assert_not_ok(result(region, 0), PMK_UNAVAILABLE, NO_PASS);
    }
}

static pmk_task *first, *second, *timer, *uart;

static void open_with_tasks(size_t model)
{
    open_on(model, 0, NULL);
    assert_code(pmk_task_add(&first, bench.set, "A") | pmk_task_add(&second, bench.set, "B") |
                    pmk_interrupt_add(&timer, bench.set, "timer") |
                    pmk_interrupt_add(&uart, bench.set, "uart"),
                0);
    pmk_task_switch(bench.set, first);
}

TEST(each_task_and_interrupt_gets_its_own_field_case_15)
{
    EACH_MODEL (model) {
        open_with_tasks(model);
        plain_run(&unit, 100);
        pmk_task_switch(bench.set, second);
        plain_run(&unit, 400);
        pmk_interrupt_enter(timer);
        plain_run(&unit, 30);
        pmk_task_switch(bench.set, first);
        plain_run(&unit, 20);
        pmk_interrupt_exit(timer);
        plain_run(&unit, 200);
        assert_ok(task_cycles(first), 300);
        assert_ok(task_cycles(second), 400);
        assert_ok(task_cycles(timer), 50);
    }
}

TEST(nested_interrupts_are_kept_apart)
{
    EACH_MODEL (model) {
        open_with_tasks(model);
        for (uint64_t run = 1; run <= 3; run++) {
            pmk_interrupt_enter(timer);
            plain_run(&unit, 1000 * run);
            PMK_INTERRUPT(uart, plain_run(&unit, 5));
            PMK_INTERRUPT(timer, plain_run(&unit, 1));
            pmk_interrupt_exit(timer);
        }
        pmk_count runs = task_cycles(timer);
        assert_ok(runs, 6003);
        assert_int_equal(runs.samples, 3);
        assert_int_equal(runs.min, 1001);
        assert_int_equal(runs.max, 3001);
        assert_ok(task_cycles(uart), 15);
        assert_ok(task_cycles(first), 0);
        assert_int_equal(pmk_interrupt_exit(uart), PMK_E_STATE);
        assert_int_equal(pmk_interrupt_enter(first), PMK_E_ARGUMENT);
        assert_int_equal(pmk_task_switch(bench.set, uart), PMK_E_ARGUMENT);
    }
}

TEST(a_preempted_region_can_leave_out_other_work)
{
    EACH_MODEL (model) {
        open_with_tasks(model);
        pmk_region *all = add("all");
        pmk_region *own = add("own");
        pmk_region *elsewhere = add("elsewhere");
        pmk_region_own_work(own);
        pmk_begin(all);
        pmk_begin(own);
        plain_run(&unit, 1);
        pmk_task_switch(bench.set, second);
        pmk_begin(elsewhere);
        plain_run(&unit, 10000);
        pmk_task_switch(bench.set, first);
        PMK_INTERRUPT(timer, plain_run(&unit, 100));
        plain_run(&unit, 10);
        assert_int_equal(pmk_end(own) | pmk_end(all), 0);
        pmk_task_switch(bench.set, second);
        assert_int_equal(pmk_end(elsewhere), 0);
        assert_ok(result(own, 0), 11);
        assert_ok(result(all, 0), 10111);
        assert_ok(result(elsewhere, 0), 10110);
    }
}

TEST(a_quarter_of_two_hours_at_1_mhz_field_case_14)
{
    EACH_MODEL (model) {
        open_with_tasks(model);
        for (int second_number = 0; second_number < 7200; second_number++) {
            plain_run(&unit, 250000);
            pmk_task_switch(bench.set, NULL);
            plain_run(&unit, 750000);
            pmk_task_switch(bench.set, first);
        }
        assert_ok(task_cycles(first), 1800000000);
        assert_ok(bench_read(&bench, 0), 7200000000);
    }
}

TEST(the_size_macro_holds_what_it_promises)
{
    static uint64_t memory[PMK_SET_WORDS(4, 3) - PMK_CONTEXT_WORDS(0) + PMK_WATCH_WORDS(4)];
    pmk_watch_options watch = {.size = sizeof watch};
    unit = models[0];
    bench_start(&bench, NULL);
    plain_attach(&bench, "core", &unit);
    assert_code(pmk_open(&bench.set, bench.context, "r1,r2,r3,r4", memory, 16), PMK_E_STORAGE);
    assert_null(bench.set);
    assert_code(pmk_open(&bench.set, bench.context, "r1,r2,r3,r4", memory, sizeof memory), 0);
    assert_code(pmk_task_add(&first, bench.set, "a name of thirty-one characters"), 0);
    assert_code(pmk_interrupt_add(&timer, bench.set, "a name of thirty-one characters"), 0);
    assert_code(pmk_region_watch(add("last"), &watch), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_give_sum_lowest_and_highest_less_own_cost),
        cmocka_unit_test(enclosing_regions_lose_the_cost_of_inner_ones),
        cmocka_unit_test(regions_and_totals_stay_right_past_many_wraps),
        cmocka_unit_test(only_the_passes_that_may_have_wrapped_are_suspect),
        cmocka_unit_test(a_clock_judges_each_pass_by_its_own_length),
        cmocka_unit_test(a_pass_across_a_reset_is_dropped_field_case_6),
        cmocka_unit_test(a_pass_carries_on_across_a_saved_power_down),
        cmocka_unit_test(a_wrong_order_is_an_error_and_no_number),
        cmocka_unit_test(a_pass_that_ends_on_another_core_is_left_out_field_case_17),
        cmocka_unit_test(a_watch_keeps_overruns_percentiles_and_the_worst_pass),
        cmocka_unit_test(each_task_and_interrupt_gets_its_own_field_case_15),
        cmocka_unit_test(nested_interrupts_are_kept_apart),
        cmocka_unit_test(a_preempted_region_can_leave_out_other_work),
        cmocka_unit_test(a_quarter_of_two_hours_at_1_mhz_field_case_14),
        cmocka_unit_test(the_size_macro_holds_what_it_promises),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
