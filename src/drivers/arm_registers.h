/* One view of the Arm PMU's registers, whether they are system registers or mapped in memory. */
#ifndef PMK_DRIVERS_ARM_REGISTERS_H
#define PMK_DRIVERS_ARM_REGISTERS_H

#include "drivers/arm_pmu.h"

enum {
    ARM_PMCR_E = 1,
    ARM_PMCR_C = 4,
    ARM_PMCR_D = 8,
    ARM_PMCR_LC = 64,
    ARM_PMCR_LP = 128,
    ARM_PMCR_SETTINGS = 0xF9, /* what can be written back: P and C would zero counters */
    ARM_M_PMCR_SETTINGS = 0xA21,
    ARM_PMCFGR_CYCLES = 0x4000,
    ARM_DIVIDER_SHIFT = 6 /* with PMCR.D, a step is 64 cycles */
};

#define ARM_FILTER_P 0x80000000U
#define ARM_FILTER_U 0x40000000U
#define ARM_FILTER_NSH 0x08000000U

/* Offsets that only the mapped view has. */
enum {
    ARM_MAPPED_CYCLES_V7 = 0x07C,
    ARM_MAPPED_CYCLES_V3 = 0x0F8,
    ARM_MAPPED_TYPES = 0x400,
    ARM_MAPPED_PMCFGR = 0xE00,
    ARM_MAPPED_PMDEVARCH = 0xFBC,
    ARM_MAPPED_PMDEVTYPE = 0xFCC,
    ARM_MAPPED_PIDR0 = 0xFE0,
    ARM_MAPPED_PIDR1 = 0xFE4
};

static inline bool arm_has(const pmk_unit *unit, uint32_t features)
{
    return (unit->features & features & ARM_POSSIBLE_FEATURES) != 0;
}

static inline pmk_reg arm_mapped(unsigned offset)
{
    return PMK_REG(PMK_SPACE_LE32, offset);
}

/* Where a register that both views have is to be found. */
static inline pmk_reg arm_locate(const pmk_unit *unit, pmk_reg reg)
{
    if (!arm_has(unit, ARM_MAPPED))
        return reg;
    switch (reg) {
    case ARM_PMCNTENSET:
        return arm_mapped(0xC00);
    case ARM_PMCNTENCLR:
        return arm_mapped(0xC20);
    case ARM_PMINTENSET:
        return arm_mapped(0xC40);
    case ARM_PMINTENCLR:
        return arm_mapped(0xC60);
    case ARM_PMOVSR:
        return arm_mapped(0xC80);
    case ARM_PMSWINC:
        return arm_mapped(0xCA0);
    case ARM_PMCEID0:
        return arm_mapped(0xE20);
    case ARM_PMCEID1:
        return arm_mapped(0xE24);
    default:
        return arm_mapped(0xE04);
    }
}

static inline uint32_t arm_get(pmk_unit *unit, pmk_reg reg)
{
    return (uint32_t)pmk_get(unit, arm_locate(unit, reg));
}

static inline void arm_put(pmk_unit *unit, pmk_reg reg, uint32_t value)
{
    pmk_put(unit, arm_locate(unit, reg), value);
}

/* A counter's value (ARM_PMXEVCNTR) or type (ARM_PMXEVTYPER); 31 is the cycle counter. The
 * selector belongs to whoever was interrupted, so it is put back. */
pmk_word pmk_arm_counter_get(pmk_unit *unit, unsigned counter, pmk_reg which);
void pmk_arm_counter_put(pmk_unit *unit, unsigned counter, pmk_reg which, pmk_word value);

#endif
