/* The project's own scheduler, for any Cortex-M. It has the few calls of FreeRTOS that the tests
 * use, and traces at the points where that kernel's versions 10 and 11 do. */
#ifndef TESTS_RTOS_KERNEL_FREERTOS_H
#define TESTS_RTOS_KERNEL_FREERTOS_H

#include <stddef.h>
#include <stdint.h>

#include "FreeRTOSConfig.h"

typedef long BaseType_t;
typedef unsigned long UBaseType_t;
typedef uint32_t TickType_t;
typedef uint32_t StackType_t;

#define configSTACK_DEPTH_TYPE uint16_t
#define configSUPPORT_DYNAMIC_ALLOCATION 1
#define configUSE_TASK_NOTIFICATIONS 1
#define configIDLE_SHOULD_YIELD 1

#define pdFALSE 0
#define pdTRUE 1
#define pdPASS 1
#define pdMS_TO_TICKS(ms) ((TickType_t)(ms)*configTICK_RATE_HZ / 1000)
#define portMAX_DELAY UINT32_MAX

#ifndef traceTASK_INCREMENT_TICK
#define traceTASK_INCREMENT_TICK(count) ((void)0)
#endif

#ifndef KERNEL_VERSION
#define KERNEL_VERSION 11
#endif
#if KERNEL_VERSION >= 11
#define FROM_VERSION_11(trace) trace
#else
#define FROM_VERSION_11(trace) ((void)0)
#endif

void taskYIELD(void);

#define portYIELD_FROM_ISR(wanted)                                                                 \
    do {                                                                                           \
        FROM_VERSION_11(traceISR_EXIT());                                                          \
        if (wanted)                                                                                \
            taskYIELD();                                                                           \
    } while (0)

#endif
