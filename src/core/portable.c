/* The portable event names. */
#include "core/names.h"

static const char *const names[PMK_PORTABLE_COUNT] = {
    "cycles",       "instructions", "branches",  "branch-misses", "l1i-misses",
    "l1d-accesses", "l1d-misses",   "l2-misses", "itlb-misses",   "dtlb-misses"};

static const char *const perf_spellings[PMK_PORTABLE_COUNT] = {
    [0] = "cpu-cycles",       [2] = "branch-instructions",   [4] = "L1-icache-load-misses",
    [5] = "L1-dcache-loads",  [6] = "L1-dcache-load-misses", [8] = "iTLB-load-misses",
    [9] = "dTLB-load-misses",
};

const char *pmk_portable_name(unsigned index)
{
    return names[index];
}

int pmk_portable_index(pmk_text name)
{
    for (int index = 0; index < PMK_PORTABLE_COUNT; index++) {
        if (pmk_same_name(name, names[index]) ||
            (perf_spellings[index] != NULL && pmk_same_name(name, perf_spellings[index])))
            return index;
    }
    return -1;
}
