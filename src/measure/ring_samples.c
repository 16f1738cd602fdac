/* The way of sampling that drains the ring of the library's sampler. */
#include <stdlib.h>

#include "measure/ring_source.h"
#include "measure/way.h"
#include "ring/samples.h"

typedef struct ring_samples {
    ring_source ring;
    sample_reader reader;
} ring_samples;

static enum step read_samples(source *base, enum ending ending, pmk_problem *problem)
{
    ring_source *ring = (ring_source *)base;
    enum step step = ring_source_look(ring, problem);
    (void)ending;
    return step == STEP_OK ? ring_source_drain(ring, problem) : step;
}

static enum step poll(source *base, uint64_t until_ns, pmk_problem *problem)
{
    enum step step = read_samples(base, GOING_ON, problem);
    (void)until_ns;
    return step == STEP_PENDING ? STEP_OK : step;
}

static void release(source *base)
{
    sample_reader_free(&((ring_samples *)base)->reader);
    ring_source_release(base);
}

static bool fits(const target *on)
{
    const elf_symbol *area;
    return on->scheme->memory != NULL && ring_areas_in(on->elf, PMK_SAMPLER_SYMBOL, &area) > 0;
}

static source *make(target *on, sample_request *request, pmk_problem *problem)
{
    static const source_type type = {.start = ring_source_start,
                                     .stop = ring_source_stop,
                                     .read = read_samples,
                                     .poll = poll,
                                     .release = release,
                                     .awaited = "the firmware to reach PMK_SAMPLER"};
    ring_samples *self = allocate(1, sizeof *self);
    ring_sink sink = sample_reader_start(&self->reader, request->stacks, on->elf);
    if (ring_source_make(&self->ring, on, PMK_SAMPLER_SYMBOL, "PMK_SAMPLER()", sink, problem) !=
        0) {
        sample_reader_free(&self->reader);
        free(self);
        return NULL;
    }
    self->ring.base.type = &type;
    self->ring.probe.skips_old = true;
    return &self->ring.base;
}

const sampling_way sampler_way = {.name = SAMPLER_WAY,
                                  .title = SAMPLER_WAY_TITLE,
                                  .needs = "a probe, and firmware that has PMK_SAMPLER()",
                                  .fits = fits,
                                  .make = make};
