/* FreeRTOS on an MPS2 board, such as QEMU's mps2-an385. */
#ifndef FREERTOS_CONFIG_H
#define FREERTOS_CONFIG_H

#define configCPU_CLOCK_HZ 25000000
#define configTICK_RATE_HZ 1000
#define configUSE_16_BIT_TICKS 0
#define configMAX_PRIORITIES 8
#define configMINIMAL_STACK_SIZE 128
#define configTOTAL_HEAP_SIZE 16384
#define configENABLE_MPU 0
#define configCHECK_HANDLER_INSTALLATION 0
#define configUSE_PREEMPTION 1
#define configUSE_TICK_HOOK 0
#define configKERNEL_INTERRUPT_PRIORITY 0xFF
#define configMAX_SYSCALL_INTERRUPT_PRIORITY 0x40
#ifndef configUSE_IDLE_HOOK
#define configUSE_IDLE_HOOK 1
#endif

#define INCLUDE_vTaskDelay 1
#define INCLUDE_vTaskDelete 1
#define INCLUDE_vTaskSuspend 1
#define INCLUDE_uxTaskPriorityGet 1
#define INCLUDE_xTaskGetSchedulerState 1
#define INCLUDE_xTaskGetCurrentTaskHandle 1

/* The names in examples/boards/start_cortex_m.S, for both of the ways that ports name theirs. */
#define vPortSVCHandler svc_handler
#define xPortPendSVHandler pendsv_handler
#define xPortSysTickHandler systick_handler
#define SVC_Handler svc_handler
#define PendSV_Handler pendsv_handler
#define SysTick_Handler systick_handler

#include <pmukit/freertos.h>

#endif
