/* Arm's DMC-620 memory controller. Only the events' names are public, so the descriptions say no
 * more than those do. */
#include "catalogue/chip.h"
#include "drivers/dmc620.h"

#define CLKDIV2 DMC620_CLKDIV2_COUNTERS
#define CLK DMC620_CLK_COUNTERS

/* clang-format off */
static const pmk_event_name events[] = {
    {"clkdiv2_cycle_count", 0x00, CLKDIV2, PMK_HELP("Cycles of the controller's clock divided by two")},
    {"clkdiv2_allocate", 0x01, CLKDIV2, PMK_HELP("Allocations")},
    {"clkdiv2_queue_depth", 0x02, CLKDIV2, PMK_HELP("Depth of the queue")},
    {"clkdiv2_waiting_for_wr_data", 0x03, CLKDIV2, PMK_HELP("Waiting for write data")},
    {"clkdiv2_read_backlog", 0x04, CLKDIV2, PMK_HELP("Backlog of reads")},
    {"clkdiv2_waiting_for_mi", 0x05, CLKDIV2, PMK_HELP("Waiting for the memory interface")},
    {"clkdiv2_hazard_resolution", 0x06, CLKDIV2, PMK_HELP("Resolving hazards")},
    {"clkdiv2_enqueue", 0x07, CLKDIV2, PMK_HELP("Entries put in the queue")},
    {"clkdiv2_arbitrate", 0x08, CLKDIV2, PMK_HELP("Arbitrations")},
    {"clkdiv2_lrank_turnaround_activate", 0x09, CLKDIV2, PMK_HELP("Activates with a turnaround between logical ranks")},
    {"clkdiv2_prank_turnaround_activate", 0x0A, CLKDIV2, PMK_HELP("Activates with a turnaround between physical ranks")},
    {"clkdiv2_read_depth", 0x0B, CLKDIV2, PMK_HELP("Depth of queued reads")},
    {"clkdiv2_write_depth", 0x0C, CLKDIV2, PMK_HELP("Depth of queued writes")},
    {"clkdiv2_highhigh_qos_depth", 0x0D, CLKDIV2, PMK_HELP("Queue depth at the highest quality of service")},
    {"clkdiv2_high_qos_depth", 0x0E, CLKDIV2, PMK_HELP("Queue depth at high quality of service")},
    {"clkdiv2_medium_qos_depth", 0x0F, CLKDIV2, PMK_HELP("Queue depth at medium quality of service")},
    {"clkdiv2_low_qos_depth", 0x10, CLKDIV2, PMK_HELP("Queue depth at low quality of service")},
    {"clkdiv2_activate", 0x11, CLKDIV2, PMK_HELP("DRAM row activates")},
    {"clkdiv2_rdwr", 0x12, CLKDIV2, PMK_HELP("DRAM memory reads and writes: the traffic behind the bandwidth metric")},
    {"clkdiv2_refresh", 0x13, CLKDIV2, PMK_HELP("DRAM refreshes")},
    {"clkdiv2_training_request", 0x14, CLKDIV2, PMK_HELP("Requests for training")},
    {"clkdiv2_t_mac_tracker", 0x15, CLKDIV2, PMK_HELP("The tMAC tracker")},
    {"clkdiv2_bk_fsm_tracker", 0x16, CLKDIV2, PMK_HELP("The tracker of bank state machines")},
    {"clkdiv2_bk_open_tracker", 0x17, CLKDIV2, PMK_HELP("The tracker of open banks")},
    {"clkdiv2_ranks_in_pwr_down", 0x18, CLKDIV2, PMK_HELP("Ranks that are powered down")},
    {"clkdiv2_ranks_in_sref", 0x19, CLKDIV2, PMK_HELP("Ranks in self-refresh")},
    {"clk_cycle_count", 0x00, CLK, PMK_HELP("Cycles of the controller's clock")},
    {"clk_request", 0x01, CLK, PMK_HELP("Requests to the memory controller")},
    {"clk_upload_stall", 0x02, CLK, PMK_HELP("Upload stalls")},
    {"clkdiv2_highigh_qos_depth", 0x0D, CLKDIV2, PMK_HELP("Linux's spelling of clkdiv2_highhigh_qos_depth")},
    {0},
};

static const pmk_qualifier qualifiers[] = {
    {"clkdiv2", DMC620_WORD_CONTROL, PMK_LIKE(DMC620_ASK_CLKDIV2), PMK_HELP("With event=: 1 for the clkdiv2 domain, 0 for clk")},
    {"mask", DMC620_WORD_MASK, 0, 64, PMK_HELP("The mask of the event's filter, passed on unchanged")},
    {"match", DMC620_WORD_MATCH, 0, 64, PMK_HELP("The value that the filter compares with, passed on unchanged")},
    {"inv", DMC620_WORD_CONTROL, PMK_LIKE(DMC620_CONTROL_INVERT), PMK_HELP("Reverse the filter's comparison")},
    {"inc", DMC620_WORD_CONTROL, PMK_LIKE(DMC620_CONTROL_INCR), PMK_HELP("Two bits whose effect depends on the event")},
    {"invert", DMC620_WORD_CONTROL, PMK_LIKE(DMC620_CONTROL_INVERT), PMK_HELP("Linux's spelling of inv")},
    {"incr", DMC620_WORD_CONTROL, PMK_LIKE(DMC620_CONTROL_INCR), PMK_HELP("Linux's spelling of inc")},
    {"count", DMC620_WORD_CONTROL, PMK_LIKE(DMC620_CONTROL_INCR), PMK_HELP("FreeBSD's spelling of inc")},
    {0},
};

#if PMK_HOSTED
static const pmk_metric_name metrics[] = {
    {"bandwidth", "bytes-per-transfer * clkdiv2_rdwr / seconds", "memory", "Memory traffic in bytes per second, reads plus writes"},
    {"bytes-per-transfer", "64", NULL, "Bytes behind one count of clkdiv2_rdwr; 64 is the Ampere Altra's"},
    {"data-rate", "2 * clk_cycle_count / seconds", "memory", "Memory transfers per second that the clock allows, summed over the controllers"},
    {0},
};
#endif
/* clang-format on */

/* An event's name after its class prefix: the manual page's DMC620_CD2_ and DMC620_C_, or the same
 * with PMU_, as FreeBSD's library has them. */
static int read_notation(const pmk_kind *self, pmk_text name, pmk_request *request)
{
    if (!pmk_skip_prefix(&name, "DMC620_"))
        return PMK_E_EVENT;
    (void)pmk_skip_prefix(&name, "PMU_");
    uint32_t domain = pmk_skip_prefix(&name, "CD2_") ? CLKDIV2
                      : pmk_skip_prefix(&name, "C_") ? CLK
                                                     : 0;
    return pmk_find_event(self, name, request) == 0 && request->counters == domain ? 0
                                                                                   : PMK_E_EVENT;
}

static const pmk_unit_type type = {
    .driver = &pmk_dmc620_driver, .counters = DMC620_COUNTERS, .span = DMC620_SPAN};

static const pmk_kind kind = {
    .type = &type,
    .name = "dmc620",
    .title = "DMC-620",
    .events = events,
    .qualifiers = qualifiers,
    .read_notation = read_notation,
#if PMK_HOSTED
    .metrics = metrics,
    .linux_pmu = "arm_dmc620",
    .block_size = 0x1000,
    .block_offset = DMC620_OFFSET_IN_CONTROLLER,
#endif
};

const pmk_kind *pmk_dmc620(void)
{
    return &kind;
}

const pmk_chip pmk_chip_dmc620 = {{{&type, 0}}};
const pmk_chip_names pmk_names_dmc620 = {
    &pmk_chip_dmc620, "dmc620", {{"dmc620", &kind}}, PMK_HELP("Arm DMC-620 memory controller")};
