/* MON with its defaults on a real kernel. `mon_on_linux exact` needs the guest's PMU and clock. */
#include <MON_pmukit.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "compat/expect.h"

static sem_t called, may_spin;
static char caller[TASK_K_NAME_MAX];
static MON_Perf_Stats stats;

static void note_caller(void *restart)
{
    pthread_getname_np(pthread_self(), caller, sizeof caller);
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

int main(int argc, char **argv)
{
    sem_init(&called, 0, 0);
    sem_init(&may_spin, 0, 0);
    EXPECT(MON_initialize(), 0);
    EXPECT(MON_start(NULL, NULL), 0);
    check_tasks();
    if (argc > 1 && strcmp(argv[1], "exact") == 0)
        check_exactly();
    EXPECT(MON_stop(), 0);
    EXPECT(MON_shutdown(), 0);
    return 0;
}
