/* stat on counters: runs of a command or stretches of time, their intervals, and their mean. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/stat/stat.h"
#include "measure/counters.h"
#include "measure/session.h"
#include "os/progress.h"
#include "os/signals.h"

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
} stat_run;

/* Scripts then read standard error as perf's columns, so mere remarks must stay out of it. */
static bool columns_on_stderr(const stat_job *job)
{
    return job->settings->separator != NULL && job->command != NULL && !job->settings->output.path;
}

static const char *scope_of(const stat_job *job)
{
    const target_scope *scope = &job->settings->target.scope;
    if (scope->pids != NULL)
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
    if (scope->cpus != NULL)
        return format_string("CPU %s", scope->cpus);
    if (job->command == NULL)
        return NULL;
    char *name = copy_string(job->command[0]);
    for (char **word = job->command + 1; *word != NULL; word++) {
        size_t length = strlen(name);
        name = reallocate(name, length + strlen(*word) + 2, 1);
        stpcpy(stpcpy(name + length, " "), *word);
    }
    return name;
}

static record *latest_reading(const stat_run *run)
{
    record *reading = run->counters->records.items;
    if (run->job->settings->interval_ns != 0)
        reading->time_ns = run->counters->read_ns - run->session.started_ns;
    return reading;
}

static enum ending show_interval(void *owner, pmk_problem *problem)
{
    const stat_run *run = owner;
    if (!run->counters->fresh)
        return GOING_ON;
    record *interval = latest_reading(run);
    interval->name = copy_string(run->name);
    return stat_show(run->job, interval, problem) == 0 ? GOING_ON : BROKEN;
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

static enum ending wait_for_time(void *user, uint64_t deadline_ns)
{
    stat_run *run = user;
    uint64_t now = pmk_now_ns();
    if (now >= run->progress_due)
        show_progress(run, now);
    if (run->job->settings->target.scope.pids != NULL)
        deadline_ns = pmk_earliest(deadline_ns, now + PROCESS_CHECK_NS);
    if (!sleep_until(pmk_earliest(deadline_ns, run->progress_due)))
        return INTERRUPTED;
    return target_has_ended(run->job->on) ? FINISHED : GOING_ON;
}

static enum ending wait_for_command(void *command, uint64_t deadline_ns)
{
    if (!child_wait(command, deadline_ns))
        return GOING_ON;
    return stop_signal() != 0 ? INTERRUPTED : FINISHED;
}

static enum ending follow(stat_run *run, pmk_problem *problem)
{
    const stat_job *job = run->job;
    /* The intervals would run into the progress line. */
    bool silent = job->settings->interval_ns == 0 || job->settings->output.path != NULL;
    session_begin(&run->session);
    run->progress_due = silent ? run->session.started_ns + PMK_NS_PER_SECOND : PMK_NEVER;
    if (job->command != NULL)
        return child_release(&run->child, problem) != 0
                   ? BROKEN
                   : session_run(&run->session, wait_for_command, &run->child, problem);
    if (counters_count_nothing(run->counters))
        return FINISHED;
    return session_run(&run->session, wait_for_time, run, problem);
}

static void finish_command(stat_run *run, enum ending ending)
{
    stat_job *job = run->job;
    child *ran = &run->child;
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
             job->command_status == 0 && !columns_on_stderr(job))
        note("run %" PRIu64 " ended with status %d; the mean includes it", run->number,
             ran->status);
    if (job->command_status == 0)
        job->command_status = ran->status == 0 && ending == TIMED_OUT ? PMK_FAILED : ran->status;
}

static void add_run(record *total, const record *one)
{
    record_merge(total, one);
    total->time_ns = one->time_ns;
    for (size_t index = 0; index < one->count_count; index++) {
        if (total->counts[index].numbers.samples == 0)
            total->counts[index].coverage = one->counts[index].coverage;
    }
}

/* Adds the run to `total`, and counts it in *done. One that was cut short would spoil the mean of
 * whole ones, so it is added only if it is the first. */
static enum ending count_once(stat_job *job, record *total, uint64_t *done, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    stat_run run = {.job = job, .name = total->name, .number = *done + 1};
    meter_request request = {.events = job->plan.events,
                             .command = job->command != NULL ? &run.child : NULL,
                             .quiet = *done > 0 || columns_on_stderr(job)};
    pmk_problem later;
    if (job->command != NULL && child_prepare(&run.child, job->command, problem) != 0)
        return BROKEN;
    run.session = (session){.on = job->on,
                            .schedule = {.interval_ns = settings->interval_ns,
                                         .duration_ns = settings->duration_ns,
                                         .timeout_ns = settings->target.timeout_ns},
                            .on_reading = show_interval,
                            .owner = &run};
    run.counters = counters_source(&request);
    enum ending ending =
        session_add(&run.session, run.counters, problem) == 0 ? follow(&run, problem) : BROKEN;
    if (ending != BROKEN && session_require_reading(&run.session, ending, problem) != 0)
        ending = BROKEN;
    if (ending < TIMED_OUT || (ending != BROKEN && *done == 0)) {
        add_run(total, latest_reading(&run));
        ++*done;
    }
    if (job->command != NULL)
        finish_command(&run, ending);
    if (session_remove(&run.session, run.counters, ending == BROKEN ? &later : problem) != 0)
        ending = BROKEN;
    return ending;
}

/* Repeats until done or cut short. */
static enum ending count_all(stat_job *job, record *total, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    uint64_t repeats = settings->repeats != 0 ? settings->repeats : 1;
    uint64_t began_ns = pmk_now_ns();
    enum ending ending = FINISHED;
    uint64_t done = 0;
    while (done < repeats && ending < TIMED_OUT) {
        ending = count_once(job, total, &done, problem);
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
    char *name = name_of(job);
    record total;
    pmk_problem later;
    record_start(&total, settings->interval_ns != 0 ? "interval" : scope_of(job), name);
    free(name);
    enum ending ending = count_all(job, &total, problem);
    int result = ending == BROKEN ? -1 : 0;
    if (total.count_count > 0)
        result |= stat_show(job, &total, result == 0 ? problem : &later);
    record_free(&total);
    if (result == 0 && ending == TIMED_OUT && job->command == NULL && settings->duration_ns != 0)
        return pmk_fail(problem, PMK_FAILED, "the --timeout came before the end of the --duration");
    return result;
}
