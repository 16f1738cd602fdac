/* The PMU files of Arm's machine-readable data (github.com/ARM-software/data, folder pmu). */
#ifndef PMK_EVENTS_ARM_JSON_H
#define PMK_EVENTS_ARM_JSON_H

#include "util/util.h"

/* Takes terminated UTF-8 whose lines end in '\n'. After a failure, *line is the line at fault. */
int read_arm_events(const char *text, unsigned *line, pmk_problem *problem);

#endif
