/* Cortex-M cores that count with the DWT. */
#include "catalogue/one_unit.h"
#include "drivers/dwt.h"

static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {{DWT_CYCCNT, PMK_BIT(DWT_CYCCNT)}};

/* clang-format off */
#define COUNTER(name, help) {#name, DWT_##name, PMK_BIT(DWT_##name), PMK_HELP(help)}

static const pmk_event_name events[] = {
    COUNTER(CYCCNT, "Core clock cycles"),
    COUNTER(CPICNT, "Extra cycles of slow instructions and fetch stalls (8 bits)"),
    COUNTER(EXCCNT, "Cycles spent entering and leaving exceptions (8 bits)"),
    COUNTER(SLEEPCNT, "Cycles asleep (8 bits)"),
    COUNTER(LSUCNT, "Extra cycles of loads and stores (8 bits)"),
    COUNTER(FOLDCNT, "Instructions that took no cycle of their own (8 bits)"),
    {0},
};

#if PMK_HOSTED
static const pmk_metric_name metrics[] = {
    {"approximate-instructions", "cycles - CPICNT - EXCCNT - SLEEPCNT - LSUCNT + FOLDCNT", "dwt",
     "Instructions executed, roughly, over a stretch of under 128 cycles"},
    {0},
};
#define METRICS .metrics = metrics
#else
#define METRICS
#endif
/* clang-format on */

#define CORE(id, chip_name, core_title, part)                                                      \
    static const pmk_unit_type id##_type = {.driver = &pmk_dwt_driver,                             \
                                            .portable = portable,                                  \
                                            .identity = (part),                                    \
                                            .counters = PMK_BIT(DWT_COUNTERS) - 1,                 \
                                            .span = CORTEX_M_SPAN(CORTEX_M_DWT_BASE)};             \
    static const pmk_kind id##_kind = {.type = &id##_type,                                         \
                                       .name = (chip_name),                                        \
                                       .title = (core_title),                                      \
                                       .events = events,                                           \
                                       METRICS};                                                   \
    PMK_ONE_UNIT_CHIP(id, chip_name, core_title, CORTEX_M_DWT_BASE)

CORE(cortex_m, "cortex-m", "Cortex-M DWT", 0);
CORE(cortex_m3, "cortex-m3", "Cortex-M3", PMK_DWT_CORE_cortex_m3);
CORE(cortex_m4, "cortex-m4", "Cortex-M4", PMK_DWT_CORE_cortex_m4);
CORE(cortex_m7, "cortex-m7", "Cortex-M7", PMK_DWT_CORE_cortex_m7);
CORE(cortex_m33, "cortex-m33", "Cortex-M33", PMK_DWT_CORE_cortex_m33);
