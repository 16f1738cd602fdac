/* Linked with examples/freertos by --wrap=vTaskStartScheduler: a task that ends it with records. */
#include <FreeRTOS.h>
#include <task.h>

#include "boards/board.h"

static void report(void *unused)
{
    (void)unused;
    vTaskDelay(2050);
    vTaskSuspendAll();
    board_exit(pmk_report_records(pmk_freertos.set, board_write, NULL) != 0);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's. */
void __real_vTaskStartScheduler(void);

void __wrap_vTaskStartScheduler(void)
{
    xTaskCreate(report, "report", 512, NULL, 3, NULL);
    __real_vTaskStartScheduler();
}
/* NOLINTEND(bugprone-reserved-identifier) */
