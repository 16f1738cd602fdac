/* Whatever a saved trace holds, it is refused, or its slices are sound, every format can show it
 * harmlessly, and its records read back the same. */
#include <stdlib.h>
#include <string.h>

#include "results/reader.h"
#include "trace/saved.h"
#include "trace/write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int take_saved(void *user, record *found, pmk_problem *problem)
{
    return trace_list_take(user, found, problem);
}

static bool read_traces(trace_list *list, const char *text, size_t length)
{
    pmk_problem problem;
    return read_record_text("saved", text, length, take_saved, NULL, list, &problem) == 0 &&
           trace_list_end_file(list, &problem) == 0;
}

/* No slice holds a gap, and the tasks and interrupts take turns. */
static void check_slices(const timeline *in)
{
    size_t turn_ended = 0;
    for (const slice *each = in->slices; each != in->slices + in->count; each++) {
        for (size_t entry = each->first; entry <= each->last; entry++) {
            if (entry_is_gap(in->of->entries[entry].kind))
                abort();
        }
        if (each->first >= each->last || (!slice_is_pass(each) && each->first < turn_ended))
            abort();
        turn_ended = slice_is_pass(each) ? turn_ended : each->last;
    }
}

static void show_trace(const trace *each)
{
    trace_document to = {.rows = 2, .number = 1};
    trace_list again = {0};
    timeline slices;
    findings found;
    timeline_build(&slices, each);
    findings_build(&found, &slices);
    check_slices(&slices);
    write_trace_records(&found, &to);
    if (!read_traces(&again, to.text.text, to.text.length) ||
        trace_check_value(again.items) != trace_check_value(each))
        abort();
    write_trace_text(&found, &to);
    write_chrome_process(&found, &to);
    size_t page = to.text.length;
    write_trace_section(&found, &to);
    if (strlen(to.text.text) != to.text.length || strchr(to.text.text, 0x1B) != NULL ||
        strstr(to.text.text + page, "<img") != NULL)
        abort();
    buffer_free(&to.text);
    trace_list_free(&again);
    findings_free(&found);
    timeline_free(&slices);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    trace_list found = {0};
    bool is_whole = read_traces(&found, (const char *)data, size);
    for (size_t index = 0; is_whole && index < found.count; index++)
        show_trace(&found.items[index]);
    trace_list_free(&found);
    return 0;
}
