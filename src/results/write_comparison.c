#include "results/write_comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "results/figures.h"
#include "results/rows.h"
#include "results/write_csv.h"
#include "results/write_json.h"

enum {
    NAME,
    EVENT,
    OLD,
    NEW,
    UNIT,
    RISE,
    PERCENT,
    INTERVAL,
    WORST,
    GATE,
    NOTES,
    COLUMNS
};

static const table_column columns[COLUMNS] = {
    {"name", false},      {"event", false}, {"old", true},     {"new", true},
    {"unit", false},      {"change", true}, {"percent", true}, {"95% interval", true},
    {"worst pass", true}, {"gate", false},  {"notes", false}};

static double as_percent(double rise, double before)
{
    return rise == 0 ? 0 : 100 * rise / fabs(before);
}

static const char *verdict_of(const change *of)
{
    return of->failure != NULL ? "fail" : of->gated ? "pass" : NULL;
}

static const char *sign_of(double value)
{
    return value > 0 ? "+" : "";
}

static void set_side(table *rows, size_t column, const side *of, buffer *remarks, footnotes *notes)
{
    const char *which = column == OLD ? "old" : "new";
    const char *comma = remarks->length > 0 ? ", " : "";
    if (!of->has_value)
        table_set(rows, column, "-");
    else
        table_set(rows, column,
                  (of->counted ? figure_mean(of->counted) : figure_real(of->mean)).text);
    if (!of->present)
        buffer_print(remarks, "%sonly in %s", comma, column == OLD ? "new" : "old");
    else if (of->status != PMK_OK)
        buffer_print(remarks, "%s%s %s", comma, which, pmk_status_name(of->status));
    else if (!of->has_value)
        buffer_print(remarks, "%sno samples in %s", comma, which);
    if (of->status != PMK_OK && of->reason.code != 0)
        buffer_print(remarks, " [%zu]", footnote_number(notes, reason_sentence(of->reason)));
}

static void set_percent(table *rows, size_t column, double rise, double before)
{
    double percent = as_percent(rise, before);
    if (isfinite(percent))
        table_print(rows, column, "%s%s%%", sign_of(percent), figure_percent(percent).text);
    else if (!isnan(rise))
        table_set(rows, column, "from 0");
}

static void add_row(table *rows, const change *shown, footnotes *notes)
{
    const count *counted = shown->newer.counted ? shown->newer.counted : shown->older.counted;
    char *name = record_full_label(shown->of);
    buffer remarks = {0};
    table_add_row(rows);
    table_set(rows, NAME, name);
    table_set(rows, EVENT, shown->older.present && shown->newer.present ? shown->name : shown->id);
    table_set(rows, UNIT, counted != NULL ? counted->unit : NULL);
    set_side(rows, OLD, &shown->older, &remarks, notes);
    set_side(rows, NEW, &shown->newer, &remarks, notes);
    if (isfinite(shown->rise))
        table_print(rows, RISE, "%s%s", sign_of(shown->rise),
                    shown->rise == floor(shown->rise) ? figure_fixed(shown->rise, 0).text
                                                      : figure_real(shown->rise).text);
    set_percent(rows, PERCENT, shown->rise, shown->older.mean);
    double low = as_percent(shown->rise - shown->margin, shown->older.mean);
    double high = as_percent(shown->rise + shown->margin, shown->older.mean);
    if (shown->margin > 0 && isfinite(low) && isfinite(high))
        table_print(rows, INTERVAL, "%s%s%% to %s%s%%", sign_of(low), figure_percent(low).text,
                    sign_of(high), figure_percent(high).text);
    if (shown->rise != 0 && fabs(shown->rise) <= shown->margin)
        buffer_print(&remarks, "%swithin noise", remarks.length > 0 ? ", " : "");
    if (shown->older.samples > 1 || shown->newer.samples > 1)
        set_percent(rows, WORST, change_worst_rise(shown), side_worst(&shown->older));
    table_set(rows, GATE, shown->failure != NULL ? "FAIL" : verdict_of(shown));
    table_set(rows, NOTES, remarks.text);
    buffer_free(&remarks);
    free(name);
}

static void write_item(buffer *to, const char *before, const char *text)
{
    if (text == NULL)
        return;
    buffer_put(to, before);
    markdown_text(to, text);
    buffer_put(to, "\n");
}

/* A pull request's reader sees no standard error, so all that went there is here too. */
static void write_markdown_verdict(const comparison *shown, const gate *judge, buffer *to)
{
    if (judge->failed > 0)
        buffer_put(to, "**The gate failed.**\n\n");
    else if (judge->count > 0)
        buffer_print(to, "**The gate passed:** %zu checked.\n\n", judge->checked);
    for (size_t index = 0; index < shown->count; index++)
        write_item(to, "- ", shown->changes[index].failure);
    for (size_t index = 0; index < judge->count; index++)
        write_item(to, "- ", judge->limits[index].failure);
    for (size_t index = 0; index < shown->warning_count; index++)
        write_item(to, "- Warning: ", shown->warnings[index]);
    buffer_put(to, judge->failed + shown->warning_count > 0 ? "\n" : "");
}

static void write_for_people(const comparison *shown, const gate *judge, bool markdown, buffer *to)
{
    footnotes notes = {0};
    table rows;
    table_start(&rows, columns, COLUMNS);
    for (size_t index = 0; index < shown->count; index++)
        add_row(&rows, &shown->changes[index], &notes);
    if (markdown) {
        write_markdown_verdict(shown, judge, to);
        table_write_markdown(&rows, to);
        write_markdown_footnotes(&notes, to);
    } else {
        table_write_text(&rows, 0, to);
        write_text_footnotes(&notes, "\n", to);
        if (judge->count > 0 && judge->failed == 0)
            buffer_print(to, "\nThe gate passed: %zu checked.\n", judge->checked);
    }
    table_free(&rows);
    footnotes_free(&notes);
}

/* JSON and CSV have the same fields, so one list of them serves both. */
typedef struct fields {
    enum {
        AS_JSON,
        AS_CSV,
        AS_TITLES
    } form;
    buffer *to;
    pmk_writer json;
} fields;

static void text_field(fields *out, const char *key, const char *text)
{
    if (out->form == AS_JSON)
        pmk_json_string(&out->json, key, text);
    else
        csv_text(out->to, out->form == AS_TITLES ? key : text);
}

static void real_field(fields *out, const char *key, double value)
{
    if (out->form == AS_JSON)
        json_real(&out->json, key, value);
    else if (out->form == AS_CSV)
        csv_real(out->to, value);
    else
        csv_text(out->to, key);
}

static void whole_field(fields *out, const char *key, bool known, uint64_t value)
{
    if (!known || out->form == AS_TITLES) {
        text_field(out, key, NULL);
    } else if (out->form == AS_JSON) {
        pmk_json_unsigned(&out->json, key, value);
    } else {
        buffer_unsigned(out->to, value);
        csv_text(out->to, NULL);
    }
}

static void side_fields(fields *out, const char *const keys[5], const side *of)
{
    bool counted = of->has_value && of->counted != NULL;
    text_field(out, keys[0], of->present ? pmk_status_name(of->status) : "missing");
    real_field(out, keys[1], of->has_value ? of->mean : NAN);
    whole_field(out, keys[2], counted, counted ? of->counted->numbers.value : 0);
    whole_field(out, keys[3], counted, of->samples);
    whole_field(out, keys[4], !isnan(side_worst(of)), counted ? of->counted->numbers.max : 0);
}

static void write_fields(fields *out, const change *shown)
{
    static const char *const keys[2][5] = {
        {"old_status", "old_mean", "old_value", "old_samples", "old_max"},
        {"new_status", "new_mean", "new_value", "new_samples", "new_max"}};
    json_start(&out->json, out->to);
    if (out->form == AS_JSON)
        pmk_json_open(&out->json, NULL, '{');
    text_field(out, "scope", shown->of->scope);
    text_field(out, "name", shown->of->name);
    whole_field(out, "cpu", shown->of->cpu >= 0, (uint64_t)shown->of->cpu);
    text_field(out, "event", shown->is_metric ? NULL : shown->id);
    text_field(out, "metric", shown->is_metric ? shown->name : NULL);
    side_fields(out, keys[0], &shown->older);
    side_fields(out, keys[1], &shown->newer);
    real_field(out, "change", shown->rise);
    real_field(out, "percent", as_percent(shown->rise, shown->older.mean));
    real_field(out, "low", shown->rise - shown->margin);
    real_field(out, "high", shown->rise + shown->margin);
    text_field(out, "gate", verdict_of(shown));
    text_field(out, "failure", shown->failure);
    if (out->form == AS_JSON)
        pmk_record_end(&out->json);
    else
        csv_end_row(out->to);
}

void write_comparison(const comparison *shown, const gate *judge, const char *format, buffer *to)
{
    fields out = {.form = AS_TITLES, .to = to};
    bool csv = strcmp(format, "csv") == 0;
    if (!csv && strcmp(format, "json") != 0) {
        write_for_people(shown, judge, strcmp(format, "markdown") == 0, to);
        return;
    }
    if (csv)
        write_fields(&out, &(change){.of = &(record){0}});
    out.form = csv ? AS_CSV : AS_JSON;
    for (size_t index = 0; index < shown->count; index++)
        write_fields(&out, &shown->changes[index]);
}
