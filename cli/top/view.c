#include "cli/top/view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "cli/top/spelling.h"
#include "core/names.h"
#include "os/clock.h"

const char *const column_names[] = {"unit",  "total",  "rate",    "mean", "peak",
                                    "ratio", "status", "history", NULL};
const char *const theme_names[] = {"dark", "light", "amber", "none", NULL};

int view_find_name(const char *const *names, const char *what, const char *name,
                   pmk_problem *problem)
{
    for (int index = 0; names[index] != NULL; index++) {
        if (pmk_same_name(pmk_text_of(name), names[index]))
            return index;
    }
    pmk_describe(problem, PMK_BAD_INPUT, "no %s '%s': write %s", what, name, names[0]);
    while (*++names != NULL)
        pmk_problem_append(problem, names[1] != NULL ? ", %s" : " or %s", *names);
    return -1;
}

void view_reset(view *made)
{
    *made = (view){.interval_ns = PMK_NS_PER_SECOND, .automatic = true, .enabled = true};
}

static int refuse_syntax(const char *text, pmk_problem *problem)
{
    return pmk_fail(problem, PMK_BAD_INPUT, "'%s' is %s", text, pmk_strerror(PMK_WHY(SYNTAX)));
}

int view_set_event(view_counter *counter, const char *event, pmk_problem *problem)
{
    pmk_spec_reader reader;
    pmk_spec spec;
    pmk_spec_reader_start(&reader, event);
    if (pmk_next_spec(&reader, &spec) < 0)
        return refuse_syntax(event, problem);
    if (reader.expecting || spec.group != 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "'%s' is a list: a counter takes one event", event);
    if (strpbrk(event, "*?") != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "'%s' is a pattern: name each event, or use pmukit stat -I", event);
    if (spec.whole.length >= sizeof counter->event)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "'%.20s...' is over %d bytes, too long for top: use pmukit stat -I", event,
                        VIEW_EVENT_SIZE - 1);
    snprintf(counter->event, sizeof counter->event, "%.*s", (int)spec.whole.length, spec.whole.at);
    return 0;
}

int view_add_events(view *into, const char *list, pmk_problem *problem)
{
    pmk_spec_reader reader;
    pmk_spec spec;
    unsigned last_group = into->count > 0 ? into->counters[into->count - 1].group : 0;
    pmk_spec_reader_start(&reader, list);
    for (int found; (found = pmk_next_spec(&reader, &spec)) != 0; into->count++) {
        if (found < 0)
            return refuse_syntax(list, problem);
        if (into->count == VIEW_MOST_COUNTERS)
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "top shows at most %d counters: use pmukit stat -I for more",
                            VIEW_MOST_COUNTERS);
        view_counter *added = &into->counters[into->count];
        *added = (view_counter){.group = spec.group ? last_group + spec.group : 0, .enabled = true};
        char *typed = copy_text(spec.whole.at, spec.whole.length);
        /* A member takes over its group's modes, so that each can be changed alone. */
        char *event = spec.group != 0 ? spell_with_modes(typed, spec.modes) : copy_string(typed);
        int result = view_set_event(added, event, problem);
        free(typed);
        free(event);
        if (result != 0)
            return -1;
    }
    return 0;
}

int view_set_metrics(view *into, const char *metrics, pmk_problem *problem)
{
    if (strlen(metrics) >= sizeof into->metrics)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the metrics take over %d bytes: name them in an --events-file",
                        VIEW_METRICS_SIZE - 1);
    snprintf(into->metrics, sizeof into->metrics, "%s", metrics);
    return 0;
}

int view_set_interval(view *into, const char *text, pmk_problem *problem)
{
    uint64_t nanoseconds;
    if (!parse_time(text, true, &nanoseconds) || nanoseconds < VIEW_SHORTEST_INTERVAL_NS ||
        nanoseconds > VIEW_LONGEST_INTERVAL_NS)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the interval is a time from 10ms to 1h, such as 250ms or 2s, not '%s'",
                        text);
    into->interval_ns = nanoseconds;
    return 0;
}

int view_set_theme(view *into, const char *name, pmk_problem *problem)
{
    int theme = view_find_name(theme_names, "theme", name, problem);
    if (theme >= 0)
        into->theme = (enum theme)theme;
    return theme >= 0 ? 0 : -1;
}

void view_remove(view *from, size_t row)
{
    from->count--;
    memmove(&from->counters[row], &from->counters[row + 1],
            (from->count - row) * sizeof *from->counters);
    for (size_t index = 0; index < from->count; index++) {
        int *ratio = &from->counters[index].ratio;
        if (*ratio > (int)row)
            *ratio = *ratio == (int)row + 1 ? RATIO_NONE : *ratio - 1;
    }
}

char *view_events(const view *of)
{
    char *list = allocate(of->count * (VIEW_EVENT_SIZE + 3) + 1, 1);
    char *end = list;
    unsigned open_group = 0;
    for (size_t row = 0; row < of->count; row++) {
        const view_counter *counter = &of->counters[row];
        bool new_group = counter->group != open_group;
        if (!counter->enabled)
            continue;
        end = stpcpy(end, new_group && open_group != 0 ? "}" : "");
        end = stpcpy(end, end != list ? "," : "");
        end = stpcpy(end, new_group && counter->group != 0 ? "{" : "");
        end = stpcpy(end, counter->event);
        open_group = counter->group;
    }
    stpcpy(end, open_group != 0 ? "}" : "");
    return list;
}

int view_cycle_row(const view *of)
{
    int found = -1;
    for (size_t row = 0; row < of->count; row++) {
        if (!spells_cycles(of->counters[row].event))
            continue;
        if (of->counters[row].enabled)
            return (int)row;
        found = found < 0 ? (int)row : found;
    }
    return found;
}

int view_divisor_row(const view *of, size_t row)
{
    int ratio = of->counters[row].ratio;
    int divisor = ratio == RATIO_CYCLES ? view_cycle_row(of) : ratio - 1;
    return divisor < 0 || divisor == (int)row ? -1 : divisor;
}

interval_text view_interval_text(uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    interval_text made;
    size_t unit = 0;
    for (; unit < 3 && nanoseconds % 1000 == 0; unit++)
        nanoseconds /= 1000;
    snprintf(made.text, sizeof made.text, "%" PRIu64 "%s", nanoseconds, units[unit]);
    return made;
}
