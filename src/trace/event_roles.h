/* What an event can tell about a late pass, going by its name. */
#ifndef PMK_TRACE_EVENT_ROLES_H
#define PMK_TRACE_EVENT_ROLES_H

#include "trace/trace.h"

enum event_role {
    ROLE_NONE,
    ROLE_CYCLES,
    ROLE_INSTRUCTIONS,
    ROLE_CACHE_MISSES,
    ROLE_TLB_MISSES,
    ROLE_BRANCH_MISSES
};

enum event_role event_role_of(const traced_event *event); /* none if it does not count */

/* The first, or event_count. */
size_t find_event_in_role(const trace *of, enum event_role role);

#endif
