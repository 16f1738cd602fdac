/* doctor's checks. Each adds its findings to a diagnosis. */
#ifndef PMK_DOCTOR_CHECKS_H
#define PMK_DOCTOR_CHECKS_H

#include "doctor/findings.h"
#include "targets/target.h"

#define ICOUNT_FIX "start QEMU with -icount shift=0"

/* Identifies and tests each unit of an open target. Fails only if the target stops answering. */
int check_units(diagnosis *into, target *on, pmk_problem *problem);

/* The kernel's events, and the machine around them. `alone` if no --pmu unit stands beside them. */
int check_linux(diagnosis *into, bool alone, pmk_problem *problem);

/* What stands between this process and /dev/mem, judged without opening it. */
void check_dev_mem(diagnosis *into, enum severity if_barred);

#endif
