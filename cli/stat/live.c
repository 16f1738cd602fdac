/* pmukit stat --elf: the records that the firmware itself keeps. */
#include "measure/live.h"
#include "cli/stat/stat.h"
#include "os/signals.h"

#define USUAL_WAIT_NS (5 * PMK_NS_PER_SECOND)
#define SLICE_NS PMK_NS_PER_SECOND

typedef struct live_run {
    stat_job *job;
    live *firmware;
    uint64_t started_ns;
    unsigned restarts; /* that the user knows of */
    bool missing;      /* the last read failed, and that has been said */
} live_run;

static int show(live_run *run, pmk_problem *problem)
{
    const stat_job *job = run->job;
    const pmk_config *config = &job->counting.on->context->config;
    size_t total;
    record *records = live_records(run->firmware, &total);
    if (live_restarts(run->firmware) != run->restarts)
        note("the firmware started again, and so did its counts");
    run->restarts = live_restarts(run->firmware);
    run->missing = false;
    for (record *each = records; each != PMK_END(records, total); each++) {
        each->emulated |= config->emulated != 0;
        each->clock_hz = each->clock_hz != 0 ? each->clock_hz : config->cycles_hz;
        if (job->settings->interval_ns != 0)
            each->time_ns = pmk_now_ns() - run->started_ns;
        metrics_compute(job->counting.metrics, each);
        if (stat_write(run->job, each, problem) != 0)
            return -1;
    }
    return 0;
}

static int show_when_answered(live_run *run, pmk_problem *problem)
{
    uint64_t timeout_ns = run->job->settings->target.timeout_ns;
    uint64_t left_ns = timeout_ns != 0 ? timeout_ns : USUAL_WAIT_NS;
    for (;;) {
        uint64_t slice_ns = left_ns < SLICE_NS ? left_ns : SLICE_NS;
        int result = live_poll(run->firmware, run->job->counting.on, slice_ns, problem);
        if (result > 0)
            return show(run, problem);
        left_ns -= slice_ns;
        if (result < 0 || left_ns == 0 || stop_signal() != 0)
            return -1;
        stat_progress("waiting for the firmware to reach PMK_LIVE");
    }
}

static int show_interval(live_run *run, uint64_t wait_ns, pmk_problem *problem)
{
    int result = live_poll(run->firmware, run->job->counting.on, wait_ns, problem);
    if (result > 0)
        return show(run, problem);
    if (!run->missing)
        note("missed a sample, which the next will cover: %s", problem->text);
    run->missing = true;
    return 0;
}

/* With neither -I nor --duration there is nothing to wait for: the firmware has been counting. */
static int follow(live_run *run, pmk_problem *problem)
{
    const stat_settings *settings = run->job->settings;
    uint64_t interval_ns = settings->interval_ns;
    uint64_t span_ns =
        settings->duration_ns != 0 ? settings->duration_ns : settings->target.timeout_ns;
    if (target_leave(run->job->counting.on, problem) != 0)
        return -1;
    if (interval_ns == 0 && settings->duration_ns == 0)
        return show_when_answered(run, problem);
    uint64_t end_ns = span_ns != 0 && span_ns < UINT64_MAX - run->started_ns
                          ? run->started_ns + span_ns
                          : UINT64_MAX;
    /* At once, so that a wrong set-up ends the run rather than filling it with missed samples. */
    if (interval_ns != 0 && show_when_answered(run, problem) != 0)
        return -1;
    for (;;) {
        uint64_t now = pmk_now_ns();
        uint64_t gap_ns = interval_ns ? interval_ns - (now - run->started_ns) % interval_ns : 0;
        bool last = interval_ns == 0 || now >= end_ns || gap_ns >= end_ns - now;
        if (!sleep_until(last ? end_ns : now + gap_ns) || last)
            return show_when_answered(run, problem);
        if (show_interval(run, SLICE_NS, problem) != 0)
            return -1;
    }
}

int stat_with_firmware(stat_job *job, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    live_run run = {.job = job, .started_ns = pmk_now_ns()};
    if (live_open(&run.firmware, &settings->target, problem) != 0)
        return -1;
    if (run.firmware == NULL) {
        note("%s does not use PMK_LIVE, so it has no regions or tasks to show",
             settings->target.elf);
        return stat_with_meter(job, problem);
    }
    int result;
    if (settings->separator != NULL)
        result = pmk_fail(problem, PMK_BAD_INPUT,
                          "-x has no column for the names of the firmware's regions: use --format "
                          "csv, or drop --elf");
    else if (settings->events.count > 0 || settings->repeats != 0 || job->command != NULL)
        result = stat_with_meter(job, problem) != 0 ? -1 : show_when_answered(&run, problem);
    else
        result = follow(&run, problem);
    live_close(run.firmware);
    return result;
}
