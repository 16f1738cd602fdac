/* pmukit load: the kernel's accounting, per CPU and in total. */
#include "cli/load/load.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "events/catalogue.h"
#include "os/signals.h"
#include "os/terminal.h"
#include "results/output.h"

typedef struct load_settings {
    uint64_t interval_ns, duration_ns;
    bool per_cpu;
    const char *cpus;
    output_options output;
} load_settings;

#define FIELD(name) offsetof(load_settings, name)

static const option_row option_rows[] = {
    {"interval", 'I', OPTION_INTERVAL, FIELD(interval_ns), "MS",
     "Measure in intervals of this length, 100 ms or more, instead of seconds"},
    {"duration", 0, OPTION_TIME, FIELD(duration_ns), "TIME",
     "End with the last interval that fits in this time"},
    {"per-cpu", 'A', OPTION_FLAG, FIELD(per_cpu), NULL, "Write each CPU after the total"},
    {"cpu", 'C', OPTION_STRING, FIELD(cpus), "LIST", "Show only these CPUs, such as 0-3,8"},
    {0},
};

static const option_group groups[] = {
    {option_rows, 0},
    {output_option_rows, FIELD(output)},
    {events_file_rows, 0},
    {0},
};

#ifdef PMK_WITH_LINUX

#include "targets/linux/lib/cpu_list.h"
#include "targets/linux/lib/cpu_times.h"

typedef struct load_run {
    const load_settings *settings;
    uint64_t window_ns, started_ns;
    load_row *rows; /* the total, then CPUs by number */
    size_t count;
    pmk_cpu_list chosen; /* by -C */
    output *out;
    load_view view; /* its terminal is null unless it is in use */
} load_run;

/* CPUs come in order, so the search goes on from `*position`. One may come online at any time. */
static load_row *row_of(load_run *run, int cpu, size_t *position)
{
    while (*position < run->count && run->rows[*position].cpu < cpu)
        ++*position;
    if (*position < run->count && run->rows[*position].cpu == cpu)
        return &run->rows[*position];
    run->rows = reallocate(run->rows, run->count + 1, sizeof *run->rows);
    load_row *row = &run->rows[*position];
    memmove(row + 1, row, (run->count++ - *position) * sizeof *row);
    unsigned capacity = (unsigned)((LOAD_MINUTE_NS + run->window_ns - 1) / run->window_ns);
    *row = (load_row){.cpu = cpu, .meter = {.window = run->window_ns, .fed = true}};
    row->meter.history.loads = allocate(capacity, sizeof(uint16_t));
    row->meter.history.capacity = capacity;
    return row;
}

static int take_times(load_run *run, uint64_t now, pmk_problem *problem)
{
    uint64_t window_end = run->count != 0 ? run->rows[0].meter.window_end : now;
    pmk_cpu_times times;
    size_t position = 0;
    int found;
    FILE *stat = pmk_cpu_times_open();
    if (stat == NULL)
        return pmk_fail(problem, PMK_FAILED, "cannot read /proc/stat: %s; mount /proc",
                        strerror(errno));
    while ((found = pmk_cpu_times_next(stat, &times)) > 0) {
        if (run->settings->cpus != NULL && times.cpu != PMK_ALL_CPUS &&
            !pmk_cpu_list_has(&run->chosen, times.cpu))
            continue;
        load_row *row = row_of(run, times.cpu, &position);
        row->seen = true;
        row->meter.window_end = window_end;
        pmk_load_take_times(&row->meter, now, &times, 0);
    }
    fclose(stat);
    if (found < 0 || run->count == 0 || run->rows[0].cpu != PMK_ALL_CPUS || !run->rows[0].seen)
        return pmk_fail(problem, PMK_FAILED, "%s", pmk_strerror(PMK_WHY(NO_ACCOUNTING)));
    for (size_t index = 0; index < run->count; index++) {
        if (!run->rows[index].seen)
            pmk_load_take_times(&run->rows[index].meter, now, NULL, PMK_WHY(LOAD_OFFLINE));
        run->rows[index].seen = false;
    }
    return 0;
}

static int write_row(load_run *run, const load_row *row, uint64_t now, pmk_problem *problem)
{
    static const char busy_name[] = "busy-time";
    pmk_load_stats stats;
    record made;
    pmk_load_sum_up(&row->meter, &stats);
    record_start(&made, "load", NULL);
    made.cpu = row->cpu;
    made.cumulative = true;
    made.time_ns = now - run->started_ns;
    made.elapsed_ns = stats.elapsed_ticks;
    made.has_load = stats.status != PMK_UNAVAILABLE;
    made.load.last = stats.last / 100.0;
    made.load.mean = stats.mean / 100.0;
    made.load.min = stats.min / 100.0;
    made.load.max = stats.max / 100.0;
    /* As in firmware's records, this count carries the status. People need it only for that. */
    if (stats.status != PMK_OK || strcmp(output_format(run->out), "text") != 0) {
        count *busy = record_add_count(&made, busy_name, strlen(busy_name));
        busy->unit = copy_string("ns");
        count_add_sample(busy, stats.busy_ticks, stats.status, reason_code(stats.reason));
    }
    int result = output_record(run->out, &made, problem);
    record_free(&made);
    return result;
}

static int show(load_run *run, uint64_t now, pmk_problem *problem)
{
    size_t first = run->settings->cpus != NULL; /* the total then only keeps time */
    size_t end = first != 0 || run->settings->per_cpu ? run->count : 1;
    if (run->view.terminal != NULL) {
        load_view_draw(&run->view, run->rows + first, run->count - first);
        return ferror(run->view.terminal) ? pmk_fail(problem, PMK_FAILED, "the terminal is gone")
                                          : 0;
    }
    for (size_t index = first; index < end; index++) {
        if (write_row(run, &run->rows[index], now, problem) != 0)
            return -1;
    }
    return 0;
}

/* After the first reading, the rows are those of the chosen CPUs that are online. */
static int check_chosen(const load_run *run, pmk_problem *problem)
{
    size_t index = 1;
    for (int cpu = -1; (cpu = pmk_cpu_list_next(&run->chosen, cpu)) >= 0; index++) {
        if (index == run->count || run->rows[index].cpu != cpu)
            return pmk_fail(problem, PMK_BAD_INPUT, "-C %d: %s", cpu,
                            pmk_strerror(PMK_WHY(LOAD_OFFLINE)));
    }
    return 0;
}

static int watch(load_run *run, pmk_problem *problem)
{
    uint64_t duration = run->settings->duration_ns;
    run->started_ns = pmk_now_ns();
    if (take_times(run, run->started_ns, problem) != 0 || check_chosen(run, problem) != 0 ||
        (run->view.terminal != NULL && show(run, run->started_ns, problem) != 0))
        return -1;
    do {
        bool stopped = !sleep_until(run->rows[0].meter.window_end);
        /* Stopped within the first interval, it still shows the load so far. */
        if (stopped && run->rows[0].meter.history.filled != 0)
            break;
        uint64_t now = pmk_now_ns();
        if (take_times(run, now, problem) != 0 || show(run, now, problem) != 0)
            return -1;
    } while (stop_signal() == 0 &&
             (duration == 0 || run->rows[0].meter.window_end - run->started_ns <= duration));
    return 0;
}

static bool is_live(const output_options *options)
{
    return options->format == NULL && options->path == NULL && tty_can_draw();
}

static int measure(const load_settings *settings, pmk_problem *problem)
{
    load_run run = {.settings = settings, .window_ns = settings->interval_ns};
    pmk_problem ignored;
    uint64_t duration = settings->duration_ns;
    if (run.window_ns == 0)
        run.window_ns =
            duration != 0 && duration < PMK_NS_PER_SECOND ? duration : PMK_NS_PER_SECOND;
    if (run.window_ns < PMK_SHORTEST_LOAD_MS * PMK_NS_PER_MS)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the kernel accounts in steps of 10 ms: give %s 100ms or more",
                        settings->interval_ns != 0 ? "-I" : "--duration");
    if (duration != 0 && duration < run.window_ns)
        return pmk_fail(problem, PMK_BAD_INPUT, "no interval fits in --duration: shorten -I");
    if (settings->cpus != NULL && (!pmk_cpu_list_parse(&run.chosen, settings->cpus) ||
                                   pmk_cpu_list_next(&run.chosen, -1) < 0))
        return pmk_fail(problem, PMK_BAD_INPUT, "-C takes CPUs, such as 0-3,8, not '%s'",
                        settings->cpus);
    run.out = output_open(&settings->output, "text,json,csv", stdout, problem);
    if (run.out == NULL)
        return -1;
    run.view.terminal = is_live(&settings->output) ? stdout : NULL;
    catch_stop_signals();
    int result = watch(&run, problem);
    if (output_close(run.out, result == 0, result == 0 ? problem : &ignored) != 0)
        result = -1;
    for (size_t index = 0; index < run.count; index++)
        free(run.rows[index].meter.history.loads);
    free(run.rows);
    return result;
}

#else

static int measure(const load_settings *settings, pmk_problem *problem)
{
    (void)settings;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "this build has no load command: it needs Linux and -DPMUKIT_LINUX=ON");
}

#endif

static int run_load(void *settings, char **operands)
{
    pmk_problem problem;
    if (operands[0] != NULL) {
        note("load takes no '%s': to measure a command, use pmukit stat", operands[0]);
        return PMK_BAD_INPUT;
    }
    return measure(settings, &problem) == 0 ? 0 : complain(&problem);
}

const command load_command = {
    .name = "load",
    .summary = "CPU load: the last second, and the last minute's mean, lowest and highest",
    .usage = "[OPTION...]",
    .details =
        "On a terminal it draws the last minute as a graph; with --format, -o or a pipe it writes\n"
        "one line for each interval. Without --duration it ends at Ctrl-C. 100% is all CPUs busy.\n"
        "Firmware's load is part of its own report: see pmukit report and pmukit top.\n"
        "Formats: text, json and csv.\n\n"
        "Examples:\n"
        "  pmukit load\n"
        "  pmukit load -A -I 500 --duration 10s --format json\n",
    .groups = groups,
    .settings_size = sizeof(load_settings),
    .run = run_load,
};
