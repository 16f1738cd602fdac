/* Counts one event with libpmc's calls while the program fills some memory.
 *   pmc instructions                     in this process
 *   pmc DMC620_CD2_clkdiv2_rdwr 0        in system scope, from CPU 0 */
#include <errno.h>
#include <inttypes.h>
#include <pmc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile char block[4 << 20];

static int complain(const char *call)
{
    fprintf(stderr, "%s: %s: %s\n", call, strerror(errno), pmc_explain());
    return 1;
}

int main(int argc, char **argv)
{
    const char *spec = argc > 1 ? argv[1] : "page-faults";
    int cpu = argc > 2 ? (int)strtol(argv[2], NULL, 10) : PMC_CPU_ANY;
    pmc_id_t id;
    pmc_value_t value;
    if (pmc_init() != 0)
        return complain("pmc_init");
    if (pmc_allocate(spec, argc > 2 ? PMC_MODE_SC : PMC_MODE_TC, 0, cpu, &id, 0) != 0)
        return complain("pmc_allocate");
    if (pmc_start(id) != 0)
        return complain("pmc_start");
    for (size_t at = 0; at < sizeof block; at += 64)
        block[at] = 1;
    if (pmc_stop(id) != 0 || pmc_read(id, &value) != 0)
        return complain("pmc_read");
    printf("%" PRIu64 " %s (class %s)\n", value, spec,
           pmc_name_of_class((enum pmc_class)PMC_ID_TO_CLASS(id)));
    return pmc_release(id) != 0;
}
