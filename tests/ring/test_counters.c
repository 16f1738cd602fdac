/* The sampler on each kind of counter that can interrupt, against its register model; and a probe
 * that the sampler overtakes at every point of a read. */
#include <string.h>

#include "drivers/driver_check.h"
#include "drivers/driver_subjects.h"
#include "pmukit/sampler.h"
#include "ring/probe.h"

enum {
    PERIOD = 1000
};

static uint64_t area[PMK_RING_WORDS_(1024, 3)];
static pmk_sampler *sampler;

static struct {
    uint64_t samples, lost, restarts;
    uint64_t at[4]; /* the samples of the first few addresses */
    uint64_t next;  /* where addresses count up: the one that must come next */
    bool must_follow;
} seen;

static int take(void *user, const ring_view *ring, const ring_run *run, pmk_problem *problem)
{
    (void)user, (void)ring, (void)problem;
    seen.lost += run->gap.lost;
    seen.next += run->gap.lost;
    if (run->gap.is_open && run->gap.cause == GAP_RESTART) {
        seen.restarts++;
        seen.next = run->gap.lost;
    }
    for (const uint32_t *entry = run->words; entry != run->words + run->count * run->stride;
         entry += run->stride) {
        bool is_sample = entry[0] == PMK_TAG_SAMPLE;
        seen.samples += is_sample;
        seen.lost += !is_sample;
        seen.at[entry[1] % 4] += is_sample;
        if (seen.must_follow)
            assert_int_equal(entry[1], seen.next++);
    }
    return 0;
}

static void (*between_words)(void);

static int access_area(void *user, uint64_t address, void *bytes, size_t size, bool write,
                       pmk_problem *problem)
{
    (void)user, (void)problem;
    assert_true(address + size <= sizeof area);
    for (size_t at = 0; at < size; at += 4) {
        if (between_words != NULL)
            between_words();
        if (write)
            memcpy((char *)area + address + at, (char *)bytes + at, 4);
        else
            memcpy((char *)bytes + at, (char *)area + address + at, 4);
    }
    return 0;
}

static ring_probe probe;

static void start_sampler(void)
{
    sampler = NULL;
    assert_code(pmk_sampler_start(&sampler, NULL, NULL, PERIOD, area, sizeof area), 0);
}

static void start_probe(void)
{
    memset(&seen, 0, sizeof seen);
    between_words = NULL;
    ring_view_free(&probe.view);
    probe = (ring_probe){.access = access_area,
                         .size = sizeof area,
                         .cursor.sink = {PMK_RING_OF_SAMPLES, take, NULL},
                         .mark = 2,
                         .saw_start = true};
    start_sampler();
}

static void drain(void)
{
    pmk_problem problem;
    int result = ring_probe_look(&probe, &problem);
    assert_int_not_equal(result, -1);
    if (result == 0)
        assert_int_equal(ring_probe_drain(&probe, &problem), 0);
}

static pmk_set *prepare(const subject *unit, unsigned interrupt_units)
{
    pmk_set *events;
    unit->start();
    start_bench(interrupt_units);
    add_unit_of(unit->chip, unit->unit, unit->route, &model);
    start_probe();
    assert_code(open_second(&events, unit->event), 0);
    return events;
}

static void serve(const subject *unit, uintptr_t address)
{
    for (unsigned calls = 0; unit->take_interrupt(); calls++) {
        assert_true(calls < 3);
        (void)pmk_sample(sampler, address);
    }
}

static bool can_be_loaded(const subject *unit)
{
    return strcmp(unit->name, "pmon") != 0;
}

/* Address 1 has a quarter of the events, in rounds as long as the period. */
TEST(samples_follow_the_event_and_a_set_beside_it_stays_exact_through_wraps)
{
    for (const subject *unit = subjects; unit != subjects + PMK_LENGTH(subjects); unit++) {
        if (!can_be_loaded(unit))
            continue;
        pmk_set *events = prepare(unit, 1);
        pmk_count total;
        assert_opens(unit->other);
        assert_code(pmk_sampler_use_counter(sampler, events), 0);
        for (unsigned step = 0; step < 2000 * 20; step++) {
            bench.now += 1 << 20;
            unit->count(false, PERIOD / 20);
            unit->count(true, 1 << 19);
            serve(unit, step % 20 < 5);
            if (step % 500 == 499)
                drain();
        }
        assert_in_range(seen.samples, 1900, 2000);
        assert_in_range(1000 * seen.at[1] / seen.samples, 250 - 30, 250 + 30);
        assert_int_equal(seen.lost, 0);
        assert_counted(0, UINT64_C(2000) * 20 << 19);
        assert_code(pmk_read(events, &total, 1), 0);
        assert_ok(total, UINT64_C(2000) * PERIOD);
        assert_code(pmk_close(events), 0);
        unit->count(false, UINT64_C(10) * PERIOD);
        assert_false(unit->take_interrupt());
        assert_int_equal(pmk_sample(sampler, 0), 0);
    }
}

TEST(a_poll_that_takes_the_interrupt_away_loses_one_sample)
{
    const subject *unit = &subjects[PMK_LENGTH(subjects) - 1];
    pmk_set *events = prepare(unit, 1);
    assert_code(pmk_sampler_use_counter(sampler, events), 0);
    unit->count(false, UINT64_C(2) * PERIOD);
    assert_code(pmk_poll(bench.context), 0);
    assert_false(unit->take_interrupt());
    unit->count(false, UINT64_C(2) * PERIOD);
    serve(unit, 0);
    drain();
    assert_int_equal(seen.lost, 1);
    assert_int_equal(seen.samples, 1);
}

TEST(a_counter_that_cannot_interrupt_is_refused_and_the_probe_says_so)
{
    for (const subject *unit = subjects; unit != subjects + PMK_LENGTH(subjects); unit++) {
        pmk_set *events = prepare(unit, !can_be_loaded(unit));
        pmk_problem problem;
        assert_code(pmk_sampler_use_counter(sampler, events), PMK_WHY(NO_OVERFLOW));
        assert_int_equal(ring_probe_look(&probe, &problem), -1);
        assert_non_null(strstr(problem.text, "cannot interrupt"));
    }
}

TEST(periods_vary_around_the_mean)
{
    static const uint32_t periods[] = {1, 2, 3, 1000, 4096, 1 << 30};
    for (size_t index = 0; index < PMK_LENGTH(periods); index++) {
        uint64_t period = periods[index];
        uint64_t sum = 0;
        sampler = NULL;
        assert_code(pmk_sampler_start(&sampler, NULL, NULL, periods[index], area, sizeof area), 0);
        for (unsigned sample = 0; sample < 10000; sample++) {
            uint32_t next = pmk_sample(sampler, 0);
            assert_in_range(next, (period + 1) / 2, period + period / 2);
            sum += next;
        }
        assert_in_range(sum, 9900 * period, 10100 * period + 5000);
    }
    sampler = NULL;
    assert_code(pmk_sampler_start(&sampler, NULL, NULL, 0, area, sizeof area), PMK_E_ARGUMENT);
    assert_null(sampler);
}

static struct {
    unsigned words, per_100_words, reset_every;
    uint64_t written;
} race;

static void write_meanwhile(void)
{
    race.words++;
    if (race.reset_every != 0 && race.words % race.reset_every == 0) {
        start_sampler();
        race.written = 0;
    }
    for (unsigned due =
             race.words * race.per_100_words / 100 - (race.words - 1) * race.per_100_words / 100;
         due > 0; due--)
        (void)pmk_sample(sampler, (uintptr_t)race.written++);
}

TEST(a_ring_that_is_overwritten_or_reset_during_a_read_gives_no_false_sample)
{
    static const unsigned rates[] = {1, 10, 30, 40, 70, 100};
    for (size_t rate = 0; rate < PMK_LENGTH(rates); rate++) {
        for (unsigned reset_every = 0; reset_every < 1200; reset_every += 397) {
            start_probe();
            seen.must_follow = true;
            race.words = 0;
            race.written = 0;
            race.per_100_words = rates[rate];
            race.reset_every = reset_every;
            between_words = write_meanwhile;
            while (race.words < 100000)
                drain();
            between_words = NULL;
            drain();
            drain();
            assert_true(seen.samples > 300);
            assert_int_equal(seen.next, race.written);
            assert_int_equal(seen.restarts > 50, reset_every != 0);
            if (reset_every == 0)
                assert_int_equal(seen.lost > 0, rates[rate] >= 30);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_follow_the_event_and_a_set_beside_it_stays_exact_through_wraps),
        cmocka_unit_test(a_poll_that_takes_the_interrupt_away_loses_one_sample),
        cmocka_unit_test(a_counter_that_cannot_interrupt_is_refused_and_the_probe_says_so),
        cmocka_unit_test(periods_vary_around_the_mean),
        cmocka_unit_test(a_ring_that_is_overwritten_or_reset_during_a_read_gives_no_false_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
