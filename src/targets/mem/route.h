/* Units whose registers are mapped from /dev/mem, a UIO device or a plain file. */
#ifndef PMK_TARGETS_MEM_ROUTE_H
#define PMK_TARGETS_MEM_ROUTE_H

#include "core/unit.h"
#include "hosted/problem.h"

typedef struct pmk_mem pmk_mem;

/* `path` is kept by pointer. An access that fails later is described in *fault. */
pmk_mem *pmk_mem_open(const char *path, pmk_problem *fault, pmk_problem *problem);

/* The same file as `path`? */
bool pmk_mem_is(const pmk_mem *mem, const char *path);

/* Where a unit's registers lie: `within` bytes into what mmap() gives for the offset `start`. A UIO
 * device takes only the starts of its maps; elsewhere `start` is the registers' own page. */
typedef struct pmk_mem_place {
    uint64_t start, within;
} pmk_mem_place;

/* Locks the registers against other processes until the close, maps them, and gives the unit its
 * route. unit->base is its address for messages. */
int pmk_mem_map(pmk_mem *mem, pmk_unit *unit, pmk_mem_place place, pmk_problem *problem);

/* Takes null. */
void pmk_mem_close(pmk_mem *mem);

#endif
