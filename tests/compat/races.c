/* Threads make each library's calls in random order, for ThreadSanitizer to watch. The models end
 * the program at a forbidden access, and the sums below catch a lost or doubled effect. */
#include <MON_pmukit.h>
#include <asm-arm/arch-iop310/pmon.h>
#include <errno.h>
#include <pmc.h>
#include <pthread.h>
#include <stdatomic.h>

#include "compat/expect.h"
#include "models/bench.h"
#include "models/dmc620_model.h"
#include "models/pmon_model.h"
#include "models/ppc750_model.h"
#include "os/lib/clock.h"

enum {
    THREADS = 4,
    ROUNDS = 3000
};

static atomic_int starts, stops, collections, callbacks, owners, claims, allocations, feeds;

static void count_callback(void *stop)
{
    callbacks++;
    if (stop != NULL)
        stops += MON_stop() == 0;
}

static int feed(void *user)
{
    (void)user;
    feeds++;
    return 0;
}

static int arm(void *user, uint32_t *timeout_ms)
{
    *timeout_ms = 1000;
    return feed(user);
}

static void call_mon(unsigned choice)
{
    static MON_Perf_Stats collected;
    MON_Perf_Config config = {.event_1 = MON_EVENT_1_L2_HIT, .event_3 = MON_EVENT_3_BR_TAKEN};
    MON_Perf_Stats stats;
    unsigned kind = choice % 32;
    if (kind == 0) {
        stops += MON_stop() == 0;
        (void)MON_shutdown();
    } else if (kind < 6) {
        (void)MON_initialize();
        starts += MON_start(NULL, NULL) == 0;
    } else if (kind < 14) {
        collections += MON_collect_perf_stats(&config, choice / 32 % 50, &collected, count_callback,
                                              choice / 32 % 9 == 0 ? &collected : NULL) == 0;
    } else if (kind < 18) {
        (void)MON_start_perf_mon(&config);
    } else if (kind < 26) {
        (void)MON_stop_perf_mon(&stats);
    } else if (kind < 28) {
        (void)MON_get_loading(NULL);
    } else {
        (void)MON_set_watchdog();
        MON_timer();
        MON_idle_enter();
    }
}

static void call_iop310(unsigned choice)
{
    iop310_pmon_res_t result;
    int claim = iop310_pmon_claim();
    EXPECT(iop310_pmon_poll(), 0);
    if (claim == -EBUSY)
        return;
    EXPECT(++owners, 1);
    EXPECT(claim, ++claims);
    EXPECT(iop310_pmon_start(claim, (int)(choice % 8)), 0);
    if (choice & 8)
        EXPECT(iop310_pmon_stop(&result) == -EIO, 0);
    owners--;
    EXPECT(iop310_pmon_release(claim), 0);
}

/* Four threads contend for the clk domain's two counters. */
static void call_pmc(unsigned choice)
{
    pmc_id_t id;
    pmc_value_t value;
    EXPECT(pmc_init(), 0);
    if (pmc_allocate("clk_request", PMC_MODE_SC, 0, 0, &id, choice) != 0) {
        EXPECT(errno, EINVAL);
        return;
    }
    allocations++;
    EXPECT_WITHIN(++owners, 1, 2);
    EXPECT(pmc_start(id), 0);
    EXPECT(pmc_read(id, &value) == 0 || errno == EOVERFLOW, 1);
    EXPECT(value, choice);
    owners--;
    EXPECT(pmc_release(id), 0);
}

static void (*call)(unsigned choice);

static void *make_calls(void *number)
{
    unsigned seed = (unsigned)(uintptr_t)number;
    for (int round = 0; round < ROUNDS; round++)
        call((unsigned)rand_r(&seed));
    return NULL;
}

static void race(void (*library)(unsigned choice))
{
    pthread_t threads[THREADS];
    call = library;
    for (uintptr_t number = 0; number < THREADS; number++)
        EXPECT(pthread_create(&threads[number], NULL, make_calls, (void *)number), 0);
    for (int number = 0; number < THREADS; number++)
        pthread_join(threads[number], NULL);
}

static pmk_context *context_with(const pmk_kind *kind, const pmk_route *route, void *model)
{
    static test_bench benches[3];
    static test_bench *next = benches;
    bench_start(next, &(pmk_config){.clock = pmk_host_clock, .clock_hz = PMK_NS_PER_SECOND});
    bench_add(next, "unit", kind, route, model);
    return next++->context;
}

int main(void)
{
    static ppc750_model cpu;
    static pmon_model monitor;
    static dmc620_model controller;
    pmk_watchdog_options watchdog = {.size = sizeof watchdog, .arm = arm, .feed = feed};
    MON_Setup setup = {.size = sizeof setup, .watchdog = &watchdog};
    ppc750_model_start(&cpu, PPC750_MODEL_GX);
    pmon_model_start(&monitor);
    dmc620_model_start(&controller);

    setup.context = context_with(pmk_names_ppc750.units[0].kind, &ppc750_model_route, &cpu);
    EXPECT(MON_configure(&setup), 0);
    race(call_mon);
    /* A callback may be stopping it just now. */
    while (MON_shutdown() != 0 && MON_get_state() != MON_STATE_UNINITIALIZED)
        stops += MON_stop() == 0;
    EXPECT(setup.context->units->claimed, 0);

    EXPECT(iop310_pmon_use(context_with(pmk_iop310_pmon(), &pmon_model_route, &monitor)), 0);
    race(call_iop310);
    EXPECT(pmc_use_context(context_with(pmk_dmc620(), &dmc620_model_route, &controller)), 0);
    race(call_pmc);

    EXPECT_WITHIN(stops, 1, starts);
    EXPECT_WITHIN(callbacks, 0, collections);
    EXPECT(collections > 0 && claims > 0 && allocations > 0 && feeds > 0, 1);
    EXPECT(controller.regs.counters[8].control | controller.regs.counters[9].control, 0);
    return 0;
}
