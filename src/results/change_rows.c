#include "results/change_rows.h"

#include <math.h>
#include <stdlib.h>

#include "core/record.h"
#include "results/rows.h"

void change_rows_start(table *made)
{
    static const table_column columns[CHANGE_COLUMNS] = {
        {"name", false},        {"event", false},     {"old and new", false}, {"old", true},
        {"new", true},          {"unit", false},      {"change", true},       {"percent", true},
        {"95% interval", true}, {"worst pass", true}, {"gate", false},        {"notes", false}};
    table_start(made, columns, CHANGE_COLUMNS);
}

double change_percent(double rise, double before)
{
    return rise == 0 ? 0 : 100 * rise / fabs(before);
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {NULL, "pass", "inconclusive", "fail"};
    return names[verdict];
}

static const char *sign_of(double value)
{
    return value > 0 ? "+" : "";
}

static void set_side(table *rows, size_t column, const side *of, buffer *remarks, footnotes *notes)
{
    const char *which = column == CHANGE_OLD ? "old" : "new";
    const char *comma = remarks->length > 0 ? ", " : "";
    if (!of->has_value)
        table_set(rows, column, "-");
    else
        table_set(rows, column,
                  (of->counted ? figure_mean(of->counted) : figure_real(of->mean)).text);
    if (!of->present)
        buffer_print(remarks, "%sonly in %s", comma, column == CHANGE_OLD ? "new" : "old");
    else if (of->status != PMK_OK)
        buffer_print(remarks, "%s%s %s", comma, which, pmk_status_name(of->status));
    else if (!of->has_value)
        buffer_print(remarks, "%sno samples in %s", comma, which);
    if (of->status != PMK_OK && of->reason.code != 0)
        buffer_print(remarks, " [%zu]", footnote_number(notes, reason_sentence(of->reason)));
}

static void set_percent(table *rows, size_t column, double rise, double before)
{
    double percent = change_percent(rise, before);
    if (isfinite(percent))
        table_print(rows, column, "%s%s%%", sign_of(percent), figure_percent(percent).text);
    else if (!isnan(rise))
        table_set(rows, column, "from 0");
}

void change_rows_add(table *rows, const change *shown, footnotes *notes)
{
    const count *counted = shown->newer.counted ? shown->newer.counted : shown->older.counted;
    char *name = record_full_label(shown->of);
    buffer remarks = {0};
    table_add_row(rows);
    table_set(rows, CHANGE_NAME, name);
    table_set(rows, CHANGE_EVENT,
              shown->older.present && shown->newer.present ? shown->name : shown->id);
    table_set(rows, CHANGE_UNIT, counted != NULL ? counted->unit : NULL);
    set_side(rows, CHANGE_OLD, &shown->older, &remarks, notes);
    set_side(rows, CHANGE_NEW, &shown->newer, &remarks, notes);
    if (isfinite(shown->rise))
        table_print(rows, CHANGE_RISE, "%s%s", sign_of(shown->rise),
                    shown->rise == floor(shown->rise) ? figure_fixed(shown->rise, 0).text
                                                      : figure_real(shown->rise).text);
    set_percent(rows, CHANGE_PERCENT, shown->rise, shown->older.mean);
    double low = change_percent(shown->rise - shown->margin, shown->older.mean);
    double high = change_percent(shown->rise + shown->margin, shown->older.mean);
    if (shown->is_noisy && isfinite(low) && isfinite(high))
        table_print(rows, CHANGE_INTERVAL, "%s%s%% to %s%s%%", sign_of(low),
                    figure_percent(low).text, sign_of(high), figure_percent(high).text);
    if (is_within_noise(shown) && shown->rise != 0)
        buffer_print(&remarks, "%swithin noise", remarks.length > 0 ? ", " : "");
    if (shown->by_lowest)
        buffer_print(&remarks, "%sthe lowest run rose", remarks.length > 0 ? ", " : "");
    if (shown->runs_needed != 0)
        buffer_print(&remarks, "%sneeds about %s runs", remarks.length > 0 ? ", " : "",
                     figure_whole(shown->runs_needed).text);
    if (shown->older.samples > 1 || shown->newer.samples > 1)
        set_percent(rows, CHANGE_WORST, change_worst_rise(shown), side_worst(&shown->older));
    table_set(rows, CHANGE_GATE,
              shown->verdict == VERDICT_FAIL ? "FAIL" : verdict_name(shown->verdict));
    table_set(rows, CHANGE_NOTES, remarks.text);
    buffer_free(&remarks);
    free(name);
}

headline headline_of(const gate *judge)
{
    headline made = {"The gate failed.", ""};
    if (gate_verdict(judge) == VERDICT_PASS) {
        made.lead = "The gate passed:";
        snprintf(made.rest, sizeof made.rest, "%zu checked.", judge->checked);
    } else if (gate_verdict(judge) == VERDICT_INCONCLUSIVE) {
        made.lead = "The gate is inconclusive:";
        snprintf(made.rest, sizeof made.rest, "%zu of %zu checked %s more runs%s.",
                 judge->inconclusive, judge->checked, judge->inconclusive == 1 ? "needs" : "need",
                 judge->strict ? ", which --strict counts as a failure" : "");
    }
    return made;
}

void write_findings(const comparison *shown, const gate *judge, finding_writer write, buffer *to)
{
    for (size_t index = 0; index < shown->count; index++) {
        if (shown->changes[index].verdict == VERDICT_FAIL)
            write(to, VERDICT_FAIL, "Failed:", shown->changes[index].finding);
    }
    for (size_t index = 0; index < judge->count; index++) {
        if (judge->limits[index].failure != NULL)
            write(to, VERDICT_FAIL, "Failed:", judge->limits[index].failure);
    }
    for (size_t index = 0; index < shown->count; index++) {
        if (shown->changes[index].verdict == VERDICT_INCONCLUSIVE)
            write(to, VERDICT_INCONCLUSIVE, "Inconclusive:", shown->changes[index].finding);
    }
}
