/* The monitor of a first-generation XScale core, through CP14. */
#include "drivers/xscale.h"
#include "routes/native/native.h"

#if !PMK_HOSTED && defined(__arm__) && __ARM_ARCH < 6

#define REGISTER(crn)                                                                              \
    case PMK_REG(PMK_SPACE_CP14, PMK_ARM_REG(crn, 0, 0)):                                          \
        if (write)                                                                                 \
            PMK_MCR(14, crn, 0, 0, word);                                                          \
        else                                                                                       \
            PMK_MRC(14, crn, 0, 0, word);                                                          \
        break

static int access_register(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    uint32_t word = *value;
    (void)unit;
    switch (reg) {
        REGISTER(0);
        REGISTER(1);
        REGISTER(2);
        REGISTER(3);
    case XSCALE_MAIN_ID:
        PMK_MRC(15, 0, 0, 0, word);
        break;
    default:
        return PMK_E_ACCESS;
    }
    *value = word;
    return 0;
}

static pmk_word snapshot(pmk_set *set, pmk_word *values)
{
    const uint8_t *counter = set->counters;
    uint32_t word;
    for (uint32_t number; (number = *counter++) != PMK_END_OF_COUNTERS; values++) {
        if (number == 0)
            PMK_MRC(14, 2, 0, 0, word);
        else if (number == 1)
            PMK_MRC(14, 3, 0, 0, word);
        else
            PMK_MRC(14, 1, 0, 0, word);
        *values = word;
    }
    PMK_MRC(14, 0, 0, 0, word);
    return PMK_FROM(XSCALE_PMNC_FLAG, word) & set->flag_mask;
}

const pmk_route pmk_native_core_route = {access_register, pmk_native_exercise, snapshot};

#endif
