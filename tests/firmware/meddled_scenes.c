/* Ways in which real firmware upsets a count, on tests/unicorn/rig.c. The seed chooses one. */
#include <stdbool.h>

#include "firmware/on_rig.h"

static uint64_t memory[PMK_SET_WORDS(EVENTS, 3)];
static pmk_set *set;
static pmk_region *region;
static pmk_task *one, *two;
static uint64_t worked;

/* Other timing code stops the counters for three passes of five. */
static int stopped(void)
{
    for (unsigned pass = 0; pass < 5; pass++) {
        RIG(STOPPED) = pass >= 2;
        pmk_begin(region);
        RIG(PASS) = 10000;
        pmk_end(region);
    }
    RIG(STOPPED) = 0;
    return pmk_report_records(set, rig_write, NULL);
}

/* Each pass calls a delay routine that counts from 0. */
static int zeroed(void)
{
    RIG(PASS) = 1000000;
    pmk_reset(set);
    for (unsigned pass = 0; pass < 100; pass++) {
        pmk_begin(region);
        RIG(PASS) = 8000;
        RIG(CYCLE_COUNTER) = 0;
        RIG(PASS) = 2000;
        pmk_end(region);
    }
    return pmk_report_records(set, rig_write, NULL);
}

/* At 1 GHz, one task is ready for 8.63 s, and the scheduler chooses it again every 10 ms. */
static int one_task(void)
{
    for (unsigned tick = 0; tick < 863; tick++) {
        pmk_task_switch(set, one);
        RIG(PASS) = 10000000;
    }
    return pmk_report_records(set, rig_write, NULL);
}

static void run_tasks(uint32_t cycles)
{
    pmk_task_switch(set, one);
    RIG(PASS) = cycles;
    pmk_task_switch(set, two);
    RIG(PASS) = cycles;
    pmk_task_switch(set, NULL);
}

static int write_slowly(void *user, const char *text, size_t length)
{
    run_tasks(5000 * length);
    return rig_write(user, text, length);
}

static int slow_report(void)
{
    run_tasks(10000000);
    return pmk_report_records(set, write_slowly, NULL);
}

/* Half of the last pass goes uncounted, as only a reading from before the reset has shown. */
static int reset_in_pass(void)
{
    RIG(STOPPED) = 1;
    for (unsigned pass = 0; pass < 2; pass++) {
        pmk_begin(region);
        pmk_end(region);
    }
    pmk_begin(region);
    RIG(PASS) = 10000;
    RIG(STOPPED) = 0;
    RIG(PASS) = 10000;
    pmk_reset(set);
    pmk_end(region);
    return pmk_report_records(set, rig_write, NULL);
}

static uint64_t read_clock(void *user)
{
    (void)user;
    return (worked + RIG(INSTRUCTIONS)) / RIG_CYCLES_A_TICK;
}

/* With a clock and no promise. The jump is a hundredth of the whole run. */
static int jump(void)
{
    for (unsigned pass = 0; pass < 100; pass++) {
        pmk_begin(region);
        if (pass == 50)
            RIG(CYCLE_COUNTER) += 10000000;
        pmk_end(region);
        RIG(PASS) = 10000000;
        worked += 10000000;
    }
    return pmk_report_records(set, rig_write, NULL);
}

int main(void)
{
    static const uint32_t events[] = {EVENT_CODES};
    static int (*const scenes[])(void) = {stopped,     zeroed,        one_task,
                                          slow_report, reset_in_pass, jump};
    bool has_clock = scenes[RIG(SEED)] == jump;
    pmk_open_codes(&set, has_clock ? rig_context(read_clock) : NULL, events, EVENTS, memory,
                   sizeof memory);
    pmk_longest_gap(set, has_clock ? 0 : 100000000);
    pmk_region_add(&region, set, "work");
    pmk_task_add(&one, set, "one");
    pmk_task_add(&two, set, "two");
    return scenes[RIG(SEED)]();
}
