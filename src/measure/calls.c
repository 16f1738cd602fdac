#include "measure/calls.h"

#include <inttypes.h>
#include <stdlib.h>

#include "image/elf_function.h"
#include "measure/turns.h"
#include "os/progress.h"
#include "os/signals.h"
#include "targets/gdb/frame.h"
#include "targets/gdb/target.h"
#include "targets/image_check.h"

enum {
    MOST_CONNECTIONS_PER_CALL = 5
};

enum outcome {
    FAILED = -1, /* with a problem */
    STOPPED,     /* the core is, and the run goes on */
    CUT_SHORT,   /* by the deadline or a signal */
    EXITED
};

typedef struct function_run {
    source base;
    const event_list *events;
    record result;
    const char *name;
    gdb_target *gdb;
    gdb_link *link;
    pmk_problem *problem;
    elf_function function;
    gdb_breakpoint entries[MOST_COPIES];
    turns turns;
    uint64_t wanted, measured, abandoned;
    uint64_t deadline_ns, progress_due;
    uint64_t connections_at_sample;
    bool in_call, said_waiting;
    bool was_held; /* this call was stepped or paused on its way */
    bool paused;   /* the last stop was ours, to read the counters */
    uint64_t
        seen_connections; /* when the core's place was last known to follow from the one before */
    bool joined_midway;   /* the next arrival at the entry may be a loop, not a call */
    uint64_t steps;       /* of this call, if it is stepped through */
} function_run;

static enum outcome link_failed(function_run *run)
{
    if (run->link->client.exited)
        return EXITED;
    gdb_blame(run->gdb, run->problem);
    return FAILED;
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
    return STOPPED;
}

static bool is_among(uint64_t address, const gdb_breakpoint *points, size_t point_count)
{
    while (point_count > 0 && points[point_count - 1].address != address)
        point_count--;
    return point_count > 0;
}

/* Runs the core to its next stop: at one of the points, after a step, or at `pause_ns`. */
static enum outcome advance(function_run *run, const gdb_breakpoint *points, size_t point_count,
                            enum gdb_pace pace, uint64_t pause_ns)
{
    gdb_link *link = run->link;
    uint64_t connections = link->connections;
    enum outcome outcome = check_deadline(run);
    /* A breakpoint where the core stands would stop it at once. */
    bool step = pace == GDB_STEPPED || is_among(link->pc, points, point_count);
    if (outcome != STOPPED)
        return outcome;
    if (connections - run->connections_at_sample > MOST_CONNECTIONS_PER_CALL)
        return link_failed(run);
    if (gdb_run(link, points, step ? 0 : point_count, step ? GDB_STEPPED : pace) != 0)
        return link_failed(run);
    run->paused = false;
    run->steps++;
    for (int result; !run->paused;) {
        uint64_t due = pmk_earliest(pmk_earliest(run->deadline_ns, run->progress_due), pause_ns);
        if ((result = gdb_wait(link, due)) == 0)
            break;
        if (result == GDB_NOT_YET && (outcome = check_deadline(run)) != STOPPED)
            return outcome;
        run->paused = pmk_now_ns() >= pause_ns;
        if (result < 0 || (run->paused && gdb_halt(link) != 0))
            return link_failed(run);
    }
    run->was_held |= step || run->paused;
    if (step || run->paused || link->connections != connections ||
        is_among(link->pc, points, point_count))
        return STOPPED;
    pmk_describe(run->problem, PMK_FAILED,
                 "the core stopped by itself at 0x%" PRIx64
                 " (a fault, a reset or another breakpoint): look there with a debugger",
                 link->pc);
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

static enum outcome catch_entry(function_run *run, const gdb_breakpoint **entry)
{
    gdb_link *link = run->link;
    for (;;) {
        if (run->seen_connections != link->connections)
            run->joined_midway = is_inside(run, link->pc);
        run->seen_connections = link->connections;
        for (*entry = run->entries; *entry != PMK_END(run->entries, run->function.count);
             ++*entry) {
            if ((*entry)->address == link->pc)
                return STOPPED;
        }
        enum outcome outcome =
            advance(run, run->entries, run->function.count, GDB_FREELY, PMK_NEVER);
        if (outcome != STOPPED)
            return outcome;
    }
}

/* QEMU's clock gains host time at each breakpoint, but not in single steps. Those are slow, so they
 * are taken only where instructions cannot be counted otherwise. */
static enum gdb_pace choose_pace(function_run *run)
{
    turns *events = &run->turns;
    enum gdb_pace pace = run->link->server == GDB_QEMU ? GDB_ALONE : GDB_FREELY;
    for (turn_entry *entry = events->entries; entry != PMK_END(events->entries, events->count);
         entry++) {
        if (entry->active == NULL || !gdb_follows_qemu_clock(run->link, entry->active))
            continue;
        if (run->link->architecture == GDB_RISCV)
            pace = GDB_STEPPED;
        else
            turns_retire(events, entry, reason_code(WHY(QEMU_BREAKPOINT_CYCLES)));
    }
    return pace;
}

static void check_against_steps(function_run *run)
{
    turns *events = &run->turns;
    for (turn_entry *entry = events->entries; entry != PMK_END(events->entries, events->count);
         entry++) {
        pmk_count numbers;
        if (entry->active == NULL || !gdb_follows_qemu_clock(run->link, entry->active))
            continue;
        pmk_slot_count(entry->active, &numbers);
        if (numbers.value != run->steps && numbers.status == PMK_OK)
            turns_retire(events, entry, reason_code(WHY(QEMU_NEEDS_ICOUNT)));
    }
}

/* Sets *whereabouts to how the call ended. */
static enum outcome follow(function_run *run, gdb_frame *frame, enum gdb_pace pace, bool is_sample,
                           int *whereabouts)
{
    uint64_t poll_ns = is_sample ? event_set_poll_ns(&run->turns.running) : PMK_NEVER;
    uint64_t read_ns = pmk_now_ns();
    for (*whereabouts = GDB_INSIDE; *whereabouts == GDB_INSIDE;) {
        uint64_t due = pmk_time_after(read_ns, poll_ns);
        enum outcome outcome = advance(run, frame->points, frame->point_count, pace,
                                       pace == GDB_STEPPED ? PMK_NEVER : due);
        if (outcome != STOPPED)
            return outcome;
        if ((*whereabouts = gdb_frame_check(run->link, frame)) < 0)
            return link_failed(run);
        if (is_sample && (*whereabouts != GDB_INSIDE || pmk_now_ns() >= due)) {
            if (turns_read(&run->turns, run->problem) != 0)
                return run->link->client.exited ? EXITED : FAILED;
            read_ns = pmk_now_ns();
        }
    }
    return STOPPED;
}

static enum outcome measure_call(function_run *run, const gdb_breakpoint *entry)
{
    gdb_link *link = run->link;
    uint64_t connections = link->connections;
    enum gdb_pace pace = GDB_FREELY;
    gdb_frame frame;
    int whereabouts;
    if (gdb_frame_open(link, entry, &frame) != 0)
        return link_failed(run);
    /* A recursive call is part of one that began before we were there. */
    bool is_inner = run->function.entries[0].size > 0 && !frame.is_exception &&
                    is_inside(run, frame.points[0].address - 1);
    bool is_sample = !run->joined_midway && !is_inner;
    run->joined_midway = false;
    if (is_sample) {
        if (turns_begin(&run->turns, run->problem) != 0)
            return link->client.exited ? EXITED : FAILED;
        pace = choose_pace(run);
        if (turns_are_hopeless(&run->turns))
            return STOPPED;
    }
    link->pace = GDB_STEPPED;
    run->steps = 0;
    run->was_held = false;
    run->in_call = true;
    enum outcome outcome = follow(run, &frame, pace, is_sample, &whereabouts);
    if (outcome != STOPPED)
        return outcome;
    run->in_call = false;
    if (is_sample && (whereabouts == GDB_ABANDONED || link->connections != connections)) {
        run->abandoned += whereabouts == GDB_ABANDONED;
        turns_drop(&run->turns);
    } else if (is_sample) {
        if (pace == GDB_STEPPED)
            check_against_steps(run);
        if (run->was_held && link->server == GDB_RENODE && link->architecture == GDB_CORTEX_M)
            turns_doubt(&run->turns, reason_code(WHY(RENODE_STOPPED_CALL)));
        turns_keep(&run->turns);
        run->measured++;
        run->connections_at_sample = connections;
    }
    return STOPPED;
}

static int find_function(function_run *run, target *on)
{
    const gdb_link *link = run->link;
    const elf_file *elf = run->gdb->elf;
    if (link->architecture == GDB_UNKNOWN_CORE)
        return pmk_fail(run->problem, PMK_BAD_INPUT,
                        "--function follows calls on Arm and RISC-V only: use --duration");
    if (elf_find_function(elf, run->name, &run->function, run->problem) != 0)
        return -1;
    for (size_t index = 0; index < run->function.count; index++) {
        const elf_symbol *entry = &run->function.entries[index];
        const uint8_t *code = elf != NULL ? elf_bytes_at(elf, entry->address, entry->size) : NULL;
        bool is_short = entry->is_thumb || entry->address % 4 != 0 ||
                        link->architecture == GDB_CORTEX_M || link->architecture == GDB_RISCV;
        run->entries[index] = (gdb_breakpoint){.address = entry->address, .kind = is_short ? 2 : 4};
        if (code == NULL)
            continue;
        if (elf_check_code(elf, on, entry->address, entry->size ? entry->size : 2, run->problem))
            return -1;
        if (gdb_is_trap_handler(link, code, (size_t)entry->size, entry->is_thumb))
            return pmk_fail(run->problem, PMK_BAD_INPUT,
                            "%s returns from an exception, which only a Cortex-M lets pmukit "
                            "follow: measure a function that it calls",
                            run->name);
    }
    return 0;
}

static enum outcome measure_calls(function_run *run)
{
    const gdb_breakpoint *entry;
    enum outcome outcome = STOPPED;
    run->link->timing_calls = true;
    run->progress_due = pmk_now_ns() + PMK_NS_PER_SECOND;
    /* A core that somebody stopped at the very entry, or at reset, is not in the middle. */
    if (run->link->found_stopped && (is_among(run->link->pc, run->entries, run->function.count) ||
                                     run->function.entries[0].size == 0))
        run->seen_connections = run->link->connections;
    while (outcome == STOPPED && run->measured < run->wanted && !turns_are_hopeless(&run->turns)) {
        gdb_announce(run->gdb);
        if ((outcome = catch_entry(run, &entry)) == STOPPED)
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
    if (run->measured > 0 || (ending == FINISHED && !run->link->client.exited))
        return copy_string("it had no turn on the counters: raise --calls");
    if (run->in_call || run->abandoned > 0)
        return format_string("%s did not return before %s", run->name, ends[ending]);
    return format_string("%s was not called before %s", run->name, ends[ending]);
}

static enum step read_result(source *base, enum ending ending, pmk_problem *problem)
{
    function_run *run = (function_run *)base;
    bool exited = ending == FINISHED && run->link->client.exited;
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
    run->result.halted_ns = run->link->halted_ns;
    if (ending != BROKEN || run->measured > 0)
        record_list_take(&base->records, &run->result);
    return STEP_OK;
}

static int start(source *base, pmk_problem *problem)
{
    function_run *run = (function_run *)base;
    pmk_problem ignored;
    run->problem = problem;
    if ((run->gdb = gdb_target_of(base->on)) == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--function needs breakpoints, which a GDB port gives: use --target "
                        "gdb:HOST:PORT (OpenOCD's is 3333)");
    run->link = &run->gdb->link;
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
    return turns_close(&run->turns, problem) == 0 || run->link->client.exited ? 0 : -1;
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
