/* The sampler on the event counters of Arm and RISC-V cores, against their register models. */
#include <string.h>

#include "core/sampler.h"
#include "drivers/processor_subjects.h"

enum {
    PERIOD = 1000,
    STEP = 50,
    STEPS = 4000
};

static bool is_interrupting(const subject *core)
{
    return core->family == &arm_family ? arm_model_interrupting(&model.arm)
                                       : riscv_model_interrupting(&model.riscv);
}

TEST(each_period_ends_in_one_sample_and_the_event_is_still_counted)
{
    static uint64_t area[PMK_RING_WORDS_(4096, 3)];
    for (const subject *core = subjects; core != subjects + PMK_LENGTH(subjects); core++) {
        bool is_arm = core->family == &arm_family;
        const char *event = is_arm ? "l1d-misses" : core->family == &dwt_family ? "cycles" : "r42";
        pmk_sampler *sampler = NULL;
        start_bench(1);
        core->family->start(core);
        /* An M55 chains its counters unless it is told not to. */
        assert_opens(is_arm && core->variant == ARM_MODEL_M_PROFILE ? "l1d-misses,chain=0" : event);
        assert_code(pmk_sampler_start(&sampler, NULL, NULL, PERIOD, area, sizeof area), 0);
        if (!is_arm && strstr(core->name, "sscofpmf") == NULL) {
            assert_code(pmk_sampler_use_counter(sampler, bench.set), PMK_WHY(NO_OVERFLOW));
            continue;
        }
        assert_code(pmk_sampler_use_counter(sampler, bench.set), 0);
        unsigned samples = 0;
        for (unsigned step = 0; step < STEPS; step++) {
            bench.now += 100000;
            core->family->run(STEP);
            if (is_interrupting(core)) {
                assert_in_range(pmk_sample(sampler, 0x100), PERIOD / 2, PERIOD * 3 / 2);
                assert_false(is_interrupting(core));
                samples++;
            }
        }
        const pmk_ring *ring = pmk_ring_of_sampler(sampler);
        assert_in_range(samples, 185, 205);
        assert_int_equal(ring->head, samples * ring->entry_bytes);
        assert_counted(0, (uint64_t)STEP * STEPS);
        assert_closes();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_period_ends_in_one_sample_and_the_event_is_still_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
