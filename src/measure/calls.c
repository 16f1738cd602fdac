#include "measure/calls.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "measure/frame.h"
#include "measure/function_list.h"
#include "measure/runner.h"
#include "measure/turns.h"
#include "os/lib/clock.h"
#include "os/progress.h"

/* Where several functions compete, these bound the waits for one of them. Each doubles whenever it
 * runs out, so that rare calls and long ones get their chance too. */
#define FIRST_WAIT_FOR_ENTRY_NS (PMK_NS_PER_SECOND / 4)
#define FIRST_WAIT_FOR_RETURN_NS (2 * PMK_NS_PER_SECOND)

#define LOOK_AHEAD_NS (50 * PMK_NS_PER_MS)

enum {
    MOST_CONNECTIONS_PER_CALL = 5
};

typedef struct callee {
    const listed_function *function;
    record *result;
    uint64_t measured, abandoned;
    uint64_t wait_for_return_ns;
    bool armed; /* its entries have had breakpoints since the core's place was last checked */
    bool joined_midway; /* the next arrival at the entry may be a loop, not a call */
    bool unreturned;    /* from its latest call */
    bool resting;       /* its latest call gave no sample, so the others have the next turn */
    bool unwatched;     /* the core has run for another function, with no breakpoint on this */
} callee;

typedef struct function_run {
    source base;
    const string_list *names;
    const event_list *events;
    uint64_t wanted; /* calls of each */

    function_list functions;
    callee *callees;
    record *results;
    turns turns;
    runner runner;

    size_t most_breakpoints;
    size_t first_armed; /* where the choice begins, if not all fit */
    uint64_t wait_for_entry_ns;
    uint64_t seen_gaps;
    uint64_t halted_ns;      /* that the results account for */
    const callee *following; /* the call in progress, or null */
    bool said_waiting;
} function_run;

#define EACH_CALLEE(each, run)                                                                     \
    for (callee * (each) = (run)->callees;                                                         \
         (each) != PMK_END((run)->callees, (run)->functions.count); (each)++)

static uint64_t calls_done(const function_run *run)
{
    uint64_t done = 0;
    EACH_CALLEE (each, run)
        done += each->measured;
    return done;
}

static size_t unfinished_count(const function_run *run)
{
    size_t unfinished = 0;
    EACH_CALLEE (each, run)
        unfinished += each->measured < run->wanted;
    return unfinished;
}

static void show_progress(void *owner)
{
    function_run *run = owner;
    const callee *awaited = run->following;
    size_t others = awaited != NULL ? 0 : unfinished_count(run) - 1;
    char more[48] = "";
    char line[256];
    EACH_CALLEE (each, run) {
        if (awaited == NULL && each->measured < run->wanted)
            awaited = each;
    }
    if (awaited == NULL)
        return;
    if (others > 0)
        snprintf(more, sizeof more, " or %zu more", others);
    snprintf(line, sizeof line,
             "waiting for %.100s%s to %s (%" PRIu64 " of %" PRIu64 " calls done)",
             awaited->function->name, more, run->following != NULL ? "return" : "be called",
             calls_done(run), run->wanted * run->functions.count);
    if (progress_is_visible()) {
        progress_show("%s", line);
    } else if (awaited->measured == 0 && !run->said_waiting) {
        note("%s; Ctrl-C or --timeout ends it", line);
        run->said_waiting = true;
    }
}

static void disarm_all(function_run *run)
{
    EACH_CALLEE (each, run)
        each->armed = false;
}

static void wake_all(function_run *run)
{
    EACH_CALLEE (each, run)
        each->resting = false;
}

/* Otherwise a function whose calls are always dropped would take every turn. */
static void rest(function_run *run, callee *of)
{
    of->resting = true;
    EACH_CALLEE (each, run) {
        if (!each->resting && each->measured < run->wanted)
            return;
    }
    wake_all(run);
}

/* The entries that the core is to halt at. */
typedef struct entry_choice {
    breakpoint points[MOST_BREAKPOINTS];
    size_t point_count, function_count;
    const callee *first_left_out; /* or null */
    callee *reached;              /* one whose entry the core stands at, or null */
} entry_choice;

/* Takes unfinished functions for as long as their entries fit, and always one. */
static entry_choice choose_entries(function_run *run)
{
    entry_choice choice = {0};
    const callee *resting = NULL;
    uint64_t pc = target_core(run->runner.on).pc;
    if (run->seen_gaps != runner_gaps(&run->runner))
        disarm_all(run);
    run->seen_gaps = runner_gaps(&run->runner);
    for (size_t index = 0; index < run->functions.count; index++) {
        callee *each = &run->callees[(run->first_armed + index) % run->functions.count];
        const listed_function *function = each->function;
        bool was_armed = each->armed;
        each->armed = false;
        resting = each->resting ? each : resting;
        if (each->measured == run->wanted || each->resting || choice.first_left_out != NULL)
            continue;
        if (choice.function_count > 0 &&
            choice.point_count + function->copies.count > run->most_breakpoints) {
            choice.first_left_out = each;
            continue;
        }
        each->armed = true;
        if (!was_armed)
            each->joined_midway = function_may_hold(function, pc);
        if (choice.reached == NULL && is_breakpoint(pc, function->entries, function->copies.count))
            choice.reached = each;
        choice.function_count++;
        for (size_t copy = 0; copy < function->copies.count; copy++) {
            if (!is_breakpoint(function->entries[copy].address, choice.points, choice.point_count))
                choice.points[choice.point_count++] = function->entries[copy];
        }
    }
    if (choice.first_left_out == NULL)
        choice.first_left_out = resting;
    EACH_CALLEE (each, run)
        each->unwatched |= !each->armed;
    return choice;
}

/* Runs the core to the entry of any function that needs more calls. */
static enum outcome catch_entry(function_run *run, callee **caught)
{
    runner *core = &run->runner;
    for (;;) {
        entry_choice choice = choose_entries(run);
        if ((*caught = choice.reached) != NULL)
            return HALTED;
        uint64_t pause_ns = choice.first_left_out
                                ? pmk_time_after(pmk_now_ns(), run->wait_for_entry_ns)
                                : PMK_NEVER;
        enum outcome outcome =
            runner_advance(core, choice.points, choice.point_count, RUN_FREELY, pause_ns);
        /* Another user of the core's breakpoints may leave fewer than it has. */
        if (outcome == FAILED && core->refused && choice.function_count > 1) {
            run->most_breakpoints = choice.point_count - 1;
            outcome = target_halt(core->on, core->problem) == 0 ? HALTED : runner_failure(core);
        }
        if (outcome != HALTED)
            return outcome;
        if (core->paused && choice.first_left_out != NULL) {
            size_t next = (size_t)(choice.first_left_out - run->callees);
            run->wait_for_entry_ns *= next <= run->first_armed ? 2 : 1;
            run->first_armed = next;
            wake_all(run);
        }
    }
}

/* The way to run the core that all the events on the counters allow. */
static enum run_mode choose_mode(function_run *run)
{
    target *on = run->runner.on;
    enum run_mode mode = RUN_FREELY;
    EACH_ENTRY (entry, &run->turns) {
        int reason =
            entry->active != NULL ? on->scheme->control->prepare_call(on, entry->active, &mode) : 0;
        if (reason != 0)
            turns_retire(&run->turns, entry, reason_code(reason));
    }
    return mode;
}

static void check_counts(function_run *run)
{
    const target *on = run->runner.on;
    EACH_ENTRY (entry, &run->turns) {
        int reason = 0;
        int status =
            entry->active != NULL
                ? on->scheme->control->check_call(on, entry->active, &run->runner.history, &reason)
                : PMK_OK;
        if (status == PMK_UNAVAILABLE)
            turns_retire(&run->turns, entry, reason_code(reason));
        else if (status != PMK_OK)
            turns_doubt(&run->turns, entry, reason_code(reason));
    }
}

/* Takes the core through the call, and sets *state to how that ended. It stays CALL_RUNNING if the
 * call is given up, for the sake of other functions or because pmukit was suspended. */
static enum outcome follow(function_run *run, callee *of, call_frame *frame, bool is_sample,
                           int *state)
{
    runner *core = &run->runner;
    enum run_mode mode = core->history.mode;
    uint64_t suspensions = core->suspensions;
    uint64_t poll_ns = is_sample ? event_set_poll_ns(&run->turns.running) : PMK_NEVER;
    uint64_t read_ns = pmk_now_ns();
    uint64_t give_up_ns =
        unfinished_count(run) > 1 ? pmk_time_after(read_ns, of->wait_for_return_ns) : PMK_NEVER;
    for (*state = CALL_RUNNING; *state == CALL_RUNNING && pmk_now_ns() < give_up_ns;) {
        uint64_t due = pmk_time_after(read_ns, poll_ns);
        enum outcome outcome =
            runner_advance(core, frame->points, frame->point_count, mode,
                           mode == RUN_STEP ? PMK_NEVER : pmk_earliest(due, give_up_ns));
        if (outcome != HALTED || core->suspensions != suspensions)
            return outcome;
        if ((*state = frame_check(core->on, frame, core->problem)) < 0)
            return runner_failure(core);
        if (is_sample && (*state != CALL_RUNNING || pmk_now_ns() >= due)) {
            if (turns_read(&run->turns, core->problem) != 0)
                return runner_failure(core);
            read_ns = pmk_now_ns();
        }
    }
    of->wait_for_return_ns *= *state == CALL_RUNNING ? 2 : 1;
    return HALTED;
}

static void account_for_halts(function_run *run, record *result)
{
    result->halted_ns += run->runner.on->halted_ns - run->halted_ns;
    run->halted_ns = run->runner.on->halted_ns;
}

static void keep_call(function_run *run, callee *of)
{
    check_counts(run);
    turns_keep(&run->turns);
    account_for_halts(run, of->result);
    of->measured++;
    wake_all(run);
    run->wait_for_entry_ns = FIRST_WAIT_FOR_ENTRY_NS;
    run->runner.most_connections =
        target_core(run->runner.on).connections + MOST_CONNECTIONS_PER_CALL;
}

static enum outcome measure_call(function_run *run, callee *of)
{
    runner *core = &run->runner;
    const breakpoint *entry = of->function->entries;
    uint64_t gaps = runner_gaps(core);
    call_frame frame;
    int state;
    while (entry->address != target_core(core->on).pc)
        entry++;
    uint64_t size = of->function->copies.entries[entry - of->function->entries].size;
    if (frame_open(core->on, entry, size, &frame, core->problem) != 0)
        return runner_failure(core);
    /* A recursive call is part of one that began before we were there. */
    bool is_inner = of->function->copies.entries[0].size > 0 && !frame.is_exception &&
                    function_may_hold(of->function, frame.points[0].address - 1);
    bool is_sample = !of->joined_midway && !is_inner;
    of->joined_midway = false;
    if (is_sample && turns_begin(&run->turns, of->result, core->problem) != 0)
        return runner_failure(core);
    core->history = (call_history){.mode = is_sample ? choose_mode(run) : RUN_FREELY};
    if (turns_all_retired(&run->turns))
        return HALTED;
    run->following = of;
    of->unreturned = true;
    EACH_CALLEE (each, run)
        each->unwatched |= each != of;
    enum outcome outcome = follow(run, of, &frame, is_sample, &state);
    if (outcome != HALTED)
        return outcome;
    run->following = NULL;
    of->unreturned = state == CALL_RUNNING;
    /* A handler returns to wherever it interrupted. */
    if (state == CALL_RUNNING || frame.is_exception) {
        disarm_all(run);
        of->armed = state != CALL_RUNNING;
    }
    if (is_sample && state == CALL_RETURNED && runner_gaps(core) == gaps) {
        keep_call(run, of);
    } else if (is_sample) {
        of->abandoned += state == CALL_ABANDONED;
        turns_drop(&run->turns);
        rest(run, of);
    }
    return HALTED;
}

/* That firmware zeroes a counter may show only between two calls. So after a lone call, the core is
 * watched until the next, or for a moment. */
static void look_ahead(function_run *run, const listed_function *last)
{
    runner *core = &run->runner;
    pmk_problem *problem = core->problem;
    pmk_problem ignored; /* the call has been measured, whatever comes after it */
    core->problem = &ignored;
    if (runner_advance(core, last->entries, last->copies.count, RUN_FREELY,
                       pmk_now_ns() + LOOK_AHEAD_NS) == HALTED)
        (void)turns_read(&run->turns, &ignored);
    core->problem = problem;
}

static enum step poll_calls(source *base, uint64_t until_ns, pmk_problem *problem)
{
    function_run *run = (function_run *)base;
    enum outcome outcome = HALTED;
    callee *caught = NULL;
    run->runner.problem = problem;
    run->runner.deadline_ns = until_ns;
    while (outcome == HALTED && unfinished_count(run) > 0 && !turns_all_retired(&run->turns)) {
        if ((outcome = catch_entry(run, &caught)) == HALTED)
            outcome = measure_call(run, caught);
    }
    if (outcome == HALTED && caught != NULL && run->wanted == 1 && unfinished_count(run) == 0 &&
        !target_core(base->on).found_halted)
        look_ahead(run, caught->function);
    return outcome == FAILED ? STEP_BROKEN : outcome == CUT_SHORT ? STEP_OK : STEP_FINISHED;
}

static char *why_no_sample(const callee *of, enum ending ending, bool exited)
{
    static const char *const ends[] = {[FINISHED] = "the firmware ended",
                                       [TIMED_OUT] = "the --timeout",
                                       [INTERRUPTED] = "the interruption",
                                       [BROKEN] = "the failure"};
    if (of->measured > 0 || (ending == FINISHED && !exited))
        return copy_string("it had no turn on the counters: raise --calls");
    if (of->unreturned || of->abandoned > 0)
        return format_string("%s did not return before %s", of->function->name, ends[ending]);
    if (of->unwatched)
        return format_string("no call of %s was seen before %s, but it took turns with the others: "
                             "allow longer, or name fewer",
                             of->function->name, ends[ending]);
    return format_string("%s was not called before %s", of->function->name, ends[ending]);
}

static enum step read_results(source *base, enum ending ending, pmk_problem *problem)
{
    function_run *run = (function_run *)base;
    bool exited = ending == FINISHED && target_core(base->on).exited;
    uint64_t done = calls_done(run);
    uint64_t abandoned = 0;
    (void)problem;
    account_for_halts(run, run->results);
    EACH_CALLEE (each, run) {
        char *why_none = why_no_sample(each, ending, exited);
        turns_finish(&run->turns, each->result, reason_text(why_none));
        free(why_none);
        abandoned += each->abandoned;
        if (ending != BROKEN || done > 0)
            record_list_take(&base->records, each->result);
    }
    progress_clear();
    if (abandoned > 0)
        note("%" PRIu64 " calls were left out, as they did not return to their caller", abandoned);
    if ((ending != FINISHED || exited) && done > 0 && unfinished_count(run) > 0)
        note("%s after %" PRIu64 " of %" PRIu64 " calls", exited ? "the firmware ended" : "stopped",
             done, run->wanted * run->functions.count);
    return STEP_OK;
}

static void list_callees(function_run *run, core_state core)
{
    run->callees = allocate(run->functions.count, sizeof *run->callees);
    run->results = allocate(run->functions.count, sizeof *run->results);
    for (size_t index = 0; index < run->functions.count; index++) {
        const listed_function *function = &run->functions.items[index];
        /* A core that somebody halted at the very entry, or at reset, is not in the middle. */
        bool is_outside = core.found_halted &&
                          (is_breakpoint(core.pc, function->entries, function->copies.count) ||
                           function->copies.entries[0].size == 0);
        run->callees[index] = (callee){.function = function,
                                       .result = &run->results[index],
                                       .wait_for_return_ns = FIRST_WAIT_FOR_RETURN_NS,
                                       .armed = is_outside};
        record_start(&run->results[index], "function", function->name);
    }
}

static int start(source *base, pmk_problem *problem)
{
    function_run *run = (function_run *)base;
    target *on = base->on;
    pmk_problem ignored;
    assert(on->scheme->control != NULL);
    if (run->events->count == 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "name what to count with -e: see pmukit list");
    if (function_list_find(&run->functions, on, run->names, problem) != 0)
        return -1;
    core_state core = target_core(on);
    list_callees(run, core);
    run->runner = (runner){.on = on,
                           .most_connections = MOST_CONNECTIONS_PER_CALL,
                           .show_progress = show_progress,
                           .owner = run,
                           .progress_due = pmk_now_ns() + PMK_NS_PER_SECOND};
    run->seen_gaps = core.connections;
    run->wait_for_entry_ns = FIRST_WAIT_FOR_ENTRY_NS;
    run->most_breakpoints = on->scheme->control->most_breakpoints(on);
    if (turns_open(&run->turns, on, run->events, run->results, run->functions.count, problem) == 0)
        return 0;
    (void)turns_close(&run->turns, &ignored);
    return -1;
}

static int stop(source *base, pmk_problem *problem)
{
    function_run *run = (function_run *)base;
    return turns_close(&run->turns, problem) == 0 || target_core(base->on).exited ? 0 : -1;
}

static void release(source *base)
{
    function_run *run = (function_run *)base;
    for (size_t index = 0; run->results != NULL && index < run->functions.count; index++)
        record_free(&run->results[index]);
    free(run->results);
    free(run->callees);
    function_list_free(&run->functions);
}

source *calls_source(const string_list *functions, uint64_t calls, const event_list *events)
{
    static const source_type type = {.start = start,
                                     .stop = stop,
                                     .read = read_results,
                                     .poll = poll_calls,
                                     .release = release,
                                     .runs_core = true};
    function_run *run = allocate(1, sizeof *run);
    run->base.type = &type;
    run->names = functions;
    run->wanted = calls;
    run->events = events;
    return &run->base;
}
