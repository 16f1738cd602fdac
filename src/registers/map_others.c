/* The registers of RISC-V, the IOP310's two units and the DMC-620. */
#include "drivers/dmc620.h"
#include "drivers/espressif.h"
#include "drivers/iop310_pmon.h"
#include "drivers/riscv.h"
#include "drivers/xscale.h"
#include "registers/map.h"

/* clang-format off */
#define TOP_HALF_FIELDS(shift)                                                                     \
    {"OF", (uint64_t)PMK_BIT(RISCV_OF) << (shift), "The counter has wrapped", FIELD_NUMBER, 0},    \
    {"MINH", (uint64_t)PMK_BIT(RISCV_MINH) << (shift), "Leave out M mode", FIELD_NUMBER, 0},       \
    {"SINH", (uint64_t)PMK_BIT(RISCV_SINH) << (shift), "Leave out S mode", FIELD_NUMBER, 0},       \
    {"UINH", (uint64_t)PMK_BIT(RISCV_UINH) << (shift), "Leave out U mode", FIELD_NUMBER, 0},       \
    {"VSINH", (uint64_t)PMK_BIT(RISCV_VSINH) << (shift), "Leave out VS mode", FIELD_NUMBER, 0},    \
    {"VUINH", (uint64_t)PMK_BIT(RISCV_VUINH) << (shift), "Leave out VU mode", FIELD_NUMBER, 0},    \
    {"HIGH", UINT64_C(0xFFFFFF) << (shift), "Bits 55 to 32 of the event", FIELD_NUMBER, 0}

static const field riscv_event[] = {
    TOP_HALF_FIELDS(32),
    {"EVENT", UINT32_MAX, "The vendor's code; 0 is no event", FIELD_EVENT, 0},
    {0},
};

static const field riscv_event_top[] = {TOP_HALF_FIELDS(0), {0}};

static const field inhibit[] = {
    {"HPM", 0xFFFFFFF8, "Event counters", FIELD_COUNTERS, 0},
    {"IR", PMK_BIT(RISCV_INSTRET_COUNTER), "minstret", FIELD_NUMBER, 0},
    {"CY", PMK_BIT(RISCV_CYCLE_COUNTER), "mcycle", FIELD_NUMBER, 0},
    {0},
};

static const field mpcer[] = {{"EVENTS", ESPRESSIF_EVENTS, "A bit for each event", FIELD_EVENT, PMK_BIT(0)}, {0}};

static const field mpcmr[] = {
    {"COUNT_SAT", ESPRESSIF_COUNT_SAT, "Stay at the highest value", FIELD_NUMBER, 0},
    {"COUNT_EN", ESPRESSIF_COUNT_EN, "Run the counter", FIELD_NUMBER, 0},
    {0},
};

static const field pmnc[] = {
    {"evtCount1", XSCALE_PMNC_EVTCOUNT1, "The event of PMN1", FIELD_EVENT, PMK_BIT(1)},
    {"evtCount0", XSCALE_PMNC_EVTCOUNT0, "The event of PMN0", FIELD_EVENT, PMK_BIT(0)},
    {"flag", XSCALE_PMNC_FLAG, "Overflow of PMN0 (1), PMN1 (2), CCNT (4); writing 1 clears", FIELD_NUMBER, 0},
    {"inten", XSCALE_PMNC_INTEN, "Interrupt for PMN0 (1), PMN1 (2), CCNT (4)", FIELD_NUMBER, 0},
    {"D", XSCALE_PMNC_D, "CCNT steps once in 64 cycles", FIELD_NUMBER, 0},
    {"C", XSCALE_PMNC_C, "Zero CCNT", FIELD_NUMBER, 0},
    {"P", XSCALE_PMNC_P, "Zero PMN0 and PMN1", FIELD_NUMBER, 0},
    {"E", XSCALE_PMNC_E, "Run all three counters", FIELD_NUMBER, 0},
    {0},
};

static const field gtmr[] = {
    {"HOLD", PMON_GTMR_HOLD, "Hold the counters", FIELD_NUMBER, 0},
    {"INTERRUPT", PMON_GTMR_INTERRUPT, "Interrupt on overflow", FIELD_NUMBER, 0},
    {0},
};

static const field esr[] = {
    {"MODE", PMON_ESR_MODE, "0 off; 1 primary PCI; 2 to 4 secondary PCI; 5, 6 internal bus; 7 all", FIELD_NUMBER, 0},
    {0},
};

static const field overflows[] = {{"OVERFLOW", UINT32_MAX, "Counters", FIELD_COUNTERS, 0}, {0}};

static const field dmc_control[] = {
    {"INCR", DMC620_CONTROL_INCR, "Two bits whose effect depends on the event", FIELD_NUMBER, 0},
    {"EVENT", DMC620_CONTROL_EVENT, "The event, in this counter's clock domain", FIELD_EVENT, 0},
    {"INVERT", DMC620_CONTROL_INVERT, "Reverse the filter's comparison", FIELD_NUMBER, 0},
    {"ENABLE", DMC620_CONTROL_ENABLE, "Run the counter", FIELD_NUMBER, 0},
    {0},
};
/* clang-format on */

static void add_hart_counter(register_map *to, int counter, const char *name, const char *top_name)
{
    for (int top = 0; top < 2; top++) {
        register_row *row =
            map_add(to, top ? top_name : name, counter,
                    RISCV_CSR((top ? RISCV_MCOUNTERH : RISCV_MCOUNTER) + counter), ROLE_COUNTER,
                    top ? "a counter's high word on RV32" : "a counter", NULL);
        row->is_unread = top && to->unit->wide;
        row->is_fixed = counter < RISCV_FIRST_EVENT_COUNTER;
        row->present = to->unit->wide && !top ? UINT64_MAX : UINT32_MAX;
    }
}

void map_riscv(register_map *to)
{
    const pmk_unit *unit = to->unit;
    bool filters = (unit->type->features & RISCV_SSCOFPMF) != 0;
    to->remark = "Use CSR instructions in M mode. Leave mcountinhibit out on a hart that lacks it.";
    map_add(to, "mcountinhibit", -1, RISCV_CSR(RISCV_MCOUNTINHIBIT), ROLE_SHARED,
            "a set bit stops its counter", inhibit);
    add_hart_counter(to, RISCV_CYCLE_COUNTER, "mcycle", "mcycleh");
    add_hart_counter(to, RISCV_INSTRET_COUNTER, "minstret", "minstreth");
    EACH_COUNTER_IN (counter, unit->counters & UINT32_MAX << RISCV_FIRST_EVENT_COUNTER) {
        add_hart_counter(to, counter, "mhpmcounter#", "mhpmcounter#h");
        register_row *row = map_add(to, "mhpmevent#", counter, RISCV_CSR(RISCV_MHPMEVENT + counter),
                                    ROLE_SETTING, "a counter's event", riscv_event);
        if (unit->wide)
            row->present = filters ? UINT64_MAX : UINT64_MAX >> 8;
        row->neutral = (uint64_t)PMK_BIT(RISCV_OF) << 32;
        if (!filters)
            continue;
        row = map_add(to, "mhpmevent#h", counter, RISCV_CSR(RISCV_MHPMEVENTH + counter),
                      ROLE_SETTING, "a counter's modes on RV32", riscv_event_top);
        row->when_zero = "count in every mode";
        row->is_unread = unit->wide;
        row->neutral = PMK_BIT(RISCV_OF);
    }
}

void map_espressif(register_map *to)
{
    to->remark = "Use CSR instructions in M mode. ESP-IDF needs this counter to count cycles.";
    map_add(to, "mpcer", 0, ESPRESSIF_MPCER, ROLE_SETTING, "the counter's event", mpcer);
    map_add(to, "mpcmr", -1, ESPRESSIF_MPCMR, ROLE_GATE, "control", mpcmr);
    map_add(to, "mpccr", 0, ESPRESSIF_MPCCR, ROLE_COUNTER, "the counter", NULL);
}

void map_xscale(register_map *to)
{
    to->remark = "Use mcr and mrc in a privileged mode.";
    to->parked = XSCALE_PARKED;
    map_add(to, "PMNC", -1, XSCALE_PMNC, ROLE_GATE, "control, and both events", pmnc)->strobes =
        XSCALE_PMNC_FLAG;
    map_add_fixed(to, "CCNT", XSCALE_CYCLE_COUNTER, XSCALE_CCNT, XSCALE_CYCLES,
                  "the cycle counter");
    for (int counter = 0; counter < 2; counter++)
        map_add(to, "PMN#", counter, XSCALE_PMN(counter), ROLE_COUNTER, "a counter", NULL);
}

void map_iop310_pmon(register_map *to)
{
    to->remark = "Use 32-bit accesses. The addresses are physical.";
    register_row *row = map_add(to, "GTMR", -1, PMON_GTMR, ROLE_GATE, "control", gtmr);
    row->holds = PMON_GTMR_HOLD;
    row->when_zero = "let the counters run";
    map_add(to, "ESR", -1, PMON_ESR, ROLE_SEQUENCE, "the mode of all counters", esr)->when_zero =
        "monitor off";
    map_add(to, "EMISR", -1, PMON_EMISR, ROLE_STARTS, "clear overflow flags", overflows)->present =
        PMON_COUNTERS;
    map_add_fixed(to, "GTSR", 0, PMON_GTSR, 0, "the time stamp");
    EACH_COUNTER_IN (counter, PMON_COUNTERS & ~1U)
        map_add_fixed(to, "PECR#", counter, PMON_PECR((unsigned)counter), (uint32_t)counter,
                      "a counter, whose event ESR decides");
}

void map_dmc620(register_map *to)
{
    static const char *const filters[] = {"COUNTER#_MASK_LOW", "COUNTER#_MASK_HIGH",
                                          "COUNTER#_MATCH_LOW", "COUNTER#_MATCH_HIGH"};
    to->remark = "The registers start 0xA00 above the controller's base. Use 32-bit accesses.";
    map_add(to, "OVERFLOW_STATUS_CLKDIV2", -1, DMC620_OVERFLOW_STATUS_CLKDIV2, ROLE_SETTING,
            "overflow of counters 0 to 7; writing 0 clears", overflows)
        ->present = DMC620_CLKDIV2_COUNTERS;
    map_add(to, "OVERFLOW_STATUS_CLK", -1, DMC620_OVERFLOW_STATUS_CLK, ROLE_SETTING,
            "overflow of counters 8 (1) and 9 (2); writing 0 clears", NULL);
    EACH_COUNTER_IN (counter, DMC620_COUNTERS) {
        for (unsigned word = 0; word < 4; word++)
            map_add(to, filters[word], counter, DMC620_MASK_LOW(counter) + 4 * word, ROLE_SETTING,
                    word < 2 ? "the filter's mask" : "the filter's value", NULL)
                ->when_zero = word < 2 ? "no mask" : "no match";
        register_row *row = map_add(to, "COUNTER#_CONTROL", counter, DMC620_CONTROL(counter),
                                    ROLE_SETTING, "a counter's event", dmc_control);
        row->neutral = DMC620_CONTROL_ENABLE;
        snprintf(row->alias, sizeof row->alias, "CONTROL%d", counter);
        map_add(to, "COUNTER#_VALUE", counter, DMC620_VALUE(counter), ROLE_COUNTER, "a counter",
                NULL);
    }
}
