/* See FreeRTOS.h. */
#ifndef TESTS_RTOS_KERNEL_TASK_H
#define TESTS_RTOS_KERNEL_TASK_H

#include "FreeRTOS.h"

typedef struct task *TaskHandle_t;
typedef void (*TaskFunction_t)(void *argument);

#define taskSCHEDULER_NOT_STARTED 1
#define taskSCHEDULER_RUNNING 2

BaseType_t xTaskCreate(TaskFunction_t run, const char *name, configSTACK_DEPTH_TYPE words,
                       void *argument, UBaseType_t priority, TaskHandle_t *made);
void vTaskDelete(TaskHandle_t task);
void vTaskStartScheduler(void);
BaseType_t xTaskGetSchedulerState(void);
TaskHandle_t xTaskGetCurrentTaskHandle(void);
UBaseType_t uxTaskGetNumberOfTasks(void);
UBaseType_t uxTaskPriorityGet(TaskHandle_t task);
char *pcTaskGetName(TaskHandle_t task);
void vTaskDelay(TickType_t ticks);
void vTaskSuspendAll(void);
BaseType_t xTaskResumeAll(void);
uint32_t ulTaskNotifyTake(BaseType_t clear, TickType_t ticks);
BaseType_t xTaskNotifyGive(TaskHandle_t task);
void vTaskNotifyGiveFromISR(TaskHandle_t task, BaseType_t *woken);
void vApplicationIdleHook(void);

#endif
