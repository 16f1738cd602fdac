/* A set's results as a table for people. */
#include "core/report.h"
#include "core/watch.h"

enum {
    LABEL_WIDTH = 24,
    NUMBER_WIDTH = 14
};

static void pad(pmk_writer *writer, size_t used, size_t width)
{
    do
        pmk_write_char(writer, ' ');
    while (++used < width);
}

static void write_cell(pmk_writer *writer, const char *text)
{
    pad(writer, pmk_text_of(text).length, NUMBER_WIDTH);
    pmk_write_string(writer, text);
}

/* The quotient, with one decimal unless it is whole. */
static void write_number(pmk_writer *writer, uint64_t value, uint64_t divisor)
{
    char text[24];
    pmk_buffer buffer;
    uint64_t rest;
    pmk_writer *digits = pmk_buffer_start(&buffer, text, sizeof text);
    uint64_t whole = pmk_divide(value, divisor, &rest);
    bool exact = rest == 0;
    uint64_t tenths = pmk_divide(rest * 10 + divisor / 2, divisor, &rest);
    pmk_write_digits(digits, whole + (tenths == 10), 10);
    if (!exact) {
        pmk_write_char(digits, '.');
        pmk_write_digits(digits, tenths == 10 ? 0 : tenths, 10);
    }
    write_cell(writer, text);
}

static void write_fact(pmk_writer *writer, const char *before, uint64_t value)
{
    pmk_write_string(writer, before);
    pmk_write_digits(writer, value, 10);
}

static void write_watch(pmk_writer *writer, pmk_region *region)
{
    const pmk_watch_state *watch = pmk_watch_of(region);
    write_fact(writer, "    p50 ", pmk_watch_percentile(watch, 500));
    write_fact(writer, ", p99 ", pmk_watch_percentile(watch, 990));
    if (watch->watcher.options.budget != 0) {
        write_fact(writer, ", budget ", watch->watcher.options.budget);
        write_fact(writer, ", overruns ", pmk_watch_figure(&watch->overruns));
    }
    pmk_write_char(writer, '\n');
}

static void write_row(pmk_writer *writer, pmk_set *set, pmk_region *account, size_t event)
{
    char id[PMK_REPORT_ID_SIZE];
    pmk_text label = pmk_report_label(&set->slots[event], id);
#if PMK_HOSTED
    if (set->slots[event].modes_unwritten && id[0] != '\0')
        label = pmk_text_of(id);
#endif
    pmk_count count;
    pmk_report_count(set, account, event, &count);
    bool counted = count.status != PMK_UNAVAILABLE;
    bool watched = counted && account != NULL && account->watcher != NULL;
    pmk_write_string(writer, "  ");
    pmk_write_bytes(writer, label.at, label.length);
    pad(writer, label.length + 2, LABEL_WIDTH);
    if (counted)
        write_number(writer, count.value, count.samples);
    if (counted && account != NULL && account->kind != PMK_ACCOUNT_TASK) {
        write_number(writer, count.min, 1);
        write_number(writer, count.max, 1);
        write_number(writer, count.samples, 1);
    }
    if (watched)
        write_number(writer, pmk_watch_figure(&pmk_watch_of(account)->worst[event]), 1);
    if (count.dropped != 0)
        write_fact(writer, "  dropped ", count.dropped);
    if (count.status != PMK_OK) {
        pmk_write_string(writer, "  ");
        pmk_write_string(writer, pmk_status_name(count.status));
        pmk_write_string(writer, ": ");
        pmk_write_string(writer, pmk_strerror(count.reason));
    }
    pmk_write_char(writer, '\n');
    if (watched && event == account->watcher->options.event)
        write_watch(writer, account);
}

static void write_section(pmk_writer *writer, pmk_set *set, pmk_region *account, const char *scope,
                          const char *name)
{
    size_t line_start = writer->written;
    if (account != NULL) {
        pmk_write_string(writer, scope);
        pmk_write_char(writer, ' ');
    }
    pmk_write_string(writer, name);
    if (account != NULL && account->kind != PMK_ACCOUNT_TASK) {
        pad(writer, writer->written - line_start, LABEL_WIDTH);
        write_cell(writer, "mean");
        write_cell(writer, "lowest");
        write_cell(writer, "highest");
        write_cell(writer, "passes");
        if (account->watcher != NULL)
            write_cell(writer, "worst pass");
    }
    pmk_write_char(writer, '\n');
    for (size_t event = 0; event < set->count; event++)
        write_row(writer, set, account, event);
}

int pmk_report(pmk_set *set, pmk_write write, void *user)
{
    return pmk_report_parts(set, write, user, write_section, false);
}
