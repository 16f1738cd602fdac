/* The PMU of a Cortex-A or -R core in AArch32, through CP15. */
#include "drivers/arm_pmu.h"
#include "routes/native/native.h"

#if !PMK_HOSTED && defined(__arm__) && __ARM_ARCH >= 7 && __ARM_ARCH_PROFILE != 'M'

#define READABLE(crn, crm, op2)                                                                    \
    case PMK_ARM_REG(crn, crm, op2):                                                               \
        PMK_MRC(15, crn, crm, op2, word);                                                          \
        break

#define WRITABLE(crn, crm, op2)                                                                    \
    case PMK_ARM_REG(crn, crm, op2):                                                               \
        PMK_MCR(15, crn, crm, op2, word);                                                          \
        break

static int read_register(pmk_reg reg, pmk_word *value)
{
    uint32_t word = 0;
    switch (reg) {
        READABLE(0, 0, 0);
        READABLE(9, 12, 0);
        READABLE(9, 12, 1);
        READABLE(9, 12, 3);
        READABLE(9, 12, 5);
        READABLE(9, 13, 0);
        READABLE(9, 13, 1);
        READABLE(9, 13, 2);
        READABLE(9, 14, 1);
#if ARM_POSSIBLE_FEATURES == UINT32_MAX
        READABLE(0, 1, 2);
        READABLE(9, 12, 6);
        READABLE(9, 12, 7);
        READABLE(14, 15, 7);
#endif
    default:
        return PMK_E_ACCESS;
    }
    *value = word;
    return 0;
}

static int write_register(pmk_reg reg, uint32_t word)
{
    switch (reg) {
        WRITABLE(9, 12, 0);
        WRITABLE(9, 12, 1);
        WRITABLE(9, 12, 2);
        WRITABLE(9, 12, 3);
        WRITABLE(9, 12, 4);
        WRITABLE(9, 12, 5);
        WRITABLE(9, 13, 0);
        WRITABLE(9, 13, 1);
        WRITABLE(9, 13, 2);
        WRITABLE(9, 14, 1);
        WRITABLE(9, 14, 2);
#if ARM_POSSIBLE_FEATURES == UINT32_MAX
        WRITABLE(14, 15, 7);
#endif
    default:
        return PMK_E_ACCESS;
    }
    PMK_ISB();
    return 0;
}

static int access_register(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    (void)unit;
    return write ? write_register(reg, *value) : read_register(reg, value);
}

#if PMK_BOUND_WHOLE
#define snapshot NULL
#else
static pmk_word snapshot(pmk_set *set, pmk_word *values)
{
    uint32_t selected;
    uint32_t word;
    PMK_MRC(15, 9, 12, 5, selected);
    for (int counter = (int)set->counter_limit - 1; counter >= 0; counter--) {
        PMK_MCR(15, 9, 12, 5, counter);
        PMK_ISB();
        PMK_MRC(15, 9, 13, 2, word);
        values[set->cells[counter]] = word;
        PMK_OPAQUE(counter);
    }
    PMK_MRC(15, 9, 13, 0, word);
    values[set->cells[ARM_CYCLE_COUNTER]] = word;
    PMK_MCR(15, 9, 12, 5, selected); /* for code that we interrupted; the return synchronises */
    PMK_MRC(15, 9, 12, 3, word);
    return word & set->flag_mask;
}
#endif

const pmk_route pmk_native_core_route = {access_register, pmk_native_exercise, snapshot};

#endif
