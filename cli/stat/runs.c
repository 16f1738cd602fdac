/* Counting with a meter: runs, intervals, and what ends them. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/stat/stat.h"
#include "os/child.h"
#include "os/signals.h"
#include "targets/linux/meter.h"

#define NEVER UINT64_MAX
#define PROCESS_CHECK_NS (10 * PMK_NS_PER_MS)
#define RETRY_NS (100 * PMK_NS_PER_MS)

enum {
    LAST_TAKE_TRIES = 3
};

enum ending {
    GOING_ON,
    FINISHED, /* the command or the processes ended */
    DURATION_OVER,
    TIMED_OUT,
    INTERRUPTED,
    BROKEN /* with a problem */
};

/* One run of the command, or one stretch of time. */
typedef struct stat_run {
    stat_job *job;
    const char *name;
    uint64_t number; /* from 1 */
    meter *meter;
    child child;
    process_watch *processes;
    uint64_t started_ns, taken_ns;
    uint64_t take_due, tend_due, progress_due, insist_due;
    int stop_signals; /* seen when the user was told that the command goes on */
    bool missing;     /* the last read failed, and that has been said */
} stat_run;

static uint64_t earliest(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static uint64_t after(uint64_t start, uint64_t span)
{
    return span != 0 && span < NEVER - start ? start + span : NEVER;
}

/* Scripts then read standard error as perf's columns, so mere remarks must stay out of it. */
static bool columns_on_stderr(const stat_job *job)
{
    return job->settings->separator != NULL && job->command != NULL && !job->settings->output.path;
}

static const char *scope_of(const stat_job *job)
{
    const stat_settings *settings = job->settings;
    if (settings->scope.pids != NULL)
        return "process";
    if (settings->scope.all_cpus || settings->scope.cpus != NULL)
        return "system";
    if (job->command != NULL)
        return "command";
    return target_is_linux(&settings->target) ? "system" : "duration";
}

static char *name_of(const stat_job *job)
{
    const meter_scope *scope = &job->settings->scope;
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

/* Takes what was counted since the last good take. */
static int take(stat_run *run, record *into, pmk_problem *problem)
{
    uint64_t before = pmk_now_ns();
    if (run->meter->take(run->meter, into, problem) != 0)
        return -1;
    into->elapsed_ns = before - run->taken_ns;
    if (run->job->settings->interval_ns != 0)
        into->time_ns = before - run->started_ns;
    run->taken_ns = before;
    run->missing = false;
    return 0;
}

static void note_missed(stat_run *run, const pmk_problem *problem)
{
    stat_progress(NULL);
    if (!run->missing)
        note("missed a sample, which the next will cover: %s", problem->text);
    run->missing = true;
}

/* A unit that was reset counts nothing until it is programmed again. */
static int restart_if_lost(stat_run *run, const record *interval, pmk_problem *problem)
{
    stat_job *job = run->job;
    bool lost = false;
    for (size_t index = 0; index < interval->count_count; index++)
        lost |= interval->counts[index].numbers.reason == PMK_WHY(STATE_LOST);
    if (!lost || target_is_linux(&job->settings->target))
        return 0;
    int result = run->meter->close(run->meter, problem);
    run->meter =
        result == 0 ? counting_meter(&job->counting, &job->settings->scope, problem) : NULL;
    run->taken_ns = pmk_now_ns();
    return run->meter != NULL ? 0 : -1;
}

static int show_interval(stat_run *run, pmk_problem *problem)
{
    record interval;
    int result = 0;
    record_start(&interval, "interval", run->name);
    if (take(run, &interval, problem) != 0)
        note_missed(run, problem);
    else if ((result = stat_show(run->job, &interval, problem)) == 0)
        result = restart_if_lost(run, &interval, problem);
    record_free(&interval);
    return result;
}

static void show_progress(const stat_run *run, uint64_t now)
{
    const stat_settings *settings = run->job->settings;
    uint64_t seconds = (now - run->started_ns) / PMK_NS_PER_SECOND;
    char line[96];
    if (settings->duration_ns != 0)
        snprintf(line, sizeof line, "counting: %" PRIu64 " of %" PRIu64 " s", seconds,
                 (settings->duration_ns + PMK_NS_PER_SECOND - 1) / PMK_NS_PER_SECOND);
    else
        snprintf(line, sizeof line, "counting: %" PRIu64 " s; Ctrl-C ends it", seconds);
    stat_progress(line);
}

/* A command may catch the signal and carry on: it is killed only if the user insists. */
static void mind_stop_signals(stat_run *run, uint64_t now)
{
    if (run->stop_signals != 0) {
        if (child_stop_signals() > run->stop_signals)
            kill(run->child.pid, SIGKILL);
    } else if (now >= run->insist_due) {
        run->stop_signals = child_stop_signals();
        run->insist_due = NEVER;
        note("waiting for %s to end; interrupt again to kill it", run->child.arguments[0]);
    } else if (run->insist_due == NEVER && child_stop_signals() > 0) {
        run->insist_due = now + PMK_NS_PER_SECOND;
    }
}

static enum ending wait_until(stat_run *run, uint64_t deadline_ns)
{
    if (run->job->command != NULL) {
        if (child_wait(&run->child, earliest(deadline_ns, run->insist_due)))
            return stop_signal() != 0 ? INTERRUPTED : FINISHED;
        mind_stop_signals(run, pmk_now_ns());
        return GOING_ON;
    }
    if (run->processes != NULL)
        deadline_ns = earliest(deadline_ns, pmk_now_ns() + PROCESS_CHECK_NS);
    if (!sleep_until(deadline_ns))
        return INTERRUPTED;
    return run->processes != NULL && !process_watch_alive(run->processes) ? FINISHED : GOING_ON;
}

static int do_what_is_due(stat_run *run, uint64_t now, pmk_problem *problem)
{
    uint64_t interval_ns = run->job->settings->interval_ns;
    meter *counters = run->meter;
    if (now >= run->progress_due) {
        show_progress(run, now);
        run->progress_due = now + PMK_NS_PER_SECOND;
    }
    if (now < run->take_due && now < run->tend_due)
        return 0;
    if (counters->tend != NULL)
        run->tend_due = after(now, counters->tend_ns);
    if (now >= run->take_due) {
        /* On the grid that began at the start, so that lateness does not add up. */
        run->take_due = now + interval_ns - (now - run->started_ns) % interval_ns;
        return show_interval(run, problem);
    }
    if (counters->tend == NULL || counters->tend(counters, problem) == 0)
        run->missing = false;
    else
        note_missed(run, problem);
    return 0;
}

static enum ending follow(stat_run *run, pmk_problem *problem)
{
    const stat_job *job = run->job;
    const stat_settings *settings = job->settings;
    uint64_t duration_end = after(run->started_ns, settings->duration_ns);
    uint64_t end = earliest(duration_end, after(run->started_ns, settings->target.timeout_ns));
    /* A command's output, or the intervals, would run into the line. */
    bool silent = job->command == NULL && (!settings->interval_ns || settings->output.path);
    run->take_due = after(run->started_ns, settings->interval_ns);
    run->tend_due = after(run->started_ns, run->meter->tend != NULL ? run->meter->tend_ns : 0);
    run->progress_due = after(run->started_ns, silent ? PMK_NS_PER_SECOND : 0);
    run->insist_due = NEVER;
    if (job->counting.hopeless && job->command == NULL)
        return FINISHED;
    for (;;) {
        uint64_t due = earliest(earliest(run->take_due, run->tend_due), run->progress_due);
        enum ending ending = wait_until(run, earliest(due, end));
        uint64_t now = pmk_now_ns();
        if (ending != GOING_ON)
            return ending;
        if (now >= end)
            return end == duration_end ? DURATION_OVER : TIMED_OUT;
        if (do_what_is_due(run, now, problem) != 0)
            return BROKEN;
    }
}

/* No later sample can make up for this one, so it gets more than one try. */
static int take_last(stat_run *run, record *into, pmk_problem *problem)
{
    for (int tries = 1; take(run, into, problem) != 0; tries++) {
        if (tries == LAST_TAKE_TRIES || !sleep_until(pmk_now_ns() + RETRY_NS))
            return -1;
    }
    return 0;
}

static void finish_command(stat_run *run, enum ending ending)
{
    stat_job *job = run->job;
    child *ran = &run->child;
    /* It is not the command's fault if its results cannot be had. */
    while (ending == BROKEN && ran->gate < 0 && !ran->ended)
        wait_until(run, NEVER);
    bool ended_by_us = !ran->ended;
    child_end(ran);
    if (ending == TIMED_OUT)
        note("%s was still running at the --timeout, and was ended", job->command[0]);
    else if (ended_by_us && (ending == BROKEN || ran->signal == SIGTERM || ran->signal == SIGKILL))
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

static enum ending count_once(stat_run *run, record *into, pmk_problem *problem)
{
    stat_job *job = run->job;
    meter_scope scope = job->settings->scope;
    enum ending ending = BROKEN;
    pmk_problem later;
    if (job->command != NULL && child_prepare(&run->child, job->command, problem) != 0)
        return BROKEN;
    scope.command = run->child.pid;
    scope.program = job->command != NULL ? job->command[0] : NULL;
    run->meter = counting_meter(&job->counting, &scope, problem);
    job->counting.quiet = true;
    run->started_ns = run->taken_ns = pmk_now_ns();
    if (run->meter != NULL && (job->command == NULL || child_release(&run->child, problem) == 0))
        ending = follow(run, problem);
    if (ending != BROKEN && take_last(run, into, problem) != 0)
        ending = BROKEN;
    if (job->command != NULL)
        finish_command(run, ending);
    if (run->meter != NULL && run->meter->close(run->meter, ending == BROKEN ? &later : problem))
        ending = BROKEN;
    return ending;
}

/* Repeats until done or cut short. A run that was cut short would spoil the mean of whole ones. */
static enum ending count_all(stat_job *job, record *total, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    uint64_t repeats = settings->repeats != 0 ? settings->repeats : 1;
    uint64_t began_ns = pmk_now_ns();
    enum ending ending = FINISHED;
    process_watch *processes =
        settings->scope.pids ? process_watch_open(settings->scope.pids) : NULL;
    uint64_t done = 0;
    while (done < repeats && ending <= DURATION_OVER) {
        stat_run run = {
            .job = job, .name = total->name, .number = done + 1, .processes = processes};
        record one;
        record_start(&one, "interval", NULL);
        ending = count_once(&run, &one, problem);
        if (one.count_count > 0 && (ending <= DURATION_OVER || done == 0)) {
            record_merge(total, &one);
            total->time_ns = one.time_ns;
            for (size_t index = 0; index < one.count_count; index++) {
                if (total->counts[index].numbers.samples == 0)
                    total->counts[index].coverage = one.counts[index].coverage;
            }
            done++;
        }
        record_free(&one);
        if (ending <= DURATION_OVER && done < repeats && stop_signal() != 0)
            ending = INTERRUPTED;
        if (done < repeats && pmk_now_ns() - began_ns > PMK_NS_PER_SECOND) {
            char line[96];
            /* Ends in a space, since the command may write straight after it. */
            snprintf(line, sizeof line, "%" PRIu64 " of %" PRIu64 " runs done ", done, repeats);
            stat_progress(line);
        }
    }
    process_watch_close(processes);
    stat_progress(NULL);
    if (done > 0 && done < repeats)
        note("stopped after %" PRIu64 " of %" PRIu64 " runs", done, repeats);
    if (ending == INTERRUPTED && done < repeats && job->command != NULL && !job->command_status)
        job->command_status = 128 + stop_signal();
    return ending;
}

int stat_with_meter(stat_job *job, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    char *name = name_of(job);
    record total;
    pmk_problem later;
    record_start(&total, settings->interval_ns != 0 ? "interval" : scope_of(job), name);
    free(name);
    job->counting.quiet = columns_on_stderr(job);
    enum ending ending = count_all(job, &total, problem);
    int result = ending == BROKEN ? -1 : 0;
    if (total.count_count > 0)
        result |= stat_show(job, &total, result == 0 ? problem : &later);
    record_free(&total);
    if (result == 0 && ending == TIMED_OUT && job->command == NULL && settings->duration_ns != 0)
        return pmk_fail(problem, PMK_FAILED, "the --timeout came before the end of the --duration");
    return result;
}
