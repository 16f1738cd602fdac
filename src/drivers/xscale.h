/* The monitor of the 80200 and other first-generation XScale cores, in coprocessor 14. */
#ifndef PMK_DRIVERS_XSCALE_H
#define PMK_DRIVERS_XSCALE_H

#include "core/unit.h"
#include "drivers/fields.h"

/* A type's identity is a main ID, of which the maker and the generation must match. */
extern const pmk_driver pmk_xscale_driver;
#define XSCALE_MAIN_ID PMK_REG(PMK_SPACE_ARM, PMK_ARM_REG(0, 0, 0))
#define XSCALE_MAIN_ID_FAMILY 0xFF00E000U

/* Counters 0 and 1 are PMN0 and PMN1, and counter 2 is CCNT. */
#define XSCALE_COUNTERS 0x7U
#define XSCALE_CYCLE_COUNTER 2U

#define XSCALE_PMNC PMK_REG(PMK_SPACE_CP14, PMK_ARM_REG(0, 0, 0))
#define XSCALE_CCNT PMK_REG(PMK_SPACE_CP14, PMK_ARM_REG(1, 0, 0))
#define XSCALE_PMN(n) PMK_REG(PMK_SPACE_CP14, PMK_ARM_REG(2 + (n), 0, 0))

#define XSCALE_PMNC_E 0x00000001U
#define XSCALE_PMNC_P 0x00000002U
#define XSCALE_PMNC_C 0x00000004U
#define XSCALE_PMNC_D 0x00000008U
#define XSCALE_PMNC_INTEN 0x00000070U /* a bit per counter */
#define XSCALE_PMNC_FLAG 0x00000700U  /* likewise; writing 1 clears */
#define XSCALE_PMNC_EVTCOUNT0 0x000FF000U
#define XSCALE_PMNC_EVTCOUNT1 0x0FF00000U

/* Neither of the last two is an event to the hardware. */
enum {
    XSCALE_INSTRUCTIONS = 0x07,
    XSCALE_CYCLES = 0xFE,
    XSCALE_PARKED = 0xFF
};

/* pmk_request.qualifiers[0] is laid out like PMNC, and holds D. */

#endif
