/* MON on a modelled core, with a port that notes its calls and fails when told to. */
#ifndef TESTS_COMPAT_MON_RIG_H
#define TESTS_COMPAT_MON_RIG_H

#include <MON_pmukit.h>
#include <stdio.h>
#include <string.h>

#include "models/bench.h"
#include "models/ppc750_model.h"
#include "support/check.h"

#define assert_mon(actual, expected)                                                               \
    assert_string_equal(MON_strerror(actual), MON_strerror(expected))

/* For a code that passes on one of pmukit's reasons. */
#define assert_cause(actual, expected)                                                             \
    assert_string_equal(MON_strerror(actual), pmk_strerror(expected))

static test_bench bench;
static ppc750_model cpu;
static MON_Setup setup;
static char calls[512];     /* each followed by ';' */
static const char *failing; /* calls that start with this fail */

static int note(const char *call)
{
    size_t used = strlen(calls);
    snprintf(calls + used, sizeof calls - used, "%s;", call);
    return failing != NULL && strncmp(call, failing, strlen(failing)) == 0;
}

static int port_open(void *user)
{
    assert_ptr_equal(user, calls);
    return note("open");
}

static int port_close(void *user)
{
    (void)user;
    return note("close");
}

static int task_start(void *user, MON_Task task, const TASK_attr *attr)
{
    char call[64];
    (void)user;
    assert_int_equal(MON_get_state(), MON_STATE_CHANGING); /* so no lock is held */
    snprintf(call, sizeof call, "start%d %s %d", task, attr->name, attr->priority);
    return note(call);
}

static int task_stop(void *user, MON_Task task)
{
    (void)user;
    return note(task == MON_TASK_IDLE ? "stop0" : "stop1");
}

static int timer_start(void *user, unsigned time_us)
{
    char call[32];
    (void)user;
    snprintf(call, sizeof call, "timer %u", time_us);
    return note(call);
}

/* Leaves MON UNINITIALIZED, on a 133 MHz 750 with a 1 MHz clock. */
static void set_up(void)
{
    static const MON_Port port = {sizeof port, calls,     port_open, port_close,
                                  task_start,  task_stop, NULL,      timer_start};
    failing = NULL;
    (void)MON_stop();
    (void)MON_shutdown();
    bench_start(&bench,
                &(pmk_config){.clock = bench_clock, .clock_hz = 1000000, .cycles_hz = 133000000});
    ppc750_model_start(&cpu, PPC750_MODEL_ORIGINAL);
    bench_add(&bench, "core", pmk_names_ppc750.units[0].kind, &ppc750_model_route, &cpu);
    setup = (MON_Setup){.size = sizeof setup, .context = bench.context, .port = &port};
    assert_mon(MON_configure(&setup), 0);
    calls[0] = '\0';
}

static void start_up(void)
{
    assert_mon(MON_initialize(), 0);
    assert_mon(MON_start(NULL, NULL), 0);
    calls[0] = '\0';
}

#endif
