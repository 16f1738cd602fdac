/* The calls that costs.c leaves out, for the stack that they take: those with a parser, and the
 * rings'. */
#include <pmukit/sampler.h>
#include <pmukit/trace.h>

#include "cases.h"

static uint64_t memory[PMK_SET_WORDS(EVENTS, 1)];
static const uint32_t events[] = {EVENT_CODES};
static pmk_set *set;
static pmk_region *region;
static pmk_sampler *sampler;

static APART int start_rings(void)
{
    PMK_TRACE(set, 4096);
    PMK_SAMPLER(&sampler, set, "cycles", 1000, 256);
    return pmk_region_add(&region, set, "region");
}

CASE(bare, 0, 0)
CASE(rings, 0, start_rings())
CASE(pass, pmk_begin(region), pmk_end(region))
CASE(trace_records, 0, pmk_trace_report_records(set, rig_write, NULL))
CASE(sampler_records, pmk_sample(sampler, 0), pmk_sampler_report_records(sampler, rig_write, NULL))

#ifdef PMUKIT_LEAN

static int measure_names(void)
{
    return 0;
}

#else

#define EVENT_NAMES (EVENTS == 1 ? "cycles" : "cycles,instructions,core/r6/,core/r7,counter=0/")
#define DEEPEST_FORMULA                                                                            \
    "(((((((((((((((((((((((((((((((cycles / cycles)))))))))))))))))))))))))))))))"

static pmk_count counts[EVENTS];
static int64_t millionths, deep_millionths;

CASE(open, 0, pmk_open(&set, NULL, EVENT_NAMES, memory, sizeof memory))
CASE(records, 0, pmk_report_records(set, rig_write, NULL))
CASE(metric, 0, pmk_metric(set, counts, EVENTS, "100 * (cycles + cycles) / cycles", &millionths))
CASE(deep_metric, 0, pmk_metric(set, counts, EVENTS, DEEPEST_FORMULA, &deep_millionths))
CASE(self_test, 0, pmk_self_test(NULL, rig_write, NULL, memory, sizeof memory))

static int measure_names(void)
{
    measure("names", open, 1000);
    measure("names", records, 1000);
    int error = pmk_read(set, counts, EVENTS);
    measure("metric", metric, 1);
    measure("metric_worst", deep_metric, 1);
    error |= pmk_close(set);
    measure("self_test", self_test, 1);
    return error != 0 || millionths != 200000000 || deep_millionths != 1000000;
}

#endif

int main(void)
{
    measure("bare", bare, 1);
    int error = measure_names();
    error |= pmk_open_codes(&set, NULL, events, EVENTS, memory, sizeof memory);
    measure("rings", rings, 1);
    measure("rings", pass, 1000);
    measure("rings", trace_records, 1);
    measure("rings", sampler_records, 1);
    return error != 0 || pmk_trace_is_frozen(set) != 0 || sampler == NULL;
}
