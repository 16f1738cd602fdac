/* A route that reaches no hardware. It answers as an idle unit would, and lists the accesses. */
#ifndef PMK_OFFLINE_RECORDER_H
#define PMK_OFFLINE_RECORDER_H

#include "core/unit.h"

typedef struct recorded_access {
    const pmk_unit *unit;
    pmk_reg reg;
    bool write;
    uint64_t value;
    uint64_t before;   /* what the register held */
    unsigned selected; /* the counter that Arm's PMSELR put behind the register, or 0 */
} recorded_access;

/* A unit's link. One serves any number of units. Zeroed, it is empty. */
typedef struct recorder {
    recorded_access *accesses;
    size_t count;
    struct recorder_cell *cells; /* the registers that were touched */
    size_t cell_count;
} recorder;

extern const pmk_route recorder_route;

void recorder_free(recorder *gone);

#endif
