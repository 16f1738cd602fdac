#include "ring/trace_set.h"

#include <stdlib.h>
#include <string.h>

#include "core/names.h"

static bool is_dead(const ring_view *ring, size_t event)
{
    return PMK_RING_UNPACK(ring->events[event].traits, 0) != 0;
}

bool trace_ring_counts_nothing(const ring_view *ring)
{
    size_t event = 0;
    while (event < ring->header.event_count && is_dead(ring, event))
        event++;
    return event == ring->header.event_count;
}

int trace_set_read(trace_set *into, const ring_view *ring, pmk_problem *problem)
{
    const pmk_ring *header = &ring->header;
    *into = (trace_set){.events = allocate(header->event_count, sizeof *into->events),
                        .event_count = header->event_count,
                        .clock_hz = ring_number(header->clock_hz),
                        .emulated = (header->flags & PMK_RING_EMULATED) != 0};
    for (size_t index = 0; index < into->event_count; index++) {
        trace_event *event = &into->events[index];
        if (ring_event_name(ring, index, &event->name, problem) != 0)
            return -1;
        event->is_dead = is_dead(ring, index);
        event->is_cycles = !event->is_dead && pmk_portable_index(pmk_text_of(event->name)) == 0;
        event->overhead = event->is_dead ? 0
                                         : (uint64_t)ring->events[index].overhead
                                               << trace_event_scale(ring, index);
    }
    if (ring_read_origin(ring, &into->chip, &into->build, problem) != 0)
        return -1;
    return ring->memory.confirm != NULL ? ring->memory.confirm(ring->memory.user, problem) : 0;
}

bool trace_set_has_same_events(const trace_set *one, const trace_set *other)
{
    bool same = one->event_count == other->event_count;
    for (size_t event = 0; same && event < one->event_count; event++)
        same = strcmp(one->events[event].name, other->events[event].name) == 0 &&
               one->events[event].is_dead == other->events[event].is_dead;
    return same;
}

void trace_set_free(trace_set *gone)
{
    for (size_t event = 0; event < gone->event_count; event++)
        free(gone->events[event].name);
    free(gone->events);
    free(gone->chip);
    free(gone->build);
}
