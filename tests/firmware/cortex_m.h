/* SysTick and a known loop, for programs on QEMU's Cortex-M boards. */
#ifndef TESTS_FIRMWARE_CORTEX_M_H
#define TESTS_FIRMWARE_CORTEX_M_H

#include <stdint.h>

#include "boards/board.h"

#define SYST_CSR (*(volatile uint32_t *)0xE000E010U)
#define SYST_RVR (*(volatile uint32_t *)0xE000E014U)
#define SYST_CVR (*(volatile uint32_t *)0xE000E018U)
#define ICSR (*(volatile uint32_t *)0xE000ED04U)
#define SHPR3 (*(volatile uint32_t *)0xE000ED20U) /* SysTick's priority is the top byte */

enum {
    ENABLE = 1,
    TICKINT = 2,
    CORE_CLOCK = 4,
    COUNTFLAG = 0x10000
};

static inline void start_systick(uint32_t period, uint32_t control)
{
    SYST_CSR = 0;
    SYST_CVR = 0;
    SYST_RVR = period - 1;
    SYST_CSR = control | ENABLE;
}

/* Two instructions a round. */
static inline void spin(uint32_t rounds)
{
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(rounds) : : "cc");
}

/* Writes a line "name 0000002a". */
static inline void show(const char *name, uint32_t value)
{
    char line[10];
    for (; *name != '\0'; name++)
        board_write(NULL, name, 1);
    line[0] = ' ';
    for (unsigned digit = 0; digit < 8; digit++)
        line[1 + digit] = "0123456789abcdef"[value >> (28 - 4 * digit) & 15];
    line[9] = '\n';
    board_write(NULL, line, sizeof line);
}

#endif
