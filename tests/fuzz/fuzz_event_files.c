/* An events file in either format. Whatever it adds must be fit to list and to search. */
#include <stdlib.h>

#include "core/formula.h"
#include "events/additions.h"
#include "events/describe.h"
#include "events/file.h"

static void check_kind(const pmk_kind *kind)
{
    pmk_unit unit = offline_unit(kind);
    size_t position = 0;
    for (const pmk_event_name *row; (row = pmk_next_event(kind, &position)) != NULL;) {
        pmk_spec spec = {.name = pmk_text_of(row->name), .terms = {"", 0}};
        pmk_request request = {0};
        int error = 0;
        if (pmk_resolve(&unit, &spec, &request, &error) != PMK_FIT_NAME ||
            request.code != row->code)
            abort();
        (void)usable_counters(&unit, &request);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pmk_problem problem;
    const pmk_chip_names *chip;
    bool built_in = true;
    (void)events_file_read("file", (const char *)data, size, &problem);
    for (size_t index = 0; (chip = catalogue_chip_at(index)) != NULL; index++) {
        built_in = built_in && pmk_chips[index] != NULL;
        for (size_t unit = 0; unit < PMK_CHIP_UNITS && chip->units[unit].kind != NULL; unit++) {
            if (!built_in || chip != pmk_chips[index])
                check_kind(chip->units[unit].kind);
        }
    }
    additions_free();
    return 0;
}
