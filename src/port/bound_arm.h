/* The PMU of a Cortex-A or -R core, through its system registers: see bound.h. */
#ifndef PMK_PORT_BOUND_ARM_H
#define PMK_PORT_BOUND_ARM_H

#include "port/port.h"

#define PMK_BOUND_ARM
#define PMK_BOUND_RATE 2
#define PMK_BOUND_HAS_FLAGS 1
#define PMK_BOUND_TICKING_LANES 2
#define PMK_BOUND_CYCLE_COUNTER 31

#define PMK_HAS_3_COUNTERS_cortex_r4 1
#define PMK_HAS_3_COUNTERS_cortex_r5 1

#if PMK_JOIN(PMK_HAS_3_COUNTERS_, PMUKIT_CHIP)
#define PMK_BOUND_WHOLE 1
#endif

/* With fewer lanes than the core has counters, the first may have to be an event counter. */
#if !PMK_LEAN || (PMK_JOIN(PMK_HAS_3_COUNTERS_, PMUKIT_CHIP) && PMUKIT_LEAN > 3)
#define PMK_BOUND_IN_FULL
#define PMK_BOUND_LANES 4
#define PMK_BOUND_CYCLES_FIRST true
#define PMK_BOUND_HAS_WITNESS 1
#else
#define PMK_BOUND_LANES PMUKIT_LEAN
#define PMK_BOUND_CYCLES_FIRST false
#endif

/* A register by its name in AArch64, and its CRn, CRm and opc2 in AArch32. */
#ifdef __aarch64__
#define PMK_PMU_GET(name, crn, crm, op2, out)                                                      \
    do {                                                                                           \
        uint64_t whole_;                                                                           \
        PMK_MRS(name, whole_);                                                                     \
        (out) = (uint32_t)whole_;                                                                  \
    } while (0)
#define PMK_PMU_PUT(name, crn, crm, op2, in) PMK_MSR(name, in)
#else
#define PMK_PMU_GET(name, crn, crm, op2, out) PMK_MRC(15, crn, crm, op2, out)
#define PMK_PMU_PUT(name, crn, crm, op2, in) PMK_MCR(15, crn, crm, op2, in)
#endif

#if PMK_JOIN(PMK_HAS_3_COUNTERS_, PMUKIT_CHIP)
#define PMK_BOUND_LONGEST_GAP 0xFFFFFFEU
#else
#define PMK_BOUND_LONGEST_GAP 0x7FFFFFEU
#endif

/* What a type register holds: on Armv7-R, only an event. */
#if __ARM_ARCH == 7 && __ARM_ARCH_PROFILE == 'R'
typedef uint8_t pmk_bound_type;
#else
typedef uint32_t pmk_bound_type;
#endif

typedef struct pmk_bound {
    uint32_t flags; /* the counters whose overflow flags are looked at */
    uint8_t counters[PMK_BOUND_LANES];
#if PMK_LEAN
    uint8_t codes[PMK_BOUND_LANES]; /* the low bytes of the events */
    uint8_t lanes;                  /* how many are in use */
    bool emulated;
    /* What the lean build found, and puts back. The masks have the cycle counter in bit 0. */
    uint8_t control;
    uint16_t enabled, interrupts;
    pmk_bound_type types[PMK_BOUND_LANES];
#else
    uint8_t used;
#endif
} pmk_bound;

PMK_INLINE uint32_t pmk_bound_flags(const pmk_bound *unit)
{
    uint32_t flags;
    PMK_PMU_GET(pmovsclr_el0, 9, 12, 3, flags);
    return flags & unit->flags;
}

PMK_INLINE bool pmk_bound_is_cycles(const pmk_bound *unit, size_t lane)
{
    return lane == 0 && (PMK_BOUND_CYCLES_FIRST || unit->counters[0] == PMK_BOUND_CYCLE_COUNTER);
}

PMK_INLINE void pmk_bound_count(const pmk_bound *unit, uint32_t *now)
{
    uint32_t selected;
    PMK_PMU_GET(pmselr_el0, 9, 12, 5, selected);
#ifdef __aarch64__
    PMK_ISB(); /* or the read could run ahead of the code that it measures */
#endif
    PMK_UNROLL
    for (unsigned lane = 0; lane < PMK_BOUND_LANES; lane++) {
        if (pmk_bound_is_cycles(unit, lane)) {
            PMK_PMU_GET(pmccntr_el0, 9, 13, 0, now[lane]);
        } else {
            PMK_PMU_PUT(pmselr_el0, 9, 12, 5, unit->counters[lane]);
            PMK_ISB();
            PMK_PMU_GET(pmxevcntr_el0, 9, 13, 2, now[lane]);
        }
    }
    /* For code that we interrupted; the return synchronises. */
    PMK_PMU_PUT(pmselr_el0, 9, 12, 5, selected);
}

PMK_INLINE uint32_t pmk_bound_read(const pmk_bound *unit, uint32_t *now)
{
    uint32_t flags = pmk_bound_flags(unit);
    pmk_bound_count(unit, now);
    return flags;
}

#define pmk_bound_flag_of(unit, lane) PMK_BIT((unit)->counters[lane])

PMK_INLINE void pmk_bound_clear(uint32_t flags)
{
    PMK_PMU_PUT(pmovsclr_el0, 9, 12, 3, flags);
    PMK_ISB();
}

#if PMK_LEAN
#define pmk_bound_is_emulated(unit) ((unit)->emulated)

PMK_INLINE int pmk_bound_rate(const pmk_bound *unit, size_t lane)
{
    return lane >= unit->lanes ? -1 : pmk_bound_is_cycles(unit, lane) ? 0 : PMK_BOUND_RATE;
}
#else
/* Lanes that are left over read counter 0, to no purpose. */
PMK_INLINE int pmk_bound_place(pmk_bound *unit, unsigned counter)
{
    unsigned lane = counter == PMK_BOUND_CYCLE_COUNTER ? 0U : ++unit->used;
    if (lane >= PMK_BOUND_LANES)
        return -1;
    unit->counters[lane] = (uint8_t)counter;
    return (int)lane;
}

PMK_INLINE void pmk_bound_watch(pmk_bound *unit, uint32_t counters)
{
    unit->flags = counters;
}
#endif

#endif
