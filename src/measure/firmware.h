/* The source of the records that running firmware publishes with PMK_LIVE(). They are cumulative.
 * It reads them from the target's memory, and a reading is pending until the firmware answers. */
#ifndef PMK_MEASURE_FIRMWARE_H
#define PMK_MEASURE_FIRMWARE_H

#include "measure/source.h"

/* Looks in --elf for live areas, and reaches no target. *made is null, with a result of 0, if
 * there is no --elf or the firmware does not use PMK_LIVE(). */
int firmware_source(source **made, const target_options *options, pmk_problem *problem);

/* How often the firmware was seen to start again. */
unsigned firmware_restarts(const source *firmware);

#endif
