"""What a sample costs on OpenOCD's Tcl port, counted on the wire."""
from support import openocd
from support.watching import cost_of_a_sample

TARGETS = {"openocd_round_trips_per_sample": 1}
SIX_COUNTERS = "cycles,r06,l1d-accesses,l1d-misses,branches,branch-misses"


def measure() -> dict[str, float]:
    with openocd.zynq() as server:
        server.chip.cores[0].hz = 1000
        trips, reads = cost_of_a_sample(server, 50, "-e", SIX_COUNTERS)
    return {"openocd_round_trips_per_sample": trips, "openocd_reads_per_sample": reads}
