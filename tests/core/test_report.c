/* What firmware prints, byte for byte. */
#include <string.h>

#include "core/record.h"
#include "models/plain_unit.h"
#include "support/check.h"

static test_bench bench;
static plain_unit unit;
static char text[4096];
static pmk_buffer buffer;

static int collect(void *user, const char *bytes, size_t length)
{
    (void)user;
    pmk_write_bytes(&buffer.writer, bytes, length);
    return buffer.writer.failed;
}

static int open_set(const char *events)
{
    unit = (plain_unit){.width = 32, .has_flags = true, .has_snapshot = true};
    bench_start(&bench, &(pmk_config){.build = "v2", .cycles_hz = 600000000});
    plain_attach(&bench, "core", &unit);
    pmk_buffer_start(&buffer, text, sizeof text);
    return bench_open(&bench, events);
}

static pmk_region *measure_three_passes(void)
{
    pmk_watch_options watch = {.size = sizeof watch, .budget = 10};
    pmk_region *region;
    assert_int_equal(open_set("Ticks,l2-misses,instructions"), 0);
    pmk_region_add(&region, bench.set, "fir");
    pmk_region_watch(region, &watch);
    for (uint64_t cycles = 4; cycles <= 16; cycles *= 2) {
        pmk_begin(region);
        plain_count(&unit, 1, cycles);
        plain_count(&unit, 2, 7);
        pmk_end(region);
    }
    return region;
}

TEST(records_hold_every_figure)
{
    measure_three_passes();
    assert_int_equal(pmk_report_records(bench.set, collect, NULL), 0);
    assert_string_equal(
        strchr(text, '\n') + 1,
        "{\"pmukit\":1,\"scope\":\"region\",\"name\":\"fir\",\"clock_hz\":600000000,\"build\":"
        "\"v2\","
        "\"cumulative\":true,\"sequence\":1,"
        "\"counts\":[{\"event\":\"Ticks\",\"id\":\"cycles\",\"pmu\":\"core\","
        "\"status\":\"ok\",\"value\":28,\"samples\":3,\"min\":4,\"max\":16,\"worst\":16,"
        "\"budget\":10,\"overruns\":1,\"p50\":9,\"p90\":16,\"p99\":16,"
        "\"histogram\":[[4,1],[9,1],[16,1]]},"
        "{\"event\":\"l2-misses\",\"pmu\":\"core\",\"status\":\"unavailable\",\"value\":null,"
        "\"reason\":\"the unit has no such event: see pmukit list\"},"
        "{\"event\":\"instructions\",\"pmu\":\"core\",\"status\":\"ok\",\"value\":21,\"samples\":3,"
        "\"min\":7,\"max\":7,\"worst\":7}],\"check\":1052000527}\n");
}

TEST(the_table_shows_means_and_never_a_zero_for_a_dead_event)
{
    measure_three_passes();
    assert_int_equal(pmk_report(bench.set, collect, NULL), 0);
    assert_string_equal(
        strstr(text, "region"),
        "region fir                        mean        lowest       highest        passes    worst "
        "pass\n"
        "  Ticks                            9.3             4            16             3          "
        "  16\n"
        "    p50 9, p99 16, budget 10, overruns 1\n"
        "  l2-misses               unavailable: the unit has no such event: see pmukit list\n"
        "  instructions                       7             7             7             3          "
        "   7\n");
}

TEST(metrics_come_from_means)
{
    pmk_count counts[3];
    int64_t value;
    pmk_region_read(measure_three_passes(), counts, 3);
    assert_int_equal(pmk_metric(bench.set, counts, 3, "IPC", &value), PMK_OK);
    assert_int_equal(value, 750000);
    assert_int_equal(pmk_metric(bench.set, counts, 3, "instructions - ticks", &value), PMK_OK);
    assert_true(value == -2333333);
    assert_int_equal(pmk_metric(bench.set, counts, 3, "l2-mpki", &value), PMK_UNAVAILABLE);
    assert_code(pmk_metric(bench.set, counts, 3, "l1d-mpki", &value), PMK_WHY(NO_INPUT));
    assert_code(pmk_metric(bench.set, counts, 3, "cycles * 1e13", &value), PMK_WHY(DIVISION));
}

TEST(a_failed_open_is_reported_with_its_event)
{
    assert_int_equal(open_set("cycles,instrutions"), PMK_E_EVENT);
    assert_int_equal(pmk_report(bench.set, collect, NULL), PMK_E_EVENT);
    assert_string_equal(text, "pmukit: instrutions: no such event: see pmukit list\n");
}

TEST(a_failed_write_is_returned)
{
    open_set("cycles");
    pmk_buffer_start(&buffer, text, 8);
    assert_int_equal(pmk_report_records(bench.set, collect, NULL), PMK_E_WRITE);
}

TEST(any_bytes_make_a_valid_json_string)
{
    pmk_writer *writer = pmk_buffer_start(&buffer, text, sizeof text);
    pmk_json_string(writer, NULL, "a\"\\\n\x1b \xc3\xa9 \xe9 \xed\xa0\x80 \xf0\x9f");
    pmk_json_unsigned(writer, NULL, UINT64_MAX);
    assert_string_equal(text,
                        "\"a\\\"\\\\\\u000a\\u001b \xc3\xa9 \xc3\xa9 \xc3\xad\xc2\xa0\xc2\x80 "
                        "\xc3\xb0\xc2\x9f\",18446744073709551615");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_hold_every_figure),
        cmocka_unit_test(the_table_shows_means_and_never_a_zero_for_a_dead_event),
        cmocka_unit_test(metrics_come_from_means),
        cmocka_unit_test(a_failed_open_is_reported_with_its_event),
        cmocka_unit_test(a_failed_write_is_returned),
        cmocka_unit_test(any_bytes_make_a_valid_json_string),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
