#include "cli/report/traces.h"

#include <string.h>

bool record_is_for_traces(const record *found)
{
    return found->trace != NULL || strcmp(found->scope, "trace") == 0;
}

int report_traces_take(report_traces *self, const record *found, pmk_problem *problem)
{
    return trace_list_take(&self->found, found, problem);
}

int report_traces_end_file(report_traces *self, const char *path, pmk_problem *problem)
{
    (void)path;
    return trace_list_end_file(&self->found, problem);
}

int choose_traces_to_report(report_traces *self, const output *out, bool has_others,
                            pmk_problem *problem)
{
    bool is_chrome = strcmp(output_format(out), "chrome") == 0;
    if (self->found.count == 0 && (is_chrome || self->clock_hz != 0))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the input has no trace, which --format chrome and --clock-hz are for: "
                        "take one with pmukit trace --format json, or pmk_trace_report()");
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
    trace_list_free(&gone->found);
}
