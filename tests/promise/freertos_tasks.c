/* FreeRTOS firmware as release 1.0's manual has it, with none of the later calls. A device's
 * interrupt wakes one task 40 times, while another runs one long loop. Then the records go to
 * `report`, and the core halts. */
#include <FreeRTOS.h>
#include <task.h>

#include "firmware/cortex_m.h"

#define NVIC_ISER (*(volatile uint32_t *)0xE000E100U)
#define NVIC_ICER (*(volatile uint32_t *)0xE000E180U)

enum {
    WAKES = 40
};

#if PMK_FREERTOS_STORAGE_INDEX + 1 != configNUM_THREAD_LOCAL_STORAGE_POINTERS
#error "all pointers but the last are the program's"
#endif

pmk_freertos_state pmk_freertos;
_Alignas(4) char report[4096];

static pmk_set *set;
static pmk_task *device;
static pmk_region *step;
static TaskHandle_t control_task;

static int add_to_report(void *user, const char *text, size_t length)
{
    static size_t used;
    (void)user;
    for (; length > 0 && used + 1 < sizeof report; length--)
        ((volatile char *)report)[used++] = *text++;
    return length != 0;
}

void irq0_handler(void)
{
    BaseType_t woken = pdFALSE;
    PMK_INTERRUPT(device, spin(250));
    vTaskNotifyGiveFromISR(control_task, &woken);
    portYIELD_FROM_ISR(woken);
}

static __attribute__((noinline)) void pass(pmk_region *region)
{
    pmk_begin(region);
    spin(2000);
    pmk_end(region);
    __asm__ volatile(""); /* or the end would be a tail call, after the epilogue */
}

static void control(void *unused)
{
    (void)unused;
    NVIC_ISER = 1;
    for (unsigned wake = 0; wake < WAKES; wake++) {
        ulTaskNotifyTake(pdTRUE, portMAX_DELAY);
        pass(step);
    }
    NVIC_ICER = 1;
    SYST_CSR = 0;
    pmk_stop(set);
    board_exit(pmk_report_records(set, add_to_report, NULL));
}

static void logger(void *unused)
{
    (void)unused;
    spin(150000);
    vTaskDelete(NULL);
}

int main(void)
{
    /* Three tasks, two interrupts and a region. */
    static uint64_t memory[PMK_SET_WORDS(1, 6)];
    if (pmk_open(&set, NULL, "cycles", memory, sizeof memory) || pmk_longest_gap(set, 10000000) ||
        pmk_region_add(&step, set, "step") || pmk_interrupt_add(&device, set, "device") ||
        pmk_freertos_start(set))
        return 1;
    xTaskCreate(control, "control", 512, NULL, 2, &control_task);
    xTaskCreate(logger, "logger", 256, NULL, 1, NULL);
    vTaskStartScheduler();
    return 1;
}
