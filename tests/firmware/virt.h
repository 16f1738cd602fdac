/* The interrupt controller and timer of QEMU's "virt" board, from a Cortex-A15. */
#ifndef TESTS_FIRMWARE_VIRT_H
#define TESTS_FIRMWARE_VIRT_H

#include <stdint.h>

#define GIC(offset) (*(volatile uint32_t *)(0x08000000 + (offset)))

enum {
    PMU_INTERRUPT = 23,
    TIMER_INTERRUPT = 27,
    NS_PER_TICK = 16
};

static inline void virt_enable(unsigned interrupt)
{
    GIC(0x100) = 1U << interrupt;
    GIC(0) = 1;
    GIC(0x10004) = 0xFF;
    GIC(0x10000) = 1;
}

static inline uint32_t virt_acknowledge(void)
{
    return GIC(0x1000C);
}

static inline void virt_finish(uint32_t interrupt)
{
    GIC(0x10010) = interrupt;
}

static inline void virt_timer_in(uint32_t ticks)
{
    __asm__ volatile("mcr p15, 0, %0, c14, c3, 0\n mcr p15, 0, %1, c14, c3, 1"
                     :
                     : "r"(ticks), "r"(1));
}

static inline uint64_t virt_ticks(void)
{
    uint64_t ticks;
    __asm__ volatile("mrrc p15, 1, %Q0, %R0, c14" : "=r"(ticks));
    return ticks;
}

static inline void spin(uint32_t rounds)
{
    __asm__ volatile("1: subs %0, %0, #1\n bne 1b" : "+r"(rounds) : : "cc");
}

#endif
