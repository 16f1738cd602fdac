/* Whatever /proc/stat holds, a load lies between 0 and 100%. */
#include <stdlib.h>

#include "pmukit/load.h"
#include "targets/linux/lib/cpu_times.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pmk_cpu_times before = {0};
    pmk_cpu_times after;
    unsigned load;
    FILE *stream = size != 0 ? fmemopen((void *)data, size, "r") : NULL;
    if (stream == NULL)
        return 0;
    for (; pmk_cpu_times_next(stream, &after) > 0; before = after) {
        if (pmk_cpu_times_load(&before, &after, &load) && load > PMK_LOAD_FULL)
            abort();
    }
    fclose(stream);
    return 0;
}
