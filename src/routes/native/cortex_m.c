/* A Cortex-M's DWT or PMU. The private bus is little-endian whatever the core's byte order, and a
 * word load gives its registers as they are. */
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

const pmk_route pmk_native_core_route = {access_register, pmk_native_exercise, NULL};

#endif
