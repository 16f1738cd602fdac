/* From the kernel's values and times to one count with its status. */
#include <string.h>

#include "os/lib/clock.h"
#include "targets/linux/lib/counters.h"
#include "targets/linux/lib/kernel.h"

#define CLOCK_SLACK_NS (20 * PMK_NS_PER_MS)

/* What a tally's counters did since they were last read. */
typedef struct progress {
    uint64_t enabled_ns, running_ns;
    uint64_t blind_ns; /* enabled on tasks or CPUs where it never got a counter */
    bool shared;
    bool too_large;
} progress;

static void doubt_cpu(pmk_linux_tally *tally, int cpu)
{
    pmk_linux_tally_doubt(tally, "CPU %d went offline, and was not counted from then on", cpu);
}

void pmk_linux_counters_check(pmk_linux_counters *self)
{
    pmk_cpu_list now;
    if (self->command != 0 || self->pids != NULL)
        return;
    pmk_cpu_list_online(&now);
    if (memcmp(&now, &self->online, sizeof now) == 0)
        return;
    for (int cpu = 0; cpu < PMK_MOST_CPUS; cpu++) {
        bool online = pmk_cpu_list_has(&now, cpu);
        if (online == pmk_cpu_list_has(&self->chosen, cpu) || (online && self->cpus != NULL))
            continue;
        for (size_t index = 0; index < self->tally_count; index++) {
            pmk_linux_tally *tally = &self->tallies[index];
            /* The kernel moves a system unit's counters to another CPU. */
            if (!tally->event.whole_system && online)
                pmk_linux_tally_doubt(tally, "CPU %d came online, and is not counted", cpu);
            else if (!tally->event.whole_system)
                doubt_cpu(tally, cpu);
        }
    }
    self->online = now;
}

/* Gives the change in value, enabled time and running time. */
static void advance(pmk_linux_tally *tally, pmk_linux_counter *counter, uint64_t change[3])
{
    uint64_t words[3];
    uint64_t before = counter->cpu >= 0 ? pmk_now_ns() : 0;
    memset(change, 0, sizeof words);
    if (pmk_kernel_read(counter->descriptor, words, 3) != (ssize_t)sizeof words) {
        pmk_linux_tally_doubt(tally, "the kernel took a counter away: was its unit removed?");
        return;
    }
    if (words[0] < counter->value)
        pmk_linux_tally_doubt(tally, "the kernel's count went backwards: its driver is at fault");
    else
        change[0] = words[0] - counter->value;
    change[1] = words[1] > counter->enabled_ns ? words[1] - counter->enabled_ns : 0;
    change[2] = words[2] > counter->running_ns ? words[2] - counter->running_ns : 0;
    counter->value = words[0];
    counter->enabled_ns = words[1];
    counter->running_ns = words[2];
    if (counter->cpu < 0)
        return;
    /* A CPU that is back by now shows only in this: its counters stopped for good. */
    uint64_t passed = before - counter->read_at_ns;
    if (!tally->event.whole_system && change[1] + passed / 16 + CLOCK_SLACK_NS < passed)
        doubt_cpu(tally, counter->cpu);
    counter->read_at_ns = pmk_now_ns();
}

static uint64_t stretch(uint64_t value, uint64_t whole, uint64_t part, progress *sums)
{
    long double scaled = (long double)value * (long double)whole / (long double)part + 0.5L;
    sums->too_large |= scaled >= 0x1p64L;
    return scaled < 0x1p64L ? (uint64_t)scaled : 0;
}

/* Reads the counters that share one stretch of time: a task's, one for each kind of core, or a
 * single one on a CPU. Returns how many those were. */
static size_t read_place(pmk_linux_tally *tally, size_t first, uint64_t *parts, progress *sums)
{
    enum {
        MOST_KINDS = 16
    };
    pmk_linux_counter *counters = &tally->counters[first];
    uint64_t changes[MOST_KINDS][3];
    uint64_t enabled = UINT64_MAX;
    uint64_t running = 0;
    size_t count = 0;
    do {
        advance(tally, &counters[count], changes[count]);
        enabled = changes[count][1] < enabled ? changes[count][1] : enabled;
        running += changes[count++][2];
    } while (first + count < tally->counter_count && count < MOST_KINDS && counters->task > 0 &&
             counters[count].task == counters->task);
    /* Kinds of core are read one after another, so their times never add up exactly. */
    bool shared = running + (count > 1 ? enabled / 1024 : 0) < enabled;
    /* Time on a core that lacks the event says nothing of how often it would have happened. */
    bool lacking = counters->task > 0 && (tally->event.some_cores || tally->refusal != NULL);
    for (size_t index = 0; index < count; index++) {
        uint64_t value = changes[index][0];
        if (shared && running > 0 && !lacking)
            value = stretch(value, enabled, running, sums);
        sums->too_large |= (parts[counters[index].code] += value) < value;
    }
    sums->enabled_ns += enabled;
    sums->running_ns += shared ? running : enabled;
    sums->blind_ns += running == 0 && !lacking ? enabled : 0;
    sums->shared |= shared;
    return count;
}

static void judge(const pmk_linux_tally *tally, const progress *sums, pmk_linux_reading *reading)
{
    const pmk_linux_event *event = &tally->event;
    bool unproven = false;
    for (size_t code = 0; code < event->code_count; code++)
        unproven |= event->codes[code].unproven;
    bool elsewhere = event->some_cores && tally->counters->task > 0;
    reading->status = PMK_UNAVAILABLE;
    if (sums->too_large) {
        reading->reason = "the count passes 2^64 - 1: count for a shorter time";
    } else if (sums->shared && sums->running_ns == 0) {
        reading->reason = elsewhere ? "the task never ran on the kind of core that has this event"
                                    : "it never got a counter: count fewer events at once, or for "
                                      "longer";
    } else if (tally->doubt != NULL) {
        reading->status = PMK_SUSPECT;
        reading->reason = tally->doubt;
    } else if (sums->shared && elsewhere) {
        reading->status = PMK_SUSPECT;
        reading->reason = "part of the time went uncounted, on another kind of core or waiting for "
                          "a counter: pin the task with taskset";
    } else if (unproven && !tally->has_moved && sums->running_ns > 0) {
        reading->status = PMK_SUSPECT;
        reading->reason = "read 0, as any code that this CPU lacks would: check it on a workload "
                          "where it must occur";
    } else {
        reading->status = sums->shared ? PMK_ESTIMATED : PMK_OK;
    }
}

void pmk_linux_tally_read(pmk_linux_tally *tally, pmk_linux_reading *reading, uint64_t *parts)
{
    progress sums = {0};
    *reading = (pmk_linux_reading){.coverage = 1, .status = PMK_UNAVAILABLE};
    if (tally->counter_count == 0) {
        reading->reason = tally->event.code_count == 0 ? tally->event.absence
                          : tally->refusal != NULL     ? tally->refusal
                                                   : "its unit counts on none of those CPUs, or "
                                                     "the process has ended";
        return;
    }
    memset(parts, 0, tally->event.code_count * sizeof *parts);
    for (size_t first = 0; first < tally->counter_count;)
        first += read_place(tally, first, parts, &sums);
    for (size_t code = 0; code < tally->event.code_count; code++) {
        if (sums.blind_ns > 0 && sums.blind_ns < sums.enabled_ns)
            parts[code] =
                stretch(parts[code], sums.enabled_ns, sums.enabled_ns - sums.blind_ns, &sums);
        sums.too_large |= (reading->value += parts[code]) < parts[code];
    }
    tally->has_moved |= reading->value != 0;
    reading->running_ns = sums.running_ns;
    if (sums.shared)
        reading->coverage = (double)sums.running_ns / (double)sums.enabled_ns;
    judge(tally, &sums, reading);
}
