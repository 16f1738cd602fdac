#include "cli/report/traces.h"

#include <string.h>

bool record_is_for_traces(const record *found)
{
    return record_is_of_trace_ring(found) || found->trace != NULL ||
           strcmp(found->scope, "trace") == 0;
}

static int check_limits(const report_traces *self, const char *file, pmk_problem *problem)
{
    if (self->entries.full == NULL)
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT, "%s: its trace goes beyond the limit of %s", file,
                    self->entries.full);
}

int report_traces_take(report_traces *self, const record *found, pmk_problem *problem)
{
    if (!record_is_of_trace_ring(found))
        return trace_list_take(&self->found, found, problem);
    if (self->log == NULL) {
        collector_start(&self->entries);
        self->log = ring_log_of_trace(self->entries.reader);
    }
    if (ring_log_take(self->log, found, problem) != 0)
        return -1;
    return check_limits(self, found->file, problem);
}

static bool ends_soon_after_an_overrun(const trace *of)
{
    for (size_t back = 1; back <= PMK_RING_AFTER_OVERRUN && back <= of->entry_count; back++) {
        if (of->entries[of->entry_count - back].kind == ENTRY_OVERRUN)
            return true;
    }
    return false;
}

static int finish_log(report_traces *self, trace *made, pmk_problem *problem)
{
    size_t incomplete;
    int result = ring_log_finish(self->log, &incomplete, problem);
    self->log = NULL;
    collector_finish(&self->entries, made);
    /* What is lost before the first entry or after the last makes no gap. */
    if (incomplete > 0)
        warnings_add(&made->notes, format_string(NOTE_OF_LOST_LINES
                                                 " of %zu of the ring's reports, so overruns "
                                                 "may be missing: it may be cut off or damaged",
                                                 incomplete));
    /* pmk_trace_report_records() marks the end itself, unless the ring was frozen already. */
    if (!self->entries.was_told_to_freeze && ends_soon_after_an_overrun(made))
        made->ending = copy_string("the ring froze after an overrun, and missed what followed");
    return result;
}

int report_traces_end_file(report_traces *self, const char *path, pmk_problem *problem)
{
    const char *file = strcmp(path, "-") != 0 ? path : "standard input";
    trace made = {0};
    int result = trace_list_end_file(&self->found, problem);
    if (result != 0 || self->log == NULL)
        return result;
    result = finish_log(self, &made, problem) == 0 ? check_limits(self, file, problem) : -1;
    made.name = copy_string(file);
    if (result == 0 && made.entry_count == 0)
        result = pmk_fail(problem, PMK_BAD_INPUT, "%s: its trace has no entry that is whole", file);
    if (result == 0)
        result = trace_list_add(&self->found, &made, problem);
    trace_free(&made);
    return result;
}

static bool counts_anything(const trace *of)
{
    size_t event = 0;
    while (event < of->event_count && !trace_counts(of, event))
        event++;
    return event < of->event_count;
}

/* Returns whether there were any. */
static bool drop_traces_without_counts(trace_list *from)
{
    size_t found = from->count;
    from->count = 0;
    for (size_t index = 0; index < found; index++) {
        if (counts_anything(&from->items[index]))
            from->items[from->count++] = from->items[index];
        else
            trace_free(&from->items[index]);
    }
    return from->count < found;
}

int choose_traces_to_report(report_traces *self, const output *out, bool has_others,
                            pmk_problem *problem)
{
    bool is_chrome = strcmp(output_format(out), "chrome") == 0;
    if (drop_traces_without_counts(&self->found)) {
        if (self->found.count == 0 && (!has_others || is_chrome || self->clock_hz != 0))
            return pmk_fail(problem, PMK_FAILED, TRACE_COUNTS_NOTHING);
        note("a trace is left out: " TRACE_COUNTS_NOTHING);
    }
    if (self->found.count == 0 && (is_chrome || self->clock_hz != 0))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the input has no trace, which --format chrome and --clock-hz are for: "
                        "take one with pmukit trace --format json, or pmk_trace_report_records()");
    for (size_t index = 0; self->clock_hz != 0 && index < self->found.count; index++)
        self->found.items[index].clock_hz = self->clock_hz;
    if (is_chrome && has_others)
        note("the records beside the trace are left out of this format");
    if (self->found.count == 0 || output_takes_traces(out))
        return 0;
    pmk_describe(problem, PMK_BAD_INPUT,
                 "--format %s cannot hold a trace: text, json, html and chrome show it",
                 output_format(out));
    if (!has_others)
        return -1;
    note("%s", problem->text);
    trace_list_free(&self->found);
    return 0;
}

void report_traces_free(report_traces *gone)
{
    trace unfinished = {0};
    pmk_problem ignored;
    if (gone->log != NULL)
        (void)finish_log(gone, &unfinished, &ignored);
    trace_free(&unfinished);
    trace_list_free(&gone->found);
}
