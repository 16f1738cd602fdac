/* -x: the columns of `perf stat -x`. A decimal point is always '.'.
 *
 *   [time,][place,[cpus,]]value,unit,event,[cgroup,][spread%,]running_ns,percent_running,
 *   metric,metric_unit */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/stat/perf_layouts.h"
#include "util/buffer.h"

typedef struct columns {
    FILE *stream;
    const char *separator;
    const stat_settings *settings;
} columns;

static void put_field(const columns *to, const char *text)
{
    if (strstr(text, to->separator) == NULL && strchr(text, '"') == NULL) {
        print_sanitized(to->stream, text);
    } else {
        buffer quoted = {0};
        for (buffer_put(&quoted, "\""); *text != '\0'; text++)
            buffer_print(&quoted, "%s%c", *text == '"' ? "\"" : "", *text);
        buffer_put(&quoted, "\"");
        print_sanitized(to->stream, quoted.text);
        buffer_free(&quoted);
    }
    fputs(to->separator, to->stream);
}

/* Prose in the last column. It never holds the separator, so that cut and awk see whole rows. */
static void put_remark(const columns *to, const perf_row *row)
{
    const char *unit = row->metric_unit != NULL ? row->metric_unit : "";
    char *doubt = perf_row_doubt(row);
    char *text = format_string("%s%s%s", unit, *unit != '\0' && doubt != NULL ? " " : "",
                               doubt != NULL ? doubt : "");
    for (char *at = text; (at = strstr(at, to->separator)) != NULL; at++)
        *at = *to->separator == ' ' ? '_' : ' ';
    fputs(to->separator, to->stream);
    print_sanitized(to->stream, text);
    fputc('\n', to->stream);
    free(text);
    free(doubt);
}

static void put_origin(const columns *to, const record *in)
{
    if (strcmp(in->scope, "interval") == 0)
        fprintf(to->stream, "%6" PRIu64 ".%09" PRIu64 "%s", in->time_ns / PMK_NS_PER_SECOND,
                in->time_ns % PMK_NS_PER_SECOND, to->separator);
    if (in->place.label != NULL)
        put_field(to, in->place.label);
    if (shows_cpu_count(to->settings->target.scope.split))
        fprintf(to->stream, "%u%s", in->place.cpus, to->separator);
}

static void put_count(const columns *to, const perf_row *row)
{
    if (row->absent != NULL)
        fputs(row->absent, to->stream);
    else if (row->is_whole)
        fprintf(to->stream, "%" PRIu64, row->whole);
    else
        fprintf(to->stream, "%.2f", row->value);
    fputs(to->separator, to->stream);
    put_field(to, row->unit);
    put_field(to, row->event);
    if (to->settings->target.scope.cgroups.count > 0)
        put_field(to, row->in->place.cgroup != NULL ? row->in->place.cgroup : "");
    if (to->settings->repeats > 1)
        fprintf(to->stream, "%.2f%%%s", row->spread, to->separator);
    fprintf(to->stream, "%" PRIu64 "%s%.2f%s", row->running_ns, to->separator, row->running_percent,
            to->separator);
}

void write_perf_columns(const stat_job *job, const perf_rows *rows, FILE *stream)
{
    const stat_settings *settings = job->settings;
    bool tab = strcmp(settings->separator, "\\t") == 0;
    columns to = {stream, tab ? "\t" : settings->separator, settings};
    int count_fields = 5 + (settings->repeats > 1) + (settings->target.scope.cgroups.count > 0);
    for (const perf_row *row = rows->items; row != rows->items + rows->count; row++) {
        put_origin(&to, row->in);
        if (row->of != NULL)
            put_count(&to, row);
        for (int field = 0; row->of == NULL && field < count_fields; field++)
            fputs(to.separator, stream);
        if (row->metric_unit != NULL && !isnan(row->metric))
            fprintf(stream, "%.3f", row->metric);
        put_remark(&to, row);
    }
}
