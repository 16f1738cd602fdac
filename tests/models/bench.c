#include "models/bench.h"

#include <stdlib.h>

void bench_start(test_bench *bench, const pmk_config *config)
{
    pmk_config own = config != NULL ? *config : (pmk_config){0};
    pmk_arena arena = {bench->context_memory, PMK_LENGTH(bench->context_memory)};
    own.size = sizeof own;
    own.user = bench;
    bench->set = NULL;
    bench->now = 0;
    if (pmk_context_make(&bench->context, &own, arena) != 0)
        abort();
}

uint64_t bench_clock(void *bench)
{
    return ((test_bench *)bench)->now;
}

pmk_unit *bench_add(test_bench *bench, const char *name, const pmk_kind *kind,
                    const pmk_route *route, void *model)
{
    pmk_unit *unit = pmk_context_append(bench->context, kind->type);
    unit->name = name;
    unit->kind = kind;
    unit->route = route;
    unit->link = model;
    return unit;
}

int bench_open(test_bench *bench, const char *events)
{
    return pmk_open(&bench->set, bench->context, events, bench->set_memory,
                    sizeof bench->set_memory);
}

pmk_count bench_read(test_bench *bench, size_t event)
{
    pmk_count counts[40] = {{0}};
    /* A failed read still reports each count, as stale. */
    int error = pmk_read(bench->set, counts, event + 1);
    if (error == PMK_E_ARGUMENT || bench->set->failure != 0)
        abort();
    return counts[event];
}
