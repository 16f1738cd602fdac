#include "trace/words.h"

#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/figures.h"

enum {
    MOST_PREEMPTORS = 8 /* rows in a finding's table */
};

static const struct {
    const char *name, *words;
} causes[CAUSE_COUNT] = {
    [CAUSE_PREEMPTED] = {"preempted", "it was preempted"},
    [CAUSE_WAITED] = {"waited", "it waited"},
    [CAUSE_MORE_CODE] = {"more code", "it ran more code"},
    [CAUSE_CACHE] = {"cache", "it missed the cache"},
    [CAUSE_TLB] = {"tlb", "it missed the TLB"},
    [CAUSE_BRANCHES] = {"branches", "it mispredicted branches"},
    [CAUSE_STALLS] = {"stalls", "it stalled"},
    [CAUSE_OWN_WORK] = {"own work", "its own work took longer"},
    [CAUSE_NONE] = {"none", "none; it is like a usual pass"},
    [CAUSE_UNKNOWN] = {"unknown", "unknown; the trace has no other pass to compare it with"},
};

const char *cause_name(enum cause cause)
{
    return causes[cause].name;
}

static void put_counted(buffer *to, uint64_t number, const char *one, const char *several)
{
    buffer_print(to, "%s %s", figure_whole(number).text, number == 1 ? one : several);
}

/* "1,200 cycles (12.00 us)". */
static void put_count(buffer *to, const timeline *in, size_t event, uint64_t value)
{
    buffer_print(to, "%s %s", figure_whole(value).text, in->of->events[event].name);
    if (event == in->clock && timeline_tick(in) != 0)
        buffer_print(to, " (%s)", figure_time((double)value * timeline_tick(in)).text);
}

/* ---- The whole trace ---- */

char *trace_origin(const trace *of)
{
    const char *parts[] = {of->chip, of->emulated ? "emulated" : NULL, of->build};
    buffer text = {0};
    for (size_t index = 0; index < PMK_LENGTH(parts); index++) {
        if (parts[index] != NULL)
            buffer_print(&text, "%s%s", text.length > 0 ? ", " : "", parts[index]);
    }
    return buffer_take(&text);
}

char *trace_summary(const timeline *of)
{
    buffer text = {0};
    uint64_t overruns = 0;
    bool has_budget = false;
    for (size_t account = 0; account < of->of->account_count; account++) {
        overruns += of->accounts[account].overruns;
        has_budget |= of->of->accounts[account].budget != 0;
    }
    put_counted(&text, of->count, "slice over ", "slices over ");
    put_count(&text, of, of->clock, timeline_length(of));
    if (has_budget || overruns > 0) {
        buffer_put(&text, ", with ");
        put_counted(&text, overruns, "overrun", "overruns");
    }
    buffer_print(&text, "%s%s.", of->of->ending != NULL ? "; " : "",
                 of->of->ending != NULL ? of->of->ending : "");
    if (of->of->start != 0 && of->of->events[of->clock].is_cycles) {
        buffer_put(&text, " It starts ");
        put_count(&text, of, of->clock, of->of->start);
        buffer_put(&text, " after the set was opened.");
    }
    return buffer_take(&text);
}

static const struct {
    const char *cause, *advice;
} gaps[ENTRY_KINDS] = {
    [ENTRY_LOST] = {"the ring was overwritten before it was read",
                    "; a larger ring or a faster probe loses fewer"},
    [ENTRY_FROZEN] = {"the ring was frozen", ""},
    [ENTRY_DAMAGED] = {"the ring or its log was damaged", ""},
    [ENTRY_RESTART] = {"the firmware restarted", ""},
};

static void put_loss(buffer *to, enum entry_kind kind, uint64_t lost, bool and_more)
{
    if (lost != 0 && kind != ENTRY_FROZEN) {
        buffer_put(to, and_more ? "more than " : "");
        put_counted(to, lost, "entry lost, as ", "entries lost, as ");
    }
    buffer_put(to, gaps[kind].cause);
    if (lost != 0 && kind == ENTRY_FROZEN) {
        buffer_put(to, ", and later ");
        put_counted(to, lost, "entry was overwritten", "entries were overwritten");
    }
}

char *gap_title(const timeline *in, size_t entry)
{
    buffer text = {0};
    buffer_put(&text, timeline_gap_length(in, entry) != 0 ? "gap: " : "gap of unknown length: ");
    put_loss(&text, in->of->entries[entry].kind, in->of->entries[entry].subject, false);
    return buffer_take(&text);
}

static void remark_on_gaps(const timeline *in, warnings *made)
{
    struct {
        uint64_t count, lost;
        bool lost_more;
    } sums[ENTRY_KINDS] = {0};
    bool is_left_out = false;
    for (size_t index = 0; index < in->of->entry_count; index++) {
        const traced_entry *entry = &in->of->entries[index];
        if (!entry_is_gap(entry->kind))
            continue;
        bool fits = sums[entry->kind].lost <= HIGHEST_TRACE_COUNT;
        sums[entry->kind].count++;
        sums[entry->kind].lost += fits ? entry->subject : 0;
        sums[entry->kind].lost_more |= entry->subject == 0 || !fits;
        is_left_out |= timeline_gap_length(in, index) == 0;
    }
    for (unsigned kind = ENTRY_LOST; kind < ENTRY_KINDS; kind++) {
        buffer text = {0};
        if (sums[kind].count == 0)
            continue;
        put_counted(&text, sums[kind].count, "gap may hide overruns: ", "gaps may hide overruns: ");
        put_loss(&text, kind, sums[kind].lost, sums[kind].lost_more);
        buffer_put(&text, gaps[kind].advice);
        warnings_add(made, buffer_take(&text));
    }
    if (is_left_out)
        warnings_add(made, copy_string("times leave out the gaps whose length is not known"));
}

static void remark_on_passes(const timeline *in, warnings *made)
{
    buffer text = {0};
    if (in->unfinished_overruns > 0) {
        put_counted(&text, in->unfinished_overruns, "overrun has", "overruns have");
        buffer_put(&text, " no begin in the trace, and cannot be explained: that fell in a gap, or "
                          "the pass needs a larger ring");
        warnings_add(made, buffer_take(&text));
    }
    if (in->unfinished > 0) {
        put_counted(&text, in->unfinished, "pass is", "passes are");
        buffer_put(&text, " left out for lack of a begin or an end");
    }
    const char *lead = "; still open at the end: ";
    for (size_t account = 0; account < in->of->account_count; account++) {
        if (in->accounts[account].is_open) {
            buffer_print(&text, "%s%s for ", lead, timeline_name(in, account));
            put_count(&text, in, in->clock, in->accounts[account].open_for);
            lead = ", ";
        }
    }
    if (text.length > 0)
        warnings_add(made, buffer_take(&text));
}

static bool blames_a_task(const findings *of, uint64_t rows)
{
    bool found = false;
    for (size_t index = 0; !found && index < of->overruns && index < rows; index++) {
        if ((of->items[index].causes & CAUSE_BIT(CAUSE_PREEMPTED)) == 0)
            continue;
        pass_contents inside = findings_look_inside(of, &of->items[index]);
        found = inside.preemptor_count > 0 &&
                timeline_kind(of->in, inside.preemptors->account) == PMK_ACCOUNT_TASK;
        free(inside.preemptors);
    }
    return found;
}

void trace_remarks(const findings *of, uint64_t rows, warnings *made)
{
    const trace *taken = of->in->of;
    warnings of_events = {0};
    unsigned named = 0;
    *made = (warnings){0};
    remark_on_gaps(of->in, made);
    remark_on_passes(of->in, made);
    for (size_t index = 0; index < of->count; index++)
        named |= of->items[index].causes;
    if (named & CAUSE_BIT(CAUSE_OWN_WORK) && of->instructions == taken->event_count)
        warnings_add(made, copy_string("the set does not count instructions, so more code cannot "
                                       "be told from slower code"));
    if (blames_a_task(of, rows))
        warnings_add(made,
                     copy_string("a trace has no priorities: if a task that is said to preempt "
                                 "has a lower one, the pass waited, perhaps for its lock"));
    if (named & CAUSE_BIT(CAUSE_STALLS))
        warnings_add(made, copy_string("no counted event explains the stalls: add cache, TLB or "
                                       "branch misses to the set"));
    if (of->overruns > rows)
        warnings_add(made, format_string("only the first %s of the overruns, and the worst passes, "
                                         "are shown in full: --rows shows more",
                                         figure_whole(rows).text));
    for (size_t index = 0; index < taken->event_count; index++) {
        const traced_event *event = &taken->events[index];
        if (event->status != PMK_OK)
            warnings_add(&of_events,
                         format_string("%s is %s: %s", event->name, pmk_status_name(event->status),
                                       event->reason != NULL ? event->reason : "no reason given"));
        else if (event->reason != NULL)
            warnings_add(&of_events, format_string("some counts of %s are suspect: %s", event->name,
                                                   event->reason));
    }
    warnings_append(made, &of_events);
    warnings_append(made, &taken->notes);
    warnings_free(&of_events);
}

/* ---- One finding ---- */

static void put_account(buffer *to, const timeline *in, size_t account)
{
    buffer_print(to, "%s %s", account_kind_name(timeline_kind(in, account)),
                 timeline_name(in, account));
}

/* Names the one that took the most beyond its usual part, and any that took half as much. */
static void put_preemption(buffer *to, const timeline *in, const finding *pass,
                           const pass_contents *inside)
{
    bool waited = pass->causes & CAUSE_BIT(CAUSE_WAITED);
    size_t length = inside != NULL ? inside->preemptor_count : 0;
    buffer_print(to, "%s%s", to->length > 0 ? ", and " : "",
                 causes[waited ? CAUSE_WAITED : CAUSE_PREEMPTED].words);
    for (size_t index = 0; index < length; index++) {
        const preemptor *each = &inside->preemptors[index];
        if (index > 0 && (each->extra == 0 || 2 * each->extra < inside->preemptors[0].extra))
            break;
        buffer_put(to, index > 0 ? " and " : waited ? " while " : " by ");
        if (index == 2) {
            buffer_put(to, "others");
            break;
        }
        put_account(to, in, each->account);
    }
    buffer_put(to, waited && length > 0 ? " ran" : "");
}

char *finding_cause(const findings *of, const finding *pass, const pass_contents *inside)
{
    bool was_preempted = pass->causes & (CAUSE_BIT(CAUSE_PREEMPTED) | CAUSE_BIT(CAUSE_WAITED));
    bool worked_more = false;
    buffer text = {0};
    if (was_preempted && pass->mostly_preempted)
        put_preemption(&text, of->in, pass, inside);
    for (unsigned cause = CAUSE_MORE_CODE; cause < CAUSE_COUNT; cause++) {
        if (pass->causes & CAUSE_BIT(cause)) {
            buffer_print(&text, "%s%s", text.length > 0 ? ", and " : "", causes[cause].words);
            worked_more = cause < CAUSE_NONE;
        }
    }
    if (worked_more && inside != NULL && inside->inner < of->in->of->account_count) {
        buffer_put(&text, ", mostly in ");
        put_account(&text, of->in, inside->inner);
    }
    if (was_preempted && !pass->mostly_preempted)
        put_preemption(&text, of->in, pass, inside);
    return buffer_take(&text);
}

static char *finding_title(const findings *of, size_t index)
{
    const slice *pass = &of->in->slices[of->items[index].slice];
    buffer text = {0};
    if (pass->overran)
        buffer_print(&text, "Overrun %s: ", figure_whole(index + 1).text);
    else
        buffer_put(&text, "Worst pass: ");
    put_account(&text, of->in, pass->account);
    if (of->in->accounts[pass->lane].time < of->in->covered) {
        buffer_put(&text, " in ");
        put_account(&text, of->in, pass->lane);
    }
    buffer_put(&text, ", at ");
    put_count(&text, of->in, of->in->clock, timeline_time(of->in, pass->first));
    buffer_put(&text, pass->overran && of->items[index].is_worst ? "; its worst pass" : "");
    return buffer_take(&text);
}

static char *finding_took(const findings *of, const finding *found)
{
    size_t account = of->in->slices[found->slice].account;
    const traced_account *region = &of->in->of->accounts[account];
    size_t event = findings_measure(of, account);
    buffer text = {0};
    buffer_put(&text, region->own_work ? "Its own work took " : "It took ");
    put_count(&text, of->in, event, slice_value(of->in, found->slice, event));
    if (of->in->accounts[account].samples > 1)
        buffer_print(&text, "; a usual pass takes %s",
                     figure_whole(findings_usual_value(of, account, event)).text);
    if (region->budget != 0)
        buffer_print(&text, ", and the budget is %s", figure_whole(region->budget).text);
    buffer_put(&text, ".");
    return buffer_take(&text);
}

/* With `less`, the row is the difference from that. */
static void add_counts(table *to, const trace *of, const char *title, const uint64_t *counts,
                       const uint64_t *less, uint32_t doubts)
{
    table_add_row(to);
    table_set(to, 0, title);
    for (size_t event = 0; event < of->event_count; event++) {
        uint64_t base = less != NULL ? less[event] : 0;
        uint64_t value = counts[event];
        if (trace_counts(of, event))
            table_print(to, event + 1, "%s%s%s",
                        value < base                   ? "-"
                        : value > base && less != NULL ? "+"
                                                       : "",
                        figure_whole(value < base ? base - value : value - base).text,
                        trace_doubts(of, doubts, event) ? "?" : "");
    }
}

static void add_preemptors(table *to, const timeline *in, const pass_contents *inside)
{
    uint64_t rest[MOST_TRACE_EVENTS] = {0};
    uint32_t doubts = 0;
    buffer title = {0};
    for (size_t index = 0; index < inside->preemptor_count; index++) {
        const preemptor *each = &inside->preemptors[index];
        if (index >= MOST_PREEMPTORS) {
            for (size_t event = 0; event < in->of->event_count; event++)
                rest[event] += each->counts[event];
            doubts |= each->doubts;
            continue;
        }
        put_account(&title, in, each->account);
        if (each->times > 1)
            buffer_print(&title, ", %s times", figure_whole(each->times).text);
        add_counts(to, in->of, title.text, each->counts, NULL, each->doubts);
        buffer_cut(&title, 0);
    }
    if (inside->preemptor_count > MOST_PREEMPTORS)
        add_counts(to, in->of, "other preemption", rest, NULL, doubts);
    buffer_free(&title);
}

static void fill_counts(table *to, const findings *of, const finding *found,
                        const pass_contents *inside)
{
    const trace *taken = of->in->of;
    size_t region = of->in->slices[found->slice].account;
    const usual_pass *usual = &of->usual[region];
    uint32_t doubts = of->in->slices[found->slice].doubts;
    bool has_usual = of->in->accounts[region].samples > 1;
    uint64_t own[MOST_TRACE_EVENTS] = {0};
    for (size_t event = 0; event < taken->event_count; event++)
        own[event] = slice_own(of->in, found->slice, event);
    add_counts(to, taken, "own work", own, NULL, doubts);
    if (has_usual) {
        add_counts(to, taken, "usual own work", usual->own, NULL, 0);
        add_counts(to, taken, "difference", own, usual->own, doubts);
    }
    add_preemptors(to, of->in, inside);
    if (has_usual && usual->preempted[findings_measure(of, region)] != 0)
        add_counts(to, taken, "usual preemption", usual->preempted, NULL, 0);
}

bool finding_is_shown(const findings *of, size_t index, uint64_t rows)
{
    return index < rows || of->items[index].is_worst;
}

void finding_words_make(finding_words *made, const findings *of, size_t index)
{
    const trace *taken = of->in->of;
    const finding *found = &of->items[index];
    pass_contents inside = findings_look_inside(of, found);
    made->title = finding_title(of, index);
    made->took = finding_took(of, found);
    made->cause = finding_cause(of, found, &inside);
    made->columns[0] = (table_column){"", false};
    made->titles = (buffer){0};
    for (size_t event = 0; event < taken->event_count; event++) {
        buffer_sanitized(&made->titles, taken->events[event].name);
        buffer_add(&made->titles, "", 1);
    }
    const char *title = made->titles.text;
    for (size_t event = 0; event < taken->event_count; event++, title += strlen(title) + 1)
        made->columns[event + 1] = (table_column){title, true};
    table_start(&made->counts, made->columns, taken->event_count + 1);
    fill_counts(&made->counts, of, found, &inside);
    free(inside.preemptors);
}

void finding_words_free(finding_words *gone)
{
    free(gone->title);
    free(gone->took);
    free(gone->cause);
    table_free(&gone->counts);
    buffer_free(&gone->titles);
}
