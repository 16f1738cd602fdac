/* Whatever firmware publishes in its live area, it is refused or becomes records. */
#include <stdlib.h>
#include <string.h>

#include "measure/live_answer.h"
#include "results/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int ignore(void *user, record *found, pmk_problem *problem)
{
    (void)user, (void)found, (void)problem;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    buffer text = {0};
    pmk_problem problem;
    if (live_answer_format((const char *)data, size, &text, &problem) == 0 && text.length > 0) {
        if (strlen(text.text) != text.length || strchr(text.text, 0x1B) != NULL)
            abort();
        (void)read_record_text("live", text.text, text.length, ignore, NULL, NULL, &problem);
    }
    buffer_free(&text);
    return 0;
}
