/* pmukit stat: its options, and the frame around every way of counting. */
#include "cli/stat/stat.h"

#include <stdlib.h>
#include <string.h>

#include "measure/function_list.h"
#include "os/child.h"
#include "os/progress.h"
#include "os/signals.h"
#include "targets/schemes.h"

#define FIELD(name) offsetof(stat_settings, name)

static const option_row rows[] = {
    {"event", 'e', OPTION_LIST, FIELD(events), "EVENT,...", "Count these; may repeat"},
    {"metrics", 'M', OPTION_LIST, FIELD(metrics), "METRIC,...",
     "A metric, a group such as cache, or name=formula; may repeat"},
    {"repeat", 'r', OPTION_COUNT, FIELD(repeats), "N", "Run N times and show the mean"},
    {"interval", 'I', OPTION_INTERVAL, FIELD(interval_ns), "MS",
     "Show the counts of each interval"},
    {"interval-print", 0, OPTION_INTERVAL, FIELD(interval_ns), "MS", NULL}, /* perf's name */
    {"duration", 0, OPTION_TIME, FIELD(duration_ns), "TIME", "Count for this long: 250ms, 2s, ..."},
    {"function", 0, OPTION_LIST, FIELD(functions), "NAME",
     "Count calls in the firmware of --elf; may repeat, or be a pattern such as 'dsp_*'"},
    {"calls", 0, OPTION_COUNT, FIELD(calls), "N", "How many calls of each to measure (10)"},
    {"field-separator", 'x', OPTION_STRING, FIELD(separator), "SEP",
     "Write the columns of perf stat -x"},
    {"build", 0, OPTION_STRING, FIELD(build), "LABEL", "Label the results, such as with a commit"},
    {0},
};

static const option_group groups[] = {
    {rows, 0},
    {scope_option_rows, FIELD(target)},
    {perf_option_rows, 0},
    {target_option_rows, FIELD(target)},
    {chip_option_rows, FIELD(target)},
    {output_option_rows, FIELD(output)},
    {0},
};

/* What is wrong with the options taken together, or null. */
static const char *contradiction(const stat_settings *given, const target_scheme *scheme,
                                 bool has_command)
{
    const target_scope *scope = &given->target.scope;
    bool timed = given->duration_ns != 0 || given->interval_ns != 0;
    if (given->functions.count > 0 && scheme->control == NULL)
        return scheme->without_control != NULL
                   ? scheme->without_control
                   : "--function measures firmware through a debugger: add --target gdb:HOST:PORT";
    if (given->functions.count > 0 && (has_command || timed || given->repeats != 0))
        return "--function takes no command, -r, -I or --duration: use --calls and --timeout";
    if (given->perf.layout != LAYOUT_NONE && given->functions.count > 0 &&
        (given->functions.count > 1 || function_is_pattern(given->functions.items[0])))
        return "-x has no column for the names of several functions, nor have -j and --format "
               "perf: use --format csv";
    if (given->calls != 0 && given->functions.count == 0)
        return "--calls needs --function; to run a command several times, use -r";
    if (given->repeats > 1 && given->interval_ns != 0)
        return "-r gives a mean and -I a series: give one or the other";
    if (given->repeats > 1 && !has_command && given->duration_ns == 0)
        return "-r needs something to repeat: a command or --duration";
    if (given->interval_ns != 0 && given->interval_ns < PMK_NS_PER_MS)
        return "-I takes 1ms or more";
    if (given->separator != NULL && *given->separator == '\0')
        return "-x needs a separator, as in -x,";
    if (scheme->has_processes && !has_command && !timed && !scope_tasks(scope) && !scope->cpus &&
        !scope->all_cpus)
        return "nothing to count: give a command, -p PID, -a or --target; see pmukit stat --help";
    return NULL;
}

/* Each way of counting gives its records to stat_show(), and returns 0 or -1. */
static int measure(stat_job *job, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    event_list asked = {0};
    bool only_timed = settings->perf.no_events && settings->events.count == 0;
    bool ready = event_list_parse_all(&asked, &settings->events, problem) == 0 &&
                 (!only_timed || event_list_parse(&asked, "duration_time", problem) == 0) &&
                 (job->on = target_open(&settings->target, problem)) != NULL &&
                 plan_counting(&job->plan, job->on, &asked, &settings->metrics, problem) == 0 &&
                 perf_options_edit_events(&settings->perf, &job->plan.events, problem) == 0;
    event_list_free(&asked);
    if (!ready)
        return -1;
    if (settings->functions.count > 0)
        return stat_function(job, problem);
    return settings->target.elf ? stat_firmware(job, problem) : stat_runs(job, problem);
}

/* Reports a step's failure. The first one decides the exit status. */
static int report_step(int status, int result, const pmk_problem *problem)
{
    progress_clear();
    int blame = result != 0 ? complain(problem) : 0;
    return status != 0 ? status : blame;
}

static const stat_job *unfinished;

/* When memory runs out, a command's failure still outranks pmukit's own. */
static void keep_command_status(void)
{
    if (unfinished == NULL)
        return;
    int status = child_wait_for_released();
    status = unfinished->command_status != 0 ? unfinished->command_status : status;
    if (status != 0)
        _Exit(status);
}

static int run(void *given, char **operands)
{
    stat_settings *settings = given;
    stat_job job = {.settings = settings, .command = *operands != NULL ? operands : NULL};
    pmk_problem problem;
    const target_scheme *scheme = target_find_scheme(&settings->target, &problem);
    if (scheme == NULL || perf_options_apply(settings, scheme, job.command != NULL, &problem) != 0)
        return complain(&problem);
    const char *wrong = contradiction(settings, scheme, job.command != NULL);
    if (wrong != NULL) {
        note("%s", wrong);
        return PMK_BAD_INPUT;
    }
    child_note_signals();
    catch_stop_signals();
    /* First, so that it runs after the target is restored and a draft removed. */
    atexit(keep_command_status);
    bool on_stderr = job.command != NULL || settings->perf.on_stderr;
    job.out =
        output_open(&settings->output, "text,json,csv,perf", on_stderr ? stderr : stdout, &problem);
    if (job.out == NULL)
        return complain(&problem);
    unfinished = &job;
    int status = report_step(0, measure(&job, &problem), &problem);
    status = report_step(status, target_close(job.on, &problem), &problem);
    plan_free(&job.plan);
    status =
        report_step(status, output_close(job.out, job.shown && !job.unwritten, &problem), &problem);
    unfinished = NULL;
    if (status == 0 && job.shown && !job.counted)
        status = PMK_FAILED;
    return job.command_status != 0 ? job.command_status : status;
}

const command stat_command = {
    .name = "stat",
    .summary = "Count a command, a process, a firmware function or a stretch of time",
    .usage = "[OPTION...] [--] COMMAND [ARGUMENT...]\n"
             "[OPTION...] -p PID | -a | -C LIST [--duration TIME]\n"
             "[OPTION...] --target TARGET [--duration TIME]\n"
             "[OPTION...] --target TARGET --elf FILE --function NAME [--calls N]",
    .details =
        "Results go to standard output, or to standard error while a command runs. With no\n"
        "command and no --duration, counting ends at Ctrl-C. --duration and --timeout end a\n"
        "command with SIGTERM; only the second counts as its failure.\n"
        "As in perf, a bare number for --timeout is milliseconds, and no failure.\n"
        "Formats: text, json, csv, and perf for the text of perf stat on standard error.\n\n"
        "Examples:\n"
        "  pmukit stat -e task-clock,page-faults,instructions -r 5 -- gzip -kf some.file\n"
        "  pmukit stat -a -I 1000 -e '{cycles,instructions}'\n"
        "  pmukit stat --target gdb:127.0.0.1:1234 --elf fw.elf --function fir --calls 20\n",
    .groups = groups,
    .foreign = perf_foreign_options,
    .settings_size = sizeof(stat_settings),
    .stops_at_operand = true,
    .run = run,
};
