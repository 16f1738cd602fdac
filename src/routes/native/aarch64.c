/* The PMU of a core in AArch64, through its system registers. */
#include "drivers/arm_pmu.h"
#include "routes/native/native.h"

#if !PMK_HOSTED && defined(__aarch64__)

#define READ_ONLY(reg, name)                                                                       \
    case reg:                                                                                      \
        PMK_MRS(name, *value);                                                                     \
        return 0

#define READ_WRITE(reg, name)                                                                      \
    case reg:                                                                                      \
        if (write)                                                                                 \
            PMK_MSR(name, *value);                                                                 \
        else                                                                                       \
            PMK_MRS(name, *value);                                                                 \
        break

static int access_register(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    (void)unit;
    switch (reg) {
        READ_ONLY(ARM_MIDR, midr_el1);
        READ_ONLY(ARM_ID_DFR0, id_aa64dfr0_el1);
        READ_ONLY(ARM_PMCEID0, pmceid0_el0);
        READ_ONLY(ARM_PMCEID1, pmceid1_el0);
        READ_WRITE(ARM_PMCR, pmcr_el0);
        READ_WRITE(ARM_PMCNTENSET, pmcntenset_el0);
        READ_WRITE(ARM_PMCNTENCLR, pmcntenclr_el0);
        READ_WRITE(ARM_PMOVSR, pmovsclr_el0);
        READ_WRITE(ARM_PMSELR, pmselr_el0);
        READ_WRITE(ARM_PMCCNTR, pmccntr_el0);
        READ_WRITE(ARM_PMXEVTYPER, pmxevtyper_el0);
        READ_WRITE(ARM_PMXEVCNTR, pmxevcntr_el0);
        READ_WRITE(ARM_PMINTENSET, pmintenset_el1);
        READ_WRITE(ARM_PMINTENCLR, pmintenclr_el1);
        READ_WRITE(ARM_PMCCFILTR, pmccfiltr_el0);
    case ARM_PMSWINC:
        PMK_MSR(pmswinc_el0, *value);
        break;
    default:
        return PMK_E_ACCESS;
    }
    PMK_ISB();
    return 0;
}

static pmk_word snapshot(pmk_set *set, pmk_word *values)
{
    uint64_t selected;
    uint64_t word;
    PMK_MRS(pmselr_el0, selected);
    PMK_ISB(); /* or the read could run ahead of the code that it measures */
    PMK_MRS(pmccntr_el0, word);
    values[set->cells[ARM_CYCLE_COUNTER]] = word;
    for (uint32_t counter = set->counter_limit; counter-- > 0;) {
        PMK_MSR(pmselr_el0, counter);
        PMK_ISB();
        PMK_MRS(pmxevcntr_el0, word);
        values[set->cells[counter]] = (uint32_t)word;
    }
    PMK_MSR(pmselr_el0, selected); /* for code that we interrupted; the return synchronises */
    PMK_MRS(pmovsclr_el0, word);
    return word & set->flag_mask;
}

const pmk_route pmk_native_core_route = {access_register, pmk_native_exercise, snapshot};

#endif
