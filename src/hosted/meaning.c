#include "hosted/meaning.h"

#define TEXT(text) (int)(text).length, (text).at

void pmk_append_meaning(pmk_problem *problem, const char *unit_name, const pmk_kind *kind,
                        const pmk_spec *spec)
{
    pmk_problem_append(problem, "%s/%.*s%s%.*s/ for ", unit_name, TEXT(spec->name),
                       spec->name.length && spec->terms.length ? "," : "", TEXT(spec->terms));
    if (kind == NULL) {
        pmk_problem_append(problem, "that event of the CPU");
        return;
    }
    pmk_unit unit = {.name = unit_name, .kind = kind, .type = kind->type};
    pmk_request request = {0};
    int error = 0;
    if (pmk_resolve(&unit, spec, &request, &error) <= PMK_FIT_ABSENT) {
        pmk_problem_append(problem, "that event of the %s", kind->title);
        return;
    }
    /* Where the code's meaning depends on the counter, give the first counter's. */
    if (request.counters == 0 && pmk_event_of(kind, &request) == NULL)
        request.counters = PMK_BIT(0);
    const pmk_event_name *row = pmk_event_of(kind, &request);
    pmk_problem_append(problem, "code %u of the %s", (unsigned)request.code, kind->title);
    if (row != NULL)
        pmk_problem_append(problem, " (%s: %s)", row->name, row->help != NULL ? row->help : "");
    else
        pmk_problem_append(problem, " (unnamed: see the chip's manual)");
}
