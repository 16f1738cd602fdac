/* -x: the columns of `perf stat -x`, for scripts that were written for perf.
 *
 *   [time,]value,unit,event,[spread%,]running_ns,percent_running,metric,metric_unit
 *
 * The command never calls setlocale(), so a decimal point is always '.'. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli/stat/stat.h"
#include "core/record.h"
#include "os/lib/clock.h"

typedef struct columns {
    FILE *stream;
    const char *separator;
    const record *result;
    bool with_spread;
} columns;

static void put_field(const columns *to, const char *text)
{
    fputs(to->separator, to->stream);
    if (strstr(text, to->separator) == NULL && strchr(text, '"') == NULL) {
        print_sanitized(to->stream, text);
        return;
    }
    fputc('"', to->stream);
    for (; *text != '\0'; text++)
        fprintf(to->stream, "%s%c", *text == '"' ? "\"" : "", *text);
    fputc('"', to->stream);
}

/* Prose in the last column. It never holds the separator, so that cut and awk see whole rows. */
static void put_remark(const columns *to, const char *subject, int status, status_reason why)
{
    const char *reason = reason_sentence(why);
    bool doubted = status >= PMK_SUSPECT && reason != NULL;
    char *text = !doubted ? copy_string(subject)
                          : format_string("%s%s%s: %s", subject, *subject != '\0' ? " " : "",
                                          pmk_status_name(status), reason);
    for (char *at = text; (at = strstr(at, to->separator)) != NULL; at++)
        *at = *to->separator == ' ' ? '_' : ' ';
    fputs(to->separator, to->stream);
    print_sanitized(to->stream, text);
    fputc('\n', to->stream);
    free(text);
}

static void begin_row(const columns *to)
{
    uint64_t time_ns = to->result->time_ns;
    if (strcmp(to->result->scope, "interval") == 0)
        fprintf(to->stream, "%6" PRIu64 ".%09" PRIu64 "%s", time_ns / PMK_NS_PER_SECOND,
                time_ns % PMK_NS_PER_SECOND, to->separator);
}

static bool is_event(const count *of, const char *name)
{
    const char *id = of->id != NULL ? of->id : of->event;
    return of->numbers.status != PMK_UNAVAILABLE && of->numbers.samples > 0 &&
           pmk_same_name((pmk_text){id, strcspn(id, ":")}, name);
}

static bool is_clock(const count *of)
{
    return is_event(of, "task-clock") || is_event(of, "cpu-clock");
}

static const char *modes_of(const count *of)
{
    const char *id = of->id != NULL ? of->id : of->event;
    return id + strcspn(id, ":");
}

/* What perf shows beside a count. Returns the unit, or null if there is nothing to show. */
static const char *derive(const record *result, const count *of, double *value)
{
    static const char *const rates[] = {"/sec", "K/sec", "M/sec", "G/sec"};
    double clock_ns = 0;
    for (const count *other = result->counts; other != PMK_END(result->counts, result->count_count);
         other++) {
        bool alike = other->numbers.value > 0 && strcmp(modes_of(of), modes_of(other)) == 0;
        if (alike && is_event(of, "instructions") && is_event(other, "cycles")) {
            *value = count_mean(of) / count_mean(other);
            return "insn per cycle";
        }
        if (alike && is_event(of, "branch-misses") && is_event(other, "branches")) {
            *value = 100 * count_mean(of) / count_mean(other);
            return "of all branches";
        }
        if (clock_ns == 0 && is_clock(other))
            clock_ns = count_mean(other);
    }
    if (is_clock(of) && result->elapsed_ns > 0) {
        *value = (double)of->numbers.value / (double)result->elapsed_ns;
        return "CPUs utilized";
    }
    if (clock_ns == 0 || of->unit != NULL)
        return NULL;
    *value = count_mean(of) / clock_ns;
    if (is_event(of, "cycles"))
        return "GHz";
    size_t rate = 0;
    for (*value *= 1e9; *value >= 1000 && rate < 3; rate++)
        *value /= 1000;
    return rates[rate];
}

static void put_value(const columns *to, const count *of, bool has_value)
{
    const pmk_count *numbers = &of->numbers;
    if (!has_value) {
        /* Only an event that the kernel accepted has no coverage. */
        fputs(of->coverage == 0 ? "<not counted>" : "<not supported>", to->stream);
    } else if (is_clock(of)) {
        fprintf(to->stream, "%.2f", count_mean(of) / 1e6);
    } else if (of->scale != 1) {
        fprintf(to->stream, "%.2f", count_mean(of));
    } else {
        uint64_t rest = numbers->value % numbers->samples;
        fprintf(to->stream, "%" PRIu64,
                numbers->value / numbers->samples + (rest >= numbers->samples - rest));
    }
    put_field(to, is_clock(of) ? "msec" : of->unit != NULL ? of->unit : "");
}

/* As typed; and, as in perf, with :u if that is all that could be counted. */
static void put_event(const columns *to, const count *of)
{
    size_t id_length = of->id != NULL ? strlen(of->id) : 0;
    size_t length = strlen(of->event);
    bool narrowed = id_length > 2 && strcmp(of->id + id_length - 2, ":u") == 0 &&
                    !(length > 2 && strchr(":/", of->event[length - 2]) &&
                      pmk_name_letter(of->event[length - 1]) == 'u');
    char *name = format_string("%s%s", of->event, narrowed ? ":u" : "");
    put_field(to, name);
    free(name);
}

static void put_count(const columns *to, const count *of)
{
    const pmk_count *numbers = &of->numbers;
    bool has_value = numbers->status != PMK_UNAVAILABLE && numbers->samples > 0;
    double derived = 0;
    begin_row(to);
    put_value(to, of, has_value);
    put_event(to, of);
    if (to->with_spread) {
        double error = 0;
        if (has_value && numbers->value > 0 && !isnan(count_stddev(of)))
            error = count_stddev(of) / sqrt((double)numbers->samples) / count_mean(of);
        fprintf(to->stream, "%s%.2f%%", to->separator, 100 * error);
    }
    fprintf(to->stream, "%s%" PRIu64 "%s%.2f%s", to->separator,
            has_value ? of->running_ns / numbers->samples : 0, to->separator,
            has_value ? 100 * of->coverage : 0, to->separator);
    const char *unit = numbers->status < PMK_SUSPECT ? derive(to->result, of, &derived) : NULL;
    if (unit != NULL)
        fprintf(to->stream, "%.3f", derived);
    put_remark(to, unit != NULL ? unit : "", numbers->status, count_reason(of));
}

static void put_metric(const columns *to, const metric *of)
{
    begin_row(to);
    for (int empty = 0; empty < 5 + to->with_spread; empty++)
        fputs(to->separator, to->stream);
    if (of->status != PMK_UNAVAILABLE)
        fprintf(to->stream, "%.3f", of->value);
    put_remark(to, of->name, of->status, of->reason);
}

int stat_write_columns(const stat_job *job, const record *result, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    bool tab = strcmp(settings->separator, "\\t") == 0;
    columns to = {output_stream(job->out), tab ? "\t" : settings->separator, result,
                  settings->repeats > 1};
    if (!job->shown && settings->output.path != NULL) {
        time_t now = time(NULL);
        char date[32];
        fprintf(to.stream, "# started on %s\n", ctime_r(&now, date));
    }
    for (size_t index = 0; index < result->count_count; index++)
        put_count(&to, &result->counts[index]);
    for (size_t index = 0; settings->metrics.count > 0 && index < result->metric_count; index++)
        put_metric(&to, &result->metrics[index]);
    if (fflush(to.stream) != 0 || ferror(to.stream))
        return pmk_fail(problem, PMK_FAILED, "cannot write the results: %s", strerror(errno));
    return 0;
}
