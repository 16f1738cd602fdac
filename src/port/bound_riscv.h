/* A RISC-V hart's mcycle and minstret, by their low halves: see bound.h. */
#ifndef PMK_PORT_BOUND_RISCV_H
#define PMK_PORT_BOUND_RISCV_H

#include "port/port.h"

#define PMK_BOUND_RISCV
#define PMK_BOUND_LANES (PMUKIT_LEAN > 1 ? 2 : 1)
#define PMK_BOUND_TICKING_LANES PMK_BOUND_LANES
#define PMK_BOUND_RATE 3
#define PMK_BOUND_HAS_FLAGS 0
#define PMK_BOUND_LONGEST_GAP 0xFFFFFFEU

/* Both have the bits of mcountinhibit: 1 for mcycle, and 4 for minstret. */
typedef struct pmk_bound {
    uint8_t used;
    uint8_t started; /* by the lean build, which stops them again */
} pmk_bound;

/* With one lane, that reads whichever counter is used. */
PMK_INLINE bool pmk_bound_is_mcycle(const pmk_bound *unit, size_t lane)
{
    return PMK_BOUND_LANES == 1 ? unit->used != 4 : lane == 0;
}

PMK_INLINE void pmk_bound_count(const pmk_bound *unit, uint32_t *now)
{
    PMK_UNROLL
    for (size_t lane = 0; lane < PMK_BOUND_LANES; lane++) {
        pmk_word value;
        if (pmk_bound_is_mcycle(unit, lane))
            PMK_CSRR(0xB00, value);
        else
            PMK_CSRR(0xB02, value);
        now[lane] = (uint32_t)value;
    }
}

PMK_INLINE uint32_t pmk_bound_read(const pmk_bound *unit, uint32_t *now)
{
    pmk_bound_count(unit, now);
    return 0;
}

PMK_INLINE int pmk_bound_rate(const pmk_bound *unit, size_t lane)
{
    if (pmk_bound_is_mcycle(unit, lane))
        return unit->used & 1 ? 0 : -1;
    return unit->used & 4 ? PMK_BOUND_RATE : -1;
}

#define pmk_bound_flag_of(unit, lane) 0U
#define pmk_bound_is_emulated(unit) ((void)(unit), false)

#endif
