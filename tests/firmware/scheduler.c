/* Two tasks of known lengths under a preemptive round-robin scheduler, on a Cortex-A15. */
#include <pmukit/pmukit.h>

#include "boards/board.h"
#include "firmware/preemption.h"
#include "firmware/virt.h"

enum {
    TASKS = 3, /* main is the first */
    SLICE_TICKS = 100000 / NS_PER_TICK
};

static uint64_t memory[PMK_SET_WORDS(1, 7)];
static pmk_set *set;
static pmk_task *accounts[TASKS], *tick, *device;
static pmk_region *own, *all, *other;
static uint32_t stacks[TASKS][STACK_WORDS] __attribute__((aligned(8)));
static uint32_t *saved[TASKS];
static volatile int finished[TASKS];
static unsigned current;

__attribute__((used)) uint32_t *schedule(uint32_t *frame)
{
    pmk_interrupt_enter(tick);
    uint32_t interrupt = virt_acknowledge();
    PMK_INTERRUPT(device, spin(2500));
    saved[current] = frame;
    if (finished[1] && finished[2])
        current = 0;
    else
        current = finished[1] || (current == 1 && !finished[2]) ? 2 : 1;
    pmk_task_switch(set, accounts[current]);
    virt_timer_in(current == 0 ? INT32_MAX : SLICE_TICKS);
    virt_finish(interrupt);
    pmk_interrupt_exit(tick);
    return saved[current];
}

static void end_task(void)
{
    finished[current] = 1;
    virt_timer_in(0);
    for (;;)
        __asm__ volatile("wfi");
}

static void short_task(void)
{
    pmk_begin(all);
    pmk_begin(own);
    spin(1000000);
    pmk_end(own);
    pmk_end(all);
    end_task();
}

static void long_task(void)
{
    pmk_begin(other);
    spin(3000000);
    pmk_end(other);
    end_task();
}

int main(void)
{
    int error = pmk_open(&set, NULL, "instructions", memory, sizeof memory);
    error |= pmk_task_add(&accounts[1], set, "short") | pmk_task_add(&accounts[2], set, "long");
    error |= pmk_interrupt_add(&tick, set, "tick") | pmk_interrupt_add(&device, set, "device");
    error |= pmk_region_add(&own, set, "own") | pmk_region_add(&all, set, "all") |
             pmk_region_add(&other, set, "other");
    error |= pmk_region_own_work(own) | pmk_reset(set);
    saved[1] = first_frame(stacks[1], short_task);
    saved[2] = first_frame(stacks[2], long_task);
    virt_enable(TIMER_INTERRUPT);
    virt_timer_in(1);
    __asm__ volatile("cpsie i");
    while (!finished[1] || !finished[2])
        continue;
    return (pmk_report_records(set, board_write, NULL) | error) != 0;
}
