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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_and_the_tick_get_their_own_field_case_15),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
