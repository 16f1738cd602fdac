/* Two timers of an MPS2 board: one is the clock, and the other stands for a sensor. */
#ifndef MPS2_H
#define MPS2_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

static inline void start_clock(void)
{
    REGISTER(0x40000008) = UINT32_MAX;
    REGISTER(0x40000000) = 1;
}

static inline uint64_t read_clock(void *user)
{
    (void)user;
    return ~REGISTER(0x40000004);
}

/* Calls irq_handler() every so many cycles, at a priority that may use the kernel. */
static inline void start_sensor(uint32_t cycles)
{
    REGISTER(0xE000E408) = 0x80U << 8; /* it is interrupt 9 */
    REGISTER(0xE000E100) = 1U << 9;
    REGISTER(0x40001008) = cycles - 1;
    REGISTER(0x40001000) = 9;
}

static inline void acknowledge_sensor(void)
{
    REGISTER(0x4000100C) = 1;
}

/* Stands for real work: two instructions a round. */
static inline void work(uint32_t rounds)
{
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(rounds) : : "cc");
}

#endif
