/* MON's port for FreeRTOS on one core. Include it in one source file, and give MON_configure()
 * MON_freertos_port() and a context with a clock. See pmukit-mon(3).
 *
 * IDLE and POLL are tasks with the given name, priority and stack size; a third task is the timer.
 * MON may be started and stopped before the scheduler is. */
#ifndef MON_FREERTOS_H
#define MON_FREERTOS_H

#include <MON_pmukit.h>

#ifdef ESP_PLATFORM
#include <freertos/FreeRTOS.h>
#include <freertos/task.h>
#else
#include <FreeRTOS.h>
#include <task.h>
#endif

#if configMAX_PRIORITIES < 3 || !configUSE_PREEMPTION || !configSUPPORT_DYNAMIC_ALLOCATION ||      \
    !configUSE_TASK_NOTIFICATIONS || !INCLUDE_vTaskDelete || !INCLUDE_vTaskDelay ||                \
    !INCLUDE_xTaskGetSchedulerState || !INCLUDE_xTaskGetCurrentTaskHandle
#error "MON needs three priorities, and the FreeRTOS options that the line above names"
#endif
#if !configIDLE_SHOULD_YIELD
#error "MON needs configIDLE_SHOULD_YIELD: time in the kernel's own idle task counts as load"
#endif

/* What IDLE repeats: it waits for an interrupt between MON_idle_enter() and MON_idle_exit(), with
 * interrupts masked so that their handlers count as load. */
#ifndef MON_FREERTOS_SLEEP
#if !defined(__GNUC__) || !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M'
#error "define MON_FREERTOS_SLEEP() for this core, after the one in MON_freertos.h"
#elif defined(PMUKIT_BASEPRI)
/* An interrupt that BASEPRI masks ends no wait, so PRIMASK stands in for it during the wait. */
#define MON_FREERTOS_SLEEP()                                                                       \
    do {                                                                                           \
        __asm__ volatile("msr basepri, %0" : : "r"(PMUKIT_BASEPRI) : "memory");                    \
        MON_idle_enter();                                                                          \
        __asm__ volatile("cpsid i\n\tmsr basepri, %0\n\tdsb\n\twfi\n\tmsr basepri, %1\n\tcpsie i"  \
                         :                                                                         \
                         : "r"(0), "r"(PMUKIT_BASEPRI)                                             \
                         : "memory");                                                              \
        MON_idle_exit();                                                                           \
        __asm__ volatile("msr basepri, %0\n\tisb" : : "r"(0) : "memory");                          \
    } while (0)
#else
#define MON_FREERTOS_SLEEP()                                                                       \
    do {                                                                                           \
        __asm__ volatile("cpsid i" ::: "memory");                                                  \
        MON_idle_enter();                                                                          \
        __asm__ volatile("dsb\n\twfi" ::: "memory");                                               \
        MON_idle_exit();                                                                           \
        __asm__ volatile("cpsie i\n\tisb" ::: "memory");                                           \
    } while (0)
#endif
#endif

/* Names that end in an underscore are private. A task's handle is null once it is to end. */
static TaskHandle_t MON_idle_task_, MON_poll_task_, MON_timer_task_;
static TaskHandle_t volatile MON_awaited_task_; /* a POLL task that has yet to end */

/* Rounded up; MON never waits for more than a second. */
static inline void MON_wait_(unsigned int time_us)
{
    const unsigned int tick_us = 1000000U / configTICK_RATE_HZ;
    (void)ulTaskNotifyTake(pdTRUE, (TickType_t)((time_us + tick_us - 1) / tick_us));
}

static inline void MON_run_idle_(void *unused)
{
    (void)unused;
    for (;;) {
        MON_FREERTOS_SLEEP();
        taskYIELD(); /* the kernel's idle task frees deleted tasks */
    }
}

static inline void MON_run_timer_(void *unused)
{
    (void)unused;
    for (;;)
        MON_wait_(MON_timer_poll());
}

static inline void MON_run_poll_(void *unused)
{
    TaskHandle_t self = xTaskGetCurrentTaskHandle();
    (void)unused;
    while (MON_poll_task_ == self) {
        unsigned int wait_us = MON_poll();
        if (MON_poll_task_ == self)
            MON_wait_(wait_us);
    }
    if (MON_awaited_task_ == self)
        MON_awaited_task_ = NULL;
    vTaskDelete(NULL);
}

/* No task ends between the look at its handle and the notification. */
static inline void MON_notify_(TaskHandle_t *task)
{
    vTaskSuspendAll();
    if (*task != NULL)
        (void)xTaskNotifyGive(*task);
    (void)xTaskResumeAll();
}

static inline void MON_delete_(TaskHandle_t *task)
{
    TaskHandle_t ending = *task;
    *task = NULL;
    if (ending != NULL)
        vTaskDelete(ending);
}

/* With no size given, a task has the kernel's least stack and `more` bytes. */
static inline int MON_create_(TaskFunction_t run, const char *name, size_t bytes, size_t more,
                              UBaseType_t priority, TaskHandle_t *task)
{
    size_t depth = bytes != 0 ? (bytes + sizeof(StackType_t) - 1) / sizeof(StackType_t)
                              : configMINIMAL_STACK_SIZE + more / sizeof(StackType_t);
    return (configSTACK_DEPTH_TYPE)depth != depth ||
           xTaskCreate(run, name, (configSTACK_DEPTH_TYPE)depth, NULL, priority, task) != pdPASS;
}

static inline int MON_task_start_(void *user, MON_Task task, const TASK_attr *attr)
{
    /* 255 is the kernel's idle priority, and the highest is left to the timer. */
    const UBaseType_t highest = configMAX_PRIORITIES - 2;
    UBaseType_t priority = (UBaseType_t)(highest - (unsigned int)attr->priority * highest / 255);
    (void)user;
    if (task == MON_TASK_IDLE)
        return MON_create_(MON_run_idle_, attr->name, attr->stack_size, 256, priority,
                           &MON_idle_task_);
    if (MON_create_(MON_run_timer_, "MON timer", 0, 768, highest + 1, &MON_timer_task_) == 0 &&
        MON_create_(MON_run_poll_, attr->name, attr->stack_size, 1024, priority, &MON_poll_task_) ==
            0)
        return 0;
    MON_delete_(&MON_timer_task_);
    return 1;
}

/* A callback may be under way, so POLL ends itself. One that stops MON is not waited for. */
static inline void MON_end_poll_(void)
{
    vTaskSuspendAll();
    if (MON_poll_task_ != xTaskGetCurrentTaskHandle()) {
        MON_awaited_task_ = MON_poll_task_;
        (void)xTaskNotifyGive(MON_poll_task_);
    }
    MON_poll_task_ = NULL;
    (void)xTaskResumeAll();
    while (MON_awaited_task_ != NULL)
        vTaskDelay(1);
}

static inline int MON_task_stop_(void *user, MON_Task task)
{
    (void)user;
    MON_delete_(task == MON_TASK_IDLE ? &MON_idle_task_ : &MON_timer_task_);
    if (task == MON_TASK_POLL && xTaskGetSchedulerState() == taskSCHEDULER_NOT_STARTED)
        MON_delete_(&MON_poll_task_);
    else if (task == MON_TASK_POLL)
        MON_end_poll_();
    return 0;
}

static inline void MON_wake_(void *user)
{
    (void)user;
    MON_notify_(&MON_poll_task_);
}

static inline int MON_timer_start_(void *user, unsigned int time_us)
{
    (void)user;
    (void)time_us; /* its task finds that out */
    MON_notify_(&MON_timer_task_);
    return 0;
}

static inline const MON_Port *MON_freertos_port(void)
{
    static const MON_Port port = {sizeof port,     NULL,           NULL,      NULL,
                                  MON_task_start_, MON_task_stop_, MON_wake_, MON_timer_start_};
    return &port;
}

#endif
