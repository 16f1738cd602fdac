#include "os/lib/worker.h"

#include <errno.h>
#include <signal.h>

#include "os/lib/clock.h"

/* A job may stop its worker and start another before its own thread has ended. */
static bool is_wanted(const pmk_worker *worker)
{
    return worker->running && pthread_equal(worker->thread, pthread_self());
}

#ifdef __APPLE__
/* macOS cannot choose a condition's clock, and waits for a span of time instead. */
#define pthread_condattr_setclock(attributes, clock) 0

static void wait_until(pmk_worker *worker, uint64_t due_ns)
{
    uint64_t left_ns = due_ns - pmk_earliest(due_ns, pmk_now_ns());
    struct timespec span = pmk_timespec_of(left_ns);
    pthread_cond_timedwait_relative_np(&worker->changed, &worker->lock, &span);
}
#else
static void wait_until(pmk_worker *worker, uint64_t due_ns)
{
    struct timespec until = pmk_timespec_of(due_ns);
    pthread_cond_timedwait(&worker->changed, &worker->lock, &until);
}
#endif

static void *work(void *argument)
{
    pmk_worker *worker = argument;
    pthread_mutex_lock(&worker->lock);
    while (is_wanted(worker)) {
        worker->woken = false;
        pthread_mutex_unlock(&worker->lock);
        uint64_t due = worker->job() * UINT64_C(1000);
        due += pmk_now_ns();
        pthread_mutex_lock(&worker->lock);
        if (is_wanted(worker) && !worker->woken)
            wait_until(worker, due);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

/* The wait must not follow the time of day. */
static int prepare(pmk_worker *worker)
{
    pthread_condattr_t attributes;
    int error = pthread_condattr_init(&attributes);
    if (error != 0)
        return error;
    error = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    if (error == 0)
        error = pthread_cond_init(&worker->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    worker->prepared = error == 0;
    return error;
}

static int create_thread(pmk_worker *worker, size_t stack_size)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t usual;
    int error = pthread_attr_init(&attributes);
    if (error != 0)
        return error;
    if (stack_size != 0)
        error = pthread_attr_setstacksize(&attributes, stack_size);
    /* The program's signals are not for this thread. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    if (error == 0)
        error = pthread_create(&worker->thread, &attributes, work, worker);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

int pmk_worker_start(pmk_worker *worker, const char *name, size_t stack_size)
{
    pthread_mutex_lock(&worker->lock);
    int error = worker->prepared ? 0 : prepare(worker);
    if (error == 0 && !worker->running) {
        error = create_thread(worker, stack_size);
        worker->running = error == 0;
#ifdef PMK_WITH_LINUX
        if (error == 0)
            pthread_setname_np(worker->thread, name);
#else
        (void)name;
#endif
    }
    pthread_mutex_unlock(&worker->lock);
    pmk_worker_wake(worker);
    return error;
}

int pmk_worker_set_priority(pmk_worker *worker, int priority)
{
    struct sched_param wanted = {.sched_priority = priority};
    pthread_mutex_lock(&worker->lock);
    int error =
        worker->running ? pthread_setschedparam(worker->thread, SCHED_FIFO, &wanted) : ESRCH;
    pthread_mutex_unlock(&worker->lock);
    return error;
}

void pmk_worker_priorities(int *lowest, int *highest)
{
    *lowest = sched_get_priority_min(SCHED_FIFO);
    *highest = sched_get_priority_max(SCHED_FIFO);
}

void pmk_worker_stop(pmk_worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    pthread_t thread = worker->thread;
    bool running = worker->running;
    worker->running = false;
    if (running)
        pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    if (running && pthread_equal(thread, pthread_self()))
        pthread_detach(thread);
    else if (running)
        pthread_join(thread, NULL);
}

void pmk_worker_wake(pmk_worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->woken = true;
    if (worker->running)
        pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}
