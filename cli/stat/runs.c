/* stat on counters: runs of a command or stretches of time, their intervals, and their mean. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/stat/stat.h"
#include "measure/counters.h"
#include "measure/session.h"
#include "os/progress.h"
#include "os/signals.h"
#include "targets/run_control.h"

#define PROCESS_CHECK_NS (10 * PMK_NS_PER_MS)

/* One run of the command, or one stretch of time. */
typedef struct stat_run {
    stat_job *job;
    const char *name;
    uint64_t number; /* from 1 */
    session session;
    source *counters;
    child child;
    uint64_t progress_due;
    uint64_t delay_due; /* when -D turns counting on; or PMK_NEVER */
    bool has_enough;    /* intervals, for --interval-count */
    bool misunderstood; /* a command of --control */
} stat_run;

/* Scripts then read standard error as perf's, so mere remarks must stay out of it. */
static bool perf_on_stderr(const stat_job *job)
{
    enum perf_layout layout = job->settings->perf.layout;
    return layout != LAYOUT_NONE && (layout != LAYOUT_COLUMNS || job->command != NULL) &&
           job->settings->output.path == NULL;
}

static const char *scope_of(const stat_job *job)
{
    const target_scope *scope = &job->settings->target.scope;
    if (scope_tasks(scope) != NULL)
        return "process";
    if (scope->all_cpus || scope->cpus != NULL)
        return "system";
    if (job->command != NULL)
        return "command";
    return job->on->scheme->has_processes ? "system" : "duration";
}

static char *name_of(const stat_job *job)
{
    const target_scope *scope = &job->settings->target.scope;
    if (scope->pids != NULL)
        return copy_string(scope->pids);
    if (scope->tids != NULL)
        return format_string("thread %s", scope->tids);
    if (scope->cpus != NULL)
        return format_string("CPU %s", scope->cpus);
    return job->command != NULL ? join_words(job->command) : NULL;
}

static record_list *latest_reading(const stat_run *run)
{
    record_list *reading = &run->counters->records;
    for (size_t index = 0; run->job->settings->interval_ns != 0 && index < reading->count; index++)
        reading->items[index].time_ns = run->counters->read_ns - run->session.started_ns;
    return reading;
}

static enum ending show_interval(void *owner, pmk_problem *problem)
{
    stat_run *run = owner;
    stat_job *job = run->job;
    if (!run->counters->fresh)
        return GOING_ON;
    record_list *interval = latest_reading(run);
    for (size_t index = 0; index < interval->count; index++)
        interval->items[index].name = copy_string(run->name);
    if (stat_show_places(job, interval->items, interval->count, problem) != 0)
        return BROKEN;
    run->has_enough = job->intervals == job->settings->perf.interval_count;
    if (!run->has_enough)
        return GOING_ON;
    /* As in perf, a command runs on to its end. */
    run->session.schedule.interval_ns = 0;
    session_restart_interval(&run->session);
    return job->command != NULL ? GOING_ON : FINISHED;
}

/* Intervals and limits of time count from here. */
static void start_schedule(stat_run *run)
{
    const stat_settings *settings = run->job->settings;
    run->session.schedule = (schedule){.interval_ns = settings->interval_ns,
                                       .duration_ns = settings->duration_ns,
                                       .timeout_ns = settings->target.timeout_ns};
    session_begin(&run->session);
}

/* perf's other commands mean nothing to a count, and are only acknowledged. */
static void obey(stat_run *run, const char *order)
{
    static const char *const harmless[] = {"ping", "snapshot", "stop", "evlist"};
    bool enables = strcmp(order, "enable") == 0;
    bool known = enables || strcmp(order, "disable") == 0;
    if (known)
        counters_enable(run->counters, enables);
    for (size_t index = 0; index < PMK_LENGTH(harmless); index++)
        known |= strncmp(order, harmless[index], strlen(harmless[index])) == 0;
    if (!known)
        note("--control takes enable, disable and ping, for all events at once, not '%s'", order);
    run->misunderstood |= !known;
    control_acknowledge(&run->job->control);
}

/* Does what -D and --control ask for by now. */
static void switch_counters(stat_run *run)
{
    char order[256];
    uint64_t now = pmk_now_ns();
    if (now >= run->delay_due) {
        run->delay_due = PMK_NEVER;
        counters_enable(run->counters, true);
        start_schedule(run);
        run->session.started_ns = now;
    }
    if (control_take(&run->job->control, order, sizeof order))
        obey(run, order);
}

static void show_progress(stat_run *run, uint64_t now)
{
    uint64_t duration_ns = run->job->settings->duration_ns;
    uint64_t seconds = (now - run->session.started_ns) / PMK_NS_PER_SECOND;
    if (duration_ns != 0)
        progress_show("counting: %" PRIu64 " of %" PRIu64 " s", seconds,
                      (duration_ns + PMK_NS_PER_SECOND - 1) / PMK_NS_PER_SECOND);
    else
        progress_show("counting: %" PRIu64 " s; Ctrl-C ends it", seconds);
    run->progress_due = now + PMK_NS_PER_SECOND;
}

/* A series goes on after the firmware's end, as its server may come back. */
static bool has_nothing_left(const stat_job *job)
{
    return target_has_ended(job->on) ||
           (job->settings->interval_ns == 0 && target_firmware_has_ended(job->on));
}

static enum ending wait_for_time(void *user, uint64_t deadline_ns)
{
    stat_run *run = user;
    uint64_t now = pmk_now_ns();
    if (now >= run->progress_due)
        show_progress(run, now);
    if (scope_tasks(&run->job->settings->target.scope) != NULL)
        deadline_ns = pmk_earliest(deadline_ns, now + PROCESS_CHECK_NS);
    deadline_ns = pmk_earliest(deadline_ns, pmk_earliest(run->progress_due, run->delay_due));
    if (!control_wait(&run->job->control, deadline_ns))
        return INTERRUPTED;
    switch_counters(run);
    return has_nothing_left(run->job) ? FINISHED : GOING_ON;
}

static enum ending wait_for_command(void *user, uint64_t deadline_ns)
{
    stat_run *run = user;
    run->child.watched = run->job->control.commands;
    if (child_wait(&run->child, pmk_earliest(deadline_ns, run->delay_due)))
        return stop_signal() != 0 ? INTERRUPTED : FINISHED;
    switch_counters(run);
    return GOING_ON;
}

static enum ending follow(stat_run *run, pmk_problem *problem)
{
    const stat_job *job = run->job;
    /* The intervals would run into the progress line. */
    bool silent = job->settings->interval_ns == 0 || job->settings->output.path != NULL;
    uint64_t delay_ns = job->settings->perf.delay_ns;
    if (delay_ns != 0)
        session_begin(&run->session);
    else
        start_schedule(run);
    run->delay_due = delay_ns != 0 ? pmk_time_after(run->session.started_ns, delay_ns) : PMK_NEVER;
    run->progress_due = silent ? run->session.started_ns + PMK_NS_PER_SECOND : PMK_NEVER;
    if (job->command != NULL)
        return child_release(&run->child, problem) != 0
                   ? BROKEN
                   : session_run(&run->session, wait_for_command, run, problem);
    /* With --elf, a duration is also the wait for the firmware's own results. */
    if (counters_count_nothing(run->counters) &&
        (job->settings->target.elf == NULL || job->settings->duration_ns == 0))
        return FINISHED;
    return session_run(&run->session, wait_for_time, run, problem);
}

static void finish_command(stat_run *run, enum ending ending)
{
    stat_job *job = run->job;
    child *ran = &run->child;
    ran->watched = -1;
    /* It is not the command's fault if its results cannot be had. */
    while (ending == BROKEN && ran->gate < 0 && !ran->ended)
        child_wait(ran, PMK_NEVER);
    bool ended_by_us = !ran->ended;
    child_end(ran);
    if (ending == TIMED_OUT)
        note("%s was still running at the --timeout, and was ended", job->command[0]);
    else if (ended_by_us && (ending == BROKEN || child_died_of_ending(ran)))
        return;
    else if (ran->signal != 0 && ending != INTERRUPTED)
        note("%s was killed by signal %d (%s)", job->command[0], ran->signal,
             strsignal(ran->signal));
    else if (ran->status != 0 && ending == FINISHED && job->settings->repeats > 1 &&
             job->command_status == 0 && !perf_on_stderr(job))
        note("run %" PRIu64 " ended with status %d; the mean includes it", run->number,
             ran->status);
    if (job->command_status == 0)
        job->command_status = ran->status == 0 && ending == TIMED_OUT ? PMK_FAILED : ran->status;
}

/* Places come in the same order in every run, but threads may come and go. */
static record *total_of(const stat_run *run, record_list *totals, const record *one, size_t hint)
{
    for (size_t step = 0; run->number > 1 && step < totals->count; step++) {
        record *total = &totals->items[(hint + step) % totals->count];
        if (same_text(total->place.label, one->place.label) &&
            same_text(total->place.cgroup, one->place.cgroup) &&
            total->count_count == one->count_count)
            return total;
    }
    record made;
    record_start(&made, run->job->settings->interval_ns != 0 ? "interval" : scope_of(run->job),
                 run->name);
    made.cpu = one->cpu;
    made.place = (record_place){copy_string(one->place.label), one->place.cpus,
                                copy_string(one->place.cgroup)};
    record_list_take(totals, &made);
    return &totals->items[totals->count - 1];
}

static void add_run(const stat_run *run, record_list *totals)
{
    const record_list *reading = latest_reading(run);
    count_add_sample(&run->job->elapsed, reading->items->elapsed_ns, PMK_OK, NO_REASON);
    for (size_t place = 0; place < reading->count; place++) {
        const record *one = &reading->items[place];
        record *total = total_of(run, totals, one, place);
        record_merge(total, one);
        total->time_ns = one->time_ns;
        for (size_t index = 0; index < one->count_count; index++) {
            if (total->counts[index].numbers.samples == 0)
                total->counts[index].coverage = one->counts[index].coverage;
        }
    }
}

/* Adds the run to `totals`, and counts it in *done. One that was cut short would spoil the mean of
 * whole ones, so it is added only if it is the first. */
static enum ending count_once(stat_job *job, const char *name, record_list *totals, uint64_t *done,
                              pmk_problem *problem)
{
    const perf_settings *perf = &job->settings->perf;
    stat_run run = {.job = job, .name = name, .number = *done + 1};
    meter_request request = {.events = job->plan.events,
                             .command = job->command != NULL ? &run.child : NULL,
                             .switchable = perf->starts_off || perf->control != NULL,
                             .starts_off = perf->starts_off,
                             .quiet = *done > 0 || perf_on_stderr(job)};
    pmk_problem later;
    if (job->command != NULL && child_prepare(&run.child, job->command, problem) != 0)
        return BROKEN;
    run.session = (session){.on = job->on, .on_reading = show_interval, .owner = &run};
    run.counters = counters_source(&request);
    enum ending ending =
        session_add(&run.session, run.counters, problem) == 0 ? follow(&run, problem) : BROKEN;
    if (ending != BROKEN && !run.has_enough &&
        session_require_reading(&run.session, ending, problem) != 0)
        ending = BROKEN;
    if (ending < TIMED_OUT || (ending != BROKEN && *done == 0)) {
        if (!run.has_enough)
            add_run(&run, totals);
        ++*done;
    }
    if (job->command != NULL)
        finish_command(&run, ending);
    if (session_remove(&run.session, run.counters, ending == BROKEN ? &later : problem) != 0)
        ending = BROKEN;
    if (ending == BROKEN || !run.misunderstood)
        return ending;
    pmk_describe(problem, PMK_BAD_INPUT, "the counts ignore a command that came over --control");
    return BROKEN;
}

/* Runs the shell command of --pre or --post, if there is one. */
static int run_hook(const char *option, const char *script, pmk_problem *problem)
{
    char *arguments[] = {"/bin/sh", "-c", (char *)script, NULL};
    child shell;
    if (script == NULL)
        return 0;
    if (child_prepare(&shell, arguments, problem) != 0)
        return -1;
    int result = child_release(&shell, problem);
    while (!child_wait(&shell, PMK_NEVER))
        continue;
    child_end(&shell);
    if (result == 0 && shell.status != 0)
        return pmk_fail(problem, PMK_FAILED, "the command of %s ended with status %d", option,
                        shell.status);
    return result;
}

static enum ending count_with_hooks(stat_job *job, const char *name, record_list *totals,
                                    uint64_t *done, pmk_problem *problem)
{
    const perf_settings *perf = &job->settings->perf;
    pmk_problem later;
    if (run_hook("--pre", perf->before, problem) != 0)
        return BROKEN;
    enum ending ending = count_once(job, name, totals, done, problem);
    return run_hook("--post", perf->after, ending == BROKEN ? &later : problem) == 0 ? ending
                                                                                     : BROKEN;
}

/* Repeats until done or cut short. */
static enum ending count_all(stat_job *job, const char *name, record_list *totals,
                             pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    uint64_t repeats = settings->repeats != 0 ? settings->repeats : 1;
    uint64_t began_ns = pmk_now_ns();
    enum ending ending = FINISHED;
    uint64_t done = 0;
    while (done < repeats && ending < TIMED_OUT) {
        ending = count_with_hooks(job, name, totals, &done, problem);
        if (ending < TIMED_OUT && done < repeats && stop_signal() != 0)
            ending = INTERRUPTED;
        /* Ends in a space, since the command may write straight after it. */
        if (done < repeats && pmk_now_ns() - began_ns > PMK_NS_PER_SECOND)
            progress_show("%" PRIu64 " of %" PRIu64 " runs done ", done, repeats);
    }
    progress_clear();
    if (done > 0 && done < repeats)
        note("stopped after %" PRIu64 " of %" PRIu64 " runs", done, repeats);
    if (ending == INTERRUPTED && done < repeats && job->command != NULL && !job->command_status)
        job->command_status = 128 + stop_signal();
    return ending;
}

int stat_runs(stat_job *job, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    record_list totals = {0};
    pmk_problem later;
    job->control = (control){.commands = -1, .acks = -1};
    job->elapsed.scale = 1;
    char *name = name_of(job);
    bool ready = settings->perf.control == NULL ||
                 control_open(&job->control, settings->perf.control, problem) == 0;
    enum ending ending = ready ? count_all(job, name, &totals, problem) : BROKEN;
    int result = ending == BROKEN ? -1 : 0;
    for (size_t index = 0; job->command != NULL && index < totals.count; index++)
        totals.items[index].exit = (exit_status){true, (uint64_t)job->command_status};
    if (totals.count > 0)
        result |= stat_show_places(job, totals.items, totals.count, result == 0 ? problem : &later);
    control_close(&job->control);
    record_list_free(&totals);
    free(name);
    if (result == 0 && ending == TIMED_OUT && job->command == NULL && settings->duration_ns != 0)
        return pmk_fail(problem, PMK_FAILED, "the --timeout came before the end of the --duration");
    return result;
}
