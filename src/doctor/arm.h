/* The switches in front of an Arm unit: its lock, TRCENA, debug authentication and security. */
#ifndef PMK_DOCTOR_ARM_H
#define PMK_DOCTOR_ARM_H

#include "core/unit.h"
#include "doctor/findings.h"

/* What an Arm unit's own registers say may keep it from counting. */
typedef struct arm_gates {
    bool locked;
    bool trace_off;             /* DEMCR.TRCENA is clear */
    bool debug_off, secure_off; /* non-invasive debug, outside and inside the secure state */
    bool cycles_off_in_secure;  /* DWT_CTRL.CYCDISS */
    bool may_be_secure;         /* the core can have a secure state */
    bool cycles_running;
} arm_gates;

/* These only read. A register that the server refuses reads as 0, which claims nothing. */
void read_dwt_gates(pmk_unit *unit, arm_gates *gates);
void read_pmu_gates(pmk_unit *unit, arm_gates *gates);

/* `cause` is what the self-test returned. */
void explain_arm_gates(diagnosis *into, const pmk_unit *unit, const arm_gates *gates, int cause);

#endif
