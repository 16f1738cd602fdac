/* MON on a core that is no 750, under QEMU with four cycles to an instruction. The exit status is
 * the number of the check that failed. */
#include <MON_pmukit.h>

static uint64_t now;

static uint64_t read_clock(void *user)
{
    (void)user;
    return now;
}

int main(void)
{
    static const pmk_config config = {
        .size = sizeof config, .clock = read_clock, .clock_hz = 1000000};
    static uint64_t memory[PMK_CONTEXT_WORDS(0)];
    static MON_Setup setup = {.size = sizeof setup};
    static MON_Perf_Config events = {.event_2 = MON_EVENT_2_CYCLE,
                                     .event_3 = MON_EVENT_3_INST_CMPLT};
    static MON_Perf_Stats stats;
    uint32_t rounds = 1000000;
    if (MON_initialize() == 0 || MON_get_state() != MON_STATE_INIT_FAIL || MON_shutdown() != 0)
        return 1; /* it has no clock yet */
    pmk_init(&setup.context, &config, memory, sizeof memory);
    if (MON_configure(&setup) != 0 || MON_initialize() != 0 || MON_start(NULL, NULL) != 0 ||
        MON_start_perf_mon(&events) != 0)
        return 2;
    __asm__ volatile("1: subs %0, %0, #1\n\tbne 1b" : "+r"(rounds) : : "cc");
    now += 8000;
    if (MON_stop_perf_mon(&stats) != 0 || stats.count[0] != 0 || stats.count[2] - 2000000 > 5000 ||
        stats.count[1] - 8000000 > 20000)
        return 3;
    events.event_3 = MON_EVENT_3_L1_DATA_MISS; /* which QEMU takes, and never counts */
    if (MON_start_perf_mon(&events) == 0)
        return 4;
    events.event_3 = MON_EVENT_3_L2_CAST_OUT;
    return MON_start_perf_mon(&events) == MON_E_EVENT ? 0 : 5;
}
