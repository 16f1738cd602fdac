/* MON's set-up and its state machine. */
#include "compat/mon/mon.h"

#include <limits.h>

#include "core/context.h"

#if PMK_HOSTED
#include "os/lib/clock.h"
#endif

#define FROM(state) (1U << MON_STATE_##state)

mon_state pmk_mon
#if PMK_HOSTED
    = {.lock = COMPAT_LOCK_FREE}
#endif
;

MON_State MON_get_state(void)
{
    compat_take(&pmk_mon.lock);
    MON_State state = pmk_mon.state;
    compat_give(&pmk_mon.lock);
    return state;
}

/* The port's hooks may block, so a change of state runs between these two, without the lock. */
static bool begin_change(unsigned from)
{
    compat_take(&pmk_mon.lock);
    bool allowed = (from >> pmk_mon.state & 1) != 0;
    if (allowed)
        pmk_mon.state = MON_STATE_CHANGING;
    compat_give(&pmk_mon.lock);
    return allowed;
}

static unsigned end_change(unsigned code, MON_State success, MON_State failure)
{
    compat_take(&pmk_mon.lock);
    pmk_mon.state = code == 0 ? success : failure;
    compat_give(&pmk_mon.lock);
    return code;
}

/* A null `from` only zeroes. */
static bool copy_options(void *to, size_t size, const void *from)
{
    pmk_arena over = {to, size};
    (void)pmk_take(&over, size);
    return from == NULL || pmk_copy_options(to, size, from) == 0;
}

/* Takes the watchdog from MON_set_watchdog(), stops it, and puts `options` in its place. */
static unsigned replace_watchdog(const pmk_watchdog_options *options)
{
    pmk_watchdog *armed;
    compat_take(&pmk_mon.lock);
    bool in_use = pmk_mon.watchdog_users++ != 0;
    armed = pmk_mon.watchdog;
    if (!in_use)
        pmk_mon.watchdog = NULL;
    compat_give(&pmk_mon.lock);

    unsigned code = in_use ? MON_E_STATE : pmk_mon_code(pmk_watchdog_disarm(armed));

    compat_take(&pmk_mon.lock);
    pmk_mon.watchdog_users--;
    if (code == 0)
        copy_options(&pmk_mon.watchdog_options, sizeof pmk_mon.watchdog_options, options);
    else if (!in_use)
        pmk_mon.watchdog = armed;
    compat_give(&pmk_mon.lock);
    return code;
}

/* Only the kernel's counters can be those of a chosen CPU. */
static bool is_cpu_allowed(const MON_Setup *setup)
{
#ifdef PMK_WITH_LINUX
    if (setup->context == NULL)
        return setup->cpu <= INT_MAX;
#endif
    return setup->cpu == 0;
}

unsigned int MON_configure(const MON_Setup *setup)
{
    MON_Setup given;
    MON_Port port;
    pmk_watchdog_options watchdog;
    if (!copy_options(&given, sizeof given, setup) ||
        !copy_options(&port, sizeof port, given.port) ||
        !copy_options(&watchdog, sizeof watchdog, given.watchdog) || !is_cpu_allowed(&given))
        return MON_E_ARGUMENT;
    if (!begin_change(FROM(UNINITIALIZED)))
        return MON_E_STATE;
    unsigned code = replace_watchdog(given.watchdog);
    if (code == 0) {
        copy_options(&pmk_mon.setup, sizeof pmk_mon.setup, setup);
        copy_options(&pmk_mon.port, sizeof pmk_mon.port, given.port);
    }
    return end_change(code, MON_STATE_UNINITIALIZED, MON_STATE_UNINITIALIZED);
}

const MON_Port *MON_polled_port(void)
{
    /* MON_poll() sees for itself that time is up, so there is nothing to start or to wake. */
    static const MON_Port port = {.size = sizeof port};
    return &port;
}

#if PMK_HOSTED
static int make_host_context(void)
{
    pmk_arena arena = {pmk_mon.context_memory, PMK_LENGTH(pmk_mon.context_memory)};
#ifdef PMK_WITH_LINUX
    pmk_mon.kernel.cpu = (int)pmk_mon.setup.cpu - 1;
    return pmk_linux_wide_context(&pmk_mon.context, &pmk_mon.kernel, arena);
#else
    pmk_config config = {
        .size = sizeof config, .clock = pmk_host_clock, .clock_hz = PMK_NS_PER_SECOND};
    return pmk_context_make(&pmk_mon.context, &config, arena);
#endif
}
#endif

static int choose_context(void)
{
    pmk_mon.context = pmk_mon.setup.context;
#if PMK_HOSTED
    if (pmk_mon.context == NULL)
        return make_host_context();
#endif
    return pmk_mon.context != NULL && pmk_mon.context->config.clock != NULL ? 0 : PMK_WHY(NO_CLOCK);
}

unsigned int MON_initialize(void)
{
    MON_Port *port = &pmk_mon.port;
    if (!begin_change(FROM(UNINITIALIZED)))
        return MON_E_STATE;
#if PMK_HOSTED
    if (port->size == 0)
        *port = *MON_posix_port();
    /* A program's own context may not be fit for a thread that it did not ask for. */
    if (port->timer_start == NULL && pmk_mon.setup.context == NULL)
        port->timer_start = pmk_mon_set_host_timer;
#endif
    unsigned code = pmk_mon_code(choose_context());
    if (code == 0 && port->open != NULL && port->open(port->user) != 0)
        code = MON_E_PORT;
    pmk_mon.port_open = code == 0;
    return end_change(code, MON_STATE_INITIALIZED, MON_STATE_INIT_FAIL);
}

unsigned int MON_shutdown(void)
{
    const MON_Port *port = &pmk_mon.port;
    if (!begin_change(FROM(INITIALIZED) | FROM(INIT_FAIL) | FROM(SHUTDOWN_FAIL)))
        return MON_E_STATE;
    if (pmk_mon.port_open)
        pmk_mon.port_open = port->close != NULL && port->close(port->user) != 0;
    return end_change(pmk_mon.port_open ? MON_E_PORT : 0, MON_STATE_UNINITIALIZED,
                      MON_STATE_SHUTDOWN_FAIL);
}

static unsigned choose_attributes(MON_Task task, const TASK_attr *given, bool ask, TASK_attr *attr)
{
    const MON_Setup *setup = &pmk_mon.setup;
    const char *usual_name = task == MON_TASK_IDLE ? "IDLE" : "POLL";
    TASK_attr_init(attr);
    attr->name = usual_name;
    attr->priority = task == MON_TASK_IDLE ? 255 : 90;
    if (ask && setup->task_attributes != NULL &&
        setup->task_attributes(setup->user, task, attr) != 0)
        return MON_E_DB;
    if (given != NULL) {
        attr->name = given->name;
        attr->priority = given->priority;
        attr->options = given->options;
        attr->stack_size = given->stack_size;
    }
    if (attr->name == NULL)
        attr->name = usual_name;
    return TASK_attr_priority_set(attr, attr->priority) == 0 ? 0 : MON_E_ARGUMENT;
}

static int open_load(void)
{
    const pmk_load_options *options = NULL;
#ifdef PMK_WITH_LINUX
    pmk_load_options one_cpu = {.size = sizeof one_cpu, .source = PMK_LOAD_CPU(pmk_mon.kernel.cpu)};
    if (pmk_mon.setup.cpu != 0)
        options = &one_cpu;
#endif
    return pmk_load_open(&pmk_mon.load, pmk_mon.context, options, pmk_mon.load_memory,
                         sizeof pmk_mon.load_memory);
}

static unsigned start(const TASK_attr *idle, const TASK_attr *poll, bool ask)
{
    const MON_Port *port = &pmk_mon.port;
    TASK_attr attributes[MON_TASKS];
    if (!begin_change(FROM(INITIALIZED)))
        return MON_E_STATE;
    unsigned code = choose_attributes(MON_TASK_IDLE, idle, ask, &attributes[MON_TASK_IDLE]);
    if (code == 0)
        code = choose_attributes(MON_TASK_POLL, poll, ask, &attributes[MON_TASK_POLL]);
    if (code == 0) {
        compat_take(&pmk_mon.lock);
        pmk_mon_abandon_counting();
        code = pmk_mon_code(open_load());
        compat_give(&pmk_mon.lock);
    }
#if PMK_HOSTED
    if (code == 0 && port->timer_start == pmk_mon_set_host_timer && pmk_mon_start_host_timer() != 0)
        code = MON_E_PORT;
#endif
    for (int task = 0; code == 0 && task < MON_TASKS; task++) {
        if (port->task_start != NULL &&
            port->task_start(port->user, (MON_Task)task, &attributes[task]) != 0)
            code = MON_E_PORT;
        pmk_mon.task_started[task] = code == 0;
    }
    return end_change(code, MON_STATE_STARTED, MON_STATE_START_FAIL);
}

unsigned int MON_start(TASK_attr *idle_attr_p, TASK_attr *poll_attr_p)
{
    return start(idle_attr_p, poll_attr_p, false);
}

unsigned int MON_start_with_db(void)
{
    return start(NULL, NULL, true);
}

unsigned int MON_stop(void)
{
    const MON_Port *port = &pmk_mon.port;
    unsigned code = 0;
    if (!begin_change(FROM(STARTED) | FROM(START_FAIL) | FROM(STOP_FAIL)))
        return MON_E_STATE;
    compat_take(&pmk_mon.lock);
    pmk_mon_abandon_counting();
    pmk_load_close(pmk_mon.load);
    pmk_mon.load = NULL;
    compat_give(&pmk_mon.lock);
#if PMK_HOSTED
    pmk_mon_stop_host_timer();
#endif
    /* A task that would not stop stays marked, for the next try. */
    for (int task = MON_TASKS - 1; task >= 0; task--) {
        if (pmk_mon.task_started[task] && port->task_stop != NULL &&
            port->task_stop(port->user, (MON_Task)task) != 0)
            code = MON_E_PORT;
        else
            pmk_mon.task_started[task] = false;
    }
    return end_change(code, MON_STATE_INITIALIZED, MON_STATE_STOP_FAIL);
}

unsigned int MON_set_watchdog(void)
{
    compat_take(&pmk_mon.lock);
    pmk_watchdog *watchdog = pmk_mon.watchdog;
    bool arming = watchdog == NULL;
    unsigned code = pmk_mon.watchdog_options.size == 0 ? MON_E_NO_WATCHDOG : 0;
    if (code == 0 && arming && pmk_mon.watchdog_users != 0)
        code = MON_E_STATE;
    pmk_mon.watchdog_users += code == 0;
    compat_give(&pmk_mon.lock);
    if (code != 0)
        return code;

    int error = arming ? pmk_watchdog_arm(&watchdog, &pmk_mon.watchdog_options,
                                          pmk_mon.watchdog_memory, sizeof pmk_mon.watchdog_memory)
                       : pmk_watchdog_feed(watchdog);

    compat_take(&pmk_mon.lock);
    pmk_mon.watchdog = watchdog;
    pmk_mon.watchdog_users--;
    compat_give(&pmk_mon.lock);
    return pmk_mon_code(error);
}
