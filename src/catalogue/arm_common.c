/* The Arm architecture's common events and the qualifiers of its PMU. */
#include "catalogue/arm.h"

/* clang-format off */
const pmk_event_name pmk_arm_common_events[] = {
    {"SW_INCR", 0x00, 0, PMK_HELP("Software increments, written to PMSWINC")},
    {"L1I_CACHE_REFILL", 0x01, 0, PMK_HELP("L1 instruction cache misses that reload a line")},
    {"L1D_CACHE_REFILL", 0x03, 0, PMK_HELP("L1 data cache misses that reload a line")},
    {"L1D_CACHE", 0x04, 0, PMK_HELP("L1 data cache accesses")},
    {"LD_RETIRED", 0x06, 0, PMK_HELP("Load instructions executed")},
    {"ST_RETIRED", 0x07, 0, PMK_HELP("Store instructions executed")},
    {"INST_RETIRED", 0x08, 0, PMK_HELP("Instructions executed")},
    {"EXC_TAKEN", 0x09, 0, PMK_HELP("Exceptions and interrupts taken")},
    {"EXC_RETURN", 0x0A, 0, PMK_HELP("Returns from exceptions")},
    {"CID_WRITE_RETIRED", 0x0B, 0, PMK_HELP("Writes to the context ID register")},
    {"PC_WRITE_RETIRED", 0x0C, 0, PMK_HELP("Instructions that changed the PC, such as taken branches")},
    {"BR_IMMED_RETIRED", 0x0D, 0, PMK_HELP("Branches to an immediate address executed")},
    {"BR_RETURN_RETIRED", 0x0E, 0, PMK_HELP("Function returns executed")},
    {"UNALIGNED_LDST_RETIRED", 0x0F, 0, PMK_HELP("Unaligned loads and stores executed")},
    {"BR_MIS_PRED", 0x10, 0, PMK_HELP("Branches mispredicted or not predicted")},
    {"CPU_CYCLES", 0x11, 0, PMK_HELP("Core clock cycles")},
    {"BR_PRED", 0x12, 0, PMK_HELP("Branches that could have been predicted")},
    {0},
};

const pmk_qualifier pmk_arm_qualifiers[] = {
    {"divider", 0, ARM_ASK_DIVIDER, 1, PMK_HELP("cycles: step once per 64 cycles, so as to wrap later")},
    {"long", 0, ARM_ASK_LONG, 1, PMK_HELP("cycles: overflow at 64 bits (PMUv3)")},
    {"chain", 0, ARM_ASK_CHAIN, 1, PMK_HELP("Join two counters into one of twice the width")},
    {0},
};
/* clang-format on */
