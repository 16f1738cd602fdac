#include "measure/counters.h"

#include <assert.h>

#include "os/lib/clock.h"

typedef struct counters {
    source base;
    meter_request request;
    meter *running;
    uint64_t since_ns; /* where the next reading begins */
} counters;

static int start(source *base, pmk_problem *problem)
{
    counters *self = (counters *)base;
    if (self->request.events.count == 0)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "name what to count with -e or -M: pmukit list shows the choice");
    self->running = base->on->scheme->counters->open(base->on, &self->request, problem);
    self->request.quiet = true;
    if (self->running == NULL)
        return -1;
    base->read_ns = self->since_ns = self->running->started_ns;
    base->poll_ns = self->running->poll_ns;
    return 0;
}

static int stop(source *base, pmk_problem *problem)
{
    counters *self = (counters *)base;
    meter *running = self->running;
    self->running = NULL;
    return running->close(running, problem);
}

static bool needs_restart(const counters *self, const record *reading)
{
    /* A kernel's counters follow a command from its exec, and cannot join it again. */
    if (self->request.command != NULL && self->base.on->scheme->has_processes)
        return false;
    for (size_t index = 0; index < reading->count_count; index++) {
        if (reading->counts[index].numbers.reason == PMK_WHY(STATE_LOST))
            return true;
    }
    return false;
}

static enum step read_counts(source *base, enum ending ending, pmk_problem *problem)
{
    counters *self = (counters *)base;
    record reading;
    (void)ending;
    record_start(&reading, "interval", NULL);
    if (self->running->read(self->running, &reading, problem) != 0) {
        record_free(&reading);
        return STEP_FAILED;
    }
    assert(base->read_ns >= self->since_ns);
    /* Never 0, which rates are divided by. */
    if (reading.elapsed_ns == 0)
        reading.elapsed_ns = base->read_ns - self->since_ns + (base->read_ns == self->since_ns);
    self->since_ns = base->read_ns;
    enum step step = needs_restart(self, &reading) ? STEP_STATE_LOST : STEP_OK;
    record_list_free(&base->records);
    if (self->running->split != NULL)
        self->running->split(self->running, &base->records);
    for (size_t index = 0; index < base->records.count; index++)
        base->records.items[index].elapsed_ns = reading.elapsed_ns;
    if (base->records.count == 0)
        record_list_take(&base->records, &reading);
    record_free(&reading);
    return step;
}

static enum step poll_counts(source *base, uint64_t until_ns, pmk_problem *problem)
{
    meter *running = ((counters *)base)->running;
    (void)until_ns;
    return running->poll(running, problem) == 0 ? STEP_OK : STEP_FAILED;
}

static void release(source *base)
{
    event_list_free(&((counters *)base)->request.events);
}

source *counters_source(const meter_request *request)
{
    static const source_type type = {
        .start = start, .stop = stop, .read = read_counts, .poll = poll_counts, .release = release};
    counters *self = allocate(1, sizeof *self);
    self->base.type = &type;
    self->request = *request;
    self->request.events = (event_list){0};
    for (size_t index = 0; index < request->events.count; index++)
        event_list_add(&self->request.events, &request->events.items[index]);
    return &self->base;
}

void counters_enable(source *base, bool on)
{
    meter *running = ((counters *)base)->running;
    if (running != NULL)
        running->enable(running, on);
}

bool counters_count_nothing(const source *base)
{
    const meter *running = ((const counters *)base)->running;
    return running != NULL && running->counts_nothing;
}
