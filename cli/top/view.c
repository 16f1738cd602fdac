#include "cli/top/view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "cli/top/spelling.h"
#include "core/names.h"
#include "os/lib/clock.h"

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

static int check_event(const pmk_spec *event, pmk_problem *problem)
{
    const char *text = event->whole.at;
    if (strpbrk(text, "*?") != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "'%s' is a pattern: name each event, or use pmukit stat -I", text);
    if (event->whole.length >= VIEW_EVENT_SIZE)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "'%.20s...' is over %d bytes, too long for top: use pmukit stat -I", text,
                        VIEW_EVENT_SIZE - 1);
    return 0;
}

int view_set_event(view_counter *counter, const char *event, pmk_problem *problem)
{
    event_list list = {0};
    int result = event_list_parse(&list, event, problem);
    if (result == 0 && (list.count > 1 || list.items->group != 0))
        result =
            pmk_fail(problem, PMK_BAD_INPUT, "'%s' is a list: a counter takes one event", event);
    if (result == 0 && (result = check_event(list.items, problem)) == 0) {
        list.items->group = counter->event.group;
        counter->event = *list.items;
    }
    event_list_free(&list);
    return result;
}

int view_add_event(view *into, const pmk_spec *event, pmk_problem *problem)
{
    if (into->count == VIEW_MOST_COUNTERS)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "top shows at most %d counters: use pmukit stat -I for more",
                        VIEW_MOST_COUNTERS);
    view_counter added = {.event = *event, .enabled = true};
    /* A member takes over its group's modes, so that each can be changed alone. */
    char *respelt = event->group != 0 ? spell_with_modes(event, event->modes) : NULL;
    int result = respelt ? view_set_event(&added, respelt, problem) : check_event(event, problem);
    free(respelt);
    if (result == 0)
        into->counters[into->count++] = added;
    return result;
}

int view_add_events(view *into, const char *text, pmk_problem *problem)
{
    event_list list = {0};
    /* The new groups are numbered on from the last row's. */
    if (into->count > 0)
        event_list_add(&list, &into->counters[into->count - 1].event);
    size_t next = list.count;
    int result = event_list_parse(&list, text, problem);
    while (result == 0 && next < list.count)
        result = view_add_event(into, &list.items[next++], problem);
    event_list_free(&list);
    return result;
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

event_list view_events(const view *of)
{
    event_list list = {0};
    unsigned groups = 0;
    unsigned open_group = 0;
    for (size_t row = 0; row < of->count; row++) {
        pmk_spec event = of->counters[row].event;
        if (!of->counters[row].enabled)
            continue;
        /* A saved view may use one number for groups that are not neighbours. */
        groups += event.group != 0 && event.group != open_group;
        open_group = event.group;
        event.group = event.group != 0 ? groups : 0;
        event_list_add(&list, &event);
    }
    return list;
}

char *view_events_text(const view *of)
{
    event_list list = view_events(of);
    char *text = event_list_text(&list);
    event_list_free(&list);
    return text;
}

int view_cycle_row(const view *of)
{
    int found = -1;
    for (size_t row = 0; row < of->count; row++) {
        if (!spells_cycles(&of->counters[row].event))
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
