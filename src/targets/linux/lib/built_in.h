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

/* False past the last one. The first PMK_PORTABLE_COUNT are the portable events, in order. */
bool pmk_built_in_at(size_t index, pmk_built_in *event);

/* Its name as a constant, or null for one of the cache events, whose names are put together. */
const char *pmk_built_in_name(size_t index);

/* Takes perf's other spellings too. Returns the index, or -1. */
int pmk_built_in_find(pmk_text name, pmk_built_in *event);

/* The type of a portable event for which the kernel has no generic one. */
#define PMK_NO_GENERIC UINT32_MAX

#define PMK_CACHE_CONFIG(cache, operation, result)                                                 \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                       \
     PERF_COUNT_HW_CACHE_RESULT_##result << 16)

#endif
