/* The way of sampling that reads the core's PC sample register, and never halts it. */
#include "image/control_flow.h"
#include "measure/way.h"
#include "os/lib/clock.h"
#include "targets/pc_sampling.h"
#include "util/random.h"

/* Long enough to spread the cost of a request thinly, and short enough to see to Ctrl-C. */
#define BATCH_NS (200 * PMK_NS_PER_MS)

enum {
    USUAL_HZ = 1000,
    FIRST_BATCH = 16
};

typedef struct pc_register {
    source base;
    stack_table *stacks;
    image_code code;
    uint64_t mean_pause_ns, random;
    uint64_t sample_ns; /* what a sample of the last batch took, with its pause */
} pc_register;

static int start(source *base, pmk_problem *problem)
{
    pc_register *self = (pc_register *)base;
    int result = base->on->scheme->pc_sampling->start(base->on, &self->stacks->facts, problem);
    base->read_ns = pmk_now_ns();
    return result;
}

static int stop(source *base, pmk_problem *problem)
{
    if (target_enter(base->on, problem) != 0)
        return -1;
    return base->on->scheme->pc_sampling->stop(base->on, problem);
}

/* A sleeping core gives the address of its WFI or of the next instruction, if any. */
static void add_sample(pc_register *self, pc_sample sample)
{
    if (sample.row == ROW_OF_CODE && is_at_wait(&self->code, sample.address))
        sample.row = ROW_ASLEEP;
    if (sample.row == ROW_LOST)
        facts_note(&self->stacks->facts,
                   "samples are lost while the core gives no address: in code that may not be "
                   "debugged, in reset, and on some chips in sleep");
    if (sample.row != ROW_OF_CODE)
        stacks_add_row(self->stacks, sample.row, 1);
    else
        stacks_add(self->stacks,
                   &(stack_sample){.addresses = &sample.address, .depth = 1, .samples = 1});
}

static enum step poll(source *base, uint64_t until_ns, pmk_problem *problem)
{
    pc_register *self = (pc_register *)base;
    uint64_t pauses_ns[MOST_PC_SAMPLES];
    pc_sample samples[MOST_PC_SAMPLES];
    uint64_t began_ns = pmk_now_ns();
    uint64_t fitting =
        pmk_earliest(BATCH_NS, until_ns > began_ns ? until_ns - began_ns : 0) / self->sample_ns;
    size_t batch = fitting == 0 ? 1 : (size_t)pmk_earliest(fitting, MOST_PC_SAMPLES);
    for (size_t index = 0; index < batch; index++)
        pauses_ns[index] = jittered(self->mean_pause_ns, &self->random);
    /* Long pauses pass here, where they keep no one else from the server. */
    if (self->mean_pause_ns > BATCH_NS / 2) {
        base->poll_ns = pauses_ns[0];
        pauses_ns[0] = 0;
        batch = 1;
    }
    if (base->on->scheme->pc_sampling->read(base->on, pauses_ns, samples, batch, problem) != 0) {
        stacks_add_row(self->stacks, ROW_LOST, batch);
        return STEP_FAILED;
    }
    self->sample_ns = (pmk_now_ns() - began_ns) / batch + 1;
    for (size_t index = 0; index < batch; index++)
        add_sample(self, samples[index]);
    return STEP_OK;
}

static enum step read_samples(source *base, enum ending ending, pmk_problem *problem)
{
    (void)base, (void)ending, (void)problem;
    return STEP_OK;
}

static void release(source *base)
{
    image_code_free(&((pc_register *)base)->code);
}

static bool fits(const target *on)
{
    return on->scheme->pc_sampling != NULL;
}

static source *make(target *on, sample_request *request, pmk_problem *problem)
{
    static const source_type type = {
        .start = start, .stop = stop, .read = read_samples, .poll = poll, .release = release};
    if (on->elf->machine != ELF_ARM && on->elf->machine != ELF_AARCH64) {
        pmk_describe(problem, PMK_BAD_INPUT,
                     "%s is built for %s, and only Arm cores have a PC sample register: halt the "
                     "core through a GDB port, as in --target gdb:localhost:3333",
                     on->elf->path, on->elf->machine_name);
        return NULL;
    }
    pc_register *self = allocate(1, sizeof *self);
    self->base.type = &type;
    self->stacks = request->stacks;
    self->code = image_code_of(on->elf, false);
    self->mean_pause_ns =
        PMK_NS_PER_SECOND / (request->frequency_hz != 0 ? request->frequency_hz : USUAL_HZ);
    self->sample_ns = self->mean_pause_ns + BATCH_NS / FIRST_BATCH;
    self->random = pmk_now_ns();
    return &self->base;
}

const sampling_way pcsr_way = {.name = "pcsr",
                               .title = "the PC sample register",
                               .needs = "OpenOCD's Tcl port, as in --target openocd:localhost:6666",
                               .takes = TAKES_FREQUENCY,
                               .fits = fits,
                               .make = make};
