/* CPU lists, lists of process ids and format fields, as users and sysfs write them. */
#include <stdlib.h>
#include <string.h>

#include "targets/linux/lib/format.h"
#include "targets/linux/lib/tasks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    uint64_t config[3] = {0};
    pmk_cpu_list cpus;
    pmk_task_list tasks = {0};
    pmk_problem problem;
    if (text == NULL)
        return 0;
    if (pmk_cpu_list_parse(&cpus, text) && (*text == '\0') != (pmk_cpu_list_next(&cpus, -1) < 0))
        abort();
    if (pmk_task_list_parse(&tasks, text, &problem) == 0 && tasks.ids[0] <= 0)
        abort();
    if (pmk_format_store(text, 1, config) == 0 &&
        __builtin_popcountll(config[0] | config[1] | config[2]) != 1)
        abort();
    free(tasks.ids);
    free(text);
    return 0;
}
