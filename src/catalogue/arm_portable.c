/* The portable events of Arm cores. Where a core cannot count the branches that it executed, the
 * predictor's own pair of events stands for them, so that the two still make a ratio. */
#include "catalogue/arm.h"

/* clang-format off */
#define ANY PMK_ANY_COUNTER
#define CYCLES {0x11, ANY}
#define INSTRUCTIONS {0x08, ANY}
#define PREDICTED_BRANCHES {0x12, ANY}, {0x10, ANY}
#define RETIRED_BRANCHES {0x21, ANY}, {0x22, ANY}
#define L1 {0x01, ANY}, {0x04, ANY}, {0x03, ANY}
#define L2 {0x17, ANY}
#define TLBS {0x02, ANY}, {0x05, ANY}
#define NONE {0, 0}
/* clang-format on */

const pmk_portable_code pmk_armv7r_portable[PMK_PORTABLE_COUNT] = {CYCLES, INSTRUCTIONS,
                                                                   PREDICTED_BRANCHES, L1};
const pmk_portable_code pmk_armv8r_m_portable[PMK_PORTABLE_COUNT] = {CYCLES, INSTRUCTIONS,
                                                                     RETIRED_BRANCHES, L1};
const pmk_portable_code pmk_r82_portable[PMK_PORTABLE_COUNT] = {
    CYCLES, INSTRUCTIONS, RETIRED_BRANCHES, L1, NONE, TLBS};

/* The Cortex-A9 counts instructions only as they are renamed, with those that are thrown away. */
const pmk_portable_code pmk_a9_portable[PMK_PORTABLE_COUNT] = {CYCLES, NONE, PREDICTED_BRANCHES,
                                                               L1,     NONE, TLBS};
const pmk_portable_code pmk_a5_a8_portable[PMK_PORTABLE_COUNT] = {
    CYCLES, INSTRUCTIONS, PREDICTED_BRANCHES, L1, NONE, TLBS};
const pmk_portable_code pmk_arm_portable[PMK_PORTABLE_COUNT] = {
    CYCLES, INSTRUCTIONS, PREDICTED_BRANCHES, L1, L2, TLBS};
const pmk_portable_code pmk_armv8_2_portable[PMK_PORTABLE_COUNT] = {
    CYCLES, INSTRUCTIONS, RETIRED_BRANCHES, L1, L2, TLBS};
