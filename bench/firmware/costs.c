/* Each call's cost on tests/unicorn/rig.c, in its usual and its worst cases. A seed of 1 leaves out
 * the promise, one of 2 has a clock in its place, and one of 3 has both, and a load meter. */
#include <pmukit/live.h>
#include <pmukit/load.h>

#include "cases.h"

enum {
    PROMISE = 100000000
};

static uint64_t memory[PMK_SET_WORDS(EVENTS, 6) + PMK_WATCH_WORDS(EVENTS)];
static uint32_t live_area[512];
static pmk_context *context;
static pmk_set *set;
static pmk_region *plain, *outer, *watched;
static pmk_task *tasks[2], *handler;
static pmk_count counts[EVENTS];

static uint64_t read_clock(void *user)
{
    (void)user;
    return ticks + RIG(INSTRUCTIONS) / RIG_CYCLES_A_TICK;
}

static const uint32_t events[] = {EVENT_CODES};
static const pmk_watch_options watch = {.size = sizeof watch, .budget = 1000};

CASE(bare, 0, 0)
CASE(open, 0, pmk_open_codes(&set, context, events, EVENTS, memory, sizeof memory))
CASE(add, 0, pmk_region_add(&plain, set, "plain"))
CASE(pass, pmk_begin(plain), pmk_end(plain))
CASE(watched_pass, pmk_begin(watched), pmk_end(watched))
CASE(task_switch, 0, pmk_task_switch(set, tasks[1]))
CASE(interrupt, pmk_interrupt_enter(handler), pmk_interrupt_exit(handler))
CASE(read, 0, pmk_region_read(plain, counts, EVENTS))
CASE(reset, 0, pmk_reset(set))
CASE(records, 0, pmk_report_records(set, rig_write, NULL))
CASE(table, 0, pmk_report(set, rig_write, NULL))
CASE(close, 0, pmk_close(set))

static void measure_publishing(const char *name)
{
    (void)pmk_publish(set, live_area, sizeof live_area);
    live_area[2]++; /* as a probe would */
    rig_print("\ncase ");
    rig_print(name);
    rig_print("\n");
    RIG(MEASURE) = (uintptr_t)pmk_publish;
    (void)pmk_publish(set, live_area, sizeof live_area);
    __asm__ volatile("");
}

#ifdef PMUKIT_LEAN

static void measure_load(void)
{
}

#else

static pmk_load *load;

CASE(idle, pmk_idle_enter(load), pmk_idle_exit(load))

static void measure_load(void)
{
    static uint64_t load_memory[PMK_LOAD_WORDS];
    if (pmk_load_open(&load, context, NULL, load_memory, sizeof load_memory) != 0)
        return;
    for (uint32_t cycles = 1000; cycles < 2000000000; cycles *= 2) {
        measure("load", idle, cycles);
        work(cycles);
        measure_publishing("live_with_load");
    }
}

#endif

/* Passes that are as usual, that set a new highest, and that set a new lowest. */
static void measure_passes(const char *name, const char *lowest, void (*function)(uint32_t))
{
    static uint32_t spread;
    for (unsigned turn = 0; turn < 4; turn++) {
        spread += 50;
        measure(name, function, 1000);
        measure(name, function, 2000 + spread);
        measure(lowest, function, 900 - spread);
    }
}

static void measure_usual_cases(void)
{
    measure("first_pass", pass, 1000);
    measure_passes("pass", "lowest_pass", pass);
    pmk_begin(outer);
    measure_passes("nested_pass", "nested_lowest_pass", pass);
    pmk_end(outer);
    measure("first_pass", watched_pass, 1000);
    measure_passes("watched_pass", "watched_pass", watched_pass);
    for (unsigned turn = 0; turn < 4; turn++) {
        pmk_task_switch(set, tasks[0]);
        measure(turn > 0 ? "switch" : "first_switch", task_switch, 1000 + turn);
        measure(turn > 0 ? "interrupt" : "first_interrupt", interrupt, 1000 + turn);
    }
    measure("read", read, 1);
    measure("report", records, 1);
    measure("report", table, 1);
    measure_publishing("live");
}

/* Every counter wraps at once, within the call or just before it. */
static void measure_wrap(const char *name, void (*function)(uint32_t), uint32_t cycles)
{
    for (uint32_t left; (left = 0U - RIG(CYCLE_COUNTER)) > PROMISE / 2 || left < 100000;) {
        work(PROMISE / 4);
        pmk_task_switch(set, tasks[1]);
    }
    work(PROMISE / 2 - cycles);
    if (function != NULL)
        measure(name, function, cycles);
    else
        measure_publishing(name);
}

static void measure_worst_cases(void)
{
    static const struct {
        void (*function)(uint32_t);
        const char *wrap, *meddled;
    } cases[] = {{pass, "wrap_pass", "meddled_pass"},
                 {watched_pass, "watched_wrap_pass", "meddled_pass"},
                 {task_switch, "wrap_switch", "meddled_switch"},
                 {interrupt, "wrap_interrupt", "meddled_interrupt"},
                 {read, "wrap_read", "meddled_read"}};
    measure_wrap("live", NULL, 0);
    for (size_t each = 0; each < sizeof cases / sizeof *cases; each++) {
        pmk_begin(outer);
        measure_wrap(cases[each].wrap, cases[each].function, 0);
        measure_wrap(cases[each].wrap, cases[each].function, PROMISE / 2);
        work(PROMISE / 2);
        pmk_task_switch(set, tasks[1]);
        RIG(CYCLE_COUNTER) = RIG(EVENT_COUNTER) = 0;
        measure(cases[each].meddled, cases[each].function, 1000);
        pmk_end(outer);
        measure("reset", reset, PROMISE / 2);
    }
    RIG(CYCLE_COUNTER) = RIG(EVENT_COUNTER) = 0;
    measure_publishing("live_meddled");
}

int main(void)
{
    if (RIG(SEED) >= 2)
        context = rig_context(read_clock);
    measure("bare", bare, 1);
    measure("open", open, 1);
    int error = pmk_longest_gap(set, RIG(SEED) % 3 == 0 ? PROMISE : 0);
    measure("open", add, 1);
    error |= pmk_region_add(&outer, set, "outer") | pmk_region_add(&watched, set, "watched");
    error |= pmk_region_watch(watched, &watch) | pmk_interrupt_add(&handler, set, "handler");
    error |= pmk_task_add(&tasks[0], set, "one") | pmk_task_add(&tasks[1], set, "two");
    measure_usual_cases();
    measure_worst_cases();
    if (RIG(SEED) == 3)
        measure_load();
    measure("open", close, 1);
    return error != 0;
}
