/* stat --elf: the records that the firmware itself keeps, or the calls of its functions. */
#include "measure/firmware.h"
#include "cli/stat/stat.h"
#include "measure/calls.h"
#include "measure/session.h"
#include "os/lib/clock.h"
#include "os/progress.h"

enum {
    USUAL_CALLS = 10
};

typedef struct firmware_run {
    stat_job *job;
    session session;
    source *firmware;
    unsigned restarts; /* that the user knows of */
} firmware_run;

static enum ending show_fresh(void *owner, pmk_problem *problem)
{
    firmware_run *run = owner;
    const source *from = run->firmware;
    if (!from->fresh)
        return GOING_ON;
    progress_clear();
    if (firmware_restarts(from) != run->restarts)
        note("the firmware started again, and so did its counts");
    run->restarts = firmware_restarts(from);
    for (size_t index = 0; run->job->settings->interval_ns && index < from->records.count; index++)
        from->records.items[index].time_ns = from->read_ns - run->session.started_ns;
    return stat_show_all(run->job, &from->records, problem) == 0 ? GOING_ON : BROKEN;
}

static int show_when_answered(firmware_run *run, pmk_problem *problem)
{
    if (session_require_reading(&run->session, FINISHED, problem) != 0)
        return -1;
    return show_fresh(run, problem) == BROKEN ? -1 : 0;
}

static int follow(firmware_run *run, pmk_problem *problem)
{
    const stat_settings *settings = run->job->settings;
    /* At once, so that a wrong set-up ends the run rather than filling it with missed readings. */
    if (settings->interval_ns != 0 && show_when_answered(run, problem) != 0)
        return -1;
    /* With neither of these there is nothing to wait for: the firmware has been counting. */
    if (settings->interval_ns == 0 && settings->duration_ns == 0)
        return 0;
    return session_run(&run->session, NULL, NULL, problem) == BROKEN ? -1 : 0;
}

int stat_firmware(stat_job *job, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    bool with_counters = settings->events.count > 0 || settings->repeats != 0 || job->command;
    firmware_run run = {.job = job};
    pmk_problem none;
    if (firmware_source(&run.firmware, &settings->target, problem) != 0)
        return -1;
    if (run.firmware == NULL) {
        note("%s does not use PMK_LIVE, so it has no regions or tasks to show",
             settings->target.elf);
        return stat_runs(job, problem);
    }
    run.session = (session){
        .on = job->on,
        .schedule = {.interval_ns = settings->interval_ns,
                     .duration_ns = settings->duration_ns,
                     .timeout_ns = settings->duration_ns == 0 ? settings->target.timeout_ns : 0,
                     .answer_ns = PMK_NS_PER_SECOND},
        .on_reading = show_fresh,
        .owner = &run};
    session_begin(&run.session);
    int result = 0;
    if (settings->perf.layout != LAYOUT_NONE)
        result = pmk_fail(problem, PMK_BAD_INPUT,
                          "-x has no column for the names of the firmware's regions, nor have -j "
                          "and --format perf: use --format "
                          "csv, or drop --elf");
    if (result != 0 || (with_counters && stat_runs(job, problem) != 0) ||
        session_add(&run.session, run.firmware, problem) != 0 ||
        (!with_counters && follow(&run, problem) != 0) || show_when_answered(&run, problem) != 0)
        result = -1;
    (void)session_remove(&run.session, run.firmware, &none);
    return result;
}

static bool lacks_a_counter(const record_list *results)
{
    int reason = results->count > 0 && results->items[0].count_count > 0
                     ? results->items[0].counts[0].numbers.reason
                     : 0;
    return reason == PMK_WHY(STUCK) || reason == PMK_WHY(NO_EVENT);
}

int stat_function(stat_job *job, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    session running = {.on = job->on, .schedule = {.timeout_ns = settings->target.timeout_ns}};
    source *calls = calls_source(
        &settings->functions, settings->calls ? settings->calls : USUAL_CALLS, &job->plan.events);
    record_list results = {0};
    pmk_problem later;
    session_begin(&running);
    int result = session_add(&running, calls, problem);
    if (result == 0) {
        enum ending ending = session_run(&running, NULL, NULL, problem);
        result = ending == BROKEN ? -1 : 0;
        result |= session_require_reading(&running, ending, result == 0 ? problem : &later);
        results = calls->records;
        calls->records = (record_list){0};
    }
    /* The target comes first: the results may go to a pipe that nobody reads. */
    result |= session_remove(&running, calls, result == 0 ? problem : &later);
    result |= stat_show_together(job, &results, result == 0 ? problem : &later);
    if (!job->counted && job->on->context->config.emulated != 0 && lacks_a_counter(&results))
        note("on QEMU, pmukit profile --target qemu gives each function's instructions and calls, "
             "and needs no counter");
    record_list_free(&results);
    return result;
}
