/* The portable event names. */
#include "core/names.h"

static const char *const perf_spellings[PMK_PORTABLE_COUNT] = {
    [0] = "cpu-cycles",       [2] = "branch-instructions",   [4] = "L1-icache-load-misses",
    [5] = "L1-dcache-loads",  [6] = "L1-dcache-load-misses", [8] = "iTLB-load-misses",
    [9] = "dTLB-load-misses",
};

const char *pmk_portable_name(unsigned index)
{
    return pmk_nth_string(
        "cycles\0instructions\0branches\0branch-misses\0l1i-misses\0l1d-accesses\0"
        "l1d-misses\0l2-misses\0itlb-misses\0dtlb-misses",
        index);
}

int pmk_portable_index(pmk_text name)
{
    for (int index = 0; index < PMK_PORTABLE_COUNT; index++) {
        if (pmk_same_name(name, pmk_portable_name((unsigned)index)) ||
            (perf_spellings[index] != NULL && pmk_same_name(name, perf_spellings[index])))
            return index;
    }
    return -1;
}
