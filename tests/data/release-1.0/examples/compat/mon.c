/* MON from start to shutdown: the same file on Linux and on a bare PowerPC 750. */
#include <MON_pmukit.h>
#include <MON_pubdefs.h>

#include "boards/board.h"

#if __STDC_HOSTED__

#include <time.h>

static unsigned set_up_board(void)
{
    return 0;
}

static void wait_a_little(void)
{
    struct timespec millisecond = {0, 1000000};
    nanosleep(&millisecond, NULL);
}

#else

static uint64_t read_time_base(void *user)
{
    uint32_t low;
    (void)user;
    __asm__ volatile("mftb %0" : "=r"(low));
    return low;
}

static unsigned set_up_board(void)
{
    static const pmk_config config = {.size = sizeof config,
                                      .clock = read_time_base,
                                      .clock_hz = 33000000 / 4, /* a quarter of the bus clock */
                                      .clock_bits = 32,
                                      .cycles_hz = 133000000};
    static uint64_t memory[PMK_CONTEXT_WORDS(0)];
    static MON_Setup setup = {.size = sizeof setup};
    pmk_init(&setup.context, &config, memory, sizeof memory);
    return MON_configure(&setup);
}

/* With no tasks, the main loop does the work of both of MON's. */
static void wait_a_little(void)
{
    MON_poll();
    MON_idle_enter();
    for (volatile int spin = 0; spin < 1000; spin++)
        ;
    MON_idle_exit();
}

#endif

static void print(const char *text)
{
    while (*text != '\0')
        board_write(NULL, text++, 1);
}

static void print_number(const char *label, uint64_t value)
{
    char digits[21];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    do
        *--first = (char)('0' + value % 10);
    while ((value /= 10) != 0);
    print(label);
    print(first);
}

static void print_stats(const char *title, const MON_Perf_Stats *stats, int counted)
{
    print_number(title, stats->elapsed_us);
    if (counted) {
        print_number(" us, cycles ", stats->count[0]);
        print_number(", instructions ", stats->count[1]);
    }
    print(!counted ? " us\n" : stats->user_only ? " in user mode\n" : "\n");
}

static int failed(unsigned code)
{
    if (code != 0) {
        print(MON_strerror(code));
        print("\n");
    }
    return code != 0;
}

static void on_collected(void *done)
{
    __atomic_store_n((int *)done, 1, __ATOMIC_RELEASE);
}

int main(void)
{
    static MON_Perf_Config config = {.event_1 = MON_EVENT_1_CYCLE,
                                     .event_2 = MON_EVENT_2_INST_CMPLT};
    static MON_Perf_Config hold;
    static MON_Perf_Stats stats;
    MON_Load_Stats load;
    int done = 0;
    if (failed(set_up_board()) || failed(MON_initialize()) || failed(MON_start(NULL, NULL)))
        return 1;

    /* A machine with no counters says so, and still has time and load. */
    int counted = !failed(MON_start_perf_mon(&config));
    if (counted) {
        for (volatile int round = 0; round < 100000; round++)
            ;
        if (failed(MON_stop_perf_mon(&stats)))
            return 1;
        print_stats("loop: ", &stats, counted);
    }

    if (failed(
            MON_collect_perf_stats(counted ? &config : &hold, 20000, &stats, on_collected, &done)))
        return 1;
    while (!__atomic_load_n(&done, __ATOMIC_ACQUIRE))
        wait_a_little();
    if (failed(stats.doubt[0]) || failed(stats.doubt[1]) || failed(MON_get_loading(&load)))
        return 1;
    print_stats("collection: ", &stats, counted);
    print_number("load: ", load.avgsec);
    print("%\n");
    return failed(MON_stop()) || failed(MON_shutdown());
}
