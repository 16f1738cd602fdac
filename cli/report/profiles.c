#include "cli/report/profiles.h"

#include <string.h>

static bool is_format(const output *out, const char *name)
{
    return strcmp(output_format(out), name) == 0;
}

int choose_what_to_report(report_profiles *self, const output *out, bool streamed,
                          bool *with_records, pmk_problem *problem)
{
    bool holds_one = is_format(out, "csv") || is_format(out, "folded") || is_format(out, "pprof");
    if (self->found.count == 0 && self->asked_for)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the input has no profile, which --by, --rows and the formats folded and "
                        "pprof are for: take one with pmukit profile --format json");
    if (self->found.count == 0 || !holds_one)
        return 0;
    if (*with_records && (streamed || !self->asked_for)) {
        note("a profile has other columns, so it is left out: --by function gives it alone");
        profile_set_free(&self->found);
        return 0;
    }
    if (self->found.count > 1)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--format %s holds one profile, and the input has %zu that differ in "
                        "program, event or build: give one at a time",
                        output_format(out), self->found.count);
    if (output_check_profile_size(out, self->found.items, &self->view, problem) != 0)
        return -1;
    if (*with_records)
        note("the records beside the profile are left out of this format");
    *with_records = false;
    return 0;
}

void report_the_profiles(const report_profiles *self, output *out, const pool *others)
{
    for (size_t index = 0; index < self->found.count; index++) {
        if ((index > 0 || others->count > 0) &&
            (is_format(out, "text") || is_format(out, "markdown")))
            output_text(out, "\n", 1);
        output_profile(out, &self->found.items[index], &self->view);
    }
}
