/* MON's FreeRTOS port. The exit status is 0, or else a line says which check failed. */
#include <MON_freertos.h>

#include "firmware/cortex_m.h"
#include "mps2.h"

#define CHECK(value, low, high) check(__LINE__, (uint32_t)(value), low, high)
#define EQUAL(value, expected) CHECK(value, expected, expected)

enum {
    ROUNDS_A_MS = 7812, /* an instruction takes 64 ns */
    OWN_TASKS = 2       /* this program's, and the kernel's idle task */
};

pmk_freertos_state pmk_freertos;

static MON_Perf_Config hold;
static MON_Perf_Stats stats;
static volatile unsigned calls, caller_priority, finished;
static volatile char caller_initial;

static void check(int line, uint32_t value, uint32_t low, uint32_t high)
{
    if (value >= low && value <= high)
        return;
    show("line", (uint32_t)line);
    show("value", value);
    board_exit(1);
}

static void note_caller(void *unused)
{
    (void)unused;
    caller_initial = pcTaskGetName(NULL)[0];
    caller_priority = uxTaskPriorityGet(NULL);
    calls++;
}

static void collect_and_dawdle(void *unused)
{
    (void)unused;
    EQUAL(MON_collect_perf_stats(&hold, 10000, &stats, note_caller, NULL), 0);
    work(300 * ROUNDS_A_MS);
}

static void restart(void *attr)
{
    EQUAL(MON_stop(), 0);
    EQUAL(MON_start(NULL, attr), 0);
}

static void sleep_then_finish(void *unused)
{
    (void)unused;
    vTaskDelay(20);
    finished = 1;
}

static void call_back(MON_Perf_Cb callback, void *argument)
{
    EQUAL(MON_collect_perf_stats(&hold, 1000, NULL, callback, argument), 0);
    vTaskDelay(5);
}

static void check_attributes(void)
{
    static TASK_attr urgent = {.name = "urgent", .priority = 0, .stack_size = 2000};
    call_back(note_caller, NULL);
    EQUAL(caller_initial, 'P');
    EQUAL(caller_priority, 4); /* 6 - 90 * 6 / 255 */
    EQUAL(uxTaskGetNumberOfTasks(), OWN_TASKS + 3);
    call_back(restart, &urgent);
    call_back(note_caller, NULL);
    EQUAL(caller_initial, 'u');
    EQUAL(caller_priority, configMAX_PRIORITIES - 2);
    EQUAL(uxTaskGetNumberOfTasks(), OWN_TASKS + 3);
}

static void check_timer(void)
{
    calls = 0;
    call_back(collect_and_dawdle, NULL);
    EQUAL(calls, 1);
    CHECK(stats.elapsed_us, 10000, 11300);
}

/* The period is measured, since QEMU stretches the ticks of a sleeping core. */
static void check_load(void)
{
    MON_Load_Stats load;
    uint32_t started = (uint32_t)read_clock(NULL);
    uint32_t elapsed = 0;
    uint32_t rounds = 0;
    for (; elapsed < 2 * configCPU_CLOCK_HZ; elapsed = (uint32_t)read_clock(NULL) - started) {
        work(5 * ROUNDS_A_MS);
        vTaskDelay(4);
        rounds++;
    }
    uint32_t percent = rounds * 5 * 100 / (elapsed / (configCPU_CLOCK_HZ / 1000));
    CHECK(percent, 30, 65);
    EQUAL(MON_get_loading(&load), 0);
    CHECK(load.avgsec, percent, percent + 6); /* and the kernel's own work */
}

static void check_stop(void)
{
    static TASK_attr huge = {.stack_size = 1 << 20};
    call_back(sleep_then_finish, NULL);
    EQUAL(MON_stop(), 0);
    EQUAL(finished, 1);
    vTaskDelay(5);
    EQUAL(uxTaskGetNumberOfTasks(), OWN_TASKS);
    EQUAL(MON_start(NULL, &huge), MON_E_PORT);
    EQUAL(MON_stop(), 0);
    EQUAL(uxTaskGetNumberOfTasks(), OWN_TASKS);
    EQUAL(MON_shutdown(), 0);
}

static void run(void *unused)
{
    (void)unused;
    check_attributes();
    check_timer();
    check_load();
    check_stop();
    board_exit(0);
}

int main(void)
{
    static const pmk_config config = {.size = sizeof config,
                                      .clock = read_clock,
                                      .clock_hz = configCPU_CLOCK_HZ,
                                      .clock_bits = 32};
    static uint64_t memory[PMK_CONTEXT_WORDS(0)];
    static MON_Setup setup = {.size = sizeof setup};
    start_clock();
    setup.port = MON_freertos_port();
    EQUAL(pmk_init(&setup.context, &config, memory, sizeof memory), 0);
    EQUAL(MON_configure(&setup) | MON_initialize() | MON_start(NULL, NULL) | MON_stop(), 0);
    EQUAL(MON_start_with_db(), 0);
    xTaskCreate(run, "test", 512, NULL, 2, NULL);
    vTaskStartScheduler();
    return 1;
}
