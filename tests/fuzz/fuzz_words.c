/* One line, taken as a function's signature, as a gate's limits and as a breakpoint. */
#include <stdlib.h>
#include <string.h>

#include "image/demangle.h"
#include "profile/short_name.h"
#include "results/gate.h"
#include "targets/linux/lib/breakpoint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void take_as_signature(const char *text)
{
    const char *end = text + strlen(text);
    pmk_text name = qualified_name(text);
    char *path = plain_path(text);
    char *brief = short_name(text);
    if (name.at < text || name.length > (size_t)(end - name.at) || symbol_suffix(text) > end ||
        strlen(path) > strlen(text))
        abort();
    free(path);
    free(brief);
}

static void take_as_limits(const char *text)
{
    gate judge = {0};
    pmk_problem problem;
    if (gate_add_limits(&judge, &(string_list){&text, 1}, false, &problem) == 0 &&
        !(judge.limits[0].amount >= 0))
        abort();
    gate_free(&judge);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_text((const char *)data, strnlen((const char *)data, size));
    pmk_linux_code code;
    pmk_problem problem;
    take_as_signature(text);
    take_as_limits(text);
    if (pmk_breakpoint_encode(pmk_text_of(text), &code, &problem) == 0 && code.accesses == 0)
        abort();
    free(text);
    return 0;
}
