/* The way of sampling that halts the core at random moments, and unwinds its stack. */
#include "measure/halted_stack.h"
#include "measure/way.h"
#include "os/lib/clock.h"
#include "os/signals.h"
#include "util/random.h"

/* Keys and progress are seen to at least this often. */
#define LONGEST_WAIT_NS (50 * PMK_NS_PER_MS)

enum {
    USUAL_HZ = 100
};

typedef struct halting {
    source base;
    stack_table *stacks;
    unwinder *unwinder;
    uint64_t mean_run_ns, random;
    uint64_t due_ns;      /* of the next sample */
    uint64_t connections; /* when the core was last set going */
    bool stopped_itself;  /* since then */
} halting;

/* The time to the next sample counts from here, so a slow probe cannot starve the firmware. */
static int set_going(halting *self, pmk_problem *problem)
{
    target *on = self->base.on;
    int result = target_leave(on, problem);
    self->connections = target_core(on).connections;
    self->stopped_itself = false;
    self->due_ns = pmk_now_ns() + jittered(self->mean_run_ns, &self->random);
    return result;
}

static int start(source *base, pmk_problem *problem)
{
    halting *self = (halting *)base;
    if (target_enter(base->on, problem) != 0)
        return -1;
    facts_set(&self->stacks->facts.doubt, base->on->scheme->control->prepare_sampling(base->on));
    base->read_ns = pmk_now_ns();
    return set_going(self, problem);
}

static void add_sample(halting *self, const call_stack *stack)
{
    enum special_row row = self->stopped_itself ? ROW_HALTED
                           : stack->asleep      ? ROW_ASLEEP
                                                : ROW_OF_CODE;
    if (stack->cut_short && unwinder_shortfall(self->unwinder) == NULL)
        facts_note(
            &self->stacks->facts,
            "some stacks are cut short, so totals are too low: this happens in assembly "
            "that has no frame table, and where a handler hides the code that it interrupted");
    stacks_add(self->stacks, &(stack_sample){.addresses = stack->addresses,
                                             .depth = stack->depth,
                                             .row = row,
                                             .cut_short = stack->cut_short,
                                             .samples = 1});
}

static int take_sample(halting *self, pmk_problem *problem)
{
    target *on = self->base.on;
    call_stack stack;
    pmk_problem later;
    int result = target_enter(on, problem);
    if (result == 0 && target_core(on).connections != self->connections) {
        /* Connecting again halted the core, at no random moment. */
        *problem = *target_core(on).why_reconnected;
        result = -1;
    }
    if (result == 0)
        result = read_halted_stack(on, self->unwinder, &stack, problem);
    if (result == 0)
        add_sample(self, &stack);
    else if (!target_core(on).exited)
        stacks_add_row(self->stacks, ROW_LOST, 1);
    return set_going(self, result == 0 ? problem : &later) == 0 ? result : -1;
}

/* Waiting on the target, rather than sleeping, serves the firmware's semihosting meanwhile. */
static int await_sample(halting *self, uint64_t deadline_ns, pmk_problem *problem)
{
    if (self->stopped_itself)
        return sleep_until(deadline_ns), 0;
    int result = target_wait(self->base.on, deadline_ns, problem);
    self->stopped_itself = result == 0;
    return result < 0 ? -1 : 0;
}

static enum step poll(source *base, uint64_t until_ns, pmk_problem *problem)
{
    halting *self = (halting *)base;
    uint64_t deadline_ns = pmk_earliest(until_ns, pmk_now_ns() + LONGEST_WAIT_NS);
    int result = base->on->entered && !self->stopped_itself ? set_going(self, problem) : 0;
    if (result == 0)
        result = await_sample(self, pmk_earliest(deadline_ns, self->due_ns), problem);
    if (result != 0 || pmk_now_ns() >= self->due_ns)
        result = take_sample(self, problem);
    return target_core(base->on).exited ? STEP_FINISHED : result == 0 ? STEP_OK : STEP_FAILED;
}

static enum step read_samples(source *base, enum ending ending, pmk_problem *problem)
{
    (void)base, (void)ending, (void)problem;
    return STEP_OK;
}

static void release(source *base)
{
    unwinder_close(((halting *)base)->unwinder);
}

static bool fits(const target *on)
{
    return on->scheme->control != NULL && on->architecture != NULL;
}

static source *make(target *on, sample_request *request, pmk_problem *problem)
{
    static const source_type type = {
        .start = start, .read = read_samples, .poll = poll, .release = release, .runs_core = true};
    halting *self = allocate(1, sizeof *self);
    profile_facts *facts = &request->stacks->facts;
    (void)problem;
    self->base.type = &type;
    self->stacks = request->stacks;
    self->unwinder = unwinder_open(on->elf, on->architecture->stacks_exceptions);
    self->mean_run_ns =
        PMK_NS_PER_SECOND / (request->frequency_hz != 0 ? request->frequency_hz : USUAL_HZ);
    self->random = pmk_now_ns();
    facts->has_stacks = true;
    if (unwinder_shortfall(self->unwinder) != NULL)
        facts_note(facts, "%s", unwinder_shortfall(self->unwinder));
    return &self->base;
}

const sampling_way halting_way = {
    .name = "halting",
    .title = "halting the core",
    .needs = "an Arm or RISC-V core behind a GDB server, as in --target gdb:localhost:3333",
    .takes = TAKES_FREQUENCY,
    .fits = fits,
    .make = make};
