/* The PowerQUICC III MPC8540. Its device events hold for this chip only. */
#include "catalogue/freescale.h"

/* An event's code and counters, from the manual's Ref:k and Cn:k. */
#define REF(k) (k), 0
#define C(n, k) QORIQ_FIRST_SPECIFIC + (k), PMK_BIT(n)

/* clang-format off */
static const pmk_event_name events[] = {
    {"l2_instruction_hits", REF(22), PMK_HELP("The core's instruction fetches that hit the L2 cache")},
    {"l2_instruction_misses", C(2, 59), PMK_HELP("The core's instruction fetches that missed the L2 cache")},
    {"l2_data_hits", REF(23), PMK_HELP("The core's data accesses that hit the L2 cache")},
    {"l2_data_misses", C(4, 57), PMK_HELP("The core's data accesses that missed the L2 cache")},
    {"l2_io_burst_writes", C(5, 51), PMK_HELP("Burst writes to the L2 cache from outside the core")},
    {"l2_io_single_writes", C(6, 56), PMK_HELP("Writes to the L2 cache from outside the core, other than bursts")},
    {"l2_io_write_misses", C(7, 52), PMK_HELP("Writes from outside the core that missed the L2 cache")},
    {"l2_io_read_hits", REF(24), PMK_HELP("Reads from outside the core that hit the L2 cache")},
    {"l2_io_read_misses", C(1, 54), PMK_HELP("Reads from outside the core that missed the L2 cache")},
    {"l2_allocations", REF(25), PMK_HELP("Lines allocated in the L2 cache")},
    {"l2_queue_full_retries", C(2, 60), PMK_HELP("L2 cache accesses retried because the write queue was full")},
    {"l2_collision_retries", C(3, 58), PMK_HELP("L2 cache accesses retried because addresses collided")},
    {"l2_failed_locks", C(4, 58), PMK_HELP("Failed attempts to lock an L2 cache line")},
    {"l2_evictions", C(5, 52), PMK_HELP("Valid L2 cache lines that were replaced")},
    {"l2_invalidations", C(6, 57), PMK_HELP("L2 cache lines invalidated")},
    {"l2_unlocks", C(7, 53), PMK_HELP("Locks on L2 cache lines that were cleared")},
    {"ddr_read_beats", REF(10), PMK_HELP("Data beats read from DDR memory")},
    {"ddr_beats", REF(11), PMK_HELP("Data beats read from or written to DDR memory")},
    {"ddr_pipelined_read_misses", C(1, 57), PMK_HELP("DDR reads behind another access that found no open row")},
    {"ddr_pipelined_misses", C(2, 0), PMK_HELP("DDR reads and writes behind another access that found no open row")},
    {"ddr_lone_read_misses", C(3, 60), PMK_HELP("DDR reads with no other outstanding that found no open row")},
    {"ddr_lone_misses", C(4, 0), PMK_HELP("DDR reads and writes with no other outstanding that found no open row")},
    {"ddr_pipelined_read_hits", C(5, 56), PMK_HELP("DDR reads behind another access that hit an open row")},
    {"ddr_pipelined_hits", C(6, 0), PMK_HELP("DDR reads and writes behind another access that hit an open row")},
    {"ddr_lone_read_hits", C(7, 57), PMK_HELP("DDR reads with no other outstanding that hit an open row")},
    {"ddr_lone_hits", C(8, 0), PMK_HELP("DDR reads and writes with no other outstanding that hit an open row")},
    {"ddr_page_closes_not_refresh", C(1, 0), PMK_HELP("DDR pages forced shut, other than for a refresh")},
    {"ddr_row_misses", C(2, 1), PMK_HELP("DDR accesses that found no open row")},
    {"ddr_row_hits", C(3, 0), PMK_HELP("DDR accesses that hit an open row")},
    {"ddr_page_closes", C(4, 1), PMK_HELP("DDR pages forced shut")},
    {"ddr_ecc_read_modify_writes", C(5, 0), PMK_HELP("DDR writes that ECC turned into a read and a write")},
    {"ddr_collision_page_closes", REF(12), PMK_HELP("DDR pages forced shut by a collision")},
    {"ddr_core_accesses", REF(13), PMK_HELP("DDR memory reads and writes by the core")},
    {"ddr_tsec1_accesses", C(3, 1), PMK_HELP("DDR memory reads and writes by Ethernet controller 1")},
    {"ddr_tsec2_accesses", C(4, 2), PMK_HELP("DDR memory reads and writes by Ethernet controller 2")},
    {"ddr_rapidio_accesses", C(3, 2), PMK_HELP("DDR memory reads and writes by RapidIO")},
    {"ddr_pci_accesses", C(4, 3), PMK_HELP("DDR memory reads and writes by PCI")},
    {"ddr_dma_accesses", C(5, 2), PMK_HELP("DDR memory reads and writes by DMA")},
    {"ddr_core_row_hits", REF(14), PMK_HELP("The core's DDR accesses that hit an open row")},
    {"ddr_tsec1_row_hits", C(6, 1), PMK_HELP("Ethernet controller 1's DDR accesses that hit an open row")},
    {"ddr_tsec2_row_hits", C(7, 0), PMK_HELP("Ethernet controller 2's DDR accesses that hit an open row")},
    {"ddr_rapidio_row_hits", C(6, 2), PMK_HELP("RapidIO's DDR accesses that hit an open row")},
    {"ddr_pci_row_hits", C(7, 1), PMK_HELP("PCI's DDR accesses that hit an open row")},
    {"ddr_dma_row_hits", C(8, 2), PMK_HELP("DMA's DDR accesses that hit an open row")},
    {"ddr_queue_collisions", C(5, 5), PMK_HELP("Address collisions in the queue for DDR memory")},
    {0},
};

#if PMK_HOSTED
static const pmk_metric_name metrics[] = {
    {"l2-miss-rate", "(l2_instruction_misses + l2_data_misses) / (l2_instruction_hits + l2_instruction_misses + l2_data_hits + l2_data_misses)", "l2", "Share of the core's L2 cache accesses that missed"},
    {0},
};
#endif
/* clang-format on */

static const pmk_unit_type device_type = {.driver = &pmk_qoriq_driver,
                                          .features = QORIQ_KNOWN_CARRIES,
                                          .counters = QORIQ_COMMON_COUNTERS,
                                          .span = QORIQ_SPAN};

static const pmk_kind device_kind = {
    .type = &device_type,
    .name = "qoriq",
    .title = "MPC8540's device monitor",
    .events = events,
    .family_events = pmk_qoriq_common_events,
    .qualifiers = pmk_qoriq_qualifiers,
    .read_notation = pmk_qoriq_read_notation,
#if PMK_HOSTED
    .write_notation = pmk_qoriq_write_notation,
    .metrics = metrics,
    .block_size = 0x1000,
#endif
};

const pmk_chip pmk_chip_mpc8540 = {{{&pmk_e500v1_type, 0}, {&device_type, 0}}};
const pmk_chip_names pmk_names_mpc8540 = {
    &pmk_chip_mpc8540,
    "mpc8540",
    {{"core", &pmk_e500v1_kind}, {"device", &device_kind}},
    PMK_HELP("PowerQUICC III MPC8540: e500v1 core and device monitor")};
