/* The options that stat shares with perf stat. */
#include <limits.h>
#include <string.h>

#include "cli/stat/stat.h"
#include "results/figures.h"

#define FIELD(name) offsetof(stat_settings, name)
#define SPLIT(by) FIELD(perf.split_by[SPLIT_BY_##by])

const option_row perf_option_rows[] = {
    {"detailed", 'd', OPTION_LEVEL, FIELD(perf.detail), NULL,
     "Add data cache events; -dd adds TLBs, and -ddd prefetches"},
    {"null", 'n', OPTION_FLAG, FIELD(perf.no_events), NULL, "Only time the command"},
    {"all-user", 0, OPTION_FLAG, FIELD(perf.all_user), NULL, "Count every event in user mode only"},
    {"all-kernel", 0, OPTION_FLAG, FIELD(perf.all_kernel), NULL,
     "Count every event in kernel mode only"},
    {"tid", 't', OPTION_STRING, FIELD(target.scope.tids), "TID,...", "Count running threads"},
    {"no-inherit", 'i', OPTION_FLAG, FIELD(target.scope.no_inherit), NULL,
     "Leave out the threads and processes that are started"},
    {"cgroup", 'G', OPTION_LIST, FIELD(target.scope.cgroups), "NAME,...",
     "With -a or -C: a cgroup for each event, or one for all"},
    {"no-aggr", 'A', OPTION_FLAG, SPLIT(CPU), NULL, "With -a or -C: show each CPU"},
    {"per-core", 0, OPTION_FLAG, SPLIT(CORE), NULL, "With -a or -C: show each core"},
    {"per-die", 0, OPTION_FLAG, SPLIT(DIE), NULL, "With -a or -C: show each die"},
    {"per-socket", 0, OPTION_FLAG, SPLIT(SOCKET), NULL, "With -a or -C: show each socket"},
    {"per-node", 0, OPTION_FLAG, SPLIT(NODE), NULL, "With -a or -C: show each NUMA node"},
    {"per-thread", 0, OPTION_FLAG, SPLIT(THREAD), NULL, "With -p, -t or -a: show each thread"},
    {"delay", 'D', OPTION_STRING, FIELD(perf.delay), "MS",
     "Start counting after this long; -1 waits for --control"},
    {"control", 0, OPTION_STRING, FIELD(perf.control), "CHANNEL",
     "Take enable and disable from fifo:PATH[,ACK] or fd:N[,ACK]"},
    {"interval-count", 0, OPTION_COUNT, FIELD(perf.interval_count), "N",
     "Show only this many intervals of -I"},
    {"pre", 0, OPTION_COMMAND, FIELD(perf.before), "COMMAND",
     "Run this in a shell before each run"},
    {"post", 0, OPTION_COMMAND, FIELD(perf.after), "COMMAND", "Run this in a shell after each run"},
    {"json-output", 'j', OPTION_FLAG, FIELD(perf.json), NULL, "Write the lines of perf stat -j"},
    {"json", 0, OPTION_FLAG, FIELD(perf.json), NULL, NULL}, /* perf takes abbreviations */
    {"big-num", 'B', OPTION_FLAG, FIELD(perf.separate_thousands), NULL,
     "Separate thousands in text (the default)"},
    {"no-big-num", 0, OPTION_FLAG, FIELD(perf.plain_numbers), NULL, "Do not separate thousands"},
    {"append", 0, OPTION_FLAG, FIELD(output.append), NULL, "Add to the file of -o"},
    {"log-fd", 0, OPTION_STRING, FIELD(perf.log_descriptor), "N",
     "Write the results to this descriptor"},
    /* Hides the row that other commands share, since perf's takes a bare number. */
    {"timeout", 0, OPTION_STRING, FIELD(perf.timeout), "TIME", NULL},
    {0},
};

#define USE_FORMULAS "write the formulas with -M, from events that pmukit list shows"
#define USE_PARTS "each unit's share is shown below the sum, and is in `parts` with --format json"
#define USE_REPORT "write --format json to a file, and pmukit report sums its intervals"
#define USE_BRACES "events are grouped only where -e puts them in {braces}"
#define NO_BPF "it does not use BPF; the nearest is -a, or -G for a cgroup"

const foreign_option perf_foreign_options[] = {
    {"group", 'g', "put the events in braces, as in -e '{cycles,instructions}'"},
    {"sync", 'S', "use --pre sync"},
    {"transaction", 'T', "name the events with -e, as pmukit list tx shows them"},
    {"verbose", 'v', "an event that does not count says why, and pmukit doctor looks further"},
    {"cputype", 0, "name the kind of core in the event, as in -e cpu_core/cycles/"},
    {"filter", 0, "tracepoints are counted whole; narrow them with -p, -t, -C or -G"},
    {"for-each-cgroup", 0, "repeat the event for each, as in -e cycles,cycles -G one,other"},
    {"hybrid-merge", 0, "kinds of core are always summed, so drop it"},
    {"no-merge", 0, USE_PARTS},
    {"interval-clear", 0, "use pmukit top"},
    {"iostat", 0, "name the I/O unit's events with -e, as pmukit list iio shows them"},
    {"metric-no-group", 0, USE_BRACES},
    {"metric-no-merge", 0, "metrics always share their events, so drop it"},
    {"metric-no-threshold", 0, "metrics have no thresholds, so drop it"},
    {"no-affinity", 0, "pmukit does not move between CPUs to read them, so drop it"},
    {"metric-only", 0, "use --format csv, and keep the rows that have a metric"},
    {"summary", 0, USE_REPORT},
    {"no-csv-summary", 0, USE_REPORT},
    {"percore-show-thread", 0, "use --per-core or -A"},
    {"per-cache", 0, "use --per-die or --per-core"},
    {"per-cluster", 0, "use --per-die or --per-core"},
    {"quiet", 0, "use -o /dev/null"},
    {"scale", 'c', "counts are always scaled, so drop it"},
    {"no-scale", 0, "multiply by `coverage` in --format json, or pin the event with :D"},
    {"smi-cost", 0, "use -a -e msr/smi/,msr/aperf/,cycles"},
    {"table", 0, "-r shows the lowest and highest run; for each one, loop with --append -o FILE"},
    {"topdown", 0, USE_FORMULAS},
    {"td-level", 0, USE_FORMULAS},
    {"pfm-events", 0, "-e takes libpfm4's names"},
    {"bpf-prog", 'b', NO_BPF},
    {"bpf-counters", 0, NO_BPF},
    {"bpf-attr-map", 0, NO_BPF},
    {0},
};

#define REFUSE(...) pmk_fail(problem, PMK_BAD_INPUT, __VA_ARGS__)

/* perf's --timeout, a bare number, ends the command as planned: that is pmukit's --duration. */
static int apply_timeout(stat_settings *settings, const target_scheme *scheme, pmk_problem *problem)
{
    const char *text = settings->perf.timeout;
    uint64_t limit_ns;
    if (text == NULL || parse_time(text, false, &settings->target.timeout_ns))
        return 0;
    if (!scheme->has_processes || !parse_time(text, true, &limit_ns))
        return REFUSE("--timeout takes a time with its unit, such as 250ms or 2s, not '%s'", text);
    if (settings->duration_ns == 0 || limit_ns < settings->duration_ns)
        settings->duration_ns = limit_ns;
    return 0;
}

static int apply_delay(perf_settings *perf, pmk_problem *problem)
{
    if (perf->delay == NULL || strcmp(perf->delay, "0") == 0)
        return 0;
    perf->starts_off = true;
    if (strcmp(perf->delay, "-1") == 0)
        return perf->control != NULL ? 0 : REFUSE("-D -1 waits to be enabled: add --control");
    if (!parse_time(perf->delay, true, &perf->delay_ns))
        return REFUSE("-D takes milliseconds, a time such as 2s, or -1, not '%s'", perf->delay);
    return 0;
}

static int apply_split(stat_settings *settings, bool has_command, pmk_problem *problem)
{
    target_scope *scope = &settings->target.scope;
    for (enum scope_split split = SPLIT_BY_CPU; split <= SPLIT_BY_THREAD; split++) {
        if (settings->perf.split_by[split] && scope->split != SPLIT_NONE)
            return REFUSE("-A and each --per-... split the counts in another way: give one");
        scope->split = settings->perf.split_by[split] ? split : scope->split;
    }
    bool by_thread = scope->split == SPLIT_BY_THREAD;
    bool needs_cpus = (scope->split != SPLIT_NONE && !by_thread) || scope->cgroups.count > 0;
    if ((needs_cpus || by_thread) && !has_command && !scope_tasks(scope) && scope->cpus == NULL)
        scope->all_cpus = true;
    bool on_cpus = scope->all_cpus || scope->cpus != NULL;
    if (scope->tids != NULL && (on_cpus || scope->pids != NULL))
        return REFUSE("-t counts threads, -p processes, and -a and -C CPUs: give one or the other");
    if (by_thread && (needs_cpus || scope->cpus != NULL || !(on_cpus || scope_tasks(scope))))
        return REFUSE("--per-thread shows threads that are running already: give -p, -t or -a, and "
                      "no -C or -G");
    if (needs_cpus && !on_cpus)
        return REFUSE("-A, -G and --per-core and its like are about whole CPUs: add -a or -C, and "
                      "give no -p or -t");
    return 0;
}

static int apply_output(stat_settings *settings, pmk_problem *problem)
{
    perf_settings *perf = &settings->perf;
    const char *format = settings->output.format;
    uint64_t descriptor;
    /* As in perf, -x and -j take the place of perf's text. */
    bool as_perf = format != NULL && pmk_same_name(pmk_text_of(format), "perf");
    bool other_format = format != NULL && !as_perf;
    if (perf->json && (settings->separator != NULL || other_format))
        return REFUSE("-j is a format of its own: drop it, or -x and --format");
    if (settings->separator != NULL && other_format)
        return REFUSE("-x is a format of its own: drop it or --format");
    perf->on_stderr = as_perf || perf->json;
    if (settings->separator != NULL)
        perf->layout = LAYOUT_COLUMNS;
    else if (perf->json)
        perf->layout = LAYOUT_JSON;
    else if (as_perf)
        perf->layout = LAYOUT_TEXT;
    /* With -x or -j the layout was chosen, so the name of the file needs no note. */
    if (perf->layout != LAYOUT_NONE && format == NULL)
        settings->output.format = "text";
    if (perf->separate_thousands && (perf->plain_numbers || settings->separator != NULL))
        return REFUSE("-B separates thousands, and -x and --no-big-num do not: drop one");
    if (perf->plain_numbers)
        figures_stop_grouping();
    if (perf->log_descriptor == NULL)
        return 0;
    if (settings->output.path != NULL)
        return REFUSE("-o and --log-fd both say where the results go: give one or the other");
    if (!pmk_parse_unsigned(pmk_text_of(perf->log_descriptor), 10, &descriptor) ||
        descriptor > INT_MAX)
        return REFUSE("--log-fd takes a descriptor's number, not '%s'", perf->log_descriptor);
    snprintf(perf->log_path, sizeof perf->log_path, "/dev/fd/%d", (int)descriptor);
    /* As in perf, 0 stands for standard error. */
    settings->output.path = descriptor != 0 ? perf->log_path : "/dev/stderr";
    return 0;
}

static bool needs_linux(const stat_settings *settings)
{
    const perf_settings *perf = &settings->perf;
    const target_scope *scope = &settings->target.scope;
    return perf->detail > 0 || perf->no_events || perf->delay != NULL || perf->control != NULL ||
           scope->tids != NULL || scope->no_inherit || scope->cgroups.count > 0 ||
           memchr(perf->split_by, true, sizeof perf->split_by) != NULL;
}

int perf_options_apply(stat_settings *settings, const target_scheme *scheme, bool has_command,
                       pmk_problem *problem)
{
    const perf_settings *perf = &settings->perf;
    if (!scheme->has_processes && needs_linux(settings))
        return REFUSE("-d, -n, -t, -i, -G, -A, --per-..., -D and --control are for --target linux");
    if ((perf->before != NULL || perf->after != NULL) && settings->target.elf != NULL)
        return REFUSE("--pre and --post are for runs of a command or --duration: drop --elf");
    if (perf->all_user && perf->all_kernel)
        return REFUSE("--all-user and --all-kernel together are the default: drop both");
    if (perf->interval_count != 0 && settings->interval_ns == 0)
        return REFUSE("--interval-count needs -I");
    if (apply_timeout(settings, scheme, problem) != 0 || apply_delay(&settings->perf, problem) != 0)
        return -1;
    return apply_split(settings, has_command, problem) == 0 ? apply_output(settings, problem) : -1;
}

int perf_options_edit_events(const perf_settings *settings, event_list *events,
                             pmk_problem *problem)
{
    static const char *const details[] = {
        "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
        ("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
         "iTLB-load-misses"),
        "L1-dcache-prefetches,L1-dcache-prefetch-misses"};
    for (size_t level = 0; level < settings->detail && level < PMK_LENGTH(details); level++) {
        if (event_list_parse(events, details[level], problem) != 0)
            return -1;
    }
    uint8_t modes = settings->all_user ? PMK_MODE_USER : settings->all_kernel ? PMK_MODE_KERNEL : 0;
    for (size_t index = 0; modes != 0 && index < events->count; index++) {
        pmk_spec *event = &events->items[index];
        if (event->modes != 0 && event->modes != modes)
            return REFUSE("%s asks for other modes than --all-%s: drop one or the other",
                          event->whole.at, settings->all_user ? "user" : "kernel");
        event->modes = modes;
        event->modifiers |= PMK_MODIFIER_BLANKET;
    }
    return 0;
}
