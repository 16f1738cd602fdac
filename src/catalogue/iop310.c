/* The Intel IOP310: the 80200 processor, and the bus monitor of its companion chip, the 80312. */
#include "catalogue/chip.h"
#include "drivers/iop310_pmon.h"
#include "drivers/xscale.h"

#define CCNT PMK_BIT(XSCALE_CYCLE_COUNTER)
#define PMN 0x3U

static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {
    {XSCALE_CYCLES, CCNT}, {0x07, PMN}, {0x05, PMN}, {0x06, PMN}, {0x00, PMN},
    {0x0A, PMN},           {0x0B, PMN}, {0, 0},      {0x03, PMN}, {0x04, PMN}};

/* No public source says what each counter sees in each mode. */
#define PECR(n)                                                                                    \
    {                                                                                              \
        "pecr" #n, n, PMK_BIT(n),                                                                  \
            PMK_HELP("Bus event counter " #n "; the manual says what it counts in each mode=")     \
    }

/* clang-format off */
static const pmk_event_name core_events[] = {
    {"cycles", XSCALE_CYCLES, CCNT, PMK_HELP("Core clock cycles, on CCNT")},
    {"icache_miss", 0x00, PMN, PMK_HELP("L1 instruction cache misses, which lead to reloads")},
    {"ifetch_stall", 0x01, PMN, PMK_HELP("Cycles that fetch stalled and brought no instruction")},
    {"data_stall", 0x02, PMN, PMK_HELP("Cycles stalled waiting for an operand")},
    {"itlb_miss", 0x03, PMN, PMK_HELP("Instruction TLB misses")},
    {"dtlb_miss", 0x04, PMN, PMK_HELP("Data TLB misses")},
    {"branch", 0x05, PMN, PMK_HELP("Branches, taken or not")},
    {"branch_miss", 0x06, PMN, PMK_HELP("Mispredicted branches")},
    {"instructions", 0x07, PMN, PMK_HELP("Instructions executed")},
    {"dcache_full_cycles", 0x08, PMN, PMK_HELP("Cycles stalled because the data cache unit was full")},
    {"dcache_full_stalls", 0x09, PMN, PMK_HELP("Times the core stalled because the data cache unit was full")},
    {"dcache_access", 0x0A, PMN, PMK_HELP("L1 data cache accesses")},
    {"dcache_miss", 0x0B, PMN, PMK_HELP("L1 data cache misses, which lead to reloads")},
    {"dcache_writeback", 0x0C, PMN, PMK_HELP("Half lines written back from the data cache")},
    {"pc_change", 0x0D, PMN, PMK_HELP("Jumps of the PC that stayed in the same mode")},
    {"bcu_request", 0x10, PMN, PMK_HELP("Memory requests that reached the bus controller")},
    {"bcu_full", 0x11, PMN, PMK_HELP("Cycles with the bus controller's request queue full")},
    {"bcu_drain", 0x12, PMN, PMK_HELP("Times the bus controller's queues were drained")},
    {"bcu_ecc_unlogged", 0x14, PMN, PMK_HELP("ECC errors that found no free log register")},
    {"bcu_ecc_1bit", 0x15, PMN, PMK_HELP("Reads with a single-bit ECC error")},
    {"bcu_rmw", 0x16, PMN, PMK_HELP("Narrow stores that ECC turned into a read and a write")},
    {0},
};

static const pmk_qualifier core_qualifiers[] = {
    {"divider", 0, PMK_LIKE(XSCALE_PMNC_D), PMK_HELP("cycles: step once per 64 cycles, so as to wrap later")},
    {0},
};

static const pmk_event_name pmon_events[] = {
    {"timestamp", 0, PMK_BIT(0), PMK_HELP("The bus monitor's time stamp, GTSR")},
    PECR(1), PECR(2), PECR(3), PECR(4), PECR(5), PECR(6), PECR(7),
    PECR(8), PECR(9), PECR(10), PECR(11), PECR(12), PECR(13), PECR(14),
    {0},
};

static const pmk_qualifier pmon_qualifiers[] = {
    {"mode", 0, PMK_LIKE(PMON_ESR_MODE), PMK_HELP("One for the whole set: 0 off, 1 primary PCI, 2 to 4 secondary PCI, 5 and 6 internal bus, 7 all three")},
    {0},
};
/* clang-format on */

static const pmk_unit_type core_type = {.driver = &pmk_xscale_driver,
                                        .portable = portable,
                                        .identity = 0x69052000,
                                        .counters = XSCALE_COUNTERS};

static const pmk_kind core_kind = {
    .type = &core_type,
    .name = "xscale",
    .title = "80200 core",
    .events = core_events,
    .qualifiers = core_qualifiers,
};

static const pmk_unit_type pmon_type = {
    .driver = &pmk_iop310_pmon_driver, .counters = PMON_COUNTERS, .span = PMON_SPAN};

static const pmk_kind pmon_kind = {
    .type = &pmon_type,
    .name = "iop310-pmon",
    .title = "80312 bus monitor",
    .events = pmon_events,
    .qualifiers = pmon_qualifiers,
#if PMK_HOSTED
    .block_size = 0x100,
#endif
};

const pmk_kind *pmk_iop310_pmon(void)
{
    return &pmon_kind;
}

const pmk_chip pmk_chip_iop310 = {{{&core_type, 0}, {&pmon_type, 0x1100}}};
const pmk_chip_names pmk_names_iop310 = {
    &pmk_chip_iop310,
    "iop310",
    {{"core", &core_kind}, {"pmon", &pmon_kind}},
    PMK_HELP("Intel IOP310: 80200 XScale core and 80312 bus monitor")};
