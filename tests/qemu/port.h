/* What the test firmware needs of each of QEMU's boards. The assembly is in port.S. */
#ifndef TESTS_QEMU_PORT_H
#define TESTS_QEMU_PORT_H

#include <stdint.h>

/* As setjmp() and longjmp(). */
typedef uintptr_t jump_buffer[16];
int save_place(jump_buffer to) __attribute__((returns_twice));
void go_back(jump_buffer to) __attribute__((noreturn));

/* Pushes the callee-saved registers, stores the stack pointer in *from, and takes up `to`. */
void swap_stacks(uintptr_t **from, uintptr_t *to);

/* Four instructions and a return. The second faults, and its handler skips it. */
void faulty(uintptr_t bad_address);

/* The timer's handler saves a frame, and resumes the one that this returns. */
uintptr_t *schedule(uintptr_t *frame);

void enable_interrupts(void);

#define WORD(address) (*(volatile uint32_t *)(address))

/* FRAME_ is about the handler's frame, and SWAP_ about that of swap_stacks(), in words. */
#if defined(__riscv)
enum {
    FRAME_WORDS = 32,
    FRAME_PC = 0,
    FRAME_STATUS = 2,
    FIRST_STATUS = 0x1880,
    SWAP_WORDS = 16,
    SWAP_PC = 0,
    BAD_ADDRESS = 0x7000000,
    TICK_INSTRUCTIONS = 100
};

#define DEVICE WORD(0x2000000)

static inline void set_timer(uint32_t ticks)
{
    WORD(0x2004000) = WORD(0x200BFF8) + ticks;
    WORD(0x2004004) = 0;
}
#elif __ARM_ARCH_PROFILE == 'M'
enum {
    FRAME_WORDS = 16,
    FRAME_PC = 14,
    FRAME_STATUS = 15,
    FIRST_STATUS = 1 << 24,
    SWAP_WORDS = 9,
    SWAP_PC = 8,
    BAD_ADDRESS = 0x70000000,
    TICK_INSTRUCTIONS = 40
};

#define DEVICE WORD(0xE000ED00)

static inline void set_timer(uint32_t ticks)
{
    WORD(0xE000ED20) = 0x00FF0000; /* SysTick may interrupt PendSV */
    WORD(0xE000E014) = ticks;
    WORD(0xE000E018) = 0;
    WORD(0xE000E010) = 7;
}
#else
enum {
#ifdef __aarch64__
    FRAME_WORDS = 34,
    FRAME_PC = 32,
    FRAME_STATUS = 33,
    FIRST_STATUS = 0x345,
    SWAP_WORDS = 12,
    SWAP_PC = 11,
#else
    FRAME_WORDS = 16,
    FRAME_PC = 14,
    FRAME_STATUS = 15,
#ifdef __thumb__
    FIRST_STATUS = 0x73,
#else
    FIRST_STATUS = 0x53,
#endif
    SWAP_WORDS = 10,
    SWAP_PC = 9,
#endif
    BAD_ADDRESS = 0x7F000000,
    TICK_INSTRUCTIONS = 16
};

#define DEVICE WORD(0x08000004)

static inline void set_timer(uint32_t ticks)
{
    WORD(0x08000100) = 1U << 27;
    WORD(0x08000000) = WORD(0x08010000) = 1;
    WORD(0x08010004) = 0xFF;
    uint32_t interrupt = WORD(0x0801000C);
#ifdef __aarch64__
    __asm__ volatile("msr cntv_tval_el0, %x0\n msr cntv_ctl_el0, %x1" : : "r"(ticks), "r"(1UL));
#else
    __asm__ volatile("mcr p15, 0, %0, c14, c3, 0\n mcr p15, 0, %1, c14, c3, 1" ::"r"(ticks),
                     "r"(1));
#endif
    WORD(0x08010010) = interrupt;
}
#endif

#endif
