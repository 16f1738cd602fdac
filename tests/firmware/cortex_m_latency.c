/* How late SysTick's handler starts while the library works, at two priorities. */
#include <pmukit/pmukit.h>

#include "firmware/cortex_m.h"

enum {
    PERIOD = 2003, /* a prime, so that ticks fall all over the work */
    TICKS = 2000
};

static volatile uint32_t worst, ticks;

void systick_handler(void)
{
    uint32_t late = PERIOD - SYST_CVR;
    worst = late > worst ? late : worst;
    ticks++;
}

static int discard(void *user, const char *text, size_t length)
{
    (void)user, (void)text, (void)length;
    return 0;
}

static void use_nothing(void)
{
    spin(100);
}

static void use_the_library(void)
{
    static uint64_t memory[PMK_SET_WORDS(1, 3)];
    static pmk_set *set;
    static pmk_region *region;
    static pmk_task *task;
    static pmk_task *handler;
    if (pmk_open(&set, NULL, "cycles", memory, sizeof memory) != 0 ||
        pmk_region_add(&region, set, "region") != 0 || pmk_task_add(&task, set, "task") != 0 ||
        pmk_interrupt_add(&handler, set, "handler") != 0)
        board_exit(1);
    pmk_task_switch(set, task);
    pmk_begin(region);
    PMK_INTERRUPT(handler, spin(ticks % 7 + 1));
    pmk_end(region);
    pmk_report(set, discard, NULL);
    pmk_close(set);
}

static uint32_t latency(uint32_t priority, void (*work)(void))
{
    SHPR3 = priority << 24;
    worst = ticks = 0;
    start_systick(PERIOD, CORE_CLOCK | TICKINT);
    while (ticks < TICKS)
        work();
    SYST_CSR = 0;
    return worst;
}

static uint32_t mask_after_use(uint32_t mask)
{
    __asm__ volatile("msr basepri, %0" : : "r"(mask) : "memory");
    use_the_library();
    __asm__ volatile("mrs %0, basepri" : "=r"(mask) : : "memory");
    return mask;
}

int main(void)
{
    show("alone", latency(0x20, use_nothing));
    show("above", latency(0x20, use_the_library));
    show("at", latency(0x40, use_the_library));
    show("looser", mask_after_use(0x80));
    show("stricter", mask_after_use(0x20));
    ticks = 0;
    start_systick(PERIOD, CORE_CLOCK | TICKINT);
    SHPR3 = 0x20U << 24;
    while ((SYST_CSR & COUNTFLAG) == 0)
        continue;
    use_the_library();
    show("through", ticks);
    return 0;
}
