/* Counts per task and for interrupts under FreeRTOS, through its trace macros.
 *
 * 1. End FreeRTOSConfig.h with:     #include <pmukit/freertos.h>
 * 2. In one source file, define:    pmk_freertos_state pmk_freertos;
 * 3. Before creating tasks, call:   pmk_freertos_start(set);
 *
 * Size the set for every task (the idle and timer tasks too) and one interrupt. Tasks of one name
 * share an account, and those that find no room are counted as "(other)". Each task's handle is
 * kept in its last thread-local storage pointer, or in number PMK_FREERTOS_STORAGE_INDEX. */
#ifndef PMUKIT_FREERTOS_H
#define PMUKIT_FREERTOS_H

/* Some ports include their configuration from assembly. */
#if !defined(__ASSEMBLER__) && !defined(__IAR_SYSTEMS_ASM__)

#include "pmukit.h"

#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
#error "pmukit/freertos.h is for one core: under SMP, call the three hooks with a set for each core"
#endif

#ifndef configNUM_THREAD_LOCAL_STORAGE_POINTERS
#define configNUM_THREAD_LOCAL_STORAGE_POINTERS 1
#elif configNUM_THREAD_LOCAL_STORAGE_POINTERS == 0
#error "pmukit/freertos.h needs one of configNUM_THREAD_LOCAL_STORAGE_POINTERS"
#endif

#ifndef PMK_FREERTOS_STORAGE_INDEX
#define PMK_FREERTOS_STORAGE_INDEX (configNUM_THREAD_LOCAL_STORAGE_POINTERS - 1)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Its members are private. */
typedef struct pmk_freertos_state {
    pmk_set *set;
    pmk_task *interrupts; /* all that the kernel traces */
    volatile unsigned depth;
} pmk_freertos_state;

extern pmk_freertos_state pmk_freertos;

#ifdef __cplusplus
}
#endif

/* Fails as pmk_interrupt_add() does. The set must stay open while the scheduler runs. */
static inline int pmk_freertos_start(pmk_set *set)
{
    pmk_freertos.set = set;
    return pmk_interrupt_add(&pmk_freertos.interrupts, set, "kernel");
}

static inline void *pmk_freertos_account_(const char *name)
{
    pmk_task *task;
    (void)pmk_task_add(&task, pmk_freertos.set, name);
    return task;
}

static inline void pmk_freertos_enter_(void)
{
    if (pmk_interrupt_enter(pmk_freertos.interrupts) == 0)
        pmk_freertos.depth = pmk_freertos.depth + 1;
}

/* portYIELD_FROM_ISR() traces an exit even in a handler that traced no entry. */
static inline void pmk_freertos_exit_(void)
{
    if (pmk_freertos.depth != 0) {
        pmk_freertos.depth = pmk_freertos.depth - 1;
        (void)pmk_interrupt_exit(pmk_freertos.interrupts);
    }
}

#define PMK_FREERTOS_HANDLE_(tcb) ((tcb)->pvThreadLocalStoragePointers[PMK_FREERTOS_STORAGE_INDEX])

#define traceTASK_CREATE(tcb) (PMK_FREERTOS_HANDLE_(tcb) = pmk_freertos_account_((tcb)->pcTaskName))
#define traceTASK_SWITCHED_IN()                                                                    \
    ((void)pmk_task_switch(pmk_freertos.set, (pmk_task *)PMK_FREERTOS_HANDLE_(pxCurrentTCB)))
#define traceISR_ENTER() pmk_freertos_enter_()
#define traceISR_EXIT() pmk_freertos_exit_()
#define traceISR_EXIT_TO_SCHEDULER() pmk_freertos_exit_()

#endif
#endif
