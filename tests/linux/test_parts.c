/* The parts of the Linux target that need no kernel. */
#include "support/check.h"

#ifdef PMK_WITH_LINUX

#include "targets/linux/lib/format.h"
#include "targets/linux/lib/user_read.h"

static struct perf_event_mmap_page page;
static unsigned reads;

static void publish(void)
{
    page = (struct perf_event_mmap_page){.index = 3, .offset = 116, .pmc_width = 48};
    page.cap_user_rdpmc = 1;
    reads = 0;
}

static uint64_t read_minus_sixteen(uint32_t counter)
{
    assert_int_equal(counter, 2);
    reads++;
    return 0xFFFFFFFFFFF0;
}

/* The kernel reprograms the counter during the first read. */
static uint64_t read_across_an_update(uint32_t counter)
{
    if (reads++ > 0)
        return counter == 4 ? 7 : 0;
    page.lock += 2;
    page.index = 5;
    page.offset = 1000;
    return 999999;
}

TEST(a_user_read_extends_the_sign_field_case_22)
{
    uint64_t value = 0;
    publish();
    assert_true(pmk_user_read(&page, read_minus_sixteen, &value));
    assert_int_equal(value, 100);
    page.pmc_width = 64;
    assert_true(pmk_user_read(&page, read_minus_sixteen, &value));
    assert_int_equal(value, 0xFFFFFFFFFFF0 + 116);
}

TEST(a_changed_sequence_number_retries_field_case_22)
{
    uint64_t value = 0;
    publish();
    assert_true(pmk_user_read(&page, read_across_an_update, &value));
    assert_int_equal(value, 1007);
}

TEST(a_counter_that_is_not_ours_to_read_is_left_alone_field_case_22)
{
    uint64_t value = 0;
    publish();
    page.index = 0;
    assert_false(pmk_user_read(&page, read_minus_sixteen, &value));
    publish();
    page.cap_user_rdpmc = 0;
    assert_false(pmk_user_read(&page, read_minus_sixteen, &value));
    publish();
    page.time_enabled = 1;
    assert_false(pmk_user_read(&page, read_minus_sixteen, &value));
    assert_int_equal(reads, 0);
}

TEST(cpu_lists_are_read_strictly)
{
    static const char *const bad[] = {"a", "1,", ",1", "3-2", "1-", "-1", "1 2", "8192", "1-2-3"};
    pmk_cpu_list cpus;
    assert_true(pmk_cpu_list_parse(&cpus, "0,63-64,8191"));
    assert_int_equal(pmk_cpu_list_next(&cpus, -1), 0);
    assert_int_equal(pmk_cpu_list_next(&cpus, 0), 63);
    assert_int_equal(pmk_cpu_list_next(&cpus, 63), 64);
    assert_int_equal(pmk_cpu_list_next(&cpus, 64), 8191);
    assert_true(pmk_cpu_list_next(&cpus, 8191) < 0);
    for (size_t index = 0; index < PMK_LENGTH(bad); index++)
        assert_false(pmk_cpu_list_parse(&cpus, bad[index]));
}

TEST(a_field_replaces_only_its_own_bits)
{
    uint64_t config[3] = {0, UINT64_MAX, 0};
    assert_code(pmk_format_store("config1:0-3,8,60-63", 0x1A5, config), 0);
    assert_int_equal(config[1], 0xDFFFFFFFFFFFFEF5);
    assert_code(pmk_format_store("config:4", 2, config), PMK_WHY(RANGE));
    assert_code(pmk_format_store("config3:0", 1, config), PMK_WHY(SYNTAX));
    assert_code(pmk_format_store("config:64", 1, config), PMK_WHY(SYNTAX));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_user_read_extends_the_sign_field_case_22),
        cmocka_unit_test(a_changed_sequence_number_retries_field_case_22),
        cmocka_unit_test(a_counter_that_is_not_ours_to_read_is_left_alone_field_case_22),
        cmocka_unit_test(cpu_lists_are_read_strictly),
        cmocka_unit_test(a_field_replaces_only_its_own_bits),
    };
    return cmocka_run_group_tests_name("linux_parts", tests, NULL, NULL);
}

#else

int main(void)
{
    return 0;
}

#endif
