/* The counter of an ESP32-C3 and its like, from machine mode. */
#include "drivers/espressif.h"
#include "routes/native/native.h"

#if PMK_USES_ESPRESSIF

#define REGISTER(reg)                                                                              \
    case reg:                                                                                      \
        if (write)                                                                                 \
            PMK_CSRW(PMK_REG_NUMBER(reg), *value);                                                 \
        else                                                                                       \
            PMK_CSRR(PMK_REG_NUMBER(reg), *value);                                                 \
        return 0;

static int access_register(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    (void)unit;
    switch (reg) {
        REGISTER(ESPRESSIF_MPCER)
        REGISTER(ESPRESSIF_MPCMR)
        REGISTER(ESPRESSIF_MPCCR)
    default:
        return PMK_E_ACCESS;
    }
}

static pmk_word snapshot(pmk_set *set, pmk_word *values)
{
    pmk_word count;
    PMK_CSRR(PMK_REG_NUMBER(ESPRESSIF_MPCCR), count);
    values[set->cells[0]] = count;
    return 0;
}

const pmk_route pmk_native_core_route = {access_register, pmk_native_exercise, snapshot};

#endif
