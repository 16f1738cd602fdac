/* What -M takes: planned, turned into events, and computed on a record. */
#include <stdlib.h>

#include "results/metrics.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_text((const char *)data, size);
    const char *items[] = {text};
    const pmk_kind *kinds[] = {pmk_dmc620(), NULL};
    pmk_problem problem;
    metric_plan *plan = metrics_plan(&(string_list){items, 1}, kinds, &problem);
    if (plan != NULL) {
        record counted;
        record_start(&counted, "command", "fuzz");
        count_add_sample(record_add_count(&counted, "cycles", 6), UINT64_MAX, PMK_OK, NO_REASON);
        count_add_sample(record_add_count(&counted, "a", 1), 0, PMK_SUSPECT, reason_text("doubt"));
        event_list needed = {0};
        (void)metrics_add_events(plan, &needed, &problem);
        event_list_free(&needed);
        metrics_compute(plan, &counted);
        record_free(&counted);
        metrics_free(plan);
    }
    free(text);
    return 0;
}
