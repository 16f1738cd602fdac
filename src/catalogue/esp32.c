/* Espressif's RISC-V cores that have one counter of their own in place of the standard ones. */
#include "catalogue/one_unit.h"
#include "drivers/espressif.h"

static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {{ESPRESSIF_CYCLE, PMK_BIT(0)},
                                                               {ESPRESSIF_INST, PMK_BIT(0)}};

/* clang-format off */
#define EVENT(name, bit, help) {#name, PMK_BIT(bit), PMK_BIT(0), PMK_HELP(help)}

static const pmk_event_name events[] = {
    EVENT(CYCLE, 0, "Core clock cycles, outside WFI"),
    EVENT(INST, 1, "Instructions executed"),
    EVENT(LD_HAZARD, 2, "Stalls for the result of a load"),
    EVENT(JMP_HAZARD, 3, "Stalls for the target of a jump"),
    EVENT(IDLE, 4, "Idle cycles"),
    EVENT(LOAD, 5, "Loads"),
    EVENT(STORE, 6, "Stores"),
    EVENT(JMP_UNCOND, 7, "Unconditional jumps"),
    EVENT(BRANCH, 8, "Conditional branches"),
    EVENT(BRANCH_TAKEN, 9, "Conditional branches that were taken"),
    EVENT(INST_COMP, 10, "Compressed instructions"),
    {0},
};
/* clang-format on */

#define CORE(id, chip_name, core_title)                                                            \
    static const pmk_unit_type id##_type = {                                                       \
        .driver = &pmk_espressif_driver, .portable = portable, .counters = PMK_BIT(0)};            \
    static const pmk_kind id##_kind = {                                                            \
        .type = &id##_type, .name = (chip_name), .title = (core_title), .events = events};         \
    PMK_ONE_UNIT_CHIP(id, chip_name, core_title, 0)

CORE(esp32_c2, "esp32-c2", "ESP32-C2");
CORE(esp32_c3, "esp32-c3", "ESP32-C3");
CORE(esp32_c6, "esp32-c6", "ESP32-C6");
CORE(esp32_h2, "esp32-h2", "ESP32-H2");
