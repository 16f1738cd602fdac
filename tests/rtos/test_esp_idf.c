/* The FreeRTOS glue with the names, the storage and the order of calls of ESP-IDF's fork. */
#define ESP_PLATFORM
#define CONFIG_FREERTOS_THREAD_LOCAL_STORAGE_POINTERS 2
#define configNUM_THREAD_LOCAL_STORAGE_POINTERS 4 /* the last two are deletion callbacks */

#include "models/plain_unit.h"
#include "pmukit/freertos.h"
#include "support/check.h"

typedef struct control_block {
    char pcTaskName[16];
    void *pvThreadLocalStoragePointers[configNUM_THREAD_LOCAL_STORAGE_POINTERS];
} control_block;

static control_block *pxCurrentTCBs[1];

pmk_freertos_state pmk_freertos;

static pmk_count cycles_of(pmk_task *task)
{
    pmk_count count;
    assert_code(pmk_task_read(task, &count, 1), 0);
    return count;
}

TEST(counting_starts_in_a_running_kernel_whose_handlers_may_trace_no_exit)
{
    static test_bench bench;
    static plain_unit unit = {.width = 32, .has_flags = true, .has_snapshot = true};
    static control_block task = {.pcTaskName = "main"};
    void **pointers = task.pvThreadLocalStoragePointers;
    traceTASK_CREATE(&task);
    pxCurrentTCBs[0] = &task;
    traceTASK_SWITCHED_IN();
    traceISR_ENTER(37);
    traceTASK_INCREMENT_TICK(0);
    traceISR_EXIT();

    bench_start(&bench, NULL);
    plain_attach(&bench, "core", &unit);
    assert_code(bench_open(&bench, "cycles"), 0);
    assert_code(pmk_freertos_start(bench.set), 0);
    traceISR_ENTER(37);
    plain_run(&unit, 50);
    traceTASK_SWITCHED_IN();
    plain_run(&unit, 200);

    assert_ok(cycles_of(pmk_freertos.interrupts), 50);
    assert_ok(cycles_of(pointers[1]), 200);
    assert_true(pointers[0] == NULL && pointers[2] == NULL && pointers[3] == NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counting_starts_in_a_running_kernel_whose_handlers_may_trace_no_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
