/* -j: the lines of `perf stat -j`, as perf 6.1 writes them. A row in doubt has two more keys. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/stat/perf_layouts.h"
#include "core/record.h"
#include "util/buffer.h"

static void put_string(buffer *to, const char *key, const char *text)
{
    pmk_writer writer;
    pmk_writer_start(&writer, buffer_write, to);
    buffer_print(to, "\"%s\" : \"", key);
    pmk_json_escape(&writer, pmk_text_of(text));
    buffer_put(to, "\", ");
}

static void put_origin(buffer *to, enum scope_split split, const record *in)
{
    static const char *const keys[] = {[SPLIT_BY_CORE] = "core",
                                       [SPLIT_BY_DIE] = "die",
                                       [SPLIT_BY_SOCKET] = "socket",
                                       [SPLIT_BY_NODE] = "node",
                                       [SPLIT_BY_THREAD] = "thread"};
    if (strcmp(in->scope, "interval") == 0)
        buffer_print(to, "\"interval\" : %" PRIu64 ".%09" PRIu64 ", ",
                     in->time_ns / PMK_NS_PER_SECOND, in->time_ns % PMK_NS_PER_SECOND);
    if (split == SPLIT_BY_CPU)
        buffer_print(to, "\"cpu\" : \"%" PRId64 "\", ", in->cpu);
    else if (in->place.label != NULL)
        put_string(to, keys[split], in->place.label);
    if (shows_cpu_count(split))
        buffer_print(to, "\"aggregate-number\" : %u, ", in->place.cpus);
}

static void put_count(buffer *to, const stat_settings *settings, const perf_row *row)
{
    if (row->absent != NULL)
        put_string(to, "counter-value", row->absent);
    else if (row->is_whole)
        buffer_print(to, "\"counter-value\" : \"%" PRIu64 ".000000\", ", row->whole);
    else
        buffer_print(to, "\"counter-value\" : \"%f\", ", row->value);
    put_string(to, "unit", row->unit);
    put_string(to, "event", row->event);
    if (settings->target.scope.cgroups.count > 0)
        put_string(to, "cgroup", row->in->place.cgroup != NULL ? row->in->place.cgroup : "");
    if (settings->repeats > 1)
        buffer_print(to, "\"variance\" : %.2f, ", row->spread);
    buffer_print(to, "\"event-runtime\" : %" PRIu64 ", \"pcnt-running\" : %.2f, ", row->running_ns,
                 row->running_percent);
}

void write_perf_json(const stat_job *job, const perf_rows *rows, FILE *stream)
{
    buffer line = {0};
    for (const perf_row *row = rows->items; row != rows->items + rows->count; row++) {
        const char *reason = reason_sentence(row->reason);
        buffer_cut(&line, 0);
        put_origin(&line, job->settings->target.scope.split, row->in);
        if (row->of != NULL)
            put_count(&line, job->settings, row);
        if (isnan(row->metric))
            buffer_put(&line, "\"metric-value\" : null, ");
        else
            buffer_print(&line, "\"metric-value\" : %f, ", row->metric);
        put_string(&line, "metric-unit", row->metric_unit != NULL ? row->metric_unit : "");
        if (row->status >= PMK_SUSPECT) {
            put_string(&line, "status", pmk_status_name(row->status));
            put_string(&line, "reason", reason != NULL ? reason : "");
        }
        fprintf(stream, "{%.*s}\n", (int)(line.length - strlen(", ")), line.text);
    }
    buffer_free(&line);
}
