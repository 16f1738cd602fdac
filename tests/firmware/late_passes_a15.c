/* The loop of late_passes.h as a task under a preemptive scheduler, on QEMU's Cortex-A15. A tick
 * wakes it; `radio` is more urgent, and main is the idle task. SHIFT is that of -icount. */
#include "firmware/preemption.h"
#include "firmware/virt.h"

#include "firmware/late_passes.h"

#ifndef SHIFT
#define SHIFT 0
#endif

enum {
    IDLE,
    CONTROL,
    RADIO,
    TASKS
};

/* Software interrupts. */
enum {
    YIELD,
    UART
};

enum {
    PERIOD_TICKS = (100000 << SHIFT) / NS_PER_TICK
};

static pmk_task *accounts[TASKS];
static uint32_t stacks[TASKS][STACK_WORDS] __attribute__((aligned(8)));
static uint32_t *saved[TASKS];
static volatile unsigned is_ready[TASKS], passes;
static unsigned current;
static uint64_t deadline;

static void send(uint32_t interrupt)
{
    GIC(0xF00) = 2U << 24 | interrupt;
    __asm__ volatile("isb" : : : "memory");
}

static void set_next_tick(void)
{
    deadline += PERIOD_TICKS;
    __asm__ volatile("mcrr p15, 3, %Q0, %R0, c14" : : "r"(deadline));
}

__attribute__((used)) uint32_t *schedule(uint32_t *frame)
{
    uint32_t interrupt = virt_acknowledge();
    pmk_task *handler = interrupt == TIMER_INTERRUPT ? tick : interrupt == UART ? uart : NULL;
    if (handler != NULL)
        pmk_interrupt_enter(handler);
    if (interrupt == TIMER_INTERRUPT) {
        is_ready[CONTROL] = !is_over(passes);
        set_next_tick();
    }
    if (interrupt == UART)
        spin(10000);
    saved[current] = frame;
    current = is_ready[RADIO] ? RADIO : is_ready[CONTROL] ? CONTROL : IDLE;
    pmk_task_switch(set, accounts[current]);
    virt_finish(interrupt);
    if (handler != NULL)
        pmk_interrupt_exit(handler);
    return saved[current];
}

static void raise_interrupt(unsigned pass)
{
    is_ready[RADIO] = pass == TASK;
    if (pass == INTERRUPT || pass == TASK)
        send(pass == INTERRUPT ? UART : YIELD);
}

/* Counts up to 400 misses (see staged_misses.c), and adds their cycles to the cycle counter. It
 * runs the same instructions for any number. */
static void stage_misses(uint32_t misses, uint32_t cycles)
{
    uint32_t value;
    for (uint32_t each = 0; each < 400; each++) {
        __asm__ volatile("sub %0, %1, %2\n lsr %0, %0, #26\n mcr p15, 0, %0, c9, c12, 4"
                         : "=&r"(value)
                         : "r"(each), "r"(misses));
    }
    __asm__ volatile("mrc p15, 0, %0, c9, c13, 0" : "=r"(value));
    __asm__ volatile("mcr p15, 0, %0, c9, c13, 0" : : "r"(value + cycles));
}

static void wait(void)
{
    is_ready[current] = 0;
    send(YIELD);
}

static void control_task(void)
{
    for (;; wait()) {
        control_pass(passes);
        passes++;
    }
}

static void radio_task(void)
{
    for (;; wait())
        spin(10000);
}

int main(void)
{
    static const uint32_t events[] = {PMK_CYCLES, PMK_INSTRUCTIONS, PMK_L1D_MISSES};
    int error = start_tracing(events, 3);
    error |= pmk_task_add(&accounts[CONTROL], set, "control");
    error |= pmk_task_add(&accounts[RADIO], set, "radio");
    saved[CONTROL] = first_frame(stacks[CONTROL], control_task);
    saved[RADIO] = first_frame(stacks[RADIO], radio_task);
    virt_enable(TIMER_INTERRUPT);
    virt_timer_in(INT32_MAX);
    deadline = virt_ticks();
    set_next_tick();
    while (!is_over(passes)) {
        __asm__ volatile("cpsie i");
        spin(500);
        __asm__ volatile("cpsid i");
        if (PASSES != 0 && pmk_trace_is_frozen(set) == 1) {
            log_if_frozen();
            deadline = virt_ticks();
            set_next_tick();
        }
    }
    return finish(error);
}
