/* A set's results as a table for people. */
#include "core/load_history.h"
#include "core/names.h"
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
    pad(writer, pmk_length_of(text), NUMBER_WIDTH);
    pmk_write_string(writer, text);
}

/* A cell of `whole`, and of `tenths` unless that is negative. */
static void write_decimal(pmk_writer *writer, uint64_t whole, int tenths, const char *unit)
{
    size_t length = (tenths >= 0 ? 3 : 1) + pmk_length_of(unit);
    for (uint64_t power = 10; power <= whole && length < NUMBER_WIDTH; power *= 10)
        length++;
    pad(writer, length, NUMBER_WIDTH);
    pmk_write_digits(writer, whole, 10);
    if (tenths >= 0) {
        pmk_write_char(writer, '.');
        pmk_write_char(writer, (char)('0' + tenths));
    }
    pmk_write_string(writer, unit);
}

static void write_number(pmk_writer *writer, uint64_t value)
{
    write_decimal(writer, value, -1, "");
}

/* Divides in place, and returns the quotient's tenths, or -1 if it is whole. */
static PMK_NOINLINE int divide(uint64_t *value, uint64_t divisor)
{
    uint64_t rest;
    *value = pmk_divide(*value, divisor, &rest);
    if (rest == 0)
        return -1;
    int tenths = (int)pmk_divide(rest * 10 + divisor / 2, divisor, &rest);
    *value += tenths == 10;
    return tenths == 10 ? 0 : tenths;
}

static void write_fact(pmk_writer *writer, const char *before, uint64_t value)
{
    pmk_write_string(writer, before);
    pmk_write_digits(writer, value, 10);
}

/* Writes a row's last words: whatever is wrong with its count. */
static void end_row(pmk_writer *writer, const pmk_count *count)
{
    if (count->dropped != 0)
        write_fact(writer, "  dropped ", count->dropped);
    if (count->status != PMK_OK) {
        pmk_write_string(writer, "  ");
        pmk_write_string(writer, pmk_status_name(count->status));
        pmk_write_string(writer, ": ");
        pmk_write_string(writer, pmk_sentence_of(count->reason));
    }
    pmk_write_char(writer, '\n');
}

static void write_label(pmk_writer *writer, const pmk_set *set, size_t event)
{
    pmk_write_string(writer, "  ");
#if PMK_HOSTED
    const pmk_slot *slot = &set->slots[event];
    if (slot->modes_unwritten && pmk_slot_label(slot).at != slot->label) {
        pmk_report_label(writer, set, event);
        pmk_write_modes(writer, slot->request.modes);
        return;
    }
    if (slot->modes_unwritten) {
        pmk_write_event_id(writer, slot);
        return;
    }
#endif
    pmk_report_label(writer, set, event);
}

static void write_spread(pmk_writer *writer, const pmk_count *count)
{
    write_number(writer, count->min);
    write_number(writer, count->max);
    write_number(writer, count->samples);
}

/* Puts it in the count's value, and returns whether the event has that figure. */
static PMK_NOINLINE bool find_figure(pmk_reporter *reporter, size_t event, unsigned figure)
{
    const pmk_region *region = reporter->account;
    unsigned position = figure == PMK_FIGURE_WORST ? 0 : figure - 1;
    return region->has.watcher->next_figure(region, event, &position, &reporter->at.count.value) ==
           figure;
}

/* The worst pass ends the row, and the watched event's other figures make a line below it. */
static void end_watched_row(pmk_reporter *reporter, size_t event)
{
    static const uint8_t figures[] = {PMK_FIGURE_P50, PMK_FIGURE_P99, PMK_FIGURE_BUDGET,
                                      PMK_FIGURE_OVERRUNS};
    pmk_writer *writer = &reporter->writer;
    const pmk_count *count = &reporter->at.count;
    unsigned shown = 0;
    (void)find_figure(reporter, event, PMK_FIGURE_WORST);
    write_number(writer, count->value);
    end_row(writer, count);
    for (; shown < sizeof figures && find_figure(reporter, event, figures[shown]); shown++)
        write_fact(writer, pmk_nth_string("    p50 \0, p99 \0, budget \0, overruns ", shown),
                   count->value);
    if (shown != 0)
        pmk_write_char(writer, '\n');
}

/* The totals, or a region. */
static void write_events(pmk_reporter *reporter)
{
    pmk_writer *writer = &reporter->writer;
    pmk_count *count = &reporter->at.count;
    pmk_write_char(writer, '\n');
    for (size_t event = 0; event < reporter->set->count; event++) {
        size_t line_start = writer->written;
        pmk_report_count(reporter, event);
        bool counted = count->status != PMK_UNAVAILABLE;
        write_label(writer, reporter->set, event);
        pad(writer, writer->written - line_start, LABEL_WIDTH);
        if (counted) {
            int tenths = divide(&count->value, count->samples);
            write_decimal(writer, count->value, tenths, "");
        }
        if (counted && reporter->account != NULL)
            write_spread(writer, count);
        if (counted && pmk_is_watched(reporter->account))
            end_watched_row(reporter, event);
        else
            end_row(writer, count);
    }
}

static void write_name(pmk_writer *writer, const char *indent, const pmk_region *account)
{
    size_t line_start = writer->written;
    pmk_write_string(writer, indent);
    pmk_write_string(writer, pmk_scope_of(account));
    pmk_write_char(writer, ' ');
    pmk_write_string(writer, account->name);
    pad(writer, writer->written - line_start, LABEL_WIDTH);
}

static void write_region(pmk_reporter *reporter)
{
    pmk_writer *writer = &reporter->writer;
    write_name(writer, "", reporter->account);
    write_cell(writer, "mean");
    write_cell(writer, "lowest");
    write_cell(writer, "highest");
    write_cell(writer, "passes");
    if (pmk_is_watched(reporter->account))
        write_cell(writer, "worst pass");
    write_events(reporter);
}

static void write_task(pmk_reporter *reporter, pmk_region *account, size_t event)
{
    pmk_writer *writer = &reporter->writer;
    pmk_count *count = &reporter->at.count;
    uint64_t whole;
    reporter->account = account;
    do {
        pmk_report_count(reporter, 0);
        pmk_report_count(reporter, event);
        whole = pmk_frozen_total(reporter->set, event);
    } while (reporter->set->reader != count);
    write_name(writer, "    ", account);
    if (count->status != PMK_UNAVAILABLE) {
        write_number(writer, count->value);
        count->value = pmk_load_share(count->value, whole);
        int tenths = divide(&count->value, PMK_LOAD_FULL / 100);
        write_decimal(writer, count->value, tenths >= 0 ? tenths : 0, "%");
        if (account->kind == PMK_ACCOUNT_INTERRUPT)
            write_spread(writer, count);
    }
    end_row(writer, count);
}

/* One table, in which each event's shares add up to the whole. */
static PMK_NOINLINE void write_tasks(pmk_reporter *reporter)
{
    pmk_writer *writer = &reporter->writer;
    pmk_set *set = reporter->set;
    pmk_write_string(writer, "tasks and interrupts    ");
    write_cell(writer, "count");
    write_cell(writer, "share");
    write_cell(writer, "lowest");
    write_cell(writer, "highest");
    write_cell(writer, "runs");
    pmk_write_char(writer, '\n');
    for (size_t event = 0; event < set->count; event++) {
        if (PMK_DEAD(set, event) != 0)
            continue; /* the totals have said why */
        write_label(writer, set, event);
        pmk_write_char(writer, '\n');
        for (pmk_region *account = set->accounts; account != NULL; account = account->next) {
            if (!pmk_is_region(account))
                write_task(reporter, account, event);
        }
    }
}

#if PMK_HOSTED
static void write_notes(pmk_writer *writer, const pmk_set *set)
{
    for (size_t event = 0; event < set->count; event++) {
        const char *note = pmk_slot_note(&set->slots[event]);
        if (note == NULL)
            continue;
        pmk_write_string(writer, "pmukit: ");
        pmk_report_label(writer, set, event);
        pmk_write_string(writer, ": ");
        pmk_write_string(writer, note);
        pmk_write_char(writer, '\n');
    }
}
#endif

int pmk_report(pmk_set *set, pmk_write write, void *user)
{
    pmk_reporter reporter;
    int error = pmk_report_begin(&reporter, set, write, user);
    if (error != 0)
        return error;
    pmk_write_string(&reporter.writer, "total");
    write_events(&reporter);
    for (pmk_region *account = set->accounts; account != NULL; account = account->next) {
        reporter.account = account;
        if (pmk_is_region(account))
            write_region(&reporter);
    }
    if (set->has_tasks)
        write_tasks(&reporter);
#if PMK_HOSTED
    write_notes(&reporter.writer, set);
#endif
    return pmk_report_end(&reporter, false);
}
