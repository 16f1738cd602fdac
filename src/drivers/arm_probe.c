/* Finding out which Arm PMU this is, and what already runs on it. */
#include "drivers/arm_state.h"
#include "drivers/cortex_m.h"

enum {
    DEVTYPE_CORE_PMU = 0x16,
    WIDEST_COUNTER_V3 = 0x3F,
    DEVARCH_64_BIT_LAYOUT = 0xA26
};

static int identify_mapped(pmk_unit *unit, unsigned *count)
{
    /* The component ID registers are left alone, as some debug servers refuse them. */
    if ((pmk_get(unit, arm_mapped(ARM_MAPPED_PMDEVTYPE)) & 0xFF) != DEVTYPE_CORE_PMU)
        return PMK_WHY(IDENTITY);
    uint32_t layout = (uint32_t)pmk_get(unit, arm_mapped(ARM_MAPPED_PMCFGR));
    unsigned part = pmk_get(unit, arm_mapped(ARM_MAPPED_PIDR0)) & 0xFF;
    part |= (pmk_get(unit, arm_mapped(ARM_MAPPED_PIDR1)) & 0xF) << 8;
    *count = layout & 31;
    if ((layout >> 8 & 0x3F) == WIDEST_COUNTER_V3) {
        unit->features |= ARM_V3 | ARM_FILTERS | ARM_CYCLE_EVENT;
        if ((pmk_get(unit, arm_mapped(ARM_MAPPED_PMDEVARCH)) & 0xFFF) == DEVARCH_64_BIT_LAYOUT)
            return PMK_WHY(IDENTITY);
    } else if (part == 0x9A7 || part == 0x9AE || part == 0x9AF) { /* A7, A17, A15 */
        unit->features |= ARM_FILTERS | ARM_CYCLE_EVENT;
    } else if (part == 0x9B7 || part == 0x9A5 || part == 0x9A0) { /* R7, A5, A9 */
        unit->features |= ARM_CYCLE_EVENT;
    } else if ((pmk_get(unit, arm_mapped(ARM_MAPPED_PMDEVARCH)) & 0xFFFF) == 0x0A06) {
        return PMK_WHY(IDENTITY); /* an M profile's, with 16-bit counters: it needs its chip */
    }
    return 0;
}

static int identify_core(pmk_unit *unit)
{
    if (!arm_has(unit, ARM_UNLISTED) || unit->type->identity != 0) {
        uint32_t id = (uint32_t)pmk_get(
            unit, arm_has(unit, ARM_M_PROFILE) ? CORTEX_M_CPUID(CORTEX_M_PMU_BASE) : ARM_MIDR);
        if (ARM_IDENTITY(id) != unit->type->identity)
            return PMK_WHY(IDENTITY);
    }
    if (!arm_has(unit, ARM_UNLISTED))
        return 0;
    unsigned version = pmk_get(unit, ARM_ID_DFR0) >> (unit->wide ? 8 : 24) & 0xF;
    if (version == 0xF || (unit->wide && version == 0))
        return PMK_WHY(NO_COUNTER);
    if (unit->wide || version >= 2)
        unit->features |= ARM_FILTERS | ARM_CYCLE_EVENT;
    if (unit->wide || version >= 3)
        unit->features |= ARM_V3;
    return 0;
}

static void note_running(pmk_unit *unit, uint32_t running)
{
    uint32_t *state = unit->state;
    unit->busy = running & ~ARM_CYCLE_BIT;
    if ((unit->claimed & ARM_CYCLE_BIT) == 0) {
        state[NOTES] &= ~(uint32_t)NOTE_CYCLES_BORROWED;
        if (running & ARM_CYCLE_BIT)
            state[NOTES] |= NOTE_CYCLES_BORROWED;
    }
    if (arm_has(unit, ARM_FILTERS) && (running & ARM_CYCLE_BIT))
        state[CYCLE_FILTER] =
            (uint32_t)pmk_arm_counter_get(unit, ARM_CYCLE_COUNTER, ARM_PMXEVTYPER);
}

int pmk_arm_probe(pmk_unit *unit)
{
    uint32_t *state = unit->state;
    unsigned count = 0;
    unit->features = unit->type->features;
    unit->masks_itself = true;
    if (unit->features & ARM_MAPPED & ~(uint32_t)ARM_POSSIBLE_FEATURES)
        return PMK_WHY(IDENTITY);
    bool m_profile = arm_has(unit, ARM_M_PROFILE);
    int error = arm_has(unit, ARM_MAPPED) && !m_profile ? identify_mapped(unit, &count)
                                                        : identify_core(unit);
    if (error != 0)
        return error;
    if (m_profile && !cortex_m_is_tracing(unit, CORTEX_M_PMU_BASE)) {
        unit->counters = unit->type->counters;
        note_running(unit, 0);
        return 0;
    }
    uint32_t control = arm_get(unit, ARM_PMCR);
    if ((control >> 11 & 31) != 0)
        count = control >> 11 & 31;
    unit->counters = m_profile ? arm_m_counters(unit) : ARM_CYCLE_BIT | (PMK_BIT(count) - 1);
    /* While we hold the cycle counter, a change here must still show as lost state. */
    if ((unit->claimed & ARM_CYCLE_BIT) == 0)
        state[LIVE_PMCR] = control;
    note_running(unit, arm_get(unit, ARM_PMCNTENSET) &
                           (control & ARM_PMCR_E ? UINT32_MAX : arm_beyond_enable(unit)));
    if (arm_has(unit, ARM_V3)) {
        state[ADMITTED_LOW] = arm_get(unit, ARM_PMCEID0);
        state[ADMITTED_HIGH] = arm_get(unit, ARM_PMCEID1);
    }
    return 0;
}
