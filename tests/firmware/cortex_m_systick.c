/* Cycles by SysTick, in the scene whose address the test has put in SCENE. Each writes its records.
 */
#include <pmukit/pmukit.h>
#include <pmukit/systick.h>

#include "firmware/cortex_m.h"

#define SCENE (*(void (*const *)(void))0x300000)

/* A timer of the board that has nothing to do with SysTick. It counts down at the core's rate. */
#define TIMER(offset) (*(volatile uint32_t *)(0x40000000U + (offset)))

enum {
    PERIOD = 25000,
    RUN = CORE_CLOCK | TICKINT,
    PENDSVSET = 1 << 28
};

static uint64_t memory[PMK_SET_WORDS(1, 5)];
static pmk_context *context;
static pmk_set *volatile set;
static pmk_region *brief, *lengthy, *later;
static pmk_task *volatile tick, *volatile urgent;
static volatile uint32_t ticks;
static volatile enum {
    CALLS,
    FORGETS,
    CALLS_LATE,
    IS_PREEMPTED
} handler;

void pendsv_handler(void)
{
    PMK_INTERRUPT(urgent, spin(100));
}

void systick_handler(void)
{
    if (handler == IS_PREEMPTED) {
        ICSR = PENDSVSET;
        __asm__ volatile("dsb\n isb");
    }
    if (handler == CALLS_LATE)
        PMK_INTERRUPT(tick, pmk_systick(set));
    else if (handler != FORGETS)
        pmk_systick(set);
    ticks++;
}

#ifdef PMUKIT_LEAN
#define use_clock()
#else
static uint64_t read_clock(void *user)
{
    (void)user;
    return ~TIMER(4);
}

static void use_clock(void)
{
    static const pmk_config config = {
        .size = sizeof config, .clock = read_clock, .clock_hz = 25000000, .clock_bits = 32};
    static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
    pmk_init(&context, &config, context_memory, sizeof context_memory);
}
#endif

static void open_set(uint32_t gap)
{
    pmk_set *opened;
    static const uint32_t cycles = PMK_CYCLES;
    pmk_open_codes(&opened, context, &cycles, 1, memory, sizeof memory);
    pmk_longest_gap(opened, gap);
    set = opened;
}

static void add_regions(void)
{
    pmk_region_add(&brief, set, "brief");
    pmk_region_add(&lengthy, set, "long");
    pmk_region_add(&later, set, "later");
}

static void share(uint32_t control)
{
    start_systick(PERIOD, control);
    open_set(100000000);
    pmk_systick(set);
    add_regions();
}

__attribute__((noinline)) static void pass(pmk_region *region, uint32_t rounds)
{
    pmk_begin(region);
    spin(rounds);
    pmk_end(region);
    __asm__ volatile("");
}

/* Brief passes fall on every part of the period, and a long one spans many. */
static void work(void)
{
    for (int round = 0; round < 2000; round++)
        pass(brief, 100);
    uint32_t before = TIMER(4);
    pass(lengthy, 100000);
    show("by_timer", before - TIMER(4));
}

static void await_tick(void)
{
    for (uint32_t seen = ticks; ticks == seen;)
        continue;
}

/* Masks interrupts for a pass that starts just after a tick. */
static void stall(uint32_t cycles)
{
    for (int round = 0; round < 4; round++)
        await_tick();
    __asm__ volatile("cpsid i" ::: "memory");
    pass(lengthy, cycles * 5 / 16);
    __asm__ volatile("cpsie i" ::: "memory");
    await_tick();
    pass(later, 20000);
}

void alone(void)
{
    SYST_RVR = 1234;
    open_set(4000000);
    add_regions();
    work();
    for (int round = 0; round < 12; round++)
        pass(later, 1000000);
}

void alone_too_seldom(void)
{
    open_set(100000000);
    add_regions();
    pass(brief, 100);
    pass(lengthy, 5300000); /* a little over one period */
    pass(later, 100);
}

void shared(void)
{
    use_clock();
    share(RUN);
    work();
}

void unannounced(void)
{
    handler = FORGETS;
    start_systick(PERIOD, RUN);
    open_set(100000000);
    add_regions();
    pass(lengthy, 100000);
}

void announced_late(void)
{
    unannounced();
    handler = CALLS;
    pmk_systick(set);
}

void forgotten(void)
{
    handler = FORGETS;
    share(RUN);
    work();
}

void called_late(void)
{
    share(RUN);
    pmk_interrupt_add((pmk_task **)&tick, set, "tick");
    handler = CALLS_LATE;
    work();
}

void preempted(void)
{
    SHPR3 = 0xC0U << 24;
    share(RUN);
    pmk_interrupt_add((pmk_task **)&urgent, set, "urgent");
    pmk_reset(set);
    handler = IS_PREEMPTED;
    work();
}

void started_later(void)
{
    open_set(100000000);
    pmk_systick(set);
    add_regions();
    pmk_systick_starting(set);
    start_systick(PERIOD, RUN);
    work();
}

void taken_over(void)
{
    open_set(100000000);
    pmk_systick(set);
    add_regions();
    pmk_begin(lengthy);
    start_systick(PERIOD, RUN);
    pmk_end(lengthy);
    pass(later, 20000);
}

void reference_clock(void)
{
    share(TICKINT);
    pass(lengthy, 100000);
}

void polled(void)
{
    start_systick(PERIOD, CORE_CLOCK);
    open_set(PERIOD / 2);
    pmk_systick(set);
    add_regions();
    for (int round = 0; round < 2000; round++)
        pass(brief, 100);
}

void polled_too_seldom(void)
{
    share(CORE_CLOCK);
    pass(lengthy, 100000);
}

void held_off_briefly(void)
{
    use_clock();
    share(RUN);
    stall(PERIOD * 12 / 10);
}

void held_off(void)
{
    share(RUN);
    stall(PERIOD * 27 / 10);
}

void missed_by_the_clock(void)
{
    use_clock();
    share(RUN);
    stall(PERIOD * 22 / 10);
}

/* As FreeRTOS does: one long period, and then the usual ones again. */
void tickless(void)
{
    share(RUN);
    pmk_begin(lengthy);
    __asm__ volatile("cpsid i" ::: "memory");
    start_systick(10 * PERIOD, RUN);
    spin(20000);
    start_systick(PERIOD, RUN);
    __asm__ volatile("cpsie i" ::: "memory");
    pmk_systick_changed(set);
    pmk_end(lengthy);
    pass(later, 20000);
}

#ifndef PMUKIT_LEAN
void suspended(void)
{
    use_clock();
    share(RUN);
    pmk_suspend(context);
    spin(50000);
    pmk_resume(context);
    pass(later, 20000);
}
#endif

/* COUNTFLAG stays up through opening, and through all use once the timer is announced. */
void undisturbed(void)
{
    start_systick(PERIOD, RUN);
    await_tick();
    open_set(100000000);
    show("flag_after_open", SYST_CSR >> 16);
    pmk_systick(set);
    add_regions();
    await_tick();
    __asm__ volatile("cpsid i" ::: "memory");
    pmk_count count;
    pass(brief, 100);
    pmk_read(set, &count, 1);
    show("flag_after_use", SYST_CSR >> 16);
    __asm__ volatile("cpsie i" ::: "memory");
    uint32_t before = TIMER(4);
    ticks = 0;
    work();
    show("periods", (before - TIMER(4)) / PERIOD);
    show("ticks", ticks);
}

int main(void)
{
    TIMER(8) = TIMER(4) = UINT32_MAX;
    TIMER(0) = 1;
    SCENE();
    pmk_stop(set); /* so that the totals leave out the report, which reads too seldom */
    int error = pmk_report_records(set, board_write, NULL) | pmk_close(set);
    show("control", SYST_CSR & 7);
    show("reload", SYST_RVR);
    return error != 0;
}
