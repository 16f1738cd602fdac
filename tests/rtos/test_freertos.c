/* The FreeRTOS glue, with its trace macros called in the kernel's order. */
#include "models/plain_unit.h"
#include "pmukit/freertos.h"
#include "support/check.h"

/* The members and the variable that the macros see inside the kernel. */
typedef struct control_block {
    char pcTaskName[16];
    void *pvThreadLocalStoragePointers[configNUM_THREAD_LOCAL_STORAGE_POINTERS];
} control_block;

static control_block *pxCurrentTCB;

pmk_freertos_state pmk_freertos;

static pmk_count cycles_of(pmk_task *task)
{
    pmk_count count;
    assert_code(pmk_task_read(task, &count, 1), 0);
    return count;
}

TEST(tasks_and_the_tick_get_their_own_field_case_15)
{
    static test_bench bench;
    static plain_unit unit = {.width = 32, .has_flags = true, .has_snapshot = true};
    static control_block tasks[] = {{.pcTaskName = "A"}, {.pcTaskName = "B"}};
    bench_start(&bench, NULL);
    plain_attach(&bench, "core", &unit);
    assert_code(bench_open(&bench, "cycles"), 0);
    assert_code(pmk_freertos_start(bench.set), 0);
    traceTASK_CREATE(&tasks[0]);
    traceTASK_CREATE(&tasks[1]);

    pxCurrentTCB = &tasks[0];
    traceTASK_SWITCHED_IN();
    plain_run(&unit, 100);
    traceISR_EXIT(); /* from a handler that traced no entry */
    pxCurrentTCB = &tasks[1];
    traceTASK_SWITCHED_IN();
    plain_run(&unit, 400);
    traceISR_ENTER();
    plain_run(&unit, 50);
    traceISR_EXIT_TO_SCHEDULER();
    pxCurrentTCB = &tasks[0];
    traceTASK_SWITCHED_IN();
    plain_run(&unit, 200);

    assert_ok(cycles_of(tasks[0].pvThreadLocalStoragePointers[0]), 300);
    assert_ok(cycles_of(tasks[1].pvThreadLocalStoragePointers[0]), 400);
    assert_ok(cycles_of(pmk_freertos.interrupts), 50);
}

static test_bench timed_bench;
static plain_unit flagless_unit;

/* One tick of the clock is a cycle, but the set is not told so: only the promise guards it. */
static void start_with_a_promise(void)
{
    pmk_freertos = (pmk_freertos_state){0};
    flagless_unit = (plain_unit){.width = 32, .has_snapshot = true};
    bench_start(&timed_bench, &(pmk_config){.clock = bench_clock, .clock_hz = 1000000000});
    plain_attach(&timed_bench, "core", &flagless_unit);
    assert_code(bench_open(&timed_bench, "cycles,instructions"), 0);
    assert_code(pmk_longest_gap(timed_bench.set, 100000000), 0);
    assert_code(pmk_freertos_start(timed_bench.set), 0);
}

static void run_for_ticks(control_block *task, unsigned ticks)
{
    pxCurrentTCB = task;
    traceTASK_SWITCHED_IN();
    for (unsigned tick = 0; tick < ticks; tick++) {
        plain_run(&flagless_unit, 10000000);
        timed_bench.now += 10000000;
        traceTASK_INCREMENT_TICK(tick);
    }
}

TEST(the_tick_keeps_the_promise_while_one_task_runs_through_two_wraps)
{
    static control_block task = {.pcTaskName = "A"};
    start_with_a_promise();
    traceTASK_CREATE(&task);
    run_for_ticks(&task, 900);
    assert_ok(cycles_of(task.pvThreadLocalStoragePointers[0]), 9000000000);
    assert_ok(bench_read(&timed_bench, 1), 9000000000);
}

TEST(a_task_whose_pointer_the_program_took_is_not_charged_to_the_one_before)
{
    static control_block tasks[] = {{.pcTaskName = "A"}, {.pcTaskName = "B"}};
    static uint64_t the_programs_own[32];
    start_with_a_promise();
    traceTASK_CREATE(&tasks[0]);
    traceTASK_CREATE(&tasks[1]);
    tasks[1].pvThreadLocalStoragePointers[0] = the_programs_own;
    run_for_ticks(&tasks[0], 2);
    run_for_ticks(&tasks[1], 5);
    run_for_ticks(&tasks[0], 1);
    assert_ok(cycles_of(tasks[0].pvThreadLocalStoragePointers[0]), 30000000);
}

TEST(all_but_the_idle_task_is_load)
{
    static control_block tasks[] = {{.pcTaskName = "A"}, {.pcTaskName = "IDLE"}};
    static uint64_t memory[PMK_LOAD_WORDS];
    const pmk_load_options hooks = {.size = sizeof hooks, .source = PMK_LOAD_HOOKS};
    pmk_load *load;
    pmk_load_stats stats;
    start_with_a_promise();
    assert_code(pmk_load_open(&load, timed_bench.context, &hooks, memory, sizeof memory), 0);
    assert_code(pmk_freertos_load(load), 0);
    traceTASK_CREATE(&tasks[0]);
    traceTASK_CREATE(&tasks[1]);
    run_for_ticks(&tasks[0], 20);
    run_for_ticks(&tasks[1], 40);
    traceISR_ENTER();
    timed_bench.now += 100000000;
    plain_run(&flagless_unit, 100000000);
    traceISR_EXIT();
    run_for_ticks(&tasks[1], 30);
    assert_code(pmk_load_read(load, &stats), 0);
    assert_code(stats.reason, 0);
    assert_int_equal(stats.last, 3000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_and_the_tick_get_their_own_field_case_15),
        cmocka_unit_test(the_tick_keeps_the_promise_while_one_task_runs_through_two_wraps),
        cmocka_unit_test(a_task_whose_pointer_the_program_took_is_not_charged_to_the_one_before),
        cmocka_unit_test(all_but_the_idle_task_is_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
