/* RISC-V harts. Event codes are up to the vendor, so only QEMU's have names here. */
#include "catalogue/one_unit.h"
#include "drivers/riscv.h"

#define CYCLE PMK_BIT(RISCV_CYCLE_COUNTER)
#define INSTRET PMK_BIT(RISCV_INSTRET_COUNTER)

static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {{0, CYCLE}, {0, INSTRET}};

/* clang-format off */
static const pmk_event_name fixed_events[] = {
    {"mcycle", 0, CYCLE, PMK_HELP("Core clock cycles")},
    {"minstret", 0, INSTRET, PMK_HELP("Instructions executed")},
    {0},
};

static const pmk_event_name qemu_events[] = {
    {"hpm_cycles", 0x1, 0, PMK_HELP("Core clock cycles, on an event counter")},
    {"hpm_instructions", 0x2, 0, PMK_HELP("Instructions executed, on an event counter")},
    {"dtlb_read_miss", 0x10019, 0, PMK_HELP("Loads that missed the emulator's own data TLB")},
    {"dtlb_write_miss", 0x1001B, 0, PMK_HELP("Stores that missed the emulator's own data TLB")},
    {"itlb_miss", 0x10021, 0, PMK_HELP("Fetches that missed the emulator's own instruction TLB")},
    {0},
};

/* Without Sscofpmf only the last row applies. */
static const pmk_qualifier qualifiers[] = {
    {"minh", 0, RISCV_MINH, 1, PMK_HELP("Do not count in M mode")},
    {"sinh", 0, RISCV_SINH, 1, PMK_HELP("Do not count in S or HS mode")},
    {"uinh", 0, RISCV_UINH, 1, PMK_HELP("Do not count in U mode")},
    {"vsinh", 0, RISCV_VSINH, 1, PMK_HELP("Do not count in VS mode")},
    {"vuinh", 0, RISCV_VUINH, 1, PMK_HELP("Do not count in VU mode")},
    {"high", 0, 0, RISCV_HIGH_EVENT_WIDTH, PMK_HELP("Bits 55 to 32 of the event selector")},
    {0},
};
/* clang-format on */

enum {
    MODE_QUALIFIERS = 5
};

#define HART(id, chip_name, core_title, core_features, event_counters, own_events)                 \
    static const pmk_unit_type id##_type = {.driver = &pmk_riscv_driver,                           \
                                            .portable = portable,                                  \
                                            .features = (core_features),                           \
                                            .counters = RISCV_COUNTERS(event_counters)};           \
    static const pmk_kind id##_kind = {                                                            \
        .type = &id##_type,                                                                        \
        .name = (chip_name),                                                                       \
        .title = (core_title),                                                                     \
        .events = (own_events),                                                                    \
        .family_events = fixed_events,                                                             \
        .qualifiers = qualifiers + ((core_features)&RISCV_SSCOFPMF ? 0 : MODE_QUALIFIERS)};        \
    PMK_ONE_UNIT_CHIP(id, chip_name, core_title, 0)

HART(riscv, "riscv", "RISC-V hart", 0, 0, NULL);
HART(riscv_sscofpmf, "riscv-sscofpmf", "RISC-V hart with Sscofpmf", RISCV_SSCOFPMF, 0, NULL);
HART(qemu_riscv, "qemu-riscv", "QEMU RISC-V hart", RISCV_QEMU, 16, qemu_events);
HART(qemu_riscv_sscofpmf, "qemu-riscv-sscofpmf", "QEMU RISC-V hart with Sscofpmf",
     RISCV_QEMU | RISCV_SSCOFPMF, 16, qemu_events);
