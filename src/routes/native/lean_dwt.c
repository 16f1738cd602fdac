/* The lean build on a Cortex-M: its cycle counter, which is shared if it is running already. */
#include "core/lean.h"
#include "drivers/arm_pmu.h"
#include "drivers/coresight.h"
#include "drivers/dwt.h"

#if PMK_LEAN && defined(PMK_BOUND_DWT)

#define REGISTER(reg) (*(volatile uint32_t *)(CORTEX_M_DWT_BASE + PMK_REG_NUMBER(reg)))
#define CTRL REGISTER(0)
#define DEMCR REGISTER(CORTEX_M_DEMCR(CORTEX_M_DWT_BASE))
#define CORE PMK_OF_CHIP(PMK_DWT_CORE_)
/* ARM_IDENTITY() in reverse. */
#define CPUID_MASK 0xFF00FFF0U
#define CPUID_OF(identity) ((uint32_t)(identity) >> 12 << 24 | ((identity)&0xFFF) << 4)

enum {
    CTRL_CYCCNTENA = 1
};

PMK_INLINE bool was_locked(const pmk_bound *found)
{
    return (found->lock & 3) == 3;
}

int pmk_bound_start(pmk_set *set)
{
    pmk_bound *found = &set->bound;
    if (CORE != 1 && (REGISTER(CORTEX_M_CPUID(CORTEX_M_DWT_BASE)) & CPUID_MASK) != CPUID_OF(CORE))
        return PMK_WHY(IDENTITY);
    for (size_t index = 0; index < (PMUKIT_LEAN == 1 ? 1 : set->count); index++) {
        pmk_lean_event *event = &set->events[index];
        /* Cycles are both the first portable event and the DWT's first counter. Its others have
         * eight bits, and would never be ok. */
        if (event->code != DWT_CYCCNT)
            event->dead = PMK_WHY(NO_EVENT);
    }
    uintptr_t lock = pmk_lock();
    uint32_t trace = DEMCR;
    found->trace = (uint8_t)(trace / CORTEX_M_TRCENA);
    DEMCR = trace | CORTEX_M_TRCENA;
    PMK_DEVICE_BARRIER();
    found->lock = (uint8_t)REGISTER(CORESIGHT_LSR);
    if (was_locked(found))
        REGISTER(CORESIGHT_LAR) = CORESIGHT_KEY;
    uint32_t control = CTRL;
    found->control = (uint8_t)control;
    CTRL = control | CTRL_CYCCNTENA;
    PMK_DEVICE_BARRIER();
    pmk_unlock(lock);
    set->bound.counter = PMK_BOUND_CYCCNT;
    set->ticking = 1;
    return 0;
}

bool pmk_bound_is_counting(const pmk_set *set)
{
    (void)set;
    return (CTRL & DEMCR / CORTEX_M_TRCENA & CTRL_CYCCNTENA) != 0;
}

void pmk_bound_stop(pmk_set *set)
{
    const pmk_bound *found = &set->bound;
    uintptr_t lock = pmk_lock();
    if ((found->control & CTRL_CYCCNTENA) == 0)
        CTRL &= ~(uint32_t)CTRL_CYCCNTENA;
    if (was_locked(found))
        REGISTER(CORESIGHT_LAR) = 0;
    if ((found->trace & 1) == 0)
        DEMCR &= ~CORTEX_M_TRCENA;
    pmk_unlock(lock);
}

#endif
