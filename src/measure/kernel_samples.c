/* The way of a target that samples by itself, as Linux does with its perf events. */
#include "measure/way.h"

#include "os/lib/clock.h"

/* Keys, progress and the end of a process are seen to at least this often. */
#define LONGEST_WAIT_NS (50 * PMK_NS_PER_MS)

typedef struct kernel_samples {
    source base;
    const sample_request *request;
    sampler *running;
} kernel_samples;

static int start(source *base, pmk_problem *problem)
{
    kernel_samples *self = (kernel_samples *)base;
    self->running = base->on->scheme->open_sampler(base->on, self->request, problem);
    base->read_ns = pmk_now_ns();
    return self->running != NULL ? 0 : -1;
}

static int stop(source *base, pmk_problem *problem)
{
    sampler *running = ((kernel_samples *)base)->running;
    (void)problem;
    running->close(running);
    return 0;
}

static enum step collect(source *base, uint64_t until_ns, pmk_problem *problem)
{
    sampler *running = ((kernel_samples *)base)->running;
    uint64_t deadline_ns = pmk_earliest(until_ns, pmk_now_ns() + LONGEST_WAIT_NS);
    return running->collect(running, deadline_ns, problem) == 0 ? STEP_OK : STEP_BROKEN;
}

static enum step read_samples(source *base, enum ending ending, pmk_problem *problem)
{
    sampler *running = ((kernel_samples *)base)->running;
    if (ending == GOING_ON)
        return collect(base, 0, problem);
    return running->finish(running, problem) == 0 ? STEP_OK : STEP_BROKEN;
}

static bool fits(const target *on)
{
    return on->scheme->open_sampler != NULL;
}

static source *make(target *on, sample_request *request, pmk_problem *problem)
{
    static const source_type type = {
        .start = start, .stop = stop, .read = read_samples, .poll = collect};
    kernel_samples *self = allocate(1, sizeof *self);
    (void)on, (void)problem;
    self->base.type = &type;
    self->request = request;
    return &self->base;
}

const sampling_way kernel_way = {.name = "kernel",
                                 .title = "Linux perf events",
                                 .needs = "--target linux",
                                 .takes = TAKES_EVENT | TAKES_FREQUENCY | TAKES_PERIOD,
                                 .fits = fits,
                                 .make = make};
