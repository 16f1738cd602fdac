/* Firmware that runs the cycle counter and three event counters itself, with no library. */
#include <stdint.h>

#define WRITE(where, value) __asm__ volatile("mcr p15, 0, %0, " where "\n isb" ::"r"(value))
#define PMCR "c9, c12, 0"
#define PMCNTENSET "c9, c12, 1"
#define PMSWINC "c9, c12, 4"
#define PMSELR "c9, c12, 5"
#define PMXEVTYPER "c9, c13, 1"

enum {
    SW_INCR = 0,
    INST_RETIRED = 8
};

/* A debugger sets this, and the firmware adds as many to counter 1. */
volatile uint32_t increments = 5;

__attribute__((noinline)) void counting(void)
{
    for (; increments > 0; increments--)
        WRITE(PMSWINC, 2U);
}

__attribute__((noinline)) void idle(void)
{
    __asm__ volatile("");
}

int main(void)
{
    for (uint32_t counter = 0; counter < 3; counter++) {
        WRITE(PMSELR, counter);
        WRITE(PMXEVTYPER, counter == 1 ? SW_INCR : INST_RETIRED);
    }
    WRITE(PMCNTENSET, 0x80000007U);
    WRITE(PMCR, 1U);
    for (;;) {
        counting();
        idle();
    }
}
