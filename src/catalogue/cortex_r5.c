#include "catalogue/arm.h"

#define ANY PMK_ANY_COUNTER

static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {
    {0x11, ANY}, {0x08, ANY}, {0x12, ANY}, {0x10, ANY}, {0x01, ANY}, {0x04, ANY}, {0x03, ANY}};

PMK_ARM_CORE(cortex_r5, "cortex-r5", "Cortex-R5", 0x41C15, 3, ARM_CYCLE_EVENT, portable, 0x7FFDB,
             NULL);
