/* Whatever a log holds, every format can show it harmlessly, and its JSON can be read back. */
#include <stdlib.h>
#include <string.h>

#include "results/reader.h"
#include "results/sections.h"
#include "results/write_comparison.h"
#include "results/write_csv.h"
#include "results/write_html.h"
#include "results/write_json.h"
#include "results/write_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct found_records {
    pool halves[2];
    size_t count;
    timelines series;
    text_state text;
    buffer shown;
} found_records;

static int count_record(void *user, record *found, pmk_problem *problem)
{
    (void)found;
    (void)problem;
    ++*(size_t *)user;
    return 0;
}

static void show(found_records *all, const record *each)
{
    buffer json = {0};
    pmk_problem problem;
    size_t read_back = 0;
    write_text_record(&all->text, each, &all->shown);
    write_csv_record(each, &all->shown);
    write_json_record(each, &json);
    if (read_record_text("again", json.text, json.length, count_record, NULL, &read_back,
                         &problem) != 0 ||
        read_back != 1)
        abort();
    buffer_free(&json);
}

static int take_record(void *user, record *found, pmk_problem *problem)
{
    found_records *all = user;
    /* These are never shown, and fuzz_rings.c takes them further. */
    if (record_is_of_ring(found))
        return 0;
    show(all, found);
    if (record_is_series(found))
        timelines_add(&all->series, found);
    return pool_add(&all->halves[all->count++ % 3 == 1], found, problem);
}

static void take_damage(void *user, const damage *found)
{
    found_records *all = user;
    pool_add_damage(&all->halves[all->count % 3 == 1], found);
}

static void compare_halves(found_records *all, saved_metrics *metrics)
{
    const char *limits[] = {"2%", "cycles=100"};
    comparison changes;
    gate judge = {0};
    pmk_problem problem;
    gate_add_limits(&judge, &(string_list){limits, 2}, false, &problem);
    gate_add_limits(&judge, &(string_list){limits, 2}, true, &problem);
    if (compare_pools(&changes, &all->halves[0], &all->halves[1], metrics, &problem) == 0) {
        gate_judge(&judge, &changes);
        write_comparison(&changes, &judge, "markdown", &all->shown);
        write_comparison(&changes, &judge, "csv", &all->shown);
        write_comparison(&changes, &judge, "html", &all->shown);
    }
    comparison_free(&changes);
    gate_free(&judge);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static saved_metrics *metrics;
    found_records all = {.halves = {{.for_comparing = size % 2 == 0}, {.for_comparing = true}}};
    pmk_problem problem;
    if (metrics == NULL)
        metrics = saved_metrics_open(NULL, &problem);
    read_record_text("log", (const char *)data, size, take_record, take_damage, &all, &problem);
    compare_halves(&all, metrics);
    for (size_t index = 0; index < all.halves[0].count; index++)
        show(&all, &all.halves[0].records[index]);
    write_markdown_report(&all.halves[0], &all.shown);
    write_html_report(&all.halves[0], &all.series, &all.shown);
    if (strlen(all.shown.text) != all.shown.length || strchr(all.shown.text, 0x1B) != NULL)
        abort();
    pool_free(&all.halves[0]);
    pool_free(&all.halves[1]);
    timelines_free(&all.series);
    text_state_free(&all.text);
    buffer_free(&all.shown);
    return 0;
}
