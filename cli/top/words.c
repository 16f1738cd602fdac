#include "cli/top/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "measure/firmware.h"
#include "os/lib/clock.h"
#include "results/figures.h"

static const cell missing = {"-", PMK_UNAVAILABLE};

__attribute__((format(printf, 2, 3))) static cell marked(int status, const char *format, ...)
{
    cell made = {.status = status};
    size_t mark = status == PMK_ESTIMATED || status == PMK_SUSPECT;
    va_list arguments;
    made.text[0] = status == PMK_ESTIMATED ? '~' : '?';
    va_start(arguments, format);
    vsnprintf(made.text + mark, sizeof made.text - mark, format, arguments);
    va_end(arguments);
    return made;
}

static cell word(int status, const char *text)
{
    cell made = marked(PMK_OK, "%s", text);
    made.status = status;
    return made;
}

cell words_whole(uint64_t value, int status)
{
    return marked(status, "%s", figure_whole(value).text);
}

cell words_percent(double percent, int status)
{
    return marked(status, "%.1f%%", percent);
}

cell words_amount(double value, const char *unit, const char *suffix, int status)
{
    static const char *const multiples[] = {"", "k", "M", "G", "T", "P", "E"};
    static const char *const times[] = {"ns", "us", "ms", "s"};
    bool is_time = unit != NULL && strcmp(unit, "ns") == 0;
    bool is_bytes = unit != NULL && strcmp(unit, "bytes") == 0;
    size_t steps = is_time ? PMK_LENGTH(times) : PMK_LENGTH(multiples);
    size_t step = 0;
    for (; step + 1 < steps && fabs(value) >= 999.95; step++)
        value /= 1000;
    const char *named = is_bytes ? "B" : unit != NULL && !is_time ? unit : "";
    const char *multiple = is_time ? times[step] : multiples[step];
    const char *space = *multiple != '\0' || *named != '\0' || *suffix != '\0' ? " " : "";
    if (value != 0 && fabs(value) < 0.9995)
        return marked(status, "%#.3g%s%s%.12s%s", value, space, multiple, named, suffix);
    int decimals = value == 0 ? 0 : fabs(value) < 9.9995 ? 3 : fabs(value) < 99.995 ? 2 : 1;
    return marked(status, "%.*f%s%s%.12s%s", decimals, value, space, multiple, named, suffix);
}

/* Linux leaves kernel mode out where the user may not count it. */
static bool is_narrowed(const counter_row *seen)
{
    pmk_spec counted;
    return seen->sum.id != NULL && event_parse(seen->sum.id, &counted) &&
           counted.modes != seen->modes;
}

const char *words_event(const monitor *of, size_t row)
{
    const counter_row *seen = &of->seen.rows[row];
    return seen->label != NULL ? seen->label : is_narrowed(seen) ? seen->sum.id : seen->event;
}

static cell total_cell(const count *sum, int status)
{
    if (sum->scale == 1 && sum->unit == NULL)
        return words_whole(sum->numbers.value, status);
    return words_amount((double)sum->numbers.value * sum->scale, sum->unit, "", status);
}

static cell ratio_cell(const monitor *of, size_t row)
{
    int divisor = view_divisor_row(&of->setup, row);
    const counter_row *rows = of->seen.rows;
    if (divisor < 0 ||
        (of->setup.counters[row].ratio == RATIO_CYCLES &&
         (rows[row].status == PMK_UNAVAILABLE || rows[divisor].status == PMK_UNAVAILABLE)))
        return word(PMK_OK, "");
    point ratio = model_ratio(&of->seen, row, (size_t)divisor);
    cell value = ratio.kind == POINT_RATE ? words_amount(ratio.rate, NULL, "", PMK_OK) : missing;
    int status = ratio.kind == POINT_RATE ? ratio.status : PMK_UNAVAILABLE;
    if (divisor == view_cycle_row(&of->setup))
        return marked(status, "%s /cyc", value.text);
    return marked(status, "%s /#%-2d", value.text, divisor + 1);
}

static cell status_cell(const monitor *of, size_t row)
{
    const counter_row *seen = &of->seen.rows[row];
    int status = seen->status > seen->sum.numbers.status ? seen->status : seen->sum.numbers.status;
    if (!view_counts(&of->setup, row))
        return word(PMK_UNAVAILABLE, "off");
    if (model_point(&of->seen, row, 0).kind == POINT_MISSED && seen->status == PMK_OK)
        return word(PMK_SUSPECT, "missed");
    if (seen->sum.numbers.samples == 0 && status == PMK_OK)
        return word(PMK_UNAVAILABLE, "waiting");
    return word(status, pmk_status_name(status));
}

cell words_cell(const monitor *of, size_t row, enum column which)
{
    const counter_row *seen = &of->seen.rows[row];
    const count *sum = &seen->sum;
    point latest = model_point(&of->seen, row, 0);
    int status = row_total_status(seen);
    bool has_total = status != PMK_UNAVAILABLE;
    switch (which) {
    case COLUMN_UNIT:
        return word(PMK_OK, sum->pmu != NULL ? sum->pmu : "");
    case COLUMN_TOTAL:
        return has_total ? total_cell(sum, status) : missing;
    case COLUMN_RATE:
        if (!view_counts(&of->setup, row) || seen->status == PMK_UNAVAILABLE)
            return status_cell(of, row);
        return latest.kind == POINT_RATE ? words_amount(latest.rate, sum->unit, "/s", latest.status)
                                         : missing;
    case COLUMN_MEAN:
        if (!has_total)
            return missing;
        return words_amount((double)sum->numbers.value * sum->scale * PMK_NS_PER_SECOND /
                                (double)seen->counted_ns,
                            sum->unit, "/s", status);
    case COLUMN_PEAK:
        if (!has_total || (seen->peak == 0 && sum->numbers.value != 0))
            return missing;
        return words_amount(seen->peak, sum->unit, "/s",
                            seen->peak != 0 ? seen->peak_status : status);
    case COLUMN_RATIO:
        return ratio_cell(of, row);
    default:
        return status_cell(of, row);
    }
}

cell words_title(enum column which)
{
    cell title = word(PMK_OK, column_names[which]);
    for (char *letter = title.text; *letter != '\0'; letter++)
        *letter = (char)(*letter - 'a' + 'A');
    return title;
}

bool words_align_left(enum column which)
{
    return which == COLUMN_UNIT || which == COLUMN_STATUS || which == COLUMN_HISTORY;
}

/* Appends to a string from the heap, after the separator unless it is empty. */
static void append(char **text, const char *separator, const char *more)
{
    char *longer = format_string("%s%s%s", *text, **text != '\0' ? separator : "", more);
    free(*text);
    *text = longer;
}

char *words_place(const monitor *of)
{
    const target_scope *scope = &of->settings->target.scope;
    if (scope->pids != NULL)
        return format_string("linux, process %s", scope->pids);
    if (scope->cpus != NULL)
        return format_string("linux, CPU %s", scope->cpus);
    if (of->session.on->scheme->has_processes)
        return copy_string("linux, all CPUs");
    const pmk_context *context = of->session.on->context;
    if (context->chip == NULL)
        return copy_string(of->settings->target.target);
    return format_string("%s%s on %s", context->config.emulated ? "emulated " : "", context->chip,
                         of->settings->target.target);
}

const char *words_state(const monitor *of)
{
    static const char *const states[] = {
        [SOURCE_READY] = "connected",
        [SOURCE_READ] = "connected, read ok",
        [SOURCE_RESTARTED] = "state lost, counters programmed again",
        [SOURCE_WAITING] = "connected, read ok",
        [SOURCE_FAILED] = "read failed, retrying",
        [SOURCE_UNANSWERED] = "connected, read ok",
        [SOURCE_DISCONNECTED] = "disconnected, reconnecting",
        [SOURCE_STOPPED] = "cannot program the counters, retrying"};
    const source *link = monitor_link(of);
    if (!of->setup.enabled && monitor_trouble(of) == NULL)
        return "connected, unit disabled";
    return of->ended ? "the processes have ended" : states[link ? link->state : SOURCE_READY];
}

char *words_reading(const monitor *of)
{
    char *text = format_string("%" PRIu64 " read%s", of->reads, of->reads == 1 ? "" : "s");
    const record *latest = &of->latest;
    if (of->missed > 0)
        append(&text, ", ", marked(PMK_OK, "%" PRIu64 " missed", of->missed).text);
    if (of->losses > 0)
        append(&text, ", ", marked(PMK_OK, "%" PRIu64 " lost state", of->losses).text);
    if (of->firmware != NULL && firmware_restarts(of->firmware) > 0)
        append(&text, ", ",
               marked(PMK_OK, "firmware restarts: %u", firmware_restarts(of->firmware)).text);
    if (latest->halted_ns > 0) {
        cell halted = words_amount((double)latest->halted_ns, "ns", "", PMK_OK);
        double share = (double)latest->halted_ns / (double)latest->elapsed_ns;
        append(&text, ", ", marked(PMK_OK, "halted %s", halted.text).text);
        /* An update ends as its reading begins, so a slow reading can outlast it. */
        if (share <= 1)
            append(&text, " ", marked(PMK_OK, "(%.1f%%)", 100 * share).text);
    }
    return text;
}

char *words_metrics(const monitor *of)
{
    char *text = copy_string("");
    for (size_t index = 0; index < of->latest.metric_count; index++) {
        const metric *each = &of->latest.metrics[index];
        append(&text, "   ", each->name);
        append(&text, " ",
               each->status == PMK_UNAVAILABLE
                   ? missing.text
                   : words_amount(each->value, NULL, "", each->status).text);
    }
    return text;
}

static void add_remark(remarks *into, int status, const char *subject, const char *cause)
{
    if (cause == NULL || *cause == '\0')
        return;
    for (remark *each = into->items; each != PMK_END(into->items, into->count); each++) {
        if (strcmp(each->cause, cause) != 0)
            continue;
        size_t length = strlen(each->subjects);
        size_t added = strlen(subject);
        if (length < added || strcmp(each->subjects + length - added, subject) != 0)
            append(&each->subjects, ", ", subject);
        return;
    }
    into->items = reallocate(into->items, into->count + 1, sizeof *into->items);
    into->items[into->count++] = (remark){status, copy_string(subject), copy_string(cause)};
}

static void remark_on_firmware(const monitor *of, remarks *into)
{
    size_t record_count = of->firmware->records.count;
    const record *records = of->firmware->records.items;
    if (monitor_trouble(of) == NULL)
        add_remark(into, PMK_SUSPECT, "firmware", monitor_firmware_delay(of));
    for (const record *each = records; each != PMK_END(records, record_count); each++) {
        for (size_t index = 0; index < each->count_count; index++) {
            const count *seen = &each->counts[index];
            if (seen->numbers.reason != PMK_WHY(NO_PASS))
                add_remark(into, seen->numbers.status, each->name ? each->name : "firmware",
                           reason_sentence(count_reason(seen)));
        }
    }
}

static void remark_on_settings(const monitor *of, size_t row, remarks *into)
{
    const firmware_counters *running = &of->found.running;
    for (size_t index = 0; index < running->count; index++) {
        const firmware_counter *each = &running->items[index];
        if (strcmp(each->event, of->seen.rows[row].event) != 0)
            continue;
        char *text = each->settings ? format_string(FOREIGN_SETTINGS_FORMAT, each->settings) : NULL;
        add_remark(into, PMK_OK, words_event(of, row), text);
        free(text);
        if (each->is_narrow && !of->setup.counters[row].enabled)
            add_remark(into, PMK_OK, words_event(of, row),
                       "it is off, as so narrow a counter wraps between two reads: pmukit decode "
                       "--target shows its value");
    }
}

remarks words_remarks(const monitor *of)
{
    remarks made = {0};
    add_remark(&made, PMK_UNAVAILABLE, "target", monitor_trouble(of));
    for (size_t row = 0; row < of->setup.count; row++) {
        const counter_row *seen = &of->seen.rows[row];
        const char *name = seen->label != NULL ? seen->label : seen->event;
        remark_on_settings(of, row, &made);
        if (view_counts(&of->setup, row))
            add_remark(&made, seen->status, name, reason_sentence(seen->reason));
        if (seen->sum.numbers.samples > 0 || seen->status != PMK_UNAVAILABLE)
            add_remark(&made, seen->sum.numbers.status, name,
                       reason_sentence(count_reason(&seen->sum)));
        if (is_narrowed(seen))
            add_remark(&made, PMK_SUSPECT, seen->event,
                       "only user mode is counted (:u): pmukit doctor tells how to allow more");
    }
    for (size_t index = 0; index < of->latest.metric_count; index++) {
        const metric *each = &of->latest.metrics[index];
        if (each->status == PMK_UNAVAILABLE)
            add_remark(&made, each->status, each->name, reason_sentence(each->reason));
    }
    if (of->firmware != NULL)
        remark_on_firmware(of, &made);
    return made;
}

void remarks_free(remarks *gone)
{
    for (size_t index = 0; index < gone->count; index++) {
        free(gone->items[index].subjects);
        free(gone->items[index].cause);
    }
    free(gone->items);
}
