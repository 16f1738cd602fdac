/* doctor's checks. Each adds its findings to a diagnosis. */
#ifndef PMK_DOCTOR_CHECKS_H
#define PMK_DOCTOR_CHECKS_H

#include "doctor/findings.h"
#include "targets/target.h"

#define ICOUNT_FIX "start QEMU with -icount shift=0"

/* Identifies and tests each unit of an open target. Fails only if the target stops answering. */
int check_units(diagnosis *into, target *on, pmk_problem *problem);

/* What an Arm unit's own registers say may keep it from counting. Reads only. */
typedef struct arm_gates {
    bool locked;
    bool trace_off;             /* DEMCR.TRCENA is clear */
    bool debug_off, secure_off; /* non-invasive debug, outside and inside the secure state */
    bool cycles_off_in_secure;  /* DWT_CTRL.CYCDISS */
    bool may_be_secure;         /* the core can have a secure state */
    bool cycles_running;
} arm_gates;

arm_gates read_arm_gates(pmk_unit *unit);

/* `cause` is what the self-test returned. */
void explain_arm_gates(diagnosis *into, const pmk_unit *unit, const arm_gates *gates, int cause);

/* The kernel's events, and the machine around them. `alone` if no --pmu unit stands beside them. */
int check_linux(diagnosis *into, bool alone, pmk_problem *problem);

/* What stands between this process and /dev/mem, judged without opening it. */
void check_dev_mem(diagnosis *into, enum severity if_barred);

#endif
