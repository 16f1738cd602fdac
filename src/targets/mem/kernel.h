/* What Linux's /proc and /sys say about physical memory. Where those files are missing, nothing
 * is refused. PMUKIT_SYSROOT puts another tree in place of /dev/mem, /proc and /sys. */
#ifndef PMK_TARGETS_MEM_KERNEL_H
#define PMK_TARGETS_MEM_KERNEL_H

#include "core/names.h"
#include "targets/mem/route.h"
#include "util/util.h"

/* The caller frees it. */
char *physical_memory_path(void);

/* Refuses a unit whose unit->base, a physical address, is RAM or belongs to a driver. */
int check_unowned(const pmk_unit *unit, pmk_problem *problem);

/* If `path` is a UIO device, finds the unit in its maps and returns 1, or -1. Otherwise 0.
 * unit->base may be physical or count from the first map's page, and is made physical. */
int find_in_uio(const char *path, pmk_unit *unit, mem_place *place, pmk_problem *problem);

#endif
