/* A loop of a known length, in line so that no call adds to it. */
#ifndef TESTS_FIRMWARE_KNOWN_LOOP_H
#define TESTS_FIRMWARE_KNOWN_LOOP_H

/* Runs exactly 2 * rounds + 1 instructions. `rounds` is a constant that one instruction can load,
 * such as 100 or 1000. */
#if defined(__aarch64__)
#define KNOWN_LOOP(rounds)                                                                         \
    __asm__ volatile("mov x9, %0\n1: subs x9, x9, #1\n b.ne 1b" : : "i"(rounds) : "x9", "cc")
#elif defined(__arm__)
#define KNOWN_LOOP(rounds)                                                                         \
    __asm__ volatile("mov r3, %0\n1: subs r3, r3, #1\n bne 1b" : : "i"(rounds) : "r3", "cc")
#elif defined(__riscv)
#define KNOWN_LOOP(rounds)                                                                         \
    __asm__ volatile("li t0, %0\n1: addi t0, t0, -1\n bnez t0, 1b" : : "i"(rounds) : "t0")
#elif defined(__powerpc__)
#define KNOWN_LOOP(rounds)                                                                         \
    __asm__ volatile("li 9, %0\n1: addic. 9, 9, -1\n bne 1b" : : "i"(rounds) : "r9", "cc", "xer")
#endif

#endif
