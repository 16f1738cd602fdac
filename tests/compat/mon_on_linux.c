/* MON with its defaults on a real kernel. `mon_on_linux exact` needs the guest's PMU and clock. */
#include <MON_pmukit.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "compat/expect.h"

static sem_t called, may_spin;
static char caller[TASK_K_NAME_MAX];
static int caller_policy;
static struct sched_param caller_level;
static bool polled;
static MON_Perf_Stats stats;

static void note_caller(void *restart)
{
    pthread_getname_np(pthread_self(), caller, sizeof caller);
    pthread_getschedparam(pthread_self(), &caller_policy, &caller_level);
    if (restart != NULL) {
        EXPECT(MON_stop(), 0);
        EXPECT(MON_start(NULL, restart), 0);
    }
    sem_post(&called);
}

static void collect(MON_Perf_Config *config, unsigned time_us, TASK_attr *restart)
{
    EXPECT(MON_collect_perf_stats(config, time_us, &stats, note_caller, restart), 0);
    EXPECT(sem_wait(&called), 0);
    EXPECT_WITHIN(stats.elapsed_us, time_us, INT64_MAX);
}

static void check_tasks(void)
{
    MON_Perf_Config hold = {0};
    TASK_attr renamed = {.name = "a name that is far too long", .stack_size = 2000};
    MON_Load_Stats load;
    EXPECT(MON_get_loading(&load), 0);
    EXPECT_WITHIN(load.avgsec, 0, 100);
    collect(&hold, 3000, &renamed);
    EXPECT(strcmp(caller, "POLL"), 0);
    collect(&hold, 0, NULL);
    EXPECT(strcmp(caller, "a name that is "), 0);
    EXPECT(stats.count[0] | stats.count[3], 0);
    EXPECT(MON_start_perf_mon(&(MON_Perf_Config){.event_1 = MON_EVENT_1_EIEIO_CMPLT}), MON_E_EVENT);
}

/* Starts a collection, and keeps the POLL task long past its end. If it is busy
 * meanwhile, then on one CPU only a more urgent timer gets in. */
static void hold_the_poll_task(void *busy)
{
    static MON_Perf_Config hold;
    struct timespec start;
    struct timespec now;
    EXPECT(MON_collect_perf_stats(&hold, 10000, &stats, note_caller, NULL), 0);
    clock_gettime(CLOCK_MONOTONIC, &start);
    do {
        if (busy == NULL)
            usleep(1000);
        clock_gettime(CLOCK_MONOTONIC, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
             (busy != NULL ? 50 : 1000));
}

/* The guest's clock is exact. A host's may be loaded, so there the margin is wide. */
static void check_timer(bool exact)
{
    MON_Perf_Config hold = {0};
    EXPECT(MON_collect_perf_stats(&hold, 0, NULL, hold_the_poll_task, exact ? &hold : NULL), 0);
    while (sem_trywait(&called) != 0) {
        if (polled)
            MON_poll();
        usleep(1000);
    }
    EXPECT_WITHIN(stats.elapsed_us, 10000, exact ? 20000 : 900000);
}

static void check_priority(int priority, int level)
{
    MON_Perf_Config hold = {0};
    TASK_attr attr = {.priority = priority};
    collect(&hold, 0, &attr);
    collect(&hold, 0, NULL);
    EXPECT(caller_policy, geteuid() == 0 ? SCHED_FIFO : SCHED_OTHER);
    EXPECT(caller_level.sched_priority, geteuid() == 0 ? level : 0);
}

static void *spin_later(void *rounds)
{
    sem_wait(&may_spin);
    return spin(rounds);
}

static void check_exactly(void)
{
    MON_Perf_Config config = {.event_1 = MON_EVENT_1_CYCLE, .event_4 = MON_EVENT_4_INST_CMPLT};
    MON_Load_Stats load;
    pthread_t older;
    pthread_t newer;
    pthread_create(&older, NULL, spin_later, (void *)10000000);
    EXPECT(MON_start_perf_mon(&config), 0);
    pthread_create(&newer, NULL, spin, (void *)20000000);
    sem_post(&may_spin);
    spin((void *)5000000);
    pthread_join(older, NULL);
    pthread_join(newer, NULL);
    EXPECT(MON_stop_perf_mon(&stats), 0);
    EXPECT_WITHIN(stats.count[3], 70000000, 72000000);
    EXPECT_WITHIN(stats.count[0], 4 * 70000000, 4 * 72000000);
    EXPECT(stats.user_only, geteuid() != 0);
    config.event_3 = MON_EVENT_3_L1_DATA_MISS; /* QEMU has none */
    EXPECT(MON_start_perf_mon(&config), MON_E_EVENT);
    config.event_3 = MON_EVENT_3_HOLD;

    collect(&config, 50000, NULL);
    EXPECT_WITHIN(stats.elapsed_us, 50000, 55000);

    /* The threads spun for 0.28 s; now nothing may. */
    sleep(4);
    EXPECT(MON_get_loading(&load), 0);
    EXPECT(load.seconds, 4);
    EXPECT_WITHIN(load.avgsec, 0, 1);
    EXPECT(load.min, 0);
    EXPECT_WITHIN(load.max, 25, 40);
    EXPECT_WITHIN(load.avgmin, 6, 11);
}

/* Another process, which is older than the count, spins on the guest's one CPU. */
static void check_cpu_count(void)
{
    MON_Perf_Config config = {.event_1 = MON_EVENT_1_INST_CMPLT};
    int gate[2];
    char byte;
    EXPECT(pipe(gate), 0);
    pid_t other = fork();
    close(gate[other == 0]);
    if (other == 0)
        _Exit(read(gate[0], &byte, 1) != 0 || spin((void *)10000000) != NULL);
    unsigned code = MON_start_perf_mon(&config);
    close(gate[1]);
    EXPECT(waitpid(other, NULL, 0), other);
    if (geteuid() != 0) {
        EXPECT(strstr(MON_strerror(code), "perf_event_paranoid") != NULL, true);
        return;
    }
    EXPECT(code | MON_stop_perf_mon(&stats), 0);
    EXPECT_WITHIN(stats.count[0], 20000000, 22000000);
}

static void check_cpu(bool exact)
{
    MON_Setup setup = {.size = sizeof setup, .cpu = MON_CPU(-2)};
    MON_Load_Stats load;
    EXPECT(MON_configure(&setup), MON_E_ARGUMENT);
    setup.cpu = MON_CPU(99999);
    EXPECT(MON_configure(&setup) | MON_initialize(), 0);
    EXPECT(strstr(MON_strerror(MON_start(NULL, NULL)), "does not exist") != NULL, true);
    EXPECT(MON_stop() | MON_shutdown(), 0);
    if (!exact)
        return;
    setup.cpu = MON_CPU(0);
    EXPECT(MON_configure(&setup) | MON_initialize() | MON_start(NULL, NULL), 0);
    check_cpu_count();
    EXPECT(MON_get_loading(&load), 0);
    EXPECT_WITHIN(load.avgsec, 80, 100);
    EXPECT(MON_stop() | MON_shutdown(), 0);
}

int main(int argc, char **argv)
{
    sem_init(&called, 0, 0);
    sem_init(&may_spin, 0, 0);
    EXPECT(MON_initialize(), 0);
    EXPECT(MON_start(NULL, NULL), 0);
    check_tasks();
    bool exact = argc > 1 && strcmp(argv[1], "exact") == 0;
    if (exact) {
        check_exactly();
        check_priority(255, 1);
        check_priority(0, 98);
        check_priority(90, 64);
    }
    check_timer(exact);
    EXPECT(MON_stop(), 0);
    EXPECT(MON_shutdown(), 0);

    check_cpu(exact);

    polled = true;
    EXPECT(MON_configure(&(MON_Setup){.size = sizeof(MON_Setup), .port = MON_polled_port()}), 0);
    EXPECT(MON_initialize(), 0);
    EXPECT(MON_start_with_db(), 0);
    check_timer(exact);
    EXPECT(MON_stop(), 0);
    EXPECT(MON_shutdown(), 0);
    return 0;
}
