/* What firmware.elf was built from, for a Cortex-M4. It takes 40 samples, and traces ten known passes,
 * the last of which an interrupt makes late. It writes all that to RAM as a log, and then publishes
 * its results for ever. */
#include <pmukit/live.h>
#include <pmukit/load.h>
#include <pmukit/sampler.h>
#include <pmukit/trace.h>

/* Exactly 2 * rounds + 1 instructions. */
#define LOOP(rounds) __asm__ volatile("mov r3, %0\n1: subs r3, #1\n bne 1b" : : "i"(rounds) : "r3", "cc")

static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
static uint64_t set_memory[PMK_SET_WORDS(1, 3) + PMK_WATCH_WORDS(1)];
static uint64_t load_memory[PMK_LOAD_WORDS];
static uint64_t milliseconds; /* made up, so that the load is exactly 30% */
static char *log_end = (char *)0x1000;

static uint64_t read_clock(void *user)
{
    (void)user;
    return milliseconds;
}

static int write_log(void *user, const char *text, size_t length)
{
    (void)user;
    while (length-- > 0)
        *(volatile char *)log_end++ = *text++;
    return 0;
}

static __attribute__((noinline)) void pass(pmk_region *region)
{
    pmk_begin(region);
    LOOP(1000);
    pmk_end(region);
    __asm__ volatile("");
}

static __attribute__((noinline)) void late_pass(pmk_region *region, pmk_task *timer)
{
    pmk_begin(region);
    LOOP(1000);
    PMK_INTERRUPT(timer, LOOP(2000));
    pmk_end(region);
}

int main(void)
{
    static const pmk_config config = {
        .size = sizeof config, .clock = read_clock, .clock_hz = 1000, .build = "fixture"};
    static const pmk_watch_options watch = {.size = sizeof watch, .budget = 3000};
    pmk_context *context;
    pmk_load *load;
    pmk_set *set;
    pmk_region *region;
    pmk_task *task;
    pmk_task *timer;
    pmk_sampler *sampler = NULL;
    pmk_init(&context, &config, context_memory, sizeof context_memory);
    pmk_load_open(&load, context, NULL, load_memory, sizeof load_memory);
    pmk_open(&set, context, "cycles", set_memory, sizeof set_memory);
    pmk_longest_gap(set, 10000000);
    pmk_region_add(&region, set, "filter");
    pmk_region_watch(region, &watch);
    pmk_task_add(&task, set, "control");
    pmk_interrupt_add(&timer, set, "timer");
    PMK_TRACE(set, 1024);
    PMK_SAMPLER(&sampler, set, "cycles", 1000, 512);
    pmk_task_switch(set, task);
    /* Three in four are given an address in pass(), and the rest one in late_pass(). */
    for (unsigned sample = 0; sample < 40; sample++)
        pmk_sample(sampler, (sample % 4 != 0 ? (uintptr_t)pass : (uintptr_t)late_pass) + 3);
    for (unsigned round = 0; round < 10; round++) {
        if (round < 9)
            pass(region);
        else
            late_pass(region, timer);
        milliseconds += 3;
        pmk_idle_enter(load);
        milliseconds += 7;
        pmk_idle_exit(load);
    }
    pmk_task_switch(set, NULL);
    pmk_sampler_report_records(sampler, write_log, NULL);
    pmk_trace_report_records(set, write_log, NULL);
    pmk_trace_freeze(set);
    pmk_report_records(set, write_log, NULL);
    for (;;)
        PMK_LIVE(set, 2048);
}
