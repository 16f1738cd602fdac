#include "measure/tracing.h"

#include <stdlib.h>

#include "measure/ring_source.h"
#include "os/lib/clock.h"

#define WAITING_POLL_NS (20 * PMK_NS_PER_MS)
/* Firmware may fall silent after an overrun, before the last few entries have frozen its ring. */
#define SILENCE_NS PMK_NS_PER_SECOND

typedef struct tracing {
    ring_source ring;
    enum trace_mode mode;
    bool found_frozen;
    uint64_t looks;
    uint32_t first_head;
    bool has_moved;
    uint64_t overran_ns; /* when the ring was first seen about to freeze, or 0 */
} tracing;

static enum step thaw(tracing *self, pmk_problem *problem)
{
    return ring_probe_thaw(&self->ring.probe, problem) == 0 ? STEP_OK : STEP_FAILED;
}

static enum step stream(tracing *self, pmk_problem *problem)
{
    ring_probe *probe = &self->ring.probe;
    enum step step = ring_source_drain(&self->ring, problem);
    self->found_frozen = ring_is_frozen(&probe->view.header);
    bool has_all = probe->cursor.has_tail && probe->cursor.tail == probe->view.header.head;
    return step == STEP_OK && self->found_frozen && has_all ? thaw(self, problem) : step;
}

static enum step await_freeze(tracing *self, bool is_last, pmk_problem *problem)
{
    ring_probe *probe = &self->ring.probe;
    const pmk_ring *header = &probe->view.header;
    bool is_stopping = header->stop != PMK_RING_RUNS;
    self->ring.base.poll_ns = WAITING_POLL_NS;
    if (self->mode == TRACE_UNTIL_FROZEN_AGAIN && !is_last) {
        enum step step = ring_is_frozen(header) ? thaw(self, problem) : STEP_OK;
        if (step == STEP_OK && (ring_is_frozen(header) || !is_stopping))
            self->mode = TRACE_UNTIL_FROZEN;
        return step;
    }
    if (!is_stopping || self->overran_ns == 0)
        self->overran_ns = is_stopping ? pmk_now_ns() : 0;
    bool is_due =
        ring_is_frozen(header) || (is_stopping && pmk_now_ns() - self->overran_ns > SILENCE_NS);
    if (!is_due && !is_last)
        return STEP_OK;
    enum step step = ring_source_drain(&self->ring, problem);
    bool has_all = probe->cursor.has_tail && probe->cursor.tail == header->head;
    self->found_frozen = step == STEP_OK && is_stopping && has_all;
    return self->found_frozen ? STEP_FINISHED : step;
}

static void note_head(tracing *self)
{
    const ring_probe *probe = &self->ring.probe;
    if (self->looks++ == 0)
        self->first_head = probe->view.header.head;
    self->has_moved |= probe->saw_start || probe->view.header.head != self->first_head;
}

/* Before any wait, since a set that counts nothing never overruns. */
static enum step require_counts(ring_view *ring, pmk_problem *problem)
{
    if (ring_read_events(ring, problem) != 0)
        return STEP_FAILED;
    if (!trace_ring_counts_nothing(ring))
        return STEP_OK;
    pmk_describe(problem, PMK_FAILED, TRACE_COUNTS_NOTHING);
    return STEP_BROKEN;
}

static enum step advance(tracing *self, bool is_last, pmk_problem *problem)
{
    if (self->mode != TRACE_STREAM && self->found_frozen)
        return STEP_FINISHED;
    enum step step = ring_source_look(&self->ring, problem);
    if (step == STEP_OK && self->looks == 0)
        step = require_counts(&self->ring.probe.view, problem);
    if (step != STEP_OK)
        return step;
    note_head(self);
    return self->mode == TRACE_STREAM ? stream(self, problem)
                                      : await_freeze(self, is_last, problem);
}

static enum step poll(source *base, uint64_t until_ns, pmk_problem *problem)
{
    enum step step = advance((tracing *)base, false, problem);
    (void)until_ns;
    return step == STEP_PENDING ? STEP_OK : step;
}

static enum step read_entries(source *base, enum ending ending, pmk_problem *problem)
{
    enum step step = advance((tracing *)base, ending != GOING_ON, problem);
    return step == STEP_FINISHED ? STEP_OK : step;
}

source *tracing_source(target *on, enum trace_mode mode, trace_reader *reader, pmk_problem *problem)
{
    static const source_type type = {.start = ring_source_start,
                                     .stop = ring_source_stop,
                                     .read = read_entries,
                                     .poll = poll,
                                     .release = ring_source_release,
                                     .awaited = "the firmware to reach PMK_TRACE"};
    tracing *self = allocate(1, sizeof *self);
    if (ring_source_make(&self->ring, on, PMK_TRACE_SYMBOL, "PMK_TRACE(set, 4096)",
                         trace_reader_sink(reader), problem) != 0) {
        free(self);
        return NULL;
    }
    self->ring.base.type = &type;
    self->ring.probe.mark |= mode == TRACE_STREAM ? PMK_RING_STREAMING : 0;
    self->mode = mode;
    return &self->ring.base;
}

bool tracing_saw_no_entry(const source *base)
{
    const tracing *self = (const tracing *)base;
    return self->looks > 1 && !self->has_moved && !self->found_frozen;
}

bool tracing_found_frozen(const source *base)
{
    return ((const tracing *)base)->found_frozen;
}
