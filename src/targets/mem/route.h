/* Units whose registers are mapped from /dev/mem, a UIO device or a plain file. */
#ifndef PMK_TARGETS_MEM_ROUTE_H
#define PMK_TARGETS_MEM_ROUTE_H

#include "core/unit.h"
#include "hosted/problem.h"

typedef struct mem_device mem_device;

/* `path` is kept by pointer. An access that fails later is described in *fault. */
mem_device *mem_open(const char *path, pmk_problem *fault, pmk_problem *problem);

/* The same file as `path`? */
bool mem_is_at(const mem_device *mem, const char *path);

/* Where a unit's registers lie: `within` bytes into what mmap() gives for the offset `start`. A UIO
 * device takes only the starts of its maps; elsewhere `start` is the registers' own page. */
typedef struct mem_place {
    uint64_t start, within;
} mem_place;

/* Locks the registers against other processes until the close, maps them, and gives the unit its
 * route. unit->base is its address for messages. */
int mem_map(mem_device *mem, pmk_unit *unit, mem_place place, pmk_problem *problem);

/* Takes null. */
void mem_close(mem_device *mem);

#endif
