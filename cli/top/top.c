/* pmukit top: its options, and the choice between the live view and plain tables. */
#include <stdlib.h>

#include "cli/options.h"
#include "cli/top/functions.h"
#include "cli/top/plain.h"
#include "cli/top/screen.h"
#include "cli/top/view_file.h"
#include "os/signals.h"
#include "os/terminal.h"
#include "targets/schemes.h"

#define FIELD(name) offsetof(top_settings, name)

static const option_row rows[] = {
    {"event", 'e', OPTION_LIST, FIELD(events), "EVENT,...", "Show these; may repeat"},
    {"metrics", 'M', OPTION_LIST, FIELD(metrics), "METRIC,...",
     "A metric, a group such as cache, or name=formula; may repeat"},
    {"interval", 'I', OPTION_STRING, FIELD(interval), "MS",
     "Update this often: 250, 2s, ...; the default is 1s"},
    {"updates", 'n', OPTION_COUNT, FIELD(updates), "N", "End after N updates"},
    {"duration", 0, OPTION_TIME, FIELD(duration_ns), "TIME", "End after this long"},
    {"view", 0, OPTION_STRING, FIELD(view_path), "FILE", "Start with a view that the key s saved"},
    {"theme", 0, OPTION_STRING, FIELD(theme), "NAME",
     "The colours: dark (default), light, amber or none"},
    {"plain", 0, OPTION_FLAG, FIELD(plain), NULL, "Print plain tables, even on a terminal"},
    {"functions", 0, OPTION_FLAG, FIELD(functions), NULL,
     "Show the hottest functions, sampled as by pmukit profile"},
    {"by", 0, OPTION_STRING, FIELD(by), "WHAT",
     "With --functions: function (default), line, file, task, caller or symbol"},
    {0},
};

static const option_group groups[] = {
    {rows, 0},
    {sampling_option_rows, FIELD(sampling)},
    {scope_option_rows, FIELD(target)},
    {target_option_rows, FIELD(target)},
    {chip_option_rows, FIELD(target)},
    {0},
};

/* Options outrank the saved view. */
static int make_view(view *made, const top_settings *settings, pmk_problem *problem)
{
    char *events = join_list(&settings->events);
    char *metrics = join_list(&settings->metrics);
    view_reset(made);
    int result = settings->view_path != NULL ? view_load(made, settings->view_path, problem) : 0;
    if (result == 0 && settings->events.count > 0) {
        made->count = 0;
        result = view_add_events(made, events, problem);
    }
    if (result == 0 && settings->metrics.count > 0)
        result = view_set_metrics(made, metrics, problem);
    if (result == 0 && settings->interval != NULL)
        result = view_set_interval(made, settings->interval, problem);
    if (result == 0 && settings->theme != NULL)
        result = view_set_theme(made, settings->theme, problem);
    free(events);
    free(metrics);
    return result;
}

static int show(monitor *running, pmk_problem *problem)
{
    if (running->settings->plain || !tty_is_interactive())
        return plain_run(running, problem);
#ifdef PMK_WITH_CURSES
    if (terminal_open(problem) != 0)
        return -1;
    screen_run(running);
    terminal_close();
    return 0;
#else
    note("plain tables only: the live view needs a build with -DPMUKIT_CURSES=ON");
    return plain_run(running, problem);
#endif
}

static int run(void *given, char **operands)
{
    const top_settings *settings = given;
    pmk_problem problem;
    monitor running;
    view setup;
    if (*operands != NULL) {
        note("top runs no command, such as '%s': start it, then give its process with -p",
             *operands);
        return PMK_BAD_INPUT;
    }
    if (target_find_scheme(&settings->target, &problem) == NULL ||
        make_view(&setup, settings, &problem) != 0)
        return complain(&problem);
    const sampling_options *rate = &settings->sampling;
    if (settings->functions ? settings->metrics.count > 0
                            : settings->by || rate->way || rate->frequency_hz || rate->period) {
        note("-F, -c, --way and --by go with --functions, and -M goes without it");
        return PMK_BAD_INPUT;
    }
    catch_stop_signals();
    if (settings->functions)
        return functions_run(settings, &setup, &problem) == 0 ? 0 : complain(&problem);
    bool fill = settings->view_path == NULL || settings->metrics.count > 0;
    int status = 0;
    if (monitor_open(&running, settings, &setup, fill, &problem) != 0 ||
        show(&running, &problem) != 0)
        status = complain(&problem);
    int closing = monitor_close(&running, &problem) != 0 ? complain(&problem) : 0;
    return status != 0 ? status : closing;
}

const command top_command = {
    .name = "top",
    .summary = "Show a live table of counters and ratios",
    .usage = "[OPTION...] [-p PID | -C LIST]\n"
             "[OPTION...] --target TARGET [--elf FILE]\n"
             "[OPTION...] --functions [-e EVENT] [-p PID | --target TARGET --elf FILE]",
    .details = "Press ? for the keys and q to quit. On Linux it counts every CPU unless told\n"
               "otherwise. With --elf it also shows the regions, tasks, interrupts and load of\n"
               "firmware that uses PMK_LIVE(). With no terminal it prints a table per update.\n"
               "Only pmukit profile takes --way exact.\n\n"
               "Examples:\n"
               "  pmukit top -p 1234 -e task-clock,page-faults,cycles,instructions\n"
               "  pmukit top --target openocd:127.0.0.1:6666 -I 250 -M cache\n"
               "  pmukit top --functions --target gdb:127.0.0.1:3333 --elf fw.elf\n",
    .groups = groups,
    .settings_size = sizeof(top_settings),
    .run = run,
};
