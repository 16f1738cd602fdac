/* One of perf's pmu-events files, which also stands for its architecture's. Each event that it adds
 * is looked up as -e would. */
#include "events/additions.h"
#include "events/perf_json.h"
#include "folder.h"
#include "targets/linux/imported.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void look_up(void *user, const pmk_linux_listing *event)
{
    pmk_spec spec = pmk_linux_plain_spec(event->name);
    pmk_problem problem;
    pmk_term term;
    if (*event->name == '\0' || *event->encoding == '\0')
        abort();
    linux_suggest_imported(user, &spec, &problem);
    if (linux_expand_imported(user, &spec, &problem) != 0)
        return;
    while (pmk_next_term(&spec.terms, &term))
        continue;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pmk_linux_machine machine = {.loaded = true};
    pmk_problem problem;
    const char *path = write_input("vendor/core/events.json", data, size);
    char *text = copy_text((const char *)data, size);
    (void)read_perf_events(path, text, size, &problem);
    linux_list_imported(look_up, &machine);
    additions_free();
    free(text);
    return 0;
}
