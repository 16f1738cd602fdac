/* Two of the library's own reports, through a serial line that loses or changes one byte. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/load.h"
#include "models/plain_unit.h"
#include "results/pool.h"
#include "results/reader.h"
#include "results/write_json.h"
#include "support/check.h"

enum {
    RECORDS = 6
};

static test_bench bench;
static plain_unit unit;
static pmk_region *region;
static pmk_task *task, *handler;
static pmk_load *load;

static void open_set(void)
{
    static uint64_t memory[PMK_LOAD_WORDS];
    pmk_watch_options watch = {.size = sizeof watch, .budget = 1000};
    pmk_load_options hooks = {.size = sizeof hooks, .source = PMK_LOAD_HOOKS};
    unit = (plain_unit){.width = 32, .has_flags = true, .has_snapshot = true};
    bench_start(&bench, &(pmk_config){.clock = bench_clock, .clock_hz = 1000, .build = "v2"});
    plain_attach(&bench, "core", &unit);
    assert_code(bench_open(&bench, "instructions,l2-misses"), 0);
    assert_code(pmk_region_add(&region, bench.set, "f{1,\"2\"}\t\xc3\xa9\xe9"), 0);
    assert_code(pmk_region_watch(region, &watch), 0);
    assert_code(pmk_task_add(&task, bench.set, "task1"), 0);
    assert_code(pmk_interrupt_add(&handler, bench.set, "uart"), 0);
    assert_code(pmk_load_open(&load, bench.context, &hooks, memory, sizeof memory), 0);
}

static void work_and_report(uint64_t length, buffer *to)
{
    pmk_task_switch(bench.set, task);
    pmk_begin(region);
    plain_count(&unit, 2, length);
    pmk_end(region);
    pmk_interrupt_enter(handler);
    plain_count(&unit, 2, 37);
    pmk_interrupt_exit(handler);
    bench.now += length / 4;
    pmk_idle_enter(load);
    bench.now += 1000 - length / 4;
    pmk_idle_exit(load);
    assert_code(pmk_report_records(bench.set, buffer_write, to), 0);
}

static int take_record(void *user, record *found, pmk_problem *problem)
{
    return pool_add(user, found, problem);
}

static void take_damage(void *user, const damage *found)
{
    pool_add_damage(user, found);
}

static void read_log(const buffer *log, pool *into)
{
    pmk_problem problem;
    *into = (pool){0};
    assert_code(
        read_record_text("log", log->text, log->length, take_record, take_damage, into, &problem),
        0);
    pool_finish(into, NULL);
}

static char *as_json(const record *of)
{
    buffer text = {0};
    write_json_record(of, &text);
    return buffer_take(&text);
}

/* Each record is as it was sent, or has nothing that is ok. If one differs, a gate is told. */
static bool is_honest(const buffer *log, char *const sent[RECORDS], size_t *noticed)
{
    pool found;
    size_t right = 0;
    bool honest = true;
    read_log(log, &found);
    for (const record *each = found.records; each != PMK_END(found.records, found.count); each++) {
        char *text = as_json(each);
        size_t index = 0;
        while (index < RECORDS && strcmp(text, sent[index]) != 0)
            index++;
        right += index < RECORDS;
        honest &= index < RECORDS ||
                  (strstr(text, "\"ok\"") == NULL && pool_hidden_by(&found, each, false) != NULL);
        free(text);
    }
    honest &= right == RECORDS || damage_hiding_any(&found.damage, false) != NULL;
    *noticed += found.damage.count > 0;
    pool_free(&found);
    return honest;
}

/* Each byte from `first` on is lost, has each of its bits flipped, and becomes a brace. With
 * PMUKIT_EVERY_BYTE=1 it takes every other value. Returns how many faults gave a wrong figure. */
static size_t sweep(const buffer *clean, size_t first)
{
    bool every_value = getenv("PMUKIT_EVERY_BYTE") != NULL;
    size_t faults = 0;
    size_t noticed = 0;
    size_t wrong = 0;
    char *sent[RECORDS];
    buffer log = {0};
    pool whole;
    read_log(clean, &whole);
    assert_int_equal(whole.count, RECORDS);
    assert_int_equal(whole.warnings.count, 0);
    for (size_t index = 0; index < RECORDS; index++)
        sent[index] = as_json(&whole.records[index]);
    pool_free(&whole);

    int messages = dup(STDERR_FILENO);
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDERR_FILENO);
    for (size_t at = first; at < clean->length; at++) {
        for (unsigned flip = 0; flip < 256; flip++) {
            unsigned byte = (unsigned char)clean->text[at] ^ flip;
            if (!every_value && (flip & (flip - 1)) != 0 && byte != '}')
                continue;
            buffer_cut(&log, 0);
            buffer_add(&log, clean->text, at);
            buffer_repeat(&log, (char)byte, flip != 0);
            buffer_put(&log, clean->text + at + 1);
            faults++;
            if (!is_honest(&log, sent, &noticed) && ++wrong < 10)
                printf("wrong with byte %zu xor %u: %.40s\n", at, flip, clean->text + at);
        }
    }
    dup2(messages, STDERR_FILENO);
    close(messages);
    close(nowhere);
    printf("%zu faults, %zu noticed, %zu wrong\n", faults, noticed, wrong);
    assert_true(noticed > faults * 9 / 10);
    for (size_t index = 0; index < RECORDS; index++)
        free(sent[index]);
    buffer_free(&log);
    return wrong;
}

TEST(no_single_fault_gives_a_wrong_ok_figure_field_case_44)
{
    buffer log = {0};
    open_set();
    work_and_report(500, &log);
    size_t second = log.length;
    assert_int_equal(sweep(&log, 0), 0);
    work_and_report(1234, &log);
    assert_int_equal(sweep(&log, second), 0);
    buffer_free(&log);
}

TEST(passes_on_both_sides_of_a_reset_or_a_boot_count_field_case_43)
{
    buffer log = {0};
    pool found;
    open_set();
    work_and_report(500, &log);
    assert_code(pmk_reset(bench.set), 0);
    work_and_report(500, &log);
    work_and_report(600, &log);
    open_set();
    work_and_report(2000, &log);
    read_log(&log, &found);
    assert_int_equal(found.records[1].restarts, 2);
    assert_int_equal(found.records[1].counts->numbers.samples, 4);
    assert_int_equal(found.records[1].counts->numbers.value, 3600);
    assert_int_equal(found.records[1].counts->watch.overruns, 1);
    pool_free(&found);
    buffer_free(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_single_fault_gives_a_wrong_ok_figure_field_case_44),
        cmocka_unit_test(passes_on_both_sides_of_a_reset_or_a_boot_count_field_case_43),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
