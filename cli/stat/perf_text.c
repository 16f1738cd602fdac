/* --format perf: the text of perf stat 6.1. As there, numbers follow the locale. */
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/stat/perf_layouts.h"
#include "util/buffer.h"

enum {
    VALUE_WIDTH = 18,
    NARROWEST_UNIT = 4,
    EVENT_WIDTH = 32,
    METRIC_WIDTH = 35,
    INTERVALS_PER_HEADING = 25
};

/* How a place's label and number of CPUs are laid out, and what heads them in a series. */
static const struct {
    int label_width, cpus_width;
    const char *heading;
} layouts[] = {
    [SPLIT_NONE] = {0, 0, ""},
    [SPLIT_BY_CPU] = {10, 0, "CPU        "},
    [SPLIT_BY_CORE] = {15, 4, "core            cpus "},
    [SPLIT_BY_DIE] = {12, 4, "die          cpus "},
    [SPLIT_BY_SOCKET] = {5, 5, "socket cpus "},
    [SPLIT_BY_NODE] = {5, 5, "node   cpus "},
    [SPLIT_BY_THREAD] = {0, 0, "            comm-pid      "},
};

static void put_value(buffer *to, const perf_row *row, bool plain)
{
    const char *separator = plain ? "" : localeconv()->thousands_sep;
    char *digits =
        row->is_whole ? format_string("%" PRIu64, row->whole) : format_string("%.2f", row->value);
    size_t left = strspn(digits, "0123456789");
    size_t width = strlen(digits) + (*separator != '\0' && left > 0 ? (left - 1) / 3 : 0);
    buffer_repeat(to, ' ', width < VALUE_WIDTH ? VALUE_WIDTH - width : 0);
    for (const char *at = digits; *at != '\0'; at++) {
        buffer_add(to, at, 1);
        if (left > 0 && --left > 0 && left % 3 == 0)
            buffer_put(to, separator);
    }
    free(digits);
}

static void put_metric(buffer *to, const perf_row *row)
{
    size_t start = to->length;
    const char *unit = row->metric_unit;
    if (unit != NULL && isnan(row->metric))
        buffer_print(to, " # %8s %s", "", unit);
    else if (unit != NULL && row->of != NULL && strncmp(unit, "of all", strlen("of all")) == 0)
        buffer_print(to, " # %7.2f%% %s", row->metric, unit);
    else if (unit != NULL && (row->of == NULL || strcmp(unit, "insn per cycle") == 0))
        buffer_print(to, " # %7.2f  %s", row->metric, unit);
    else if (unit != NULL)
        buffer_print(to, " # %8.3f %s", row->metric, unit);
    size_t used = to->length - start;
    buffer_repeat(to, ' ', used < METRIC_WIDTH ? METRIC_WIDTH - used : 0);
}

static void put_origin(buffer *to, enum scope_split split, const record *in)
{
    if (strcmp(in->scope, "interval") == 0)
        buffer_print(to, "%6" PRIu64 ".%09" PRIu64 " ", in->time_ns / PMK_NS_PER_SECOND,
                     in->time_ns % PMK_NS_PER_SECOND);
    const char *label = in->place.label;
    if (label != NULL && split == SPLIT_BY_THREAD) {
        const char *id = strrchr(label, '-');
        buffer_print(to, "%16.*s%-9s ", (int)(id - label), label, id);
    } else if (label != NULL) {
        buffer_print(to, "%-*s ", layouts[split].label_width, label);
    }
    if (shows_cpu_count(split))
        buffer_print(to, "%*u ", layouts[split].cpus_width, in->place.cpus);
}

static void write_row(const stat_settings *settings, const perf_row *row, int unit_width,
                      FILE *stream)
{
    buffer line = {0};
    char *doubt = perf_row_doubt(row);
    put_origin(&line, settings->target.scope.split, row->in);
    if (row->of == NULL || row->absent != NULL)
        buffer_print(&line, "%*s", VALUE_WIDTH, row->of != NULL ? row->absent : "");
    else
        put_value(&line, row, settings->perf.plain_numbers);
    buffer_print(&line, " %-*s %-*s", unit_width, row->of != NULL ? row->unit : "", EVENT_WIDTH,
                 row->of != NULL ? row->event : "");
    if (row->in->place.cgroup != NULL)
        buffer_print(&line, " %s", row->in->place.cgroup);
    put_metric(&line, row);
    if (row->spread > 0)
        buffer_print(&line, "  ( +-%6.2f%% )", row->spread);
    if (row->of != NULL && row->of->coverage < 1)
        buffer_print(&line, "  (%.2f%%)", row->running_percent);
    while (line.text[line.length - 1] == ' ')
        buffer_cut(&line, line.length - 1);
    if (doubt != NULL)
        buffer_print(&line, "  # %s", doubt);
    print_sanitized(stream, line.text);
    fputc('\n', stream);
    buffer_free(&line);
    free(doubt);
}

static void write_heading(const stat_job *job, const record *first, FILE *stream)
{
    const target_scope *scope = &job->settings->target.scope;
    fputs("\n Performance counter stats for ", stream);
    if (scope_tasks(scope) != NULL) {
        fprintf(stream, "%s id '%s'", scope->pids != NULL ? "process" : "thread",
                scope_tasks(scope));
    } else if (scope->cpus != NULL) {
        fprintf(stream, "'CPU(s) %s'", scope->cpus);
    } else {
        bool everywhere = strcmp(first->scope, "system") == 0;
        fputc('\'', stream);
        print_sanitized(stream, everywhere    ? "system wide"
                                : first->name ? first->name
                                              : first->scope);
        fputc('\'', stream);
    }
    if (job->elapsed.numbers.samples > 1)
        fprintf(stream, " (%" PRIu64 " runs)", job->elapsed.numbers.samples);
    fputs(":\n\n", stream);
}

static void write_times(const stat_job *job, const record *first, FILE *stream)
{
    if (job->elapsed.numbers.samples > 1) {
        double mean = count_mean(&job->elapsed) / 1e9;
        double error = standard_error(&job->elapsed) / 1e9;
        /* Enough decimals for three digits of the error. */
        int decimals = 2 + (error > 0 && error <= 1 ? (int)ceil(-log10(error)) : 0);
        fprintf(stream, " %17.*f +- %.*f seconds time elapsed  ( +-%6.2f%% )\n\n", decimals, mean,
                decimals, error, 100 * error / mean);
        return;
    }
    fprintf(stream, " %17.9f seconds time elapsed\n\n", (double)first->elapsed_ns / 1e9);
    if (first->has_usage)
        fprintf(stream, " %17.9f seconds user\n %17.9f seconds sys\n\n\n",
                (double)first->user_ns / 1e9, (double)first->system_ns / 1e9);
}

void write_perf_text(const stat_job *job, const record *first, const perf_rows *rows, FILE *stream)
{
    bool is_interval = strcmp(first->scope, "interval") == 0;
    int unit_width = NARROWEST_UNIT;
    for (const perf_row *row = rows->items; row != rows->items + rows->count; row++) {
        if (row->of != NULL && (int)strlen(row->unit) > unit_width)
            unit_width = (int)strlen(row->unit);
    }
    setlocale(LC_NUMERIC, "");
    if (!is_interval)
        write_heading(job, first, stream);
    else if (job->intervals % INTERVALS_PER_HEADING == 0)
        fprintf(stream, "#           time %s%*s %*s events\n",
                layouts[job->settings->target.scope.split].heading, VALUE_WIDTH, "counts",
                unit_width, "unit");
    for (size_t index = 0; index < rows->count; index++)
        write_row(job->settings, &rows->items[index], unit_width, stream);
    if (!is_interval) {
        fputs(rows->count > 0 ? "\n" : "", stream);
        write_times(job, first, stream);
    }
    setlocale(LC_NUMERIC, "C");
}
