/* Finding cores and their PMUs by walking CoreSight ROM tables. Reads only. */
#ifndef PMK_TARGETS_ROM_TABLE_H
#define PMK_TARGETS_ROM_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hosted/problem.h"

/* Reads `count` 32-bit registers on the debug bus. Returns 0; ROM_FAULT if that address gave a bus
 * error, as a powered-down component does; or -1 if the connection is lost. */
enum {
    ROM_FAULT = 1
};
typedef int (*rom_read)(void *user, uint64_t address, uint32_t *words, size_t count);

enum {
    ROM_MOST_CORES = 64
};

typedef struct rom_core {
    uint64_t debug, pmu;
    bool has_debug, has_pmu;
} rom_core;

typedef struct rom_contents {
    rom_core cores[ROM_MOST_CORES]; /* in the order of the tables; lone PMUs come last */
    size_t count, pmu_count;
    size_t unreadable; /* components that faulted */
} rom_contents;

enum {
    ROM_LOST = -3, /* `read` returned -1 */
    ROM_UNREADABLE,
    ROM_NO_COMPONENT,
    ROM_TABLE = 1,
    ROM_CORESIGHT = 9
};

/* The class in the ID registers of the component at `address`, or one of the negative values. */
int rom_class_at(rom_read read, void *user, uint64_t address);

/* Walks the table at `address` and those below it. Returns 0, also if there is no table, or -1 if
 * `read` did. */
int rom_walk(rom_read read, void *user, uint64_t address, rom_contents *contents);

/* Among the cores that have a PMU, of which there must be one, that at the position --core gave. */
const rom_core *rom_choose_pmu(const rom_contents *contents, uint64_t position,
                               pmk_problem *problem);

#endif
