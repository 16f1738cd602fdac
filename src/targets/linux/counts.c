#include "targets/linux/counts.h"

#ifdef PMK_WITH_LINUX

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "targets/linux/lib/reading.h"

/* Null where the id is how it was typed. */
static char *id_of(const pmk_linux_event *event, const char *typed)
{
    size_t size = 2 * event->naming.spec.whole.length + 256;
    char *id = allocate(size, 1);
    pmk_buffer written;
    pmk_linux_write_id(pmk_buffer_start(&written, id, size), &event->naming);
    if (!written.writer.failed && strcmp(id, typed) != 0)
        return id;
    free(id);
    return NULL;
}

static char *pmu_of(const pmk_linux_event *event)
{
    const pmk_linux_pmu *pmu = event->code_count > 0 ? event->codes->pmu : NULL;
    if (pmu == NULL && event->code_count > 0 && event->class != PMK_LINUX_HARDWARE)
        return copy_string(event->codes->type == PERF_TYPE_TRACEPOINT   ? "tracepoint"
                           : event->codes->type == PERF_TYPE_BREAKPOINT ? "breakpoint"
                                                                        : "software");
    if (pmu == NULL || event->code_count == 1)
        return copy_string(pmu != NULL ? pmu->name : NULL);
    pmk_text family = pmu->role == PMK_PMU_CORE ? pmk_text_of("cpu") : pmk_linux_family_of(pmu);
    const pmk_linux_pmu *last = event->codes[event->code_count - 1].pmu;
    if (pmu->role != PMK_PMU_CORE && !pmk_same_text(family, pmk_linux_family_of(last)))
        family = event->naming.spec.unit;
    return copy_text(family.at, family.length);
}

count *linux_add_count(record *into, const pmk_linux_event *event)
{
    pmk_text label = pmk_spec_label(&event->naming.spec);
    count *added = record_add_count(into, label.at, label.length);
    added->id = id_of(event, added->event);
    added->pmu = pmu_of(event);
    added->unit = *event->naming.unit != '\0' ? copy_string(event->naming.unit) : NULL;
    added->scale = event->scale;
    return added;
}

static status_reason reason_of_loss(const pmk_linux_counter *counter, char room[SENTENCE_SIZE])
{
    int detail = counter->loss_detail;
    switch (counter->loss) {
    case PMK_LOSS_NEW_THREADS:
        return reason_code(WHY(THREADS_KEPT_STARTING));
    case PMK_LOSS_UNREADABLE:
        return reason_code(WHY(COUNTER_REMOVED));
    case PMK_LOSS_EVICTED:
        return reason_code(WHY(PINNED_EVICTED));
    case PMK_LOSS_BACKWARDS:
        return reason_code(WHY(COUNTED_BACKWARDS));
    case PMK_LOSS_CPU_OFFLINE:
        snprintf(room, SENTENCE_SIZE, "CPU %d went offline, and was not counted from then on",
                 detail);
        break;
    case PMK_LOSS_CPU_ONLINE:
        snprintf(room, SENTENCE_SIZE, "CPU %d came online, and is not counted", detail);
        break;
    case PMK_LOSS_NOT_STARTED:
        snprintf(room, SENTENCE_SIZE, "a counter would not start: %s", strerror(detail));
        break;
    default:
        snprintf(room, SENTENCE_SIZE, "part of it is missing: %s", counter->event.refusal.text);
    }
    return (status_reason){.code = PMK_WHY(PART_MISSING), .text = room};
}

static bool is_unproven(const pmk_linux_counter *counter)
{
    bool unproven = false;
    for (size_t code = 0; code < counter->event.code_count; code++)
        unproven |= counter->event.codes[code].unproven;
    return unproven && !counter->has_counted;
}

static void add_sample(count *into, const pmk_linux_counter *counter, const pmk_linux_sum *sum)
{
    bool may_be_elsewhere = counter->event.some_cores && counter->descriptors->task > 0;
    char room[SENTENCE_SIZE];
    if (counter->loss == PMK_LOSS_EVICTED && sum->running_ns == 0)
        count_degrade(into, PMK_UNAVAILABLE, reason_code(WHY(PINNED_EVICTED)));
    else if (sum->overflowed)
        count_degrade(into, PMK_UNAVAILABLE, reason_code(WHY(COUNT_TOO_LARGE)));
    else if (sum->multiplexed && sum->running_ns == 0)
        count_degrade(
            into, PMK_UNAVAILABLE,
            reason_code(may_be_elsewhere ? WHY(NEVER_ON_ITS_CORE) : WHY(NEVER_SCHEDULED)));
    else if (counter->loss != PMK_LOSS_NONE)
        count_add_sample(into, sum->value, PMK_SUSPECT, reason_of_loss(counter, room));
    else if (sum->multiplexed && may_be_elsewhere)
        count_add_sample(into, sum->value, PMK_SUSPECT, reason_code(WHY(PARTLY_ON_ITS_CORE)));
    else if (is_unproven(counter) && sum->running_ns > 0)
        count_add_sample(into, sum->value, PMK_SUSPECT, reason_code(WHY(UNPROVEN_CODE)));
    else
        count_add_sample(into, sum->value, sum->multiplexed ? PMK_ESTIMATED : PMK_OK, NO_REASON);
}

void linux_fill_count(count *into, const pmk_linux_counter *counter)
{
    const pmk_linux_event *event = &counter->event;
    if (counter->descriptor_count == 0) {
        count_degrade(into, PMK_UNAVAILABLE,
                      (status_reason){.code = event->refusal.code, .text = event->refusal.text});
        return;
    }
    uint64_t *parts = allocate(event->code_count, sizeof *parts);
    pmk_linux_sum sum = pmk_linux_counter_sum(counter, parts);
    add_sample(into, counter, &sum);
    into->coverage = sum.multiplexed ? (double)sum.running_ns / (double)sum.enabled_ns : 1;
    if (counter->loss == PMK_LOSS_EVICTED && sum.running_ns == 0)
        into->coverage = 0;
    into->running_ns = sum.running_ns;
    for (size_t code = 0; event->code_count > 1 && code < event->code_count; code++) {
        if (into->numbers.status != PMK_UNAVAILABLE)
            count_add_part(into, event->codes[code].pmu->name, parts[code]);
    }
    free(parts);
}

#endif
