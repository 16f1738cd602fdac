/* The device monitor, on a chip that has an e500 core beside it. */
#include "driver_check.h"
#include "models/e500_model.h"
#include "models/qoriq_model.h"

static e500_model core;
static qoriq_model device;

static void start(const pmk_chip_names *chip, unsigned counters, unsigned interrupt_units)
{
    e500_model_start(&core, chip == &pmk_names_mpc8540 ? E500_MODEL_V1 : E500_MODEL_V2);
    qoriq_model_start(&device, counters);
    start_bench(interrupt_units);
    add_unit_of(chip, 0, &e500_model_route, &core);
    add_unit_of(chip, 1, &qoriq_model_route, &device);
}

static int start_p1013(void **state)
{
    (void)state;
    start(&pmk_names_p1013, 12, 0);
    return 0;
}

static void open_and_hold_the_clock(const char *events)
{
    assert_opens(events);
    device.ticks_per_access = 0;
    assert_code(pmk_reset(bench.set), 0);
}

TEST(the_device_monitor_has_no_instructions_field_case_7)
{
    assert_refused(device, "device/instructions/", PMK_E_EVENT);
    assert_refused(device, "device/Com:60/", PMK_E_EVENT);
    assert_opens("instructions,C2:0");
    assert_int_equal(core.regs.pmlca[0], 2 << 16);
    assert_int_equal(device.regs.pmlca[2], 64 << 16);
}

TEST(a_number_that_fits_both_units_is_refused_field_case_29)
{
    assert_refused(device, "Ref:2", PMK_WHY(AMBIGUOUS));
    assert_refused(device, "r2", PMK_WHY(AMBIGUOUS));
    assert_opens("core/Ref:2/,device/Ref:22/,Com:60,Ref:86");
    e500_model_event(&core, 2, 1);
    qoriq_model_reference(&device, 22, 2);
    e500_model_event(&core, 60, 3);
    e500_model_event(&core, 86, 4);
    for (size_t event = 0; event < 4; event++)
        assert_counted(event, event + 1);
}

TEST(a_specific_event_gets_64_added_and_its_own_counter)
{
    assert_opens("device/Ref:22/,device/Ref:23/,C2:59,device/event=121,counter=4/");
    assert_int_equal(device.regs.pmlca[2], 0x007B0000);
    qoriq_model_specific(&device, 2, 59, 10);
    qoriq_model_specific(&device, 4, 57, 20);
    qoriq_model_specific(&device, 3, 59, 999);
    assert_counted(2, 10);
    assert_counted(3, 20);
    assert_closes();
    assert_refused(device, "device/event=123/", PMK_WHY(NEEDS_COUNTER));
    assert_refused(device, "device/event=64/", PMK_WHY(NEEDS_COUNTER));
    assert_refused(device, "C2:59,C2:1", PMK_WHY(COLLISION));
    assert_refused(device, "C2:64", PMK_WHY(RANGE));
    assert_refused(device, "C0:1", PMK_WHY(RANGE));
    assert_refused(device, "C12:1", PMK_WHY(RANGE));
    assert_refused(device, "C2:59,counter=3", PMK_WHY(RANGE));
    assert_refused(device, "device/event=129/", PMK_WHY(RANGE));
    assert_refused(device, "device/event=5,counter=0/", PMK_WHY(RANGE));
    assert_refused(device, "C2:59:u", PMK_WHY(NO_FILTER));
    assert_refused(device, "C:1", PMK_E_EVENT);
}

TEST(counters_past_the_eighth_are_used_only_when_named)
{
    assert_refused(device, "C1:1,C2:1,C3:1,C4:1,C5:1,C6:1,C7:1,C8:1,device/Ref:22/",
                   PMK_WHY(COLLISION));
    assert_opens("C11:5");
    qoriq_model_specific(&device, 11, 5, 8);
    assert_counted(0, 8);
    start(&pmk_names_p1022, 9, 0);
    assert_opens("C11:5");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, LOCKED);
    start(&pmk_names_mpc8540, 9, 0);
    assert_refused(device, "C9:5", PMK_WHY(RANGE));
}

TEST(only_the_mpc8540_has_named_events)
{
    assert_refused(device, "l2_data_misses", PMK_E_EVENT);
    start(&pmk_names_mpc8540, 9, 0);
    assert_opens("l2_instruction_hits,l2_instruction_misses,l2_data_hits,l2_data_misses");
    qoriq_model_reference(&device, 22, 1);
    qoriq_model_specific(&device, 2, 59, 2);
    qoriq_model_reference(&device, 23, 3);
    qoriq_model_specific(&device, 4, 57, 4);
    for (size_t event = 0; event < 4; event++)
        assert_counted(event, event + 1);
}

TEST(the_running_clock_is_shared_and_never_reset_field_case_3)
{
    for (int high_word_first = 0; high_word_first < 2; high_word_first++) {
        start_p1013(NULL);
        device.high_word_first = high_word_first;
        device.regs.pmc0_high = 7;
        open_and_hold_the_clock("platform_cycles");
        qoriq_model_clock(&device, 50000000000);
        bench.now += 50000000000;
        assert_counted(0, 50000000000);
        assert_closes();
        assert_int_equal(device.regs.pmc0_high, 7 + 11);
        assert_true(device.regs.pmc[0] > (uint32_t)50000000000);
    }
}

TEST(a_frozen_clock_is_started_and_put_back)
{
    device.high_word_first = true;
    device.regs.pmlca[0] = 0x80000000U;
    device.regs.pmc[0] = 5;
    device.regs.pmc0_high = 6;
    qoriq_model found = device;
    open_and_hold_the_clock("platform_cycles");
    qoriq_model_clock(&device, 50000000000);
    assert_counted(0, 50000000000);
    assert_closes();
    assert_memory_equal(&device.regs, &found.regs, sizeof found.regs);
}

static unsigned long carry_at;

static void carry_when_due(void *user)
{
    (void)user;
    if (device.bus.accesses == carry_at)
        qoriq_model_clock(&device, 0x20);
}

TEST(a_carry_at_each_point_of_the_read_field_case_9)
{
    for (unsigned long point = 0; point < 4; point++) {
        start_p1013(NULL);
        open_and_hold_the_clock("platform_cycles");
        uint64_t before = 0x2FFFFFFF0U - device.regs.pmc[0];
        qoriq_model_clock(&device, before);
        carry_at = device.bus.accesses + point;
        device.bus.before_access = carry_when_due;
        pmk_count count = bench_read(&bench, 0);
        assert_int_equal(count.status, PMK_OK);
        assert_in_range(count.value, before, before + 0x20);
        assert_counted(0, before + 0x20);
    }
}

TEST(chains_only_where_the_carry_events_are_known_field_case_8)
{
    assert_refused(device, "C2:59,chain=1", PMK_WHY(NO_FEATURE));
    start(&pmk_names_mpc8540, 9, 2);
    assert_opens("l2_instruction_misses,chain=1");
    qoriq_model_specific(&device, 2, 59, 200000000000);
    bench.now += 200000000000;
    assert_counted(0, 200000000000);
}

TEST(thresholds_and_bursts_reach_their_fields)
{
    assert_refused(device, "platform_cycles,threshold=1", PMK_WHY(QUALIFIER));
    assert_refused(device, "platform_cycles,bsize=1", PMK_WHY(QUALIFIER));
    assert_opens("C3:1,threshold=33,tbmult=5,bsize=17,bgran=18,bdist=35");
    assert_int_equal(device.regs.pmlcb[3], 5 << 8 | 33);
    assert_int_equal(device.regs.pmlca[3], 65 << 16 | 17 << 11 | 18 << 6 | 35);
    device.regs.pmlcb[3] = 0;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
}

TEST(triggers_start_and_stop_a_counter)
{
    for (unsigned interrupt_units = 0; interrupt_units <= 2; interrupt_units += 2) {
        start(&pmk_names_p1013, 12, interrupt_units);
        open_and_hold_the_clock(
            "C1:0,C2:0,platform_cycles,trigonsel=1,trigoncntl=1,trigoffsel=2,trigoffcntl=2");
        assert_int_equal(device.regs.pmlcb[0], 1 << 26 | 2 << 20 | 1 << 18 | 2 << 16);
        qoriq_model_clock(&device, 1);
        qoriq_model_specific(&device, 1, 0, 1);
        qoriq_model_clock(&device, 20);
        qoriq_model_specific(&device, 2, 0, 1);
        qoriq_model_clock(&device, 300);
        qoriq_model_specific(&device, 2, 0, 0x7FFFFFFF);
        qoriq_model_clock(&device, 4000);
        assert_counted(2, 320);
    }
}

TEST(a_trigger_that_could_never_fire_is_refused)
{
    assert_refused(device, "C3:0,trigonsel=1,trigoncntl=1", PMK_WHY(TRIGGER));
    assert_refused(device, "C3:0,trigonsel=3,trigoncntl=1", PMK_WHY(TRIGGER));
    assert_refused(device, "C3:0,trigoffsel=1,trigoffcntl=1", PMK_WHY(TRIGGER));
    assert_refused(device, "C1:0,C3:0,trigonsel=1", PMK_WHY(TRIGGER));
    assert_refused(device, "C1:0,C3:0,trigoffsel=1", PMK_WHY(TRIGGER));
    assert_refused(device, "C1:0,C3:0,trigonsel=1,trigoncntl=3", PMK_WHY(RANGE));
    assert_refused(device, "platform_cycles,trigoncntl=1", PMK_WHY(TRIGGER));
}

TEST(without_a_clock_a_zero_proves_nothing)
{
    device.ticks_per_access = 0;
    assert_opens("platform_cycles,C2:59");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, STUCK);
    assert_not_ok(bench_read(&bench, 1), PMK_SUSPECT, UNPROVEN);
}

TEST(a_reserved_bit_means_a_wrong_address)
{
    uint32_t *const words[] = {&device.regs.pmgc0, &device.regs.pmlca[0], &device.regs.pmlca[8],
                               &device.regs.pmlcb[0], &device.regs.pmlcb[8]};
    static const uint32_t stray[] = {1, 0x10000, 0x40000000, 1, 0x40};
    for (size_t index = 0; index < PMK_LENGTH(words); index++) {
        *words[index] = stray[index];
        assert_refused(device, "C2:59", PMK_WHY(IDENTITY));
        *words[index] = 0;
    }
}

#define ON_P1013(test) cmocka_unit_test_setup(test, start_p1013)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_P1013(the_device_monitor_has_no_instructions_field_case_7),
        ON_P1013(a_number_that_fits_both_units_is_refused_field_case_29),
        ON_P1013(a_specific_event_gets_64_added_and_its_own_counter),
        ON_P1013(counters_past_the_eighth_are_used_only_when_named),
        ON_P1013(only_the_mpc8540_has_named_events),
        ON_P1013(the_running_clock_is_shared_and_never_reset_field_case_3),
        ON_P1013(a_frozen_clock_is_started_and_put_back),
        ON_P1013(a_carry_at_each_point_of_the_read_field_case_9),
        ON_P1013(chains_only_where_the_carry_events_are_known_field_case_8),
        ON_P1013(thresholds_and_bursts_reach_their_fields),
        ON_P1013(triggers_start_and_stop_a_counter),
        ON_P1013(a_trigger_that_could_never_fire_is_refused),
        ON_P1013(without_a_clock_a_zero_proves_nothing),
        ON_P1013(a_reserved_bit_means_a_wrong_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
