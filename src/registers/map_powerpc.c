/* The registers of the 750, the e500 core and the QorIQ device monitor. */
#include "drivers/e500.h"
#include "drivers/ppc750.h"
#include "drivers/qoriq.h"
#include "registers/map.h"

/* clang-format off */
static const field mmcr0[] = {
    {"DIS", PPC750_MMCR0_DIS, "Freeze all counters", FIELD_NUMBER, 0},
    {"DP", PPC750_MMCR0_DP, "Leave out supervisor mode", FIELD_NUMBER, 0},
    {"DU", PPC750_MMCR0_DU, "Leave out user mode", FIELD_NUMBER, 0},
    {"DMS", PPC750_MMCR0_DMS, "Freeze while MSR[PM] is 1", FIELD_NUMBER, 0},
    {"DMR", PPC750_MMCR0_DMR, "Freeze while MSR[PM] is 0", FIELD_NUMBER, 0},
    {"ENINT", PPC750_MMCR0_ENINT, "Allow the interrupt", FIELD_NUMBER, 0},
    {"DISCOUNT", PPC750_MMCR0_DISCOUNT, "Freeze once the interrupt is signalled", FIELD_NUMBER, 0},
    {"RTCSELECT", PPC750_MMCR0_RTCSELECT, "0 to 3 pick time base bit 0, 8, 12 or 16", FIELD_NUMBER, 0},
    {"INTONBITTRANS", PPC750_MMCR0_INTONBITTRANS, "Interrupt when that bit rises", FIELD_NUMBER, 0},
    {"THRESHOLD", PPC750_MMCR0_THRESHOLD, "For event 10 of PMC1", FIELD_NUMBER, 0},
    {"PMC1INTCONTROL", PPC750_MMCR0_PMC1INTCONTROL, "PMC1 may interrupt", FIELD_NUMBER, 0},
    {"PMCINTCONTROL", PPC750_MMCR0_PMCINTCONTROL, "PMC2 to PMC4 may interrupt", FIELD_NUMBER, 0},
    {"PMCTRIGGER", PPC750_MMCR0_PMCTRIGGER, "PMC2 to PMC4 wait for PMC1 to overflow", FIELD_NUMBER, 0},
    {"PMC1SELECT", PPC750_MMCR0_PMC1SELECT, "The event of PMC1", FIELD_EVENT, PMK_BIT(1)},
    {"PMC2SELECT", PPC750_MMCR0_PMC2SELECT, "The event of PMC2", FIELD_EVENT, PMK_BIT(2)},
    {0},
};

static const field mmcr1[] = {
    {"PMC3SELECT", PPC750_MMCR1_PMC3SELECT, "The event of PMC3", FIELD_EVENT, PMK_BIT(3)},
    {"PMC4SELECT", PPC750_MMCR1_PMC4SELECT, "The event of PMC4", FIELD_EVENT, PMK_BIT(4)},
    {0},
};

static const field global[] = {
    {"FAC", FSL_PMGC0_FAC, "Freeze all counters", FIELD_NUMBER, 0},
    {"PMIE", FSL_PMGC0_PMIE, "Allow the interrupt", FIELD_NUMBER, 0},
    {"FCECE", FSL_PMGC0_FCECE, "Freeze all on an enabled condition", FIELD_NUMBER, 0},
    {"TBSEL", E500_PMGC0_TBSEL, "0 to 3 pick time base bit 0, 8, 12 or 16", FIELD_NUMBER, 0},
    {"TBEE", E500_PMGC0_TBEE, "A rise of that bit is a condition", FIELD_NUMBER, 0},
    {0},
};

static const field core_a[] = {
    {"FC", FSL_PMLCA_FC, "Freeze this counter", FIELD_NUMBER, 0},
    {"FCS", E500_PMLCA_FCS, "Leave out supervisor mode", FIELD_NUMBER, 0},
    {"FCU", E500_PMLCA_FCU, "Leave out user mode", FIELD_NUMBER, 0},
    {"FCM1", E500_PMLCA_FCM1, "Freeze while MSR[PMM] is 1", FIELD_NUMBER, 0},
    {"FCM0", E500_PMLCA_FCM0, "Freeze while MSR[PMM] is 0", FIELD_NUMBER, 0},
    {"CE", FSL_PMLCA_CE, "Overflow is a condition", FIELD_NUMBER, 0},
    {"EVENT", FSL_PMLCA_EVENT, "The event", FIELD_EVENT, 0},
    {0},
};

static const field core_b[] = {
    {"THRESHMUL", FSL_PMLCB_MULTIPLIER, "Multiply the threshold by 2 to this power", FIELD_NUMBER, 0},
    {"THRESHOLD", FSL_PMLCB_THRESHOLD, "For events 76 to 81: the duration to exceed", FIELD_NUMBER, 0},
    {0},
};

static const field device_a[] = {
    {"FC", FSL_PMLCA_FC, "Freeze this counter", FIELD_NUMBER, 0},
    {"CE", FSL_PMLCA_CE, "Overflow is a condition", FIELD_NUMBER, 0},
    {"EVENT", FSL_PMLCA_EVENT, "Ref:k is k, and this counter's own Cn:k is k + 64", FIELD_EVENT, 0},
    {"BSIZE", QORIQ_PMLCA_BSIZE, "Burst size", FIELD_NUMBER, 0},
    {"BGRAN", QORIQ_PMLCA_BGRAN, "Burst granularity", FIELD_NUMBER, 0},
    {"BDIST", QORIQ_PMLCA_BDIST, "Distance between bursts", FIELD_NUMBER, 0},
    {0},
};

static const field device_b[] = {
    {"TRIGONSEL", QORIQ_PMLCB_TRIGONSEL, "The counter that starts this one", FIELD_NUMBER, 0},
    {"TRIGOFFSEL", QORIQ_PMLCB_TRIGOFFSEL, "The counter that stops this one", FIELD_NUMBER, 0},
    {"TRIGONCNTL", QORIQ_PMLCB_TRIGONCNTL, "Start on its change (1) or overflow (2)", FIELD_NUMBER, 0},
    {"TRIGOFFCNTL", QORIQ_PMLCB_TRIGOFFCNTL, "Stop on its change (1) or overflow (2)", FIELD_NUMBER, 0},
    {"TBMULT", FSL_PMLCB_MULTIPLIER, "Multiply THRESHOLD and BDIST by 2 to this power", FIELD_NUMBER, 0},
    {"THRESHOLD", FSL_PMLCB_THRESHOLD, "For threshold events: the level to exceed", FIELD_NUMBER, 0},
    {0},
};
/* clang-format on */

void map_ppc750(register_map *to)
{
    to->remark = "Use mtspr and mfspr in supervisor mode, with an isync after the last write.";
    map_add(to, "MMCR0", -1, PPC750_MMCR0, ROLE_GATE, "control, and two events", mmcr0)->holds =
        PPC750_MMCR0_DIS;
    map_add(to, "MMCR1", -1, PPC750_MMCR1, ROLE_SETTING, "two more events", mmcr1)->when_zero =
        "PMC3 and PMC4 count nothing";
    EACH_COUNTER_IN (counter, PPC750_COUNTERS)
        map_add(to, "PMC#", counter, PPC750_PMC((unsigned)counter), ROLE_COUNTER, "a counter",
                NULL);
}

static void add_global(register_map *to, pmk_reg reg, bool has_time_base)
{
    register_row *row = map_add(to, "PMGC0", -1, reg, ROLE_GATE, "global control", global);
    row->when_zero = "let the counters run";
    if (!has_time_base)
        row->present &= ~(uint64_t)(E500_PMGC0_TBSEL | E500_PMGC0_TBEE);
}

void map_e500(register_map *to)
{
    to->remark = "Use mtpmr and mfpmr in supervisor mode, with an isync after the last write.";
    add_global(to, E500_PMGC0, (to->unit->features & E500_V2) != 0);
    EACH_COUNTER_IN (counter, E500_COUNTERS) {
        map_add(to, "PMLCa#", counter, E500_PMLCA(counter), ROLE_SETTING,
                "a counter's event and modes", core_a);
        map_add(to, "PMLCb#", counter, E500_PMLCB(counter), ROLE_SETTING, "a counter's threshold",
                core_b)
            ->when_zero = "no threshold";
        map_add(to, "PMC#", counter, E500_PMC(counter), ROLE_COUNTER, "a counter", NULL);
    }
}

void map_qoriq(register_map *to)
{
    to->remark = "The registers start at CCSR + 0xE1000. Use 32-bit big-endian accesses.";
    to->undecided = PMK_BIT(0); /* which of its words is the low one */
    add_global(to, QORIQ_PMGC0, false);
    EACH_COUNTER_IN (counter, to->unit->counters) {
        register_row *row = map_add(to, "PMLCA#", counter, QORIQ_PMLCA(counter), ROLE_SETTING,
                                    "a counter's event", device_a);
        row->neutral = FSL_PMLCA_CE;
        if (counter == 0) {
            row->help = "control of PMC0, which always counts platform cycles";
            row->when_zero = "let PMC0 run";
            row->present = FSL_PMLCA_FC | FSL_PMLCA_CE;
        }
        row = map_add(to, "PMLCB#", counter, QORIQ_PMLCB(counter), ROLE_SETTING,
                      "a counter's triggers and threshold", device_b);
        row->when_zero = "no trigger or threshold";
        if (counter == 0)
            row->present &= ~(uint64_t)(FSL_PMLCB_MULTIPLIER | FSL_PMLCB_THRESHOLD);
        else
            map_add(to, "PMC#", counter, QORIQ_PMC(counter), ROLE_COUNTER, "a counter", NULL);
    }
    map_add_fixed(to, "PMC0", 0, QORIQ_PMC(0), QORIQ_PLATFORM_CYCLES, "the low word of PMC0");
    map_add_fixed(to, "PMC0_HIGH", 0, QORIQ_PMC0_HIGH, QORIQ_PLATFORM_CYCLES,
                  "the high word of PMC0");
    /* The chip's manual puts this before each name. */
    for (size_t index = 0; index < to->count; index++) {
        register_row named = to->rows[index];
        snprintf(to->rows[index].alias, sizeof named.alias, "PERFMON_%.20s", named.name);
    }
}
