/* Counts per task and for interrupts under FreeRTOS, through its trace macros. The tick reads the
 * set, which keeps the promise of pmk_longest_gap().
 *
 * 1. End FreeRTOSConfig.h with:     #include <pmukit/freertos.h>
 * 2. In one source file, define:    pmk_freertos_state pmk_freertos;
 * 3. After pmk_longest_gap(), call: pmk_freertos_start(set);
 * 4. For CPU load, also call:       pmk_freertos_load(load);
 *
 * Size the set for every task (the idle and timer tasks too) and one interrupt. Tasks of one name
 * share an account, and those that find no room are counted as "(other)". Each task's handle is
 * kept in its last thread-local storage pointer, or in number PMK_FREERTOS_STORAGE_INDEX, which the
 * program must leave alone.
 *
 * Under ESP-IDF 5.2 and later, step 1 is `-include pmukit/freertos.h` for its freertos component.
 */
#ifndef PMUKIT_FREERTOS_H
#define PMUKIT_FREERTOS_H

/* Some ports include their configuration from assembly. */
#if !defined(__ASSEMBLER__) && !defined(__IAR_SYSTEMS_ASM__)

#include "load.h"
#include "pmukit.h"
#include "systick.h"

#if defined(ESP_PLATFORM) && !defined(configNUM_THREAD_LOCAL_STORAGE_POINTERS)
#include <sdkconfig.h>
#endif

#if (defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1) ||                               \
    (defined(CONFIG_FREERTOS_NUMBER_OF_CORES) && CONFIG_FREERTOS_NUMBER_OF_CORES > 1)
#error "pmukit/freertos.h is for one core: under SMP, call the three hooks with a set for each core"
#endif

#if defined(CONFIG_FREERTOS_THREAD_LOCAL_STORAGE_POINTERS)
/* ESP-IDF keeps the first pointer for pthreads, and its deletion callbacks after the last. */
#if CONFIG_FREERTOS_THREAD_LOCAL_STORAGE_POINTERS < 2
#error "pmukit/freertos.h needs CONFIG_FREERTOS_THREAD_LOCAL_STORAGE_POINTERS to be 2 or more"
#endif
#define PMK_FREERTOS_POINTERS_ CONFIG_FREERTOS_THREAD_LOCAL_STORAGE_POINTERS
#else
#ifndef configNUM_THREAD_LOCAL_STORAGE_POINTERS
#define configNUM_THREAD_LOCAL_STORAGE_POINTERS 1
#elif configNUM_THREAD_LOCAL_STORAGE_POINTERS == 0
#error "pmukit/freertos.h needs one of configNUM_THREAD_LOCAL_STORAGE_POINTERS"
#endif
#define PMK_FREERTOS_POINTERS_ configNUM_THREAD_LOCAL_STORAGE_POINTERS
#endif

#ifndef PMK_FREERTOS_STORAGE_INDEX
#define PMK_FREERTOS_STORAGE_INDEX (PMK_FREERTOS_POINTERS_ - 1)
#endif

#ifdef configIDLE_TASK_NAME
#define PMK_FREERTOS_IDLE_NAME_ configIDLE_TASK_NAME
#else
#define PMK_FREERTOS_IDLE_NAME_ "IDLE"
#endif

/* The hooks stay in the kernel's functions, which may be placed in RAM. */
#ifdef __GNUC__
#define PMK_FREERTOS_HOOK_ static inline __attribute__((always_inline))
#else
#define PMK_FREERTOS_HOOK_ static inline
#endif

/* Only a Cortex-M can be counting with SysTick, which its kernel runs. */
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define PMK_FREERTOS_SYSTICK_(function) ((void)function(pmk_freertos.set))
#else
#define PMK_FREERTOS_SYSTICK_(function) ((void)0)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Its members are private. */
typedef struct pmk_freertos_state {
    pmk_set *set;
    pmk_task *interrupts; /* all that the kernel traces */
    volatile unsigned depth;
    pmk_load *load;
    pmk_task *idle;
    int (*tell_load[2])(pmk_load *load); /* by is_idle; pointers, so as to link only if used */
    unsigned char is_idle;
    unsigned char has_idle; /* a task of that name exists; until then the meter is left unfed */
    unsigned char has_switched;
} pmk_freertos_state;

extern pmk_freertos_state pmk_freertos;

#ifdef __cplusplus
}
#endif

/* Fails as pmk_interrupt_add() does. The set must stay open while the scheduler runs, which it may
 * do already. */
static inline int pmk_freertos_start(pmk_set *set)
{
    ((volatile pmk_freertos_state *)&pmk_freertos)->set = set;
    PMK_FREERTOS_SYSTICK_(pmk_systick);
    return pmk_interrupt_add(&pmk_freertos.interrupts, set, "kernel");
}

/* Feeds a meter on the set's context: all is load but the idle task, and any other of its name.
 * Call it after pmk_freertos_start(). Fails as pmk_task_add() does. */
#ifdef PMUKIT_LEAN
PMK_FULL_API int pmk_freertos_load(pmk_load *load);
#define PMK_FREERTOS_HAS_LOAD_ 0
#else
#define PMK_FREERTOS_HAS_LOAD_ 1
static inline int pmk_freertos_load(pmk_load *load)
{
    pmk_freertos.tell_load[0] = pmk_idle_exit;
    pmk_freertos.tell_load[1] = pmk_idle_enter;
    pmk_freertos.load = load;
    return load != NULL
               ? pmk_task_add(&pmk_freertos.idle, pmk_freertos.set, PMK_FREERTOS_IDLE_NAME_)
               : PMK_E_ARGUMENT;
}
#endif

/* A handle is null until the task has asked for an account, and this if it found no room. */
#define PMK_FREERTOS_NO_ROOM_ ((void *)&pmk_freertos)

PMK_FREERTOS_HOOK_ void *pmk_freertos_account_(const char *name)
{
    pmk_task *task;
    if (pmk_freertos.interrupts == NULL)
        return NULL;
    if (pmk_task_add(&task, pmk_freertos.set, name) != 0)
        return PMK_FREERTOS_NO_ROOM_;
    if (PMK_FREERTOS_HAS_LOAD_ && task == pmk_freertos.idle)
        pmk_freertos.has_idle = 1;
    return task;
}

PMK_FREERTOS_HOOK_ void pmk_freertos_tell_load_(void)
{
    if (PMK_FREERTOS_HAS_LOAD_ && pmk_freertos.has_idle)
        (void)pmk_freertos.tell_load[pmk_freertos.is_idle](pmk_freertos.load);
}

PMK_FREERTOS_HOOK_ void pmk_freertos_enter_(void)
{
    PMK_FREERTOS_SYSTICK_(pmk_systick);
    (void)pmk_interrupt_enter(pmk_freertos.interrupts);
    pmk_freertos.depth = pmk_freertos.depth + 1;
}

/* portYIELD_FROM_ISR() traces an exit even in a handler that traced no entry. */
PMK_FREERTOS_HOOK_ void pmk_freertos_exit_(void)
{
    if (pmk_freertos.depth != 0) {
        pmk_freertos.depth = pmk_freertos.depth - 1;
        (void)pmk_interrupt_exit(pmk_freertos.interrupts);
    }
}

PMK_FREERTOS_HOOK_ void pmk_freertos_switch_(void **handle, const char *name)
{
    pmk_task *task;
#ifdef ESP_PLATFORM
    /* It traces no exit from a shared handler while a switch is pending. */
    while (pmk_freertos.depth != 0)
        pmk_freertos_exit_();
#endif
    if (*handle == NULL)
        *handle = pmk_freertos_account_(name);
    task = *handle != PMK_FREERTOS_NO_ROOM_ ? (pmk_task *)*handle : NULL;
    /* Refused if the program keeps something of its own in the pointer. The task that ran before
     * must not be charged for this one. */
    if (pmk_task_switch(pmk_freertos.set, task) != 0)
        (void)pmk_task_switch(pmk_freertos.set, NULL);
    if (PMK_FREERTOS_HAS_LOAD_ && pmk_freertos.idle != NULL &&
        (task == pmk_freertos.idle) != pmk_freertos.is_idle) {
        pmk_freertos.is_idle = !pmk_freertos.is_idle;
        pmk_freertos.has_idle = 1;
        pmk_freertos_tell_load_();
    }
    if (!pmk_freertos.has_switched) {
        pmk_freertos.has_switched = 1;
        PMK_FREERTOS_SYSTICK_(pmk_systick_starting);
    }
}

/* Reads the counters, and the load's clock, which may wrap too. */
PMK_FREERTOS_HOOK_ void pmk_freertos_read_(void)
{
    uint64_t total;
    if (pmk_freertos.depth == 0) /* or else the handler's entry has read them */
        (void)pmk_peek(pmk_freertos.set, &total, 1);
    pmk_freertos_tell_load_();
}

PMK_FREERTOS_HOOK_ void pmk_freertos_tick_(void)
{
    if (pmk_freertos.depth == 0)
        PMK_FREERTOS_SYSTICK_(pmk_systick);
    pmk_freertos_read_();
}

#if defined(ESP_PLATFORM) && !defined(CONFIG_FREERTOS_SMP)
#define PMK_FREERTOS_TASK_ pxCurrentTCBs[0]
#else
#define PMK_FREERTOS_TASK_ pxCurrentTCB
#endif
#define PMK_FREERTOS_HANDLE_(tcb) ((tcb)->pvThreadLocalStoragePointers[PMK_FREERTOS_STORAGE_INDEX])

#define traceTASK_CREATE(tcb) (PMK_FREERTOS_HANDLE_(tcb) = pmk_freertos_account_((tcb)->pcTaskName))
#define traceTASK_SWITCHED_IN()                                                                    \
    pmk_freertos_switch_(&PMK_FREERTOS_HANDLE_(PMK_FREERTOS_TASK_), PMK_FREERTOS_TASK_->pcTaskName)
#ifdef ESP_PLATFORM
#define traceISR_ENTER(...) pmk_freertos_enter_() /* it passes the interrupt's number */
#else
#define traceISR_ENTER() pmk_freertos_enter_()
#endif
#define traceISR_EXIT() pmk_freertos_exit_()
#define traceISR_EXIT_TO_SCHEDULER() pmk_freertos_exit_()

/* A program that has its own of these two calls ours from them. */
#define PMK_FREERTOS_TICK() pmk_freertos_tick_()
#define PMK_FREERTOS_WOKEN() (PMK_FREERTOS_SYSTICK_(pmk_systick_changed), pmk_freertos_read_())
#ifndef traceTASK_INCREMENT_TICK
#define traceTASK_INCREMENT_TICK(count) PMK_FREERTOS_TICK()
#endif
#ifndef traceLOW_POWER_IDLE_END
#define traceLOW_POWER_IDLE_END() PMK_FREERTOS_WOKEN()
#endif

#endif
#endif
