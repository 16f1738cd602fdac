/* What a Cortex-M's two counter units share: the core's identity and the switch that powers both.
 * These lie above either unit, so they are reached from its base like its own registers. */
#ifndef PMK_DRIVERS_CORTEX_M_H
#define PMK_DRIVERS_CORTEX_M_H

#include "core/unit.h"

#define CORTEX_M_DWT_BASE 0xE0001000U
#define CORTEX_M_PMU_BASE 0xE0003000U
#define CORTEX_M_SPAN(base) (0xE000F000U - (base))

#define CORTEX_M_CPUID(base) PMK_REG(PMK_SPACE_LE32, 0xE000ED00U - (base))
#define CORTEX_M_DEMCR(base) PMK_REG(PMK_SPACE_LE32, 0xE000EDFCU - (base))
#define CORTEX_M_TRCENA 0x01000000U

static inline bool cortex_m_is_tracing(pmk_unit *unit, uint32_t base)
{
    return (pmk_get(unit, CORTEX_M_DEMCR(base)) & CORTEX_M_TRCENA) != 0;
}

/* Returns whether it was off. */
static inline bool cortex_m_start_trace(pmk_unit *unit, uint32_t base)
{
    if (cortex_m_is_tracing(unit, base) || unit->fault != 0)
        return false;
    pmk_change(unit, CORTEX_M_DEMCR(base), 0, CORTEX_M_TRCENA);
    return true;
}

static inline void cortex_m_stop_trace(pmk_unit *unit, uint32_t base)
{
    pmk_change(unit, CORTEX_M_DEMCR(base), CORTEX_M_TRCENA, 0);
}

#endif
