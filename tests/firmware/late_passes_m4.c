/* The loop of late_passes.h with no RTOS, on Renode's Cortex-M4. SysTick paces it. The cycle
 * counter starts shortly before its wrap. */
#include "firmware/cortex_m.h"

#include "firmware/late_passes.h"

#define NVIC_ENABLE (*(volatile uint32_t *)0xE000E100U)
#define NVIC_PEND (*(volatile uint32_t *)0xE000E200U)
#define DWT_CTRL (*(volatile uint32_t *)0xE0001000U)
#define DWT_CYCCNT (*(volatile uint32_t *)0xE0001004U)

static volatile unsigned ticks;

void systick_handler(void);
void irq_handler(void);

void systick_handler(void)
{
    PMK_INTERRUPT(tick, ticks++);
}

void irq_handler(void)
{
    PMK_INTERRUPT(uart, spin(10000));
}

static void raise_interrupt(unsigned pass)
{
    NVIC_PEND = pass == INTERRUPT;
    __asm__ volatile("dsb\n isb" : : : "memory");
}

/* This core has no counter of misses, so only their cycles show. */
static void stage_misses(uint32_t misses, uint32_t cycles)
{
    (void)misses;
    DWT_CYCCNT += cycles;
}

int main(void)
{
    static const uint32_t events[] = {PMK_CYCLES};
    DWT_CYCCNT = 0U - 2500000;
    DWT_CTRL = 1;
    int error = start_tracing(events, 1);
    NVIC_ENABLE = 1;
    start_systick(100000, TICKINT | CORE_CLOCK);
    for (unsigned pass = 0; !is_over(pass); pass++) {
        for (unsigned seen = ticks; ticks == seen;)
            spin(500);
        control_pass(pass);
        log_if_frozen();
    }
    __asm__ volatile("cpsid i");
    show("cycles", DWT_CYCCNT);
    return finish(error);
}
