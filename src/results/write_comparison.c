#include "results/write_comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "results/change_rows.h"
#include "results/comparison_page.h"
#include "results/write_csv.h"
#include "results/write_json.h"

static void write_text_failure(buffer *to, const char *text)
{
    if (text == NULL)
        return;
    buffer_put(to, "  ");
    buffer_sanitized(to, text);
    buffer_put(to, "\n");
}

static void write_markdown_finding(buffer *to, enum verdict verdict, const char *lead,
                                   const char *text)
{
    buffer_print(to, "- %s%s", verdict == VERDICT_FAIL ? "" : lead,
                 verdict == VERDICT_FAIL ? "" : " ");
    markdown_text(to, text);
    buffer_put(to, "\n");
}

static void write_text(const comparison *shown, const gate *judge, const table *rows,
                       footnotes *notes, buffer *to)
{
    headline said = headline_of(judge);
    table_write_text(rows, 0, to);
    write_text_footnotes(notes, "\n", to);
    write_text_warnings(&shown->warnings, to);
    if (judge->count > 0)
        buffer_print(to, "\n%s%s%s\n", said.lead, *said.rest != '\0' ? " " : "", said.rest);
    /* Standard error has every failure, so only those that the table does not explain are here. */
    for (const change *each = shown->changes; each != PMK_END(shown->changes, shown->count);
         each++) {
        if (each->older.hidden_by != NULL || each->newer.hidden_by != NULL)
            write_text_failure(to, each->finding);
    }
    for (size_t index = 0; index < judge->count; index++)
        write_text_failure(to, judge->limits[index].failure);
}

static void write_markdown(const comparison *shown, const gate *judge, const table *rows,
                           footnotes *notes, buffer *to)
{
    headline said = headline_of(judge);
    if (judge->count > 0)
        buffer_print(to, "**%s**%s%s\n\n", said.lead, *said.rest != '\0' ? " " : "", said.rest);
    write_findings(shown, judge, write_markdown_finding, to);
    write_markdown_warnings(&shown->warnings, to);
    buffer_put(to, judge->failed + judge->inconclusive + shown->warnings.count > 0 ? "\n" : "");
    table_write_markdown(rows, to);
    write_markdown_footnotes(notes, to);
}

static void write_for_people(const comparison *shown, const gate *judge, bool markdown, buffer *to)
{
    footnotes notes = {0};
    table rows;
    change_rows_start(&rows);
    for (size_t index = 0; index < shown->count; index++)
        change_rows_add(&rows, &shown->changes[index], &notes);
    (markdown ? write_markdown : write_text)(shown, judge, &rows, &notes, to);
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
        csv_whole(out->to, true, value);
    }
}

static void side_fields(fields *out, const char *const keys[5], const side *of, const char *absent)
{
    bool counted = of->has_value && of->counted != NULL;
    text_field(out, keys[0], of->present ? pmk_status_name(of->status) : absent);
    real_field(out, keys[1], of->has_value ? of->mean : NAN);
    whole_field(out, keys[2], counted, counted ? of->counted->numbers.value : 0);
    whole_field(out, keys[3], counted, of->samples);
    whole_field(out, keys[4], !isnan(side_worst(of)), counted ? count_worst(of->counted) : 0);
}

static void write_fields(fields *out, const change *shown, const char *warning)
{
    const char *absent = shown->name != NULL ? "missing" : NULL;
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
    side_fields(out, keys[0], &shown->older, absent);
    side_fields(out, keys[1], &shown->newer, absent);
    real_field(out, "change", shown->rise);
    real_field(out, "percent", change_percent(shown->rise, shown->older.mean));
    real_field(out, "low", shown->rise - shown->margin);
    real_field(out, "high", shown->rise + shown->margin);
    text_field(out, "gate", verdict_name(shown->verdict));
    text_field(out, "failure", shown->verdict == VERDICT_FAIL ? shown->finding : NULL);
    text_field(out, "doubt", shown->verdict == VERDICT_INCONCLUSIVE ? shown->finding : NULL);
    whole_field(out, "runs_needed", shown->runs_needed != 0, shown->runs_needed);
    text_field(out, "warning", warning);
    if (out->form == AS_JSON)
        buffer_put(out->to, "}\n");
    else
        csv_end_row(out->to);
}

void write_comparison(const comparison *shown, const gate *judge, const char *format, buffer *to)
{
    fields out = {.form = AS_TITLES, .to = to};
    bool csv = strcmp(format, "csv") == 0;
    change remark = {.of = &(record){.cpu = -1}, .rise = NAN, .margin = NAN};
    if (strcmp(format, "html") == 0) {
        write_comparison_page(shown, judge, to);
        return;
    }
    if (!csv && strcmp(format, "json") != 0) {
        write_for_people(shown, judge, strcmp(format, "markdown") == 0, to);
        return;
    }
    if (csv)
        write_fields(&out, &remark, NULL);
    out.form = csv ? AS_CSV : AS_JSON;
    for (size_t index = 0; index < shown->count; index++)
        write_fields(&out, &shown->changes[index], NULL);
    for (size_t index = 0; index < shown->warnings.count; index++)
        write_fields(&out, &remark, shown->warnings.texts[index]);
    remark.verdict = VERDICT_FAIL;
    for (size_t index = 0; index < judge->count; index++) {
        remark.finding = judge->limits[index].failure;
        if (remark.finding != NULL)
            write_fields(&out, &remark, NULL);
    }
}
