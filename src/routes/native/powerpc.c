/* The monitor of a PowerPC core: the 750's in special registers, the e500's in its own space. */
#include "drivers/e500.h"
#include "drivers/ppc750.h"
#include "routes/native/native.h"

#if !PMK_HOSTED && defined(__powerpc__)

#define IS_750_ppc750 1
#define IS_750_rad750 1

/* A register's number is part of the instruction, hence a case for each. */
#if PMK_JOIN(IS_750_, PMUKIT_CHIP)
#define MOVE_FROM(reg, word) PMK_MFSPR(PMK_REG_NUMBER(reg), word)
#define MOVE_TO(reg, word) PMK_MTSPR(PMK_REG_NUMBER(reg), word)
#define COUNTERS(apply, name) apply(name, 1) apply(name, 2) apply(name, 3) apply(name, 4)
#define COUNTER PPC750_PMC
#define CONTROLS REGISTER(PPC750_MMCR0) REGISTER(PPC750_MMCR1)
#else
#define MOVE_FROM(reg, word) PMK_MFPMR(PMK_REG_NUMBER(reg), word)
#define MOVE_TO(reg, word) PMK_MTPMR(PMK_REG_NUMBER(reg), word)
#define COUNTERS(apply, name) apply(name, 0) apply(name, 1) apply(name, 2) apply(name, 3)
#define COUNTER E500_PMC
#define CONTROLS REGISTER(E500_PMGC0) COUNTERS(NUMBERED, E500_PMLCA) COUNTERS(NUMBERED, E500_PMLCB)
#endif

#define REGISTER(reg)                                                                              \
    case reg:                                                                                      \
        if (write)                                                                                 \
            MOVE_TO(reg, word);                                                                    \
        else                                                                                       \
            MOVE_FROM(reg, word);                                                                  \
        break;
#define NUMBERED(name, number) REGISTER(name(number))

#define READ_COUNTER(name, number)                                                                 \
    case number:                                                                                   \
        MOVE_FROM(name(number), word);                                                             \
        break;

static int access_register(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    uint32_t word = *value;
    (void)unit;
    switch (reg) {
        CONTROLS
        COUNTERS(NUMBERED, COUNTER)
    case POWERPC_PVR:
        PMK_MFSPR(PMK_REG_NUMBER(POWERPC_PVR), word);
        break;
    default:
        return PMK_E_ACCESS;
    }
    if (write)
        PMK_ISB();
    *value = word;
    return 0;
}

static pmk_word snapshot(pmk_set *set, pmk_word *values)
{
    const uint8_t *counter = set->counters;
    uint32_t flags = 0;
    /* Counters with flags have 31 bits. */
    uint32_t flag_bit = set->flag_mask != 0 ? POWERPC_OVERFLOWED : 0;
    for (uint32_t number; (number = *counter++) != PMK_END_OF_COUNTERS; values++) {
        uint32_t word = 0;
        switch (number) {
            COUNTERS(READ_COUNTER, COUNTER)
        default:
            break;
        }
        if (word & flag_bit)
            flags |= PMK_BIT(number);
        *values = word & ~flag_bit;
    }
    return flags;
}

const pmk_route pmk_native_core_route = {access_register, pmk_native_exercise, snapshot};

#endif
