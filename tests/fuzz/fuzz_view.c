/* Saved views, and respelling the events in them. */
#include <stdlib.h>

#include "cli/top/spelling.h"
#include "cli/top/view_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    view read;
    pmk_problem problem;
    if (view_parse(&read, "input", (const char *)data, size, &problem) != 0)
        return 0;
    for (size_t row = 0; row < read.count; row++) {
        if (view_divisor_row(&read, row) >= (int)read.count)
            abort();
        free(spell_with_modes(&read.counters[row].event, 3));
        free(spell_with_flag(&read.counters[row].event, "divider", true));
    }
    free(view_events_text(&read));
    return 0;
}
