#include "trace/event_roles.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The first row that fits is taken. One word is a whole name, and two are both parts of one. */
static const struct {
    const char *word, *other;
    enum event_role role;
} rows[] = {
    {"cycles", NULL, ROLE_CYCLES},
    {"cpu-cycles", NULL, ROLE_CYCLES},
    {"cpu_cycles", NULL, ROLE_CYCLES},
    {"instructions", NULL, ROLE_INSTRUCTIONS},
    {"inst_retired", NULL, ROLE_INSTRUCTIONS},
    {"stall", "", ROLE_NONE}, /* these count cycles, whatever they wait for */
    {"cycle", "", ROLE_NONE},
    {"tlb", "miss", ROLE_TLB_MISSES},
    {"tlb", "refill", ROLE_TLB_MISSES},
    {"br", "mis", ROLE_BRANCH_MISSES},
    {"cache", "miss", ROLE_CACHE_MISSES},
    {"cache", "refill", ROLE_CACHE_MISSES},
    {"l1", "miss", ROLE_CACHE_MISSES},
    {"l2", "miss", ROLE_CACHE_MISSES},
};

enum event_role event_role_of(const traced_event *event)
{
    if (event->status == PMK_UNAVAILABLE)
        return ROLE_NONE;
    if (event->is_cycles)
        return ROLE_CYCLES;
    char *bare = copy_text(event->name, strcspn(event->name, ":,"));
    size_t index = 0;
    while (index < PMK_LENGTH(rows) &&
           !(rows[index].other == NULL
                 ? strcasecmp(bare, rows[index].word) == 0
                 : strcasestr(bare, rows[index].word) && strcasestr(bare, rows[index].other)))
        index++;
    free(bare);
    return index < PMK_LENGTH(rows) ? rows[index].role : ROLE_NONE;
}

size_t find_event_in_role(const trace *of, enum event_role role)
{
    size_t event = 0;
    while (event < of->event_count && event_role_of(&of->events[event]) != role)
        event++;
    return event;
}
