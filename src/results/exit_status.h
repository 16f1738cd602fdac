/* How a command that pmukit ran has ended, as records and profiles keep it. */
#ifndef PMK_RESULTS_EXIT_STATUS_H
#define PMK_RESULTS_EXIT_STATUS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct exit_status {
    bool is_known;
    uint64_t value;
} exit_status;

/* Keeps the highest, so that pooling hides no failure. */
static inline void exit_status_merge(exit_status *into, exit_status from)
{
    if (from.is_known && from.value >= into->value)
        *into = from;
}

#endif
