#include "measure/calls.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "image/elf_function.h"
#include "measure/frame.h"
#include "measure/turns.h"
#include "os/progress.h"
#include "os/signals.h"
#include "targets/image_check.h"

enum {
    MOST_CONNECTIONS_PER_CALL = 5
};

enum outcome {
    FAILED = -1, /* with a problem */
    HALTED,      /* the core is, and measuring goes on */
    CUT_SHORT,   /* by the deadline or a signal */
    EXITED
};

typedef struct function_run {
    source base;
    const event_list *events;
    record result;
    const char *name;
    target *on;
    pmk_problem *problem;
    elf_function function;
    breakpoint entries[MOST_COPIES];
    turns turns;
    uint64_t wanted, measured, abandoned;
    uint64_t deadline_ns, progress_due;
    uint64_t connections_at_sample;
    bool in_call, said_waiting;
    call_history history; /* of this call */
    uint64_t
        seen_connections; /* when the core's place was last known to follow from the one before */
    bool joined_midway;   /* the next arrival at the entry may be a loop, not a call */
} function_run;

/* After an operation has failed with run->problem. */
static enum outcome failure(const function_run *run)
{
    return target_core(run->on).exited ? EXITED : FAILED;
}

static void show_progress(function_run *run, uint64_t now)
{
    char line[256];
    snprintf(line, sizeof line, "waiting for %.100s to %s (%" PRIu64 " of %" PRIu64 " calls done)",
             run->name, run->in_call ? "return" : "be called", run->measured, run->wanted);
    if (progress_is_visible())
        progress_show("%s", line);
    else if (run->measured == 0 && !run->said_waiting)
        note("%s; Ctrl-C or --timeout ends it", line);
    run->said_waiting = true;
    run->progress_due = now + PMK_NS_PER_SECOND / 4;
}

static enum outcome check_deadline(function_run *run)
{
    uint64_t now = pmk_now_ns();
    if (stop_signal() != 0 || now >= run->deadline_ns)
        return CUT_SHORT;
    if (now >= run->progress_due)
        show_progress(run, now);
    return HALTED;
}

static bool is_among(uint64_t address, const breakpoint *points, size_t point_count)
{
    while (point_count > 0 && points[point_count - 1].address != address)
        point_count--;
    return point_count > 0;
}

/* Waits for the running core, and halts it at `pause_ns` if it has not halted by then. */
static enum outcome await_halt(function_run *run, uint64_t pause_ns, bool *paused)
{
    for (*paused = false; !*paused; *paused = pmk_now_ns() >= pause_ns) {
        uint64_t due = pmk_earliest(pmk_earliest(run->deadline_ns, run->progress_due), pause_ns);
        int result = target_wait(run->on, due, run->problem);
        if (result != STILL_RUNNING)
            return result == 0 ? HALTED : failure(run);
        if (check_deadline(run) == CUT_SHORT)
            return CUT_SHORT;
    }
    return target_halt(run->on, run->problem) == 0 ? HALTED : failure(run);
}

/* Runs the core to its next halt: at one of the points, after a step, or at `pause_ns`. */
static enum outcome advance(function_run *run, const breakpoint *points, size_t point_count,
                            enum run_mode mode, uint64_t pause_ns)
{
    core_state before = target_core(run->on);
    /* A breakpoint where the core stands would halt it at once. */
    bool step = mode == RUN_STEP || is_among(before.pc, points, point_count);
    bool paused;
    if (check_deadline(run) == CUT_SHORT)
        return CUT_SHORT;
    if (before.connections - run->connections_at_sample > MOST_CONNECTIONS_PER_CALL) {
        *run->problem = *before.why_reconnected;
        return FAILED;
    }
    if (target_run(run->on, points, step ? 0 : point_count, step ? RUN_STEP : mode, run->problem))
        return failure(run);
    run->history.runs++;
    enum outcome outcome = await_halt(run, pause_ns, &paused);
    core_state after = target_core(run->on);
    run->history.halted_midway |= step || paused;
    if (outcome != HALTED || step || paused || after.connections != before.connections ||
        is_among(after.pc, points, point_count))
        return outcome;
    pmk_describe(run->problem, PMK_FAILED,
                 "the core stopped by itself at 0x%" PRIx64
                 " (a fault, a reset or another breakpoint): look there with a debugger",
                 after.pc);
    return FAILED;
}

static bool is_inside(const function_run *run, uint64_t address)
{
    for (size_t index = 0; index < run->function.count; index++) {
        const elf_symbol *entry = &run->function.entries[index];
        /* Without a size, there is no telling. */
        if (address - entry->address < entry->size || entry->size == 0)
            return true;
    }
    return false;
}

static enum outcome catch_entry(function_run *run, const breakpoint **entry)
{
    for (;;) {
        core_state core = target_core(run->on);
        if (run->seen_connections != core.connections)
            run->joined_midway = is_inside(run, core.pc);
        run->seen_connections = core.connections;
        for (*entry = run->entries; *entry != PMK_END(run->entries, run->function.count);
             ++*entry) {
            if ((*entry)->address == core.pc)
                return HALTED;
        }
        enum outcome outcome =
            advance(run, run->entries, run->function.count, RUN_FREELY, PMK_NEVER);
        if (outcome != HALTED)
            return outcome;
    }
}

/* The way to run the core that all the events on the counters allow. */
static enum run_mode choose_mode(function_run *run)
{
    enum run_mode mode = RUN_FREELY;
    EACH_ENTRY (entry, &run->turns) {
        int reason = entry->active != NULL
                         ? run->on->scheme->control->prepare_call(run->on, entry->active, &mode)
                         : 0;
        if (reason != 0)
            turns_retire(&run->turns, entry, reason_code(reason));
    }
    return mode;
}

static void check_counts(function_run *run)
{
    EACH_ENTRY (entry, &run->turns) {
        int reason = 0;
        int status = entry->active != NULL ? run->on->scheme->control->check_call(
                                                 run->on, entry->active, &run->history, &reason)
                                           : PMK_OK;
        if (status == PMK_UNAVAILABLE)
            turns_retire(&run->turns, entry, reason_code(reason));
        else if (status != PMK_OK)
            turns_doubt(&run->turns, entry, reason_code(reason));
    }
}

/* Takes the core through the call, and sets *state to how that ended. */
static enum outcome follow(function_run *run, call_frame *frame, bool is_sample, int *state)
{
    enum run_mode mode = run->history.mode;
    uint64_t poll_ns = is_sample ? event_set_poll_ns(&run->turns.running) : PMK_NEVER;
    uint64_t read_ns = pmk_now_ns();
    for (*state = CALL_RUNNING; *state == CALL_RUNNING;) {
        uint64_t due = pmk_time_after(read_ns, poll_ns);
        enum outcome outcome = advance(run, frame->points, frame->point_count, mode,
                                       mode == RUN_STEP ? PMK_NEVER : due);
        if (outcome != HALTED)
            return outcome;
        if ((*state = frame_check(run->on, frame, run->problem)) < 0)
            return failure(run);
        if (is_sample && (*state != CALL_RUNNING || pmk_now_ns() >= due)) {
            if (turns_read(&run->turns, run->problem) != 0)
                return failure(run);
            read_ns = pmk_now_ns();
        }
    }
    return HALTED;
}

static enum outcome measure_call(function_run *run, const breakpoint *entry)
{
    uint64_t connections = target_core(run->on).connections;
    call_frame frame;
    int state;
    if (frame_open(run->on, entry, &frame, run->problem) != 0)
        return failure(run);
    /* A recursive call is part of one that began before we were there. */
    bool is_inner = run->function.entries[0].size > 0 && !frame.is_exception &&
                    is_inside(run, frame.points[0].address - 1);
    bool is_sample = !run->joined_midway && !is_inner;
    run->joined_midway = false;
    if (is_sample && turns_begin(&run->turns, run->problem) != 0)
        return failure(run);
    run->history = (call_history){.mode = is_sample ? choose_mode(run) : RUN_FREELY};
    if (turns_all_retired(&run->turns))
        return HALTED;
    run->in_call = true;
    enum outcome outcome = follow(run, &frame, is_sample, &state);
    if (outcome != HALTED)
        return outcome;
    run->in_call = false;
    if (is_sample && (state == CALL_ABANDONED || target_core(run->on).connections != connections)) {
        run->abandoned += state == CALL_ABANDONED;
        turns_drop(&run->turns);
    } else if (is_sample) {
        check_counts(run);
        turns_keep(&run->turns);
        run->measured++;
        run->connections_at_sample = connections;
    }
    return HALTED;
}

static int find_function(function_run *run, target *on)
{
    const elf_file *elf = on->elf;
    if (on->architecture == NULL)
        return pmk_fail(run->problem, PMK_BAD_INPUT,
                        "--function follows calls on Arm and RISC-V only: use --duration");
    if (elf_find_function(elf, run->name, &run->function, run->problem) != 0)
        return -1;
    for (size_t index = 0; index < run->function.count; index++) {
        const elf_symbol *entry = &run->function.entries[index];
        const uint8_t *code = elf != NULL ? elf_bytes_at(elf, entry->address, entry->size) : NULL;
        bool thumb = entry->is_thumb || entry->address % 4 != 0;
        run->entries[index] =
            (breakpoint){entry->address, breakpoint_length(on->architecture, thumb)};
        if (code == NULL)
            continue;
        if (elf_check_code(elf, on, entry->address, entry->size ? entry->size : 2, run->problem))
            return -1;
        if (returns_from_exception(on->architecture, code, (size_t)entry->size, entry->is_thumb))
            return pmk_fail(run->problem, PMK_BAD_INPUT,
                            "%s returns from an exception, which only a Cortex-M lets pmukit "
                            "follow: measure a function that it calls",
                            run->name);
    }
    return 0;
}

static enum outcome measure_calls(function_run *run)
{
    const breakpoint *entry;
    enum outcome outcome = HALTED;
    core_state core = target_core(run->on);
    run->progress_due = pmk_now_ns() + PMK_NS_PER_SECOND;
    /* A core that somebody stopped at the very entry, or at reset, is not in the middle. */
    if (core.found_halted && (is_among(core.pc, run->entries, run->function.count) ||
                              run->function.entries[0].size == 0))
        run->seen_connections = core.connections;
    while (outcome == HALTED && run->measured < run->wanted && !turns_all_retired(&run->turns)) {
        if ((outcome = catch_entry(run, &entry)) == HALTED)
            outcome = measure_call(run, entry);
    }
    return outcome;
}

static enum step poll_calls(source *base, uint64_t until_ns, pmk_problem *problem)
{
    function_run *run = (function_run *)base;
    run->problem = problem;
    run->deadline_ns = until_ns;
    enum outcome outcome = measure_calls(run);
    return outcome == FAILED ? STEP_BROKEN : outcome == CUT_SHORT ? STEP_OK : STEP_FINISHED;
}

static char *why_no_sample(const function_run *run, enum ending ending)
{
    static const char *const ends[] = {[FINISHED] = "the firmware ended",
                                       [TIMED_OUT] = "the --timeout",
                                       [INTERRUPTED] = "the interruption",
                                       [BROKEN] = "the failure"};
    if (run->measured > 0 || (ending == FINISHED && !target_core(run->on).exited))
        return copy_string("it had no turn on the counters: raise --calls");
    if (run->in_call || run->abandoned > 0)
        return format_string("%s did not return before %s", run->name, ends[ending]);
    return format_string("%s was not called before %s", run->name, ends[ending]);
}

static enum step read_result(source *base, enum ending ending, pmk_problem *problem)
{
    function_run *run = (function_run *)base;
    bool exited = ending == FINISHED && target_core(run->on).exited;
    char *why_none = why_no_sample(run, ending);
    (void)problem;
    turns_finish(&run->turns, reason_text(why_none));
    free(why_none);
    progress_clear();
    if (run->abandoned > 0)
        note("%" PRIu64 " calls were left out, as they did not return to their caller",
             run->abandoned);
    if ((ending != FINISHED || exited) && run->measured > 0)
        note("%s after %" PRIu64 " of %" PRIu64 " calls", exited ? "the firmware ended" : "stopped",
             run->measured, run->wanted);
    run->result.halted_ns = run->on->halted_ns;
    if (ending != BROKEN || run->measured > 0)
        record_list_take(&base->records, &run->result);
    return STEP_OK;
}

static int start(source *base, pmk_problem *problem)
{
    function_run *run = (function_run *)base;
    pmk_problem ignored;
    run->problem = problem;
    run->on = base->on;
    assert(run->on->scheme->control != NULL);
    if (run->events->count == 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "name what to count with -e: see pmukit list");
    if (find_function(run, base->on) != 0)
        return -1;
    if (turns_open(&run->turns, base->on, run->events, &run->result, problem) == 0)
        return 0;
    (void)turns_close(&run->turns, &ignored);
    return -1;
}

static int stop(source *base, pmk_problem *problem)
{
    function_run *run = (function_run *)base;
    return turns_close(&run->turns, problem) == 0 || target_core(run->on).exited ? 0 : -1;
}

static void release(source *base)
{
    record_free(&((function_run *)base)->result);
}

source *calls_source(const char *function, uint64_t calls, const event_list *events)
{
    static const source_type type = {.start = start,
                                     .stop = stop,
                                     .read = read_result,
                                     .poll = poll_calls,
                                     .release = release,
                                     .runs_core = true};
    function_run *run = allocate(1, sizeof *run);
    run->base.type = &type;
    run->name = function;
    run->wanted = calls;
    run->events = events;
    record_start(&run->result, "function", function);
    return &run->base;
}
