/* A thread that repeats one job, and sleeps for as long as the job says. */
#ifndef PMK_OS_LIB_WORKER_H
#define PMK_OS_LIB_WORKER_H

#include <pthread.h>
#include <stdbool.h>

typedef struct pmk_worker {
    unsigned (*job)(void); /* returns microseconds */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool prepared, running, woken;
} pmk_worker;

#define PMK_WORKER(function)                                                                       \
    {                                                                                              \
        .job = (function), .lock = PTHREAD_MUTEX_INITIALIZER                                       \
    }

/* Returns 0 or an errno value. `name` has at most 15 characters; a `stack_size` of 0 is the
 * system's default. Starting one that runs only wakes it. */
int pmk_worker_start(pmk_worker *worker, const char *name, size_t stack_size);

/* Gives a running worker that SCHED_FIFO priority. Returns 0 or an errno value. */
int pmk_worker_set_priority(pmk_worker *worker, int priority);
void pmk_worker_priorities(int *lowest, int *highest);

/* Waits for the job to return, unless it is the job that calls. */
void pmk_worker_stop(pmk_worker *worker);

void pmk_worker_wake(pmk_worker *worker);

#endif
