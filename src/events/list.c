#include "events/list.h"

#include <stdlib.h>
#include <string.h>

#include "core/names.h"
#include "util/buffer.h"

typedef struct kept_text {
    struct kept_text *next;
    char text[];
} kept_text;

static kept_text *kept;

static void move_text(pmk_text *part, const char *from, const char *to)
{
    part->at = to + (part->length != 0 ? part->at - from : 0);
}

void event_keep(pmk_spec *event)
{
    const char *from = event->whole.at;
    kept_text *copy = allocate(1, sizeof *copy + event->whole.length + 1);
    memcpy(copy->text, from, event->whole.length);
    copy->next = kept;
    kept = copy;
    move_text(&event->unit, from, copy->text);
    move_text(&event->name, from, copy->text);
    move_text(&event->terms, from, copy->text);
    event->whole.at = copy->text;
}

void event_list_add(event_list *into, const pmk_spec *event)
{
    into->items = room_for_next(into->items, into->count, sizeof *into->items);
    into->items[into->count++] = *event;
}

int refuse_many_events(pmk_problem *problem)
{
    return pmk_fail(problem, PMK_BAD_INPUT, "that is more than 4,096 events: count fewer at once");
}

static unsigned last_group(const event_list *list)
{
    unsigned last = 0;
    for (size_t index = 0; index < list->count; index++)
        last = list->items[index].group > last ? list->items[index].group : last;
    return last;
}

/* `text` starts at the event or group that could not be read. */
static int refuse_syntax(const char *text, int reason, pmk_problem *problem)
{
    const char *end = strchr(text, *text == '{' ? '}' : '/');
    if (end != NULL && *end == '/')
        end = strchr(end + 1, '/');
    const char *letters = end != NULL ? end + 1 + (end[1] == ':') : "";
    /* These are the modifiers that only perf has. */
    letters += strspn(letters, "ukhUKHGDW");
    if (*letters != '\0' && strchr("pPSIeb", *letters) != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "'%.200s': the modifiers are u, k, h, H, G, D and W; drop the %c", text,
                        *letters);
    return pmk_fail(problem, PMK_BAD_INPUT, "'%.200s' is %s", text, pmk_strerror(reason));
}

int event_list_parse(event_list *into, const char *text, pmk_problem *problem)
{
    unsigned earlier_groups = last_group(into);
    pmk_spec_reader reader;
    pmk_spec event;
    pmk_spec_reader_start(&reader, text);
    for (int found; (found = pmk_next_spec(&reader, &event)) != 0;) {
        if (found < 0)
            return refuse_syntax(event.whole.length != 0 ? event.whole.at : text, found, problem);
        if (into->count == MOST_EVENTS)
            return refuse_many_events(problem);
        event.group += event.group != 0 ? earlier_groups : 0;
        event_keep(&event);
        event_list_add(into, &event);
    }
    return 0;
}

int event_list_parse_all(event_list *into, const string_list *texts, pmk_problem *problem)
{
    for (size_t index = 0; index < texts->count; index++) {
        if (*texts->items[index] == '\0')
            return pmk_fail(problem, PMK_BAD_INPUT, "-e is empty: pmukit list shows the events");
    }
    /* Joined, because a qualifier or the rest of a group may come in an -e of its own. */
    char *joined = join_list(texts);
    int result = texts->count > 0 ? event_list_parse(into, joined, problem) : 0;
    free(joined);
    return result;
}

bool same_event(pmk_text one, pmk_text other)
{
    if (pmk_same_text(one, other))
        return true;
    int portable = pmk_portable_index(one);
    return portable >= 0 && portable == pmk_portable_index(other);
}

int event_list_need(event_list *into, const char *text, pmk_problem *problem)
{
    for (size_t index = 0; index < into->count; index++) {
        if (same_event(into->items[index].whole, pmk_text_of(text)))
            return 0;
    }
    return event_list_parse(into, text, problem);
}

char *event_list_text(const event_list *list)
{
    buffer text = {0};
    for (size_t index = 0; index < list->count; index++) {
        const pmk_spec *event = &list->items[index];
        bool opens = event->group != 0 && (index == 0 || event[-1].group != event->group);
        bool closes =
            event->group != 0 && (index + 1 == list->count || event[1].group != event->group);
        buffer_print(&text, "%s%s%s%s", index > 0 ? "," : "", opens ? "{" : "", event->whole.at,
                     closes ? "}" : "");
    }
    return buffer_take(&text);
}

void event_list_free(event_list *list)
{
    free(list->items);
    *list = (event_list){0};
}

bool event_parse(const char *text, pmk_spec *event)
{
    pmk_spec_reader reader;
    pmk_spec_reader_start(&reader, text);
    return pmk_next_spec(&reader, event) == 1 && !reader.expecting && event->group == 0;
}
