/* The registers of Arm's PMU and of the Cortex-M DWT. */
#include <string.h>

#include "drivers/arm_state.h"
#include "drivers/coresight.h"
#include "drivers/dwt.h"
#include "registers/map.h"

#define FILTER_BITS 0xFC000000U

/* clang-format off */
static const field control[] = {
    {"IMP", 0xFF000000, "The implementer; read only", FIELD_NUMBER, 0},
    {"IDCODE", 0x00FF0000, "The core; read only", FIELD_NUMBER, 0},
    {"N", 0x0000F800, "The number of event counters; read only", FIELD_NUMBER, 0},
    {"LP", ARM_PMCR_LP, "Event counters overflow at 64 bits", FIELD_NUMBER, 0},
    {"LC", ARM_PMCR_LC, "The cycle counter overflows at 64 bits", FIELD_NUMBER, 0},
    {"DP", 0x20, "Stop the cycle counter where events are prohibited", FIELD_NUMBER, 0},
    {"X", 0x10, "Send events to the trace unit", FIELD_NUMBER, 0},
    {"D", ARM_PMCR_D, "The cycle counter steps once in 64 cycles", FIELD_NUMBER, 0},
    {"C", 0x04, "Zero the cycle counter", FIELD_NUMBER, 0},
    {"P", 0x02, "Zero the event counters", FIELD_NUMBER, 0},
    {"E", ARM_PMCR_E, "Run the enabled counters", FIELD_NUMBER, 0},
    {0},
};

static const field m_control[] = {
    {"TRO", 0x800, "Trace on overflow", FIELD_NUMBER, 0},
    {"FZO", 0x200, "Freeze on overflow", FIELD_NUMBER, 0},
    {"DP", 0x20, "Stop the cycle counter where events are prohibited", FIELD_NUMBER, 0},
    {"C", 0x04, "Zero the cycle counter", FIELD_NUMBER, 0},
    {"P", 0x02, "Zero the event counters", FIELD_NUMBER, 0},
    {"E", ARM_PMCR_E, "Run the enabled counters", FIELD_NUMBER, 0},
    {0},
};

static const field type[] = {
    {"P", ARM_FILTER_P, "Leave out EL1, the privileged modes", FIELD_NUMBER, 0},
    {"U", ARM_FILTER_U, "Leave out EL0, User mode", FIELD_NUMBER, 0},
    {"NSK", 0x20000000, "Non-secure EL1 counts if this equals P", FIELD_NUMBER, 0},
    {"NSU", 0x10000000, "Non-secure EL0 counts if this equals U", FIELD_NUMBER, 0},
    {"NSH", ARM_FILTER_NSH, "Count in EL2, Hyp mode, too", FIELD_NUMBER, 0},
    {"M", 0x04000000, "EL3 counts if this equals P", FIELD_NUMBER, 0},
    {"EVENT", 0xFFFF, "The event", FIELD_EVENT, 0},
    {0},
};

static const field counter_bits[] = {
    {"C", ARM_CYCLE_BIT, "The cycle counter", FIELD_NUMBER, 0},
    {"P", ~ARM_CYCLE_BIT, "Event counters", FIELD_COUNTERS, 0},
    {0},
};

static const field selector[] = {
    {"SEL", 0x1F, "The counter behind PMXEVTYPER and PMXEVCNTR", FIELD_NUMBER, 0},
    {0},
};

static const field lock_status[] = {
    {"nTT", 4, "The key is not of 32 bits", FIELD_NUMBER, 0},
    {"SLK", 2, "Locked: software's writes are ignored", FIELD_NUMBER, 0},
    {"SLI", 1, "There is a lock", FIELD_NUMBER, 0},
    {0},
};

static const field demcr[] = {
    {"TRCENA", CORTEX_M_TRCENA, "Power the DWT and the PMU", FIELD_NUMBER, 0},
    {"other", ~CORTEX_M_TRCENA, "Debug controls", FIELD_NUMBER, 0},
    {0},
};

static const field dwt_control[] = {
    {"NUMCOMP", 0xF0000000, "The number of comparators; read only", FIELD_NUMBER, 0},
    {"NOCYCCNT", 0x02000000, "There is no cycle counter; read only", FIELD_NUMBER, 0},
    {"NOPRFCNT", 0x01000000, "There are no 8-bit counters; read only", FIELD_NUMBER, 0},
    {"CYCDISS", 0x00800000, "Count no cycles in the Secure state", FIELD_NUMBER, 0},
    {"FOLDEVTENA", 0x00200000, "Run FOLDCNT", FIELD_NUMBER, 0},
    {"LSUEVTENA", 0x00100000, "Run LSUCNT", FIELD_NUMBER, 0},
    {"SLEEPEVTENA", 0x00080000, "Run SLEEPCNT", FIELD_NUMBER, 0},
    {"EXCEVTENA", 0x00040000, "Run EXCCNT", FIELD_NUMBER, 0},
    {"CPIEVTENA", 0x00020000, "Run CPICNT", FIELD_NUMBER, 0},
    {"CYCCNTENA", 0x00000001, "Run CYCCNT", FIELD_NUMBER, 0},
    {"other", 0x0C41FFFE, "Trace and sampling", FIELD_NUMBER, 0},
    {0},
};

static const struct {
    const char *name, *wide_name, *m_name;
    pmk_reg reg;
    enum register_role role;
    const char *help;
} masks[] = {
    {"PMCNTENSET", "PMCNTENSET_EL0", "PMU_CNTENSET", ARM_PMCNTENSET, ROLE_STARTS, "enable counters"},
    {"PMCNTENCLR", "PMCNTENCLR_EL0", "PMU_CNTENCLR", ARM_PMCNTENCLR, ROLE_STOPS, "disable counters"},
    {"PMINTENSET", "PMINTENSET_EL1", "PMU_INTENSET", ARM_PMINTENSET, ROLE_STARTS, "enable overflow interrupts"},
    {"PMINTENCLR", "PMINTENCLR_EL1", "PMU_INTENCLR", ARM_PMINTENCLR, ROLE_STOPS, "disable overflow interrupts"},
    {"PMOVSR", "PMOVSCLR_EL0", "PMU_OVSCLR", ARM_PMOVSR, ROLE_STARTS, "clear overflow flags"},
    {"PMSWINC", "PMSWINC_EL0", "PMU_SWINC", ARM_PMSWINC, ROLE_CHECK, "add one to counters of SW_INCR"},
};
/* clang-format on */

/* A register goes by the name that this view has for it, and is also found by its other name. */
static register_row *rename_row(const register_map *in, register_row *row, const char *wide_name,
                                const char *m_name)
{
    char usual[sizeof row->name];
    bool is_m = arm_has(in->unit, ARM_M_PROFILE);
    memcpy(usual, row->name, sizeof usual);
    if (is_m)
        snprintf(row->alias, sizeof row->alias, "%s%.20s", m_name ? "" : "PMU_",
                 m_name ? m_name : usual + strlen("PM"));
    else
        snprintf(row->alias, sizeof row->alias, "%.24s%s", wide_name ? wide_name : usual,
                 wide_name ? "" : "_EL0");
    if (is_m || in->unit->wide) {
        memcpy(row->name, row->alias, sizeof usual);
        memcpy(row->alias, usual, sizeof usual);
    }
    return row;
}

static register_row *add(register_map *to, const char *name, int counter, pmk_reg reg,
                         enum register_role role, const char *help, const field *fields)
{
    return rename_row(to, map_add(to, name, counter, reg, role, help, fields), NULL, NULL);
}

static void add_counter(register_map *to, int counter, pmk_reg type_reg, pmk_reg count_reg)
{
    const pmk_unit *unit = to->unit;
    register_row *row = add(to, counter < 0 ? "PMXEVTYPER" : "PMEVTYPER#", counter, type_reg,
                            ROLE_SETTING, "a counter's event and modes", type);
    row->present = (arm_has(unit, ARM_V3 | ARM_M_PROFILE) ? 0xFFFFU : 0xFFU) |
                   (arm_has(unit, ARM_FILTERS) ? FILTER_BITS : 0);
    row->neutral = ARM_FILTER_NSH;
    row->is_windowed = counter < 0;
    /* Debug servers reach a core's counters through the selector alone. */
    bool has_window = counter >= 0 && !arm_has(unit, ARM_MAPPED);
    row->is_unread = has_window;
    row = add(to, counter < 0 ? "PMXEVCNTR" : "PMEVCNTR#", counter, count_reg, ROLE_COUNTER,
              "an event counter", NULL);
    row->is_windowed = counter < 0;
    row->is_unread = has_window;
}

static void add_cycle_counter(register_map *to, pmk_reg count_reg, pmk_reg filter_reg)
{
    register_row *row = map_add_fixed(to, "PMCCNTR", ARM_CYCLE_COUNTER, count_reg, EVENT_CPU_CYCLES,
                                      "the cycle counter");
    rename_row(to, row, NULL, NULL)->present = to->unit->wide ? UINT64_MAX : UINT32_MAX;
    if (filter_reg == 0)
        return;
    row = add(to, "PMCCFILTR", ARM_CYCLE_COUNTER, filter_reg, ROLE_SETTING,
              "the cycle counter's modes", type);
    row->present = FILTER_BITS;
    row->neutral = ARM_FILTER_NSH;
}

static void add_lock(register_map *to, const char *key_name, const char *status_name)
{
    map_add(to, key_name, -1, CORESIGHT_LAR, ROLE_KEY, "the key of the software lock", NULL);
    map_add(to, status_name, -1, CORESIGHT_LSR, ROLE_CHECK, "the software lock", lock_status);
}

static void add_demcr(register_map *to, uint32_t base)
{
    map_add(to, "DEMCR", -1, CORTEX_M_DEMCR(base), ROLE_SHARED, "debug control", demcr);
}

static void map_mapped(register_map *to)
{
    const pmk_unit *unit = to->unit;
    bool v3 = arm_has(unit, ARM_V3);
    EACH_COUNTER_IN (counter, unit->counters & ~ARM_CYCLE_BIT)
        add_counter(to, counter, arm_mapped(ARM_MAPPED_TYPES + 4 * (unsigned)counter),
                    arm_mapped((v3 ? 8 : 4) * (unsigned)counter));
    add_cycle_counter(to, arm_mapped(v3 ? ARM_MAPPED_CYCLES_V3 : ARM_MAPPED_CYCLES_V7),
                      arm_has(unit, ARM_FILTERS) ? arm_mapped(ARM_MAPPED_TYPES + 4 * 31) : 0);
    if (v3)
        map_add_fixed(to, "PMCCNTR_HIGH", ARM_CYCLE_COUNTER, arm_mapped(ARM_MAPPED_CYCLES_V3 + 4),
                      EVENT_CPU_CYCLES, "the cycle counter's high word");
    if (arm_has(unit, ARM_M_PROFILE)) {
        add_demcr(to, CORTEX_M_PMU_BASE);
        to->remark = "Use 32-bit accesses from privileged code.";
    } else {
        add_lock(to, "PMLAR", "PMLSR");
        to->remark = v3 ? "Use 32-bit accesses. This is the PMUv3 layout; --chip picks a core's."
                        : "Use 32-bit accesses. This is the Armv7 layout.";
    }
}

static void map_system(register_map *to)
{
    const pmk_unit *unit = to->unit;
    bool v3 = arm_has(unit, ARM_V3);
    add(to, "PMSELR", -1, ARM_PMSELR, ROLE_SELECTOR, "the counter selector", selector);
    /* A PMUv2 keeps the cycle counter's modes behind the selector too. */
    to->selectable = unit->counters & ~(arm_has(unit, ARM_FILTERS) && !v3 ? 0 : ARM_CYCLE_BIT);
    add_counter(to, -1, ARM_PMXEVTYPER, ARM_PMXEVCNTR);
    EACH_COUNTER_IN (counter, v3 ? unit->counters & ~ARM_CYCLE_BIT : 0) {
        unsigned number = (unsigned)counter;
        add_counter(to, counter, PMK_ARM_REG(14U, 12 + number / 8, number % 8),
                    PMK_ARM_REG(14U, 8 + number / 8, number % 8));
    }
    add_cycle_counter(to, ARM_PMCCNTR, v3 ? ARM_PMCCFILTR : 0);
    if (arm_has(unit, ARM_UNLISTED))
        to->remark = unit->wide ? "Use msr and mrs at EL1 or above, with an isb after PMSELR_EL0. "
                                  "A PMUv3 is assumed."
                                : "Use mcr and mrc in a privileged mode, with an isb after PMSELR. "
                                  "A PMUv2 is assumed.";
    else
        to->remark = unit->wide ? "Use msr and mrs at EL1 or above, with an isb after PMSELR_EL0."
                                : "Use mcr and mrc in a privileged mode, with an isb after PMSELR.";
}

static uint32_t running_pmccntr(pmk_unit *unit, unsigned *shift)
{
    uint32_t settings = arm_get(unit, ARM_PMCR);
    bool is_long = arm_has(unit, ARM_V3) && (settings & ARM_PMCR_LC);
    *shift = (settings & ARM_PMCR_D) && !is_long ? ARM_DIVIDER_SHIFT : 0;
    if ((unit->state[NOTES] & NOTE_CYCLES_BORROWED) == 0)
        return 0;
    return arm_get(unit, ARM_PMCNTENSET) &
           (settings & ARM_PMCR_E ? ARM_CYCLE_BIT : arm_beyond_enable(unit));
}

void map_arm(register_map *to)
{
    to->running_cycles = running_pmccntr;
    to->has_chain_event = arm_has(to->unit, ARM_V3 | ARM_M_PROFILE);
    const pmk_unit *unit = to->unit;
    register_row *row = map_add(to, "PMCR", -1, arm_locate(unit, ARM_PMCR), ROLE_GATE, "control",
                                arm_has(unit, ARM_M_PROFILE) ? m_control : control);
    rename_row(to, row, NULL, "PMU_CTRL");
    if (!arm_has(unit, ARM_V3))
        row->present &= ~(uint64_t)(ARM_PMCR_LC | ARM_PMCR_LP);
    for (size_t index = 0; index < sizeof masks / sizeof *masks; index++) {
        row = map_add(to, masks[index].name, -1, arm_locate(unit, masks[index].reg),
                      masks[index].role, masks[index].help, counter_bits);
        rename_row(to, row, masks[index].wide_name, masks[index].m_name)->present = unit->counters;
        row->is_unread |= masks[index].reg == ARM_PMSWINC;
    }
    if (arm_has(unit, ARM_MAPPED))
        map_mapped(to);
    else
        map_system(to);
}

static uint32_t running_cyccnt(pmk_unit *unit, unsigned *shift)
{
    *shift = 0;
    if ((unit->state[DWT_FOUND_ENABLES] & PMK_BIT(DWT_CYCCNT)) == 0 &&
        (unit->claimed & PMK_BIT(DWT_CYCCNT)) != 0)
        return 0;
    return cortex_m_is_tracing(unit, CORTEX_M_DWT_BASE)
               ? (uint32_t)pmk_get(unit, PMK_REG(PMK_SPACE_LE32, 0)) & PMK_BIT(DWT_CYCCNT)
               : 0;
}

void map_dwt(register_map *to)
{
    static const char *const names[DWT_COUNTERS] = {"DWT_CYCCNT",   "DWT_CPICNT", "DWT_EXCCNT",
                                                    "DWT_SLEEPCNT", "DWT_LSUCNT", "DWT_FOLDCNT"};
    to->remark = "Use 32-bit accesses from privileged code.";
    to->running_cycles = running_cyccnt;
    add_demcr(to, CORTEX_M_DWT_BASE);
    add_lock(to, "DWT_LAR", "DWT_LSR");
    map_add(to, "DWT_CTRL", -1, PMK_REG(PMK_SPACE_LE32, 0), ROLE_SHARED, "control", dwt_control);
    for (unsigned counter = 0; counter < DWT_COUNTERS; counter++)
        map_add_fixed(to, names[counter], (int)counter,
                      PMK_REG(PMK_SPACE_LE32, DWT_COUNTER_OFFSET(counter)), counter, "a counter");
    for (register_row *row = to->rows + 1; row != to->rows + to->count; row++)
        memcpy(row->alias, row->name + strlen("DWT_"), sizeof row->name - strlen("DWT_"));
}
