/* The PMU of Arm's A and R profiles, v1 to v3, as system registers or mapped in memory; and that of
 * Armv8.1-M, which is the mapped v1 with 16-bit counters. */
#ifndef PMK_DRIVERS_ARM_PMU_H
#define PMK_DRIVERS_ARM_PMU_H

#include "core/unit.h"

extern const pmk_driver pmk_arm_driver;

/* A type's identity is the MIDR's implementer and part: 0x41C15. */
#define ARM_IDENTITY(midr) (((midr) >> 24 & 0xFF) << 12 | ((midr) >> 4 & 0xFFF))

/* Features of a type or unit. */
enum {
    ARM_CYCLE_EVENT = 1, /* an event counter can count cycles too */
    ARM_FILTERS = 2,     /* PMUv2 and later */
    ARM_V3 = 4,
    ARM_MAPPED = 8,
    ARM_UNLISTED = 16, /* no table: take the version from the ID registers */
    ARM_M_PROFILE = 32
};

/* An image for a PMUv1 core leaves out the code for everything later. */
#define ARM_V1_IMAGE_cortex_r4 1
#define ARM_V1_IMAGE_cortex_r5 1
#if !PMK_HOSTED && PMK_JOIN(ARM_V1_IMAGE_, PMUKIT_CHIP)
#define ARM_V1_IMAGE 1
#define ARM_POSSIBLE_FEATURES ARM_CYCLE_EVENT
#else
#define ARM_V1_IMAGE 0
#define ARM_POSSIBLE_FEATURES UINT32_MAX
#endif

/* Bits of pmk_request.qualifiers[0], and rows of the qualifier table. */
enum {
    ARM_ASK_CHAIN,
    ARM_ASK_DIVIDER,
    ARM_ASK_LONG
};

enum {
    ARM_CYCLE_COUNTER = 31
};
#define ARM_CYCLE_BIT PMK_BIT(ARM_CYCLE_COUNTER)

/* System registers, in PMK_SPACE_ARM. An AArch64 route maps each to its twin: MIDR_EL1, and
 * ID_AA64DFR0_EL1 for ID_DFR0; op1 is 3 except for those two and PMINTENSET and PMINTENCLR. */
enum {
    ARM_MIDR = PMK_ARM_REG(0, 0, 0),
    ARM_ID_DFR0 = PMK_ARM_REG(0, 1, 2),
    ARM_PMCR = PMK_ARM_REG(9, 12, 0),
    ARM_PMCNTENSET = PMK_ARM_REG(9, 12, 1),
    ARM_PMCNTENCLR = PMK_ARM_REG(9, 12, 2),
    ARM_PMOVSR = PMK_ARM_REG(9, 12, 3),
    ARM_PMSWINC = PMK_ARM_REG(9, 12, 4),
    ARM_PMSELR = PMK_ARM_REG(9, 12, 5),
    ARM_PMCEID0 = PMK_ARM_REG(9, 12, 6),
    ARM_PMCEID1 = PMK_ARM_REG(9, 12, 7),
    ARM_PMCCNTR = PMK_ARM_REG(9, 13, 0),
    ARM_PMXEVTYPER = PMK_ARM_REG(9, 13, 1),
    ARM_PMXEVCNTR = PMK_ARM_REG(9, 13, 2),
    ARM_PMINTENSET = PMK_ARM_REG(9, 14, 1),
    ARM_PMINTENCLR = PMK_ARM_REG(9, 14, 2),
    ARM_PMCCFILTR = PMK_ARM_REG(14, 15, 7)
};

#endif
