/* Inputs past the limits that the manual states, where the command would take long to get there. */
#include <stdlib.h>
#include <string.h>

#include "core/live_area.h"
#include "measure/live_answer.h"
#include "profile/saved.h"
#include "ring/log.h"
#include "support/check.h"

static void put_numbers(buffer *to, const unsigned *numbers, size_t length)
{
    for (size_t index = 0; index < length; index++) {
        unsigned number = numbers[index];
        for (; number > 0x7F; number >>= 7)
            buffer_repeat(to, (char)(number | 0x80), 1);
        buffer_repeat(to, (char)number, 1);
    }
}

#define PUT(to, ...)                                                                               \
    put_numbers(to, (unsigned[]){__VA_ARGS__}, PMK_LENGTH(((unsigned[]){__VA_ARGS__})))

/* One event with a label of 64 KiB, which the record of each region repeats. */
static int format_regions(unsigned regions, pmk_problem *problem)
{
    buffer answer = {0};
    buffer records = {0};
    PUT(&answer, 40, 70, 0, 0, 0, 0, 0, 0, 0, 1, 0x10001);
    buffer_repeat(&answer, 'e', 0x10000);
    PUT(&answer, 0, 0, 0, 0, 0, 0, 0);
    while (regions-- > 0)
        PUT(&answer, PMK_LIVE_REGION, 0, PMK_OK, 0, 0, 0, 0, 0, 0, 0);
    PUT(&answer, PMK_LIVE_END);
    int result = live_answer_format(answer.text, answer.length, &records, problem);
    assert_true(records.length < 65 << 20);
    buffer_free(&answer);
    buffer_free(&records);
    return result;
}

static void a_small_answer_cannot_become_gigabytes_of_records(void **state)
{
    pmk_problem problem;
    (void)state;
    assert_int_equal(format_regions(10, &problem), 0);
    assert_int_equal(format_regions(100000, &problem), -1);
    assert_non_null(strstr(problem.text, "over 64 MiB"));
}

static void a_chips_name_cannot_add_to_a_record(void **state)
{
    (void)state;
    for (const char *letter = "m\"\\\n\x1B"; *letter != '\0'; letter++) {
        buffer answer = {0};
        buffer records = {0};
        pmk_problem problem;
        PUT(&answer, 40, 70, 0, 2, (unsigned)*letter, 0, 0, 0, 0, 0, 0, PMK_LIVE_TOTALS, 0, 0);
        assert_int_equal(live_answer_format(answer.text, answer.length, &records, &problem),
                         *letter == 'm' ? 0 : -1);
        buffer_free(&answer);
        buffer_free(&records);
    }
}

static void a_ring_that_is_too_large_is_not_called_damaged(void **state)
{
    pmk_ring header = {.magic = PMK_RING_MAGIC,
                       .version = PMK_RING_VERSION,
                       .kind = PMK_RING_OF_TRACE,
                       .mask = (32 << 20) - 1};
    ring_view view = {0};
    pmk_problem problem;
    (void)state;
    assert_int_equal(ring_parse_header(&view, (const uint8_t *)&header, header.kind, &problem), -1);
    assert_non_null(strstr(problem.text, "over 16 MiB"));
}

static void a_report_of_a_ring_that_never_ends_is_refused(void **state)
{
    buffer hex = {0};
    buffer_repeat(&hex, '0', 2 << 20);
    record_ring_part part = {.is_entries = true, .hex = hex.text};
    record line = {.scope = (char[]){"ring"}, .name = (char[]){"trace"}, .ring_part = &part};
    ring_log *log = ring_log_new((ring_sink){.kind = PMK_RING_OF_TRACE});
    pmk_problem problem;
    (void)state;
    while (part.number < 40 && ring_log_take(log, &line, &problem) == 0)
        part.number++;
    assert_int_equal(part.number, 31);
    assert_non_null(strstr(problem.text, "over 32 MiB"));
    (void)ring_log_finish(log, NULL, &problem);
    buffer_free(&hex);
}

static int take_profile(void *set, record *found, pmk_problem *problem)
{
    return profile_set_take(set, found, problem);
}

static void the_items_of_all_saved_profiles_count_together(void **state)
{
    static const char of_three_items[] =
        "{\"pmukit\":1,\"scope\":\"profile\",\"profile\":{\"samples\":1,\"parts\":1},"
        "\"counts\":[{\"event\":\"cycles\",\"status\":\"ok\",\"value\":1}]}\n"
        "{\"pmukit\":1,\"scope\":\"profile\",\"profile\":{\"part\":1,\"frames\":[[null,0,1,1]],"
        "\"functions\":[[\"main\",\"\",\"\"]],\"places\":[[0,\"\",0,false]]}}\n";
    profile_set set = {.items_read = MOST_SAVED_ITEMS - 3};
    pmk_problem problem;
    (void)state;
    for (int expected = 0; expected >= -1; expected--)
        assert_int_equal(read_record_text("saved", of_three_items, sizeof of_three_items - 1,
                                          take_profile, NULL, &set, &problem),
                         expected);
    assert_non_null(strstr(problem.text, "more than 4,000,000"));
    profile_set_free(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_answer_cannot_become_gigabytes_of_records),
        cmocka_unit_test(a_chips_name_cannot_add_to_a_record),
        cmocka_unit_test(a_ring_that_is_too_large_is_not_called_damaged),
        cmocka_unit_test(a_report_of_a_ring_that_never_ends_is_refused),
        cmocka_unit_test(the_items_of_all_saved_profiles_count_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
