/* Units that are mapped into this process. The Linux target reaches those of --pmu so too. */
#ifndef PMK_TARGETS_MEM_TARGET_H
#define PMK_TARGETS_MEM_TARGET_H

#include "targets/mem/route.h"
#include "targets/target.h"

/* What target->link points to, or begins with. */
typedef struct mem_link {
    char *path;
    mem_device *mem; /* null until the first unit is mapped */
    bool physical;
} mem_link;

/* As in target_scheme. */
int mem_map_unit(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem);
int mem_detach(target *self, pmk_problem *problem);

#endif
