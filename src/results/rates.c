#include "results/rates.h"

#include <string.h>

bool count_is_event(const count *of, const char *name)
{
    const char *id = count_id(of);
    return count_has_value(of) && pmk_same_name((pmk_text){id, strcspn(id, ":")}, name);
}

bool count_is_clock(const count *of)
{
    return count_is_event(of, "task-clock") || count_is_event(of, "cpu-clock");
}

enum rate_kind count_rate(const record *in, const count *of, double *rate)
{
    double clock_ns = 0;
    if (!count_has_value(of) || of->numbers.status >= PMK_SUSPECT)
        return RATE_NONE;
    if (count_is_clock(of) && in->elapsed_ns > 0) {
        *rate = (double)of->numbers.value / (double)in->elapsed_ns;
        return RATE_CPUS;
    }
    for (size_t index = 0; clock_ns == 0 && index < in->count_count; index++) {
        const count *other = &in->counts[index];
        if (count_is_clock(other) && other->numbers.status < PMK_SUSPECT)
            clock_ns = count_mean(other);
    }
    if (clock_ns == 0 || of->unit != NULL || count_is_clock(of))
        return RATE_NONE;
    bool is_cycles = count_is_event(of, "cycles");
    *rate = count_mean(of) / clock_ns * (is_cycles ? 1 : 1e9);
    return is_cycles ? RATE_GIGAHERTZ : RATE_PER_SECOND;
}
