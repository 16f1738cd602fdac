#include "core/load_history.h"

#include "core/writer.h"

unsigned pmk_load_share(uint64_t busy, uint64_t total)
{
    uint64_t rest;
    if (busy == 0 || busy >= total)
        return busy == 0 ? 0 : PMK_LOAD_FULL;
    for (; total >> 48 != 0; total >>= 1)
        busy >>= 1;
    return (unsigned)pmk_divide(busy * PMK_LOAD_FULL + total / 2, total, &rest);
}

void pmk_load_history_add(pmk_load_history *history, unsigned load)
{
    history->loads[history->next++] = (uint16_t)load;
    if (history->next == history->capacity)
        history->next = 0;
    if (history->filled < history->capacity)
        history->filled++;
}

unsigned pmk_load_history_at(const pmk_load_history *history, unsigned age)
{
    unsigned after = history->next > age ? history->next : history->next + history->capacity;
    return history->loads[after - age - 1];
}

void pmk_load_history_sum_up(const pmk_load_history *history, pmk_load_stats *stats)
{
    uint64_t sum = 0;
    stats->windows = history->filled;
    stats->last = stats->min = stats->max = pmk_load_history_at(history, 0);
    for (unsigned index = 0; index < history->filled; index++) {
        unsigned load = history->loads[index];
        sum += load;
        stats->min = load < stats->min ? load : stats->min;
        stats->max = load > stats->max ? load : stats->max;
    }
    stats->mean = pmk_load_share(sum, (uint64_t)history->filled * PMK_LOAD_FULL);
}
