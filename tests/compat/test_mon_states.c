/* MON's state machine, tasks and watchdog, as its reference page states them. */
#include "compat/mon_rig.h"

enum call {
    INITIALIZE,
    SHUTDOWN,
    START,
    START_WITH_DB,
    STOP,
    GET_LOADING,
    START_PERF_MON,
    STOP_PERF_MON,
    COLLECT,
    SET_WATCHDOG,
    CALLS
};

static int provide(void *user, MON_Task task, TASK_attr *attr)
{
    assert_ptr_equal(user, &setup);
    if (task == MON_TASK_POLL)
        attr->name = "FROM_DB";
    attr->priority -= 5;
    return note(task == MON_TASK_IDLE ? "db0" : "db1");
}

static int arm(void *user, uint32_t *timeout_ms)
{
    (void)user;
    assert_int_equal(*timeout_ms, 10000);
    return -note("arm") * 5000;
}

static int feed(void *user)
{
    (void)user;
    return note("feed");
}

static int disarm(void *user)
{
    (void)user;
    return note("disarm");
}

static void set_up_with_everything(void)
{
    pmk_watchdog_options watchdog = {sizeof watchdog, NULL, arm, feed, disarm, NULL, 10000};
    set_up();
    setup.watchdog = &watchdog;
    setup.task_attributes = provide;
    setup.user = &setup;
    assert_mon(MON_configure(&setup), 0);
    setup.watchdog = NULL;
}

static unsigned make(enum call call)
{
    static MON_Perf_Config config = {.event_1 = MON_EVENT_1_CYCLE};
    static MON_Perf_Stats stats;
    MON_Load_Stats load;
    switch (call) {
    case INITIALIZE:
        return MON_initialize();
    case SHUTDOWN:
        return MON_shutdown();
    case START:
        return MON_start(NULL, NULL);
    case START_WITH_DB:
        return MON_start_with_db();
    case STOP:
        return MON_stop();
    case GET_LOADING:
        MON_idle_enter();
        bench.now += 1000;
        return MON_get_loading(&load);
    case START_PERF_MON:
        return MON_start_perf_mon(&config);
    case STOP_PERF_MON:
        return MON_stop_perf_mon(&stats);
    case COLLECT:
        return MON_collect_perf_stats(&config, 10, &stats, NULL, NULL);
    default:
        return MON_set_watchdog();
    }
}

static void reach(MON_State state)
{
    static const struct {
        const char *failing;
        size_t length;
        enum call path[3];
    } ways[] = {
        [MON_STATE_UNINITIALIZED] = {NULL, 0, {0}},
        [MON_STATE_INITIALIZED] = {NULL, 1, {INITIALIZE}},
        [MON_STATE_STARTED] = {NULL, 2, {INITIALIZE, START}},
        [MON_STATE_INIT_FAIL] = {"open", 1, {INITIALIZE}},
        [MON_STATE_START_FAIL] = {"start1", 2, {INITIALIZE, START}},
        [MON_STATE_STOP_FAIL] = {"stop1", 3, {INITIALIZE, START, STOP}},
        [MON_STATE_SHUTDOWN_FAIL] = {"close", 2, {INITIALIZE, SHUTDOWN}},
    };
    set_up_with_everything();
    failing = ways[state].failing;
    for (size_t step = 0; step < ways[state].length; step++) {
        bool fails = failing != NULL && step + 1 == ways[state].length;
        assert_mon(make(ways[state].path[step]), fails ? MON_E_PORT : 0);
    }
    failing = NULL;
    calls[0] = '\0';
    assert_int_equal(MON_get_state(), state);
}

TEST(every_call_in_every_state)
{
    /* A row for each state and a column for each call: the state that it leads to (Uninitialized,
     * Initialized or Started), '=' for the same, or '.' if it is refused. */
    static const char *const outcomes[] = {
        [MON_STATE_UNINITIALIZED] = "I........=", [MON_STATE_INITIALIZED] = ".USS.....=",
        [MON_STATE_STARTED] = "....I=====",       [MON_STATE_INIT_FAIL] = ".U.......=",
        [MON_STATE_START_FAIL] = "....I....=",    [MON_STATE_STOP_FAIL] = "....I....=",
        [MON_STATE_SHUTDOWN_FAIL] = ".U.......="};
    for (MON_State from = 0; from < PMK_LENGTH(outcomes); from++) {
        for (enum call call = 0; call < CALLS; call++) {
            char outcome = outcomes[from][call];
            reach(from);
            assert_mon(make(call), outcome == '.' ? MON_E_STATE : 0);
            assert_int_equal(MON_get_state(), outcome == 'U'   ? MON_STATE_UNINITIALIZED
                                              : outcome == 'I' ? MON_STATE_INITIALIZED
                                              : outcome == 'S' ? MON_STATE_STARTED
                                                               : from);
            if (outcome == '.')
                assert_string_equal(calls, "");
        }
        reach(from);
        assert_mon(MON_configure(NULL), from == MON_STATE_UNINITIALIZED ? 0 : MON_E_STATE);
    }
}

TEST(tasks_get_the_default_given_or_provided_attributes)
{
    TASK_attr attr;
    reach(MON_STATE_INITIALIZED);
    assert_mon(MON_start(NULL, NULL), 0);
    assert_mon(MON_stop(), 0);
    assert_string_equal(calls, "start0 IDLE 255;start1 POLL 90;stop1;stop0;");

    reach(MON_STATE_INITIALIZED);
    assert_int_equal(TASK_attr_init(&attr), 0);
    assert_int_equal(TASK_attr_priority_set(&attr, 256), -1);
    assert_int_equal(TASK_attr_priority_set(&attr, 12), 0);
    assert_mon(MON_start(NULL, &attr), 0);
    assert_string_equal(calls, "start0 IDLE 255;start1 POLL 12;");

    reach(MON_STATE_INITIALIZED);
    assert_mon(MON_start_with_db(), 0);
    assert_string_equal(calls, "db0;db1;start0 IDLE 250;start1 FROM_DB 85;");

    reach(MON_STATE_INITIALIZED);
    attr.priority = -1;
    assert_mon(MON_start(&attr, NULL), MON_E_ARGUMENT);
    assert_string_equal(calls, "");
}

TEST(each_step_of_the_start_fails_in_turn_and_is_undone)
{
    static const struct {
        const char *step, *undoing;
        unsigned code;
    } steps[] = {{"db0", "", MON_E_DB},
                 {"db1", "", MON_E_DB},
                 {"start0", "", MON_E_PORT},
                 {"start1", "stop0;", MON_E_PORT}};
    for (size_t index = 0; index < PMK_LENGTH(steps); index++) {
        reach(MON_STATE_INITIALIZED);
        failing = steps[index].step;
        assert_mon(MON_start_with_db(), steps[index].code);
        assert_int_equal(MON_get_state(), MON_STATE_START_FAIL);
        failing = NULL;
        calls[0] = '\0';
        assert_mon(MON_stop(), 0);
        assert_string_equal(calls, steps[index].undoing);
        assert_null(bench.context->followers);
        assert_mon(MON_start_with_db(), 0);
    }
    set_up();
    assert_mon(MON_initialize(), 0);
    assert_mon(MON_start_with_db(), 0);
    assert_string_equal(calls, "open;start0 IDLE 255;start1 POLL 90;");
}

TEST(the_way_out_of_a_failure_repeats_only_what_is_left)
{
    reach(MON_STATE_STOP_FAIL);
    assert_mon(MON_stop(), 0);
    assert_string_equal(calls, "stop1;");
    reach(MON_STATE_INIT_FAIL);
    assert_mon(MON_shutdown(), 0);
    assert_string_equal(calls, "");
    reach(MON_STATE_SHUTDOWN_FAIL);
    assert_mon(MON_shutdown(), 0);
    assert_string_equal(calls, "close;");
    start_up();
}

TEST(a_context_without_a_clock_fails_to_initialize)
{
    set_up();
    bench_start(&bench, NULL);
    assert_cause(MON_initialize(), PMK_WHY(NO_CLOCK));
    assert_int_equal(MON_get_state(), MON_STATE_INIT_FAIL);
    assert_mon(MON_shutdown(), 0);
    assert_mon(MON_configure(&(MON_Setup){0}), MON_E_ARGUMENT);
}

TEST(the_watchdog_is_armed_once_and_then_fed)
{
    set_up();
    assert_mon(MON_set_watchdog(), MON_E_NO_WATCHDOG);
    set_up_with_everything();
    start_up();
    failing = "arm";
    assert_mon(MON_set_watchdog(), MON_E_PORT);
    failing = "disarm";
    assert_mon(MON_set_watchdog(), 0);
    assert_mon(MON_stop(), 0);
    assert_mon(MON_shutdown(), 0);
    assert_cause(MON_configure(NULL), PMK_E_ACCESS);
    assert_mon(MON_set_watchdog(), 0);
    failing = NULL;
    assert_mon(MON_configure(NULL), 0);
    assert_mon(MON_set_watchdog(), MON_E_NO_WATCHDOG);
    assert_string_equal(calls, "arm;arm;stop1;stop0;close;disarm;feed;disarm;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_in_every_state),
        cmocka_unit_test(tasks_get_the_default_given_or_provided_attributes),
        cmocka_unit_test(each_step_of_the_start_fails_in_turn_and_is_undone),
        cmocka_unit_test(the_way_out_of_a_failure_repeats_only_what_is_left),
        cmocka_unit_test(a_context_without_a_clock_fails_to_initialize),
        cmocka_unit_test(the_watchdog_is_armed_once_and_then_fed),
    };
    return cmocka_run_group_tests_name("mon_states", tests, NULL, NULL);
}
