/* A FreeRTOS application with counts for its tasks and its interrupt, CPU load, and a budget. */
#include <FreeRTOS.h>
#include <pmukit/live.h>
#include <task.h>

#include "mps2.h"

pmk_freertos_state pmk_freertos;

static pmk_context *context;
static pmk_set *set;
static pmk_task *sensor;
static pmk_region *step;
static TaskHandle_t control_task;

void irq_handler(void)
{
    BaseType_t woken = pdFALSE;
    pmk_interrupt_enter(sensor);
    acknowledge_sensor();
    vTaskNotifyGiveFromISR(control_task, &woken);
    pmk_interrupt_exit(sensor);
    portYIELD_FROM_ISR(woken);
}

static void control(void *unused)
{
    (void)unused;
    start_sensor(configCPU_CLOCK_HZ / 400);
    for (unsigned reading = 1;; reading++) {
        ulTaskNotifyTake(pdTRUE, portMAX_DELAY);
        pmk_begin(step);
        work(reading % 100 == 0 ? 9000 : 3000); /* now and then, over the budget */
        pmk_end(step);
    }
}

static void logger(void *unused)
{
    (void)unused;
    for (;;) {
        work(15000);
        vTaskDelay(pdMS_TO_TICKS(20));
    }
}

void vApplicationIdleHook(void)
{
    PMK_LIVE(set, 2048);
}

#ifdef PMUKIT_LEAN
/* It has no clock and no meter, but the idle task's share tells the load. */
#define make_context() 0
#define start_load() 0
#else
static int make_context(void)
{
    static const pmk_config config = {.size = sizeof config,
                                      .clock = read_clock,
                                      .clock_hz = configCPU_CLOCK_HZ,
                                      .clock_bits = 32,
                                      .cycles_hz = configCPU_CLOCK_HZ};
    static uint64_t memory[PMK_CONTEXT_WORDS(0)];
    return pmk_init(&context, &config, memory, sizeof memory);
}

static int start_load(void)
{
    static uint64_t memory[PMK_LOAD_WORDS];
    pmk_load *load;
    return pmk_load_open(&load, context, NULL, memory, sizeof memory) || pmk_freertos_load(load);
}
#endif

static int start_counting(void)
{
    static const uint32_t events[] = {PMK_CYCLES};
    static const pmk_watch_options budget = {.size = sizeof budget, .budget = 20000};
    /* Three tasks, two interrupts and a region. */
    static uint64_t memory[PMK_SET_WORDS(1, 6) + PMK_WATCH_WORDS(1)];
    return make_context() || pmk_open_codes(&set, context, events, 1, memory, sizeof memory) ||
           pmk_longest_gap(set, 100000000) || pmk_freertos_start(set) || start_load() ||
           pmk_interrupt_add(&sensor, set, "sensor") || pmk_region_add(&step, set, "step") ||
           pmk_region_watch(step, &budget);
}

int main(void)
{
    start_clock();
    if (start_counting() != 0)
        return 1;
    xTaskCreate(control, "control", 256, NULL, 2, &control_task);
    xTaskCreate(logger, "logger", 256, NULL, 1, NULL);
    vTaskStartScheduler();
    return 1;
}
