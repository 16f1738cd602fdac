/* pmukit trace: takes a trace from running firmware, and shows it. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/options.h"
#include "image/elf.h"
#include "measure/session.h"
#include "measure/tracing.h"
#include "os/progress.h"
#include "os/signals.h"
#include "results/figures.h"
#include "targets/run_control.h"
#include "targets/schemes.h"
#include "trace/collect.h"
#include "trace/write.h"

#define PROGRESS_NS (PMK_NS_PER_SECOND / 2)

typedef struct trace_settings {
    target_options target;
    output_options output;
    const char *build;
    bool until_overrun, again;
    uint64_t rows, duration_ns; /* 0 unless given */
} trace_settings;

typedef struct trace_job {
    const trace_settings *settings;
    session session;
    collector entries;
    uint64_t progress_due;
    bool is_frozen, is_silent, is_emulated;
} trace_job;

static void show_progress(const trace_job *self, uint64_t now)
{
    const collector *entries = &self->entries;
    uint64_t seconds = (now - self->session.started_ns) / PMK_NS_PER_SECOND;
    if (self->settings->until_overrun)
        progress_show("waiting for an overrun: %" PRIu64 " s; Ctrl-C shows the latest entries",
                      seconds);
    else
        progress_show("tracing: %" PRIu64 " s, %s entries, %s lost, %s overruns; Ctrl-C ends it",
                      seconds, figure_whole(entries->made.entry_count).text,
                      figure_whole(entries->lost).text, figure_whole(entries->overruns).text);
}

static enum ending wait_for_entries(void *user, uint64_t deadline_ns)
{
    trace_job *self = user;
    uint64_t now = pmk_now_ns();
    if (self->entries.full != NULL || target_firmware_has_ended(self->session.on))
        return FINISHED;
    if (now >= self->progress_due) {
        show_progress(self, now);
        self->progress_due = now + PROGRESS_NS;
    }
    return sleep_until(pmk_earliest(deadline_ns, self->progress_due)) ? GOING_ON : INTERRUPTED;
}

static enum ending read_ring(trace_job *self, source *tracing, pmk_problem *problem)
{
    pmk_problem later;
    if (session_add(&self->session, tracing, problem) != 0)
        return BROKEN;
    session_begin(&self->session);
    self->progress_due = self->session.started_ns + PMK_NS_PER_SECOND;
    enum ending ending = session_run(&self->session, wait_for_entries, self, problem);
    if (session_require_reading(&self->session, ending, ending == BROKEN ? &later : problem) != 0)
        ending = BROKEN;
    progress_clear();
    self->is_frozen = tracing_found_frozen(tracing);
    self->is_silent = tracing_saw_no_entry(tracing);
    return ending;
}

/* Leaves the target as it was found. What was read before a failure is kept. */
static enum ending take_trace(trace_job *self, pmk_problem *problem)
{
    const trace_settings *settings = self->settings;
    enum trace_mode mode = settings->again           ? TRACE_UNTIL_FROZEN_AGAIN
                           : settings->until_overrun ? TRACE_UNTIL_FROZEN
                                                     : TRACE_STREAM;
    target *on = target_open(&settings->target, problem);
    pmk_problem later;
    if (on == NULL)
        return BROKEN;
    self->is_emulated = on->context->config.emulated != 0;
    self->session = (session){.on = on,
                              .schedule = {.duration_ns = settings->duration_ns,
                                           .timeout_ns = settings->target.timeout_ns}};
    source *tracing = tracing_source(on, mode, self->entries.reader, problem);
    enum ending ending = tracing != NULL ? read_ring(self, tracing, problem) : BROKEN;
    if (session_remove(&self->session, tracing, ending == BROKEN ? &later : problem) != 0)
        ending = BROKEN;
    return target_close(on, ending == BROKEN ? &later : problem) == 0 ? ending : BROKEN;
}

static char *ending_of(const trace_job *self, enum ending ending, const pmk_problem *problem)
{
    if (self->entries.full != NULL)
        return format_string("it ends at the limit of %s", self->entries.full);
    if (ending == BROKEN)
        return format_string("it was cut short: %s", problem->text);
    if (!self->settings->until_overrun)
        return NULL;
    if (!self->is_frozen)
        return copy_string("the ring has not frozen, so these are its latest entries");
    return copy_string(self->entries.was_told_to_freeze ? "the firmware froze the ring"
                                                        : "the ring froze after an overrun");
}

static int check(const trace_settings *given, char **operands, pmk_problem *problem)
{
    if (*operands != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "trace reads a running target, and takes no '%s': pmukit report shows a "
                        "saved trace or a log",
                        *operands);
    if (given->target.target == NULL || given->target.elf == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "trace needs --target and --elf, for firmware that has PMK_TRACE(); see "
                        "pmukit trace --help");
    if (given->again && !given->until_overrun)
        return pmk_fail(problem, PMK_BAD_INPUT, "--again goes with --until-overrun");
    return 0;
}

/* Returns 0 or -1. *taken may have entries either way. */
static int make_trace(const trace_settings *settings, trace *taken, pmk_problem *problem)
{
    trace_job job = {.settings = settings};
    collector_start(&job.entries);
    enum ending ending = take_trace(&job, problem);
    collector_finish(&job.entries, taken);
    taken->name = copy_string(settings->target.elf);
    taken->emulated |= job.is_emulated; /* a Cortex-M cannot tell by itself */
    taken->ending = ending_of(&job, ending, problem);
    if (job.is_silent)
        warnings_add(&taken->notes,
                     copy_string("no entry came while the ring was watched, so these are all from "
                                 "before: the core may be halted or stuck"));
    if (settings->target.clock_hz != 0)
        taken->clock_hz = settings->target.clock_hz;
    if (settings->build != NULL) {
        free(taken->build);
        taken->build = copy_string(settings->build);
    }
    if (ending == BROKEN)
        return -1;
    if (taken->entry_count == 0 && job.entries.full != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT, "a trace takes at most %s", job.entries.full);
    if (taken->entry_count == 0)
        return pmk_fail(problem, PMK_FAILED,
                        "the ring has no entries: check that the firmware runs, and that its "
                        "regions and hooks are of the set in PMK_TRACE()");
    if (ending == TIMED_OUT && !job.is_frozen && (settings->until_overrun || settings->duration_ns))
        return pmk_fail(problem, PMK_FAILED, "the --timeout came before %s",
                        settings->until_overrun ? "an overrun" : "the end of the --duration");
    return 0;
}

static int run(void *given, char **operands)
{
    trace_settings *settings = given;
    trace taken = {0};
    pmk_problem problem;
    settings->target.only_samples = true;
    if (check(settings, operands, &problem) != 0 || !can_read_elf(settings->target.elf, &problem))
        return complain(&problem);
    catch_stop_signals();
    output *out = output_open(&settings->output, TRACE_FORMATS, stdout, &problem);
    int result = out != NULL && output_check_for_trace(out, &problem) == 0
                     ? make_trace(settings, &taken, &problem)
                     : -1;
    bool has_entries = taken.entry_count > 0;
    if (has_entries)
        output_traces(out, &taken, 1, settings->rows, true);
    int status = result != 0 ? complain(&problem) : 0;
    if (output_close(out, has_entries, &problem) != 0)
        status = complain(&problem);
    trace_free(&taken);
    return status;
}

#define FIELD(name) offsetof(trace_settings, name)

static const option_row rows[] = {
    {"duration", 0, OPTION_TIME, FIELD(duration_ns), "TIME",
     "Trace, or wait for an overrun, for this long: 250ms, 2s, ..."},
    {"until-overrun", 0, OPTION_FLAG, FIELD(until_overrun), NULL,
     "Show the moments before an overrun, which may have been long ago"},
    {"again", 0, OPTION_FLAG, FIELD(again), NULL,
     "With that, let a frozen ring go on and wait for the next overrun"},
    {"rows", 0, OPTION_COUNT, FIELD(rows), "N", "Show the first N overruns in full; 50 by default"},
    {"build", 0, OPTION_STRING, FIELD(build), "LABEL", "Label the trace, such as with a commit"},
    {0},
};

static const option_group groups[] = {
    {rows, 0},
    {trace_target_rows, FIELD(target)},
    {output_option_rows, FIELD(output)},
    {0},
};

const command trace_command = {
    .name = "trace",
    .summary = "Show why a pass was late, on a timeline of regions, tasks and interrupts",
    .usage = "[OPTION...] --target TARGET --elf FILE [--duration TIME]\n"
             "[OPTION...] --target TARGET --elf FILE --until-overrun [--again]",
    .details =
        "The firmware needs one line, PMK_TRACE(set, 4096). Ctrl-C ends tracing and shows what\n"
        "there is. Formats: text, json, html and chrome, which is for Perfetto and Chrome. report\n"
        "reads the json, and a trace that the firmware wrote to its log.\n\n"
        "Examples:\n"
        "  pmukit trace --target openocd:127.0.0.1:6666 --elf fw.elf --duration 2s\n"
        "  pmukit trace --target gdb:127.0.0.1:3333 --elf fw.elf --until-overrun\n"
        "  pmukit trace --target gdb:127.0.0.1:3333 --elf fw.elf --format html -o fw.html\n",
    .groups = groups,
    .settings_size = sizeof(trace_settings),
    .run = run,
};
