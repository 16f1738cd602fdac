/* A Cortex-M's DWT, PMU or SysTick. The private bus is little-endian whatever the core's byte
 * order, and a word load gives its registers as they are. */
#include "drivers/cortex_m.h"
#include "drivers/arm_pmu.h"
#include "drivers/systick.h"
#include "pmukit/systick.h"
#include "routes/native/native.h"

#if !PMK_HOSTED && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'

static int access_register(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    volatile uint32_t *word = (volatile uint32_t *)(unit->base + PMK_REG_NUMBER(reg));
    if (write) {
        *word = *value;
        PMK_DEVICE_BARRIER();
        PMK_ISB();
    } else {
        *value = *word;
    }
    return 0;
}

#define HAS_PMU_cortex_m55 1
#define HAS_PMU_cortex_m85 1

#if PMK_USES_SYSTICK
#define snapshot pmk_systick_snapshot
#elif PMK_JOIN(HAS_PMU_, PMUKIT_CHIP)
static pmk_word snapshot(pmk_set *set, pmk_word *values)
{
    enum {
        OVERFLOW_FLAGS = 0xC80 / 4
    };
    const volatile uint32_t *pmu = (const volatile uint32_t *)CORTEX_M_PMU_BASE;
    for (uint32_t counter = 0; counter < set->counter_limit; counter++)
        values[set->cells[counter]] = pmu[counter];
    values[set->cells[ARM_CYCLE_COUNTER]] = pmu[ARM_CYCLE_COUNTER];
    return pmu[OVERFLOW_FLAGS] & set->flag_mask;
}
#else
#define snapshot NULL /* the cycle counter is bound, and the others are too narrow */
#endif

const pmk_route pmk_native_core_route = {access_register, pmk_native_exercise, snapshot};

/* So that an RTOS's hooks are the same on every Cortex-M. */
#if !PMK_USES_SYSTICK
int pmk_systick(pmk_set *set)
{
    return set != NULL ? 0 : PMK_E_ARGUMENT;
}

int pmk_systick_starting(pmk_set *set)
{
    return pmk_systick(set);
}

int pmk_systick_changed(pmk_set *set)
{
    return pmk_systick(set);
}
#endif

#endif
