/* The events that the kernel's interface names itself. */
#ifndef PMK_TARGETS_LINUX_LIB_BUILT_IN_H
#define PMK_TARGETS_LINUX_LIB_BUILT_IN_H

#include "targets/linux/lib/event.h"

typedef struct pmk_built_in {
    char name[32];
    enum pmk_linux_class class;
    uint32_t type;
    uint32_t config;
    const char *help;
} pmk_built_in;

/* Null past the last one. */
const pmk_built_in *pmk_built_in_at(size_t index);

/* By name, in any of perf's spellings; and by number. Null if there is none. */
const pmk_built_in *pmk_built_in_find(pmk_text name);
const pmk_built_in *pmk_built_in_of(uint32_t type, uint64_t config);

/* By perf's free spelling of a cache, an operation and a result, of which the last two may be left
 * out or swapped: L1-dcache-misses, LLC-miss-read. Null if it is none. */
const pmk_built_in *pmk_built_in_find_cache_event(pmk_text name);

/* Whether it is one of the cache events that only perf's scheme names, such as LLC-stores. */
bool pmk_built_in_is_cache_event(const pmk_built_in *event);

/* The type of a portable event for which the kernel has no generic one. */
#define PMK_NO_GENERIC UINT32_MAX

#endif
