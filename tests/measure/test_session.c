/* How a session recovers, with a scripted source on a target that counts its halts. */
#include <stdlib.h>

#include "measure/session.h"
#include "os/lib/clock.h"
#include "support/check.h"

static struct rig {
    session running;
    source *only;
    const enum step *script; /* what each read gives in turn */
    int starts, stops, reads, polls, readings;
    bool halted, unreachable, refuses_to_start;
} rig;

static int attach(target *self, const char *address, pmk_problem *problem)
{
    (void)self, (void)address, (void)problem;
    rig.halted = true;
    return 0;
}

static int enter(target *self, pmk_problem *problem)
{
    (void)self;
    rig.halted = !rig.unreachable;
    return rig.unreachable ? pmk_fail(problem, PMK_FAILED, "unplugged") : 0;
}

static int leave(target *self, pmk_problem *problem)
{
    (void)self, (void)problem;
    rig.halted = false;
    return 0;
}

static int start(source *self, pmk_problem *problem)
{
    (void)self;
    rig.starts++;
    return rig.refuses_to_start ? pmk_fail(problem, PMK_FAILED, "busy") : 0;
}

static int stop(source *self, pmk_problem *problem)
{
    (void)self, (void)problem;
    rig.stops++;
    return 0;
}

static enum step read_next(source *self, enum ending ending, pmk_problem *problem)
{
    (void)self, (void)ending;
    assert_true(rig.halted);
    pmk_describe(problem, PMK_FAILED, "read %d", rig.reads);
    return rig.script[rig.reads++];
}

static enum step poll_thrice(source *self, uint64_t until_ns, pmk_problem *problem)
{
    (void)self, (void)until_ns, (void)problem;
    return ++rig.polls == 3 ? STEP_FINISHED : STEP_OK;
}

static enum ending count_reading(void *owner, pmk_problem *problem)
{
    (void)owner, (void)problem;
    return ++rig.readings == 3 ? FINISHED : GOING_ON;
}

static void begin(const enum step *script, uint64_t poll_ns)
{
    static const target_scheme scheme = {"scripted", .attach = attach, .enter = enter,
                                         .leave = leave};
    static const source_type type = {start, stop, read_next, poll_thrice, .awaited = "an answer"};
    static const target_options options = {0};
    pmk_problem problem;
    rig = (struct rig){.script = script, .only = allocate(1, sizeof(source))};
    rig.running = (session){.on = target_open_with(&scheme, "", &options, &problem),
                            .quiet = true,
                            .on_reading = count_reading};
    rig.only->type = &type;
    rig.only->poll_ns = poll_ns;
    assert_int_equal(session_add(&rig.running, rig.only, &problem), 0);
    session_begin(&rig.running);
}

static int finish(void **state)
{
    pmk_problem problem;
    (void)state;
    return session_remove(&rig.running, rig.only, &problem) |
           target_close(rig.running.on, &problem);
}

static void assert_next_reading(enum source_state state, bool fresh)
{
    session_read_source(&rig.running, rig.only);
    assert_int_equal(rig.only->state, state);
    assert_int_equal(rig.only->fresh, fresh);
    assert_false(rig.halted);
}

TEST(a_failure_leaves_the_core_running_and_the_next_reading_goes_on)
{
    begin((const enum step[]){STEP_FAILED, STEP_OK}, PMK_NEVER);
    assert_next_reading(SOURCE_FAILED, false);
    assert_string_equal(rig.only->trouble.text, "read 0");
    rig.unreachable = true;
    assert_next_reading(SOURCE_DISCONNECTED, false);
    rig.unreachable = false;
    assert_next_reading(SOURCE_READ, true);
    assert_int_equal(rig.starts, 1);
}

TEST(lost_state_starts_the_source_again_until_that_works)
{
    begin((const enum step[]){STEP_STATE_LOST, STEP_STATE_LOST, STEP_OK}, PMK_NEVER);
    assert_next_reading(SOURCE_RESTARTED, true);
    rig.refuses_to_start = true;
    assert_next_reading(SOURCE_STOPPED, true);
    assert_next_reading(SOURCE_STOPPED, false);
    assert_string_equal(rig.only->trouble.text, "busy");
    rig.refuses_to_start = false;
    assert_next_reading(SOURCE_READY, false);
    assert_next_reading(SOURCE_READ, true);
    assert_int_equal(rig.starts, 5);
    assert_int_equal(rig.stops, 2);
}

TEST(a_late_answer_is_no_failure_while_there_is_patience)
{
    begin((const enum step[]){STEP_PENDING, STEP_PENDING, STEP_OK}, PMK_NEVER);
    rig.running.schedule.patience_ns = PMK_NEVER;
    assert_next_reading(SOURCE_WAITING, false);
    rig.running.schedule.patience_ns = 0;
    assert_next_reading(SOURCE_UNANSWERED, false);
    assert_next_reading(SOURCE_READ, true);
}

TEST(a_required_reading_waits_for_an_answer_and_gets_three_tries)
{
    pmk_problem problem;
    begin((const enum step[]){STEP_FAILED, STEP_PENDING, STEP_FAILED, STEP_OK, STEP_FAILED,
                              STEP_FAILED, STEP_FAILED, STEP_BROKEN},
          PMK_NEVER);
    assert_int_equal(session_require_reading(&rig.running, FINISHED, &problem), 0);
    assert_int_equal(session_require_reading(&rig.running, FINISHED, &problem), -1);
    assert_string_equal(problem.text, "read 6");
    assert_int_equal(session_require_reading(&rig.running, FINISHED, &problem), -1);
    assert_int_equal(rig.reads, 8);
}

TEST(a_run_ends_by_its_owner_its_source_or_its_schedule)
{
    pmk_problem problem;
    begin((const enum step[]){STEP_OK, STEP_FAILED, STEP_OK}, PMK_NEVER);
    rig.running.schedule.interval_ns = PMK_NS_PER_MS;
    session_restart_interval(&rig.running);
    assert_int_equal(session_run(&rig.running, NULL, NULL, &problem), FINISHED);
    assert_int_equal(rig.reads, 3);
    rig.running.schedule = (schedule){.duration_ns = 2, .timeout_ns = 1};
    assert_int_equal(session_run(&rig.running, NULL, NULL, &problem), TIMED_OUT);
    rig.running.schedule = (schedule){.duration_ns = 1, .timeout_ns = 2};
    assert_int_equal(session_run(&rig.running, NULL, NULL, &problem), DURATION_OVER);
    assert_int_equal(finish(NULL), 0);
    begin(NULL, 0);
    assert_int_equal(session_run(&rig.running, NULL, NULL, &problem), FINISHED);
    assert_int_equal(rig.polls, 3);
}

#define SCRIPTED(name) cmocka_unit_test_teardown(name, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED(a_failure_leaves_the_core_running_and_the_next_reading_goes_on),
        SCRIPTED(lost_state_starts_the_source_again_until_that_works),
        SCRIPTED(a_late_answer_is_no_failure_while_there_is_patience),
        SCRIPTED(a_required_reading_waits_for_an_answer_and_gets_three_tries),
        SCRIPTED(a_run_ends_by_its_owner_its_source_or_its_schedule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
