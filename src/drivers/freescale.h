/* The design that the e500 core's monitor and the QorIQ device monitor share: one global control
 * register, and two local ones per counter. Their event numbers are unrelated. */
#ifndef PMK_DRIVERS_FREESCALE_H
#define PMK_DRIVERS_FREESCALE_H

#include "drivers/powerpc.h"

#define FSL_PMGC0_FAC 0x80000000U
#define FSL_PMGC0_PMIE 0x40000000U
#define FSL_PMGC0_FCECE 0x20000000U

#define FSL_PMLCA_FC 0x80000000U
#define FSL_PMLCA_CE 0x04000000U
#define FSL_PMLCA_EVENT 0x007F0000U

#define FSL_PMLCB_MULTIPLIER 0x00000700U /* the e500's THRESHMUL, the device's TBMULT */
#define FSL_PMLCB_THRESHOLD 0x0000003FU

/* Words of pmk_request.qualifiers: bits for PMLCb, bits for PMLCa, and POWERPC_ASK_*. */
enum {
    FSL_WORD_B,
    FSL_WORD_A,
    FSL_WORD_ASKS
};

typedef struct fsl_layout {
    pmk_reg global, local_a, local_b, count; /* counter 0's */
    uint8_t stride;
    uint8_t first_carry; /* the event that counts counter 0's carries */
    uint8_t cycles;      /* an event for the known-answer check, or 0 */
    uint8_t clock;       /* the mask of a counter that has no event field and is never zeroed */
} fsl_layout;

/* pmk_unit.state. The last is the including driver's own. */
enum {
    FSL_FOUND_GLOBAL,
    FSL_PROBED_GLOBAL,
    FSL_PARKED,  /* counters that only FAC held back, and that we froze */
    FSL_MUTED,   /* idle counters whose CE we cleared */
    FSL_SAVED,   /* counters whose slot has their old registers */
    FSL_STARTED, /* those whose programming finished */
    FSL_HAS_GLOBAL,
    FSL_OWN_STATE
};

/* pmk_slot.saved, for the low half; a chain's high half follows. */
enum {
    FSL_SAVED_A,
    FSL_SAVED_B,
    FSL_SAVED_COUNT,
    FSL_SAVED_PER_COUNTER
};

/* The parts of a driver, as in pmk_driver. pmk_fsl_probe() wants unit->counters set. */
void pmk_fsl_probe(pmk_unit *unit, const fsl_layout *layout);
void pmk_fsl_plan_width(pmk_slot *slot, bool may_interrupt);
int pmk_fsl_acquire(pmk_unit *unit, const fsl_layout *layout);
int pmk_fsl_program(pmk_slot *slot, const fsl_layout *layout);
uint64_t pmk_fsl_read(pmk_slot *slot, const fsl_layout *layout);
int pmk_fsl_status(pmk_unit *unit, const fsl_layout *layout, uint32_t counters, uint32_t *wrapped);
void pmk_fsl_release(pmk_unit *unit, const fsl_layout *layout);

/* Returns false if it left the counters alone. */
bool pmk_fsl_restore(pmk_slot *slot, const fsl_layout *layout);

#endif
