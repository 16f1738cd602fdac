/* Cortex-M cores with no cycle counter, which count with SysTick. */
#include "catalogue/one_unit.h"
#include "drivers/systick.h"

static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {{0, PMK_BIT(0)}};

static const pmk_event_name events[] = {
    {"SYSTICK", 0, PMK_BIT(0), PMK_HELP("Core clock cycles, by SysTick; in firmware only")},
    {0},
};

#define CORE(id, chip_name, core_title, part)                                                      \
    static const pmk_unit_type id##_type = {.driver = &pmk_systick_driver,                         \
                                            .portable = portable,                                  \
                                            .identity = (part),                                    \
                                            .counters = PMK_BIT(0),                                \
                                            .span = SYSTICK_SPAN};                                 \
    static const pmk_kind id##_kind = {                                                            \
        .type = &id##_type, .name = (chip_name), .title = (core_title), .events = events};         \
    PMK_ONE_UNIT_CHIP(id, chip_name, core_title, SYSTICK_BASE)

CORE(cortex_m_systick, "cortex-m-systick", "Cortex-M SysTick", 0);
CORE(cortex_m0, "cortex-m0", "Cortex-M0", 0x41C20);
CORE(cortex_m0plus, "cortex-m0plus", "Cortex-M0+", 0x41C60);
CORE(cortex_m23, "cortex-m23", "Cortex-M23", 0x41D20);
