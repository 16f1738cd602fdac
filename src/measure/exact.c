/* The exact way: an emulator counts every instruction, on its stack. */
#include "measure/way.h"

#include "os/lib/clock.h"

#define POLL_NS (100 * PMK_NS_PER_MS)

typedef struct exact_counts {
    source base;
    sampler *emulator;
} exact_counts;

static enum step watch(source *base, uint64_t until_ns, pmk_problem *problem)
{
    sampler *emulator = ((exact_counts *)base)->emulator;
    return emulator->collect(emulator, until_ns, problem) == 0 ? STEP_OK : STEP_BROKEN;
}

static enum step read_counts(source *base, enum ending ending, pmk_problem *problem)
{
    sampler *emulator = ((exact_counts *)base)->emulator;
    return ending == GOING_ON || emulator->finish(emulator, problem) == 0 ? STEP_OK : STEP_BROKEN;
}

static void release(source *base)
{
    sampler *emulator = ((exact_counts *)base)->emulator;
    emulator->close(emulator);
}

static bool fits(const target *on)
{
    return on->scheme->prepare_emulator != NULL;
}

static int check(const sample_request *request, pmk_problem *problem)
{
    const pmk_spec *event = request->event;
    if (event != NULL && !pmk_same_name(event->whole, "instructions"))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "QEMU has no caches or timing, and counts only instructions: drop -e %.*s",
                        (int)event->whole.length, event->whole.at);
    if (request->arguments == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--target qemu starts QEMU itself: add its command line, as in -- "
                        "qemu-system-arm -M mps2-an385 -kernel fw.elf");
    return 0;
}

static source *make(target *on, sample_request *request, pmk_problem *problem)
{
    static const source_type type = {.read = read_counts, .poll = watch, .release = release};
    profile_facts *facts = &request->stacks->facts;
    sampler *emulator =
        check(request, problem) == 0 ? on->scheme->prepare_emulator(on, request, problem) : NULL;
    if (emulator == NULL)
        return NULL;
    exact_counts *self = allocate(1, sizeof *self);
    *self = (exact_counts){{.type = &type, .poll_ns = POLL_NS}, emulator};
    facts_set(&facts->event, "instructions");
    facts->exact = facts->has_stacks = facts->weighted = true;
    return &self->base;
}

const sampling_way exact_way = {.name = "exact",
                                .title = "counting each one in QEMU",
                                .needs = "--target qemu",
                                .takes = TAKES_EVENT,
                                .fits = fits,
                                .make = make};
