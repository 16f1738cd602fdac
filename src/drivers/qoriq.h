/* The device monitor of PowerQUICC III and QorIQ P1 chips, at CCSR + 0xE1000. The fields that it
 * shares with the e500 core's monitor are in freescale.h. */
#ifndef PMK_DRIVERS_QORIQ_H
#define PMK_DRIVERS_QORIQ_H

#include "drivers/freescale.h"

extern const pmk_driver pmk_qoriq_driver;

/* Features of a type. */
enum {
    QORIQ_KNOWN_CARRIES = 1 /* Ref:1 to Ref:9 are known to be the carries out of PMC0 to PMC8 */
};

/* Every chip has PMC0 to PMC8. Some go on to PMC11, so those are used only when asked for. */
#define QORIQ_COMMON_COUNTERS 0x1FFU
#define QORIQ_MOST_COUNTERS 0xFFFU
#define QORIQ_SPAN 0xD0U

#define QORIQ_PMGC0 PMK_REG(PMK_SPACE_BE32, 0x00)
#define QORIQ_PMLCA(n) PMK_REG(PMK_SPACE_BE32, 0x10 + 0x10 * (n))
#define QORIQ_PMLCB(n) PMK_REG(PMK_SPACE_BE32, 0x14 + 0x10 * (n))
#define QORIQ_PMC(n) PMK_REG(PMK_SPACE_BE32, 0x18 + 0x10 * (n))
#define QORIQ_PMC0_HIGH PMK_REG(PMK_SPACE_BE32, 0x1C)

#define QORIQ_PMLCA_BSIZE 0x0000F800U
#define QORIQ_PMLCA_BGRAN 0x000007C0U
#define QORIQ_PMLCA_BDIST 0x0000003FU

#define QORIQ_PMLCB_TRIGONSEL 0x3C000000U
#define QORIQ_PMLCB_TRIGOFFSEL 0x00F00000U
#define QORIQ_PMLCB_TRIGONCNTL 0x000C0000U
#define QORIQ_PMLCB_TRIGOFFCNTL 0x00030000U

/* A request's code is the EVENT field: Ref:k is k, and Cn:k is 64 + k on counter n alone. PMC0 has
 * no such field, and goes by a code outside it. */
enum {
    QORIQ_FIRST_CARRY = 1,
    QORIQ_FIRST_SPECIFIC = 64,
    QORIQ_PLATFORM_CYCLES = 128
};

#endif
