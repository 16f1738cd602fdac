#include "cli/top/accounts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/top/words.h"
#include "results/shares.h"

enum {
    WIDEST_NAME = 24,
    SHARE_WIDTH = 8,
    FIGURE_WIDTH = 10,
    LINE_SIZE = 2048,
    MOST_SHOWN_EVENTS = 32
};

/* Per event: the mean and highest of a pass, and the sum of all where there is room. */
typedef struct shape {
    size_t events, figures;
} shape;

static account_line *add_line(account_table *into, const char *scope, const char *name)
{
    into->lines = reallocate(into->lines, into->count + 1, sizeof *into->lines);
    into->lines[into->count] =
        (account_line){scope, name != NULL ? name : "", allocate(LINE_SIZE, 1), PMK_OK, false};
    return &into->lines[into->count++];
}

static void add_text(account_line *line, int width, const char *text)
{
    size_t length = strlen(line->figures);
    snprintf(line->figures + length, LINE_SIZE - length, " %*s", width - 1, text);
}

static void add_figure(account_line *line, uint64_t whole, double exact, int status)
{
    cell shown = words_whole(whole, status);
    if (strlen(shown.text) >= FIGURE_WIDTH || (exact < 100 && exact != (double)whole))
        shown = words_amount(exact, NULL, "", status);
    add_text(line, FIGURE_WIDTH, shown.text);
    line->status = status > line->status ? status : line->status;
}

static void add_headings(account_table *into, const record *first, shape fit)
{
    static const char *const titles[] = {"MEAN", "MAX", "TOTAL"};
    int span = (int)fit.figures * FIGURE_WIDTH;
    account_line *line = add_line(into, "FIRMWARE", NULL);
    line->is_heading = true;
    add_text(line, SHARE_WIDTH + FIGURE_WIDTH, "");
    for (size_t event = 0; event < fit.events; event++) {
        char name[3 * FIGURE_WIDTH];
        snprintf(name, (size_t)span, "%s", first->counts[event].event);
        add_text(line, span, name);
    }
    line = add_line(into, "SCOPE", "NAME");
    line->is_heading = true;
    add_text(line, SHARE_WIDTH, "SHARE");
    add_text(line, FIGURE_WIDTH, "PASSES");
    for (size_t index = 0; index < fit.events * fit.figures; index++)
        add_text(line, FIGURE_WIDTH, titles[index % fit.figures]);
    if (fit.events < first->count_count)
        add_text(line, 1, ">");
}

static bool has_scope(const record *each, const char *scope)
{
    return strcmp(each->scope, scope) == 0;
}

/* A task has a total and no passes. */
static void add_event(account_line *line, const count *event, bool is_task, size_t figures)
{
    const pmk_count *numbers = &event->numbers;
    bool counted = numbers->status != PMK_UNAVAILABLE && numbers->samples > 0;
    if (counted && !is_task) {
        uint64_t rest = numbers->value % numbers->samples;
        add_figure(line, numbers->value / numbers->samples + (rest >= numbers->samples - rest),
                   (double)numbers->value / (double)numbers->samples, numbers->status);
    } else {
        add_text(line, FIGURE_WIDTH, "-");
    }
    if (counted && !is_task && event->has_extremes)
        add_figure(line, numbers->max, (double)numbers->max, numbers->status);
    else
        add_text(line, FIGURE_WIDTH, "-");
    if (figures > 2 && counted)
        add_figure(line, numbers->value, (double)numbers->value, numbers->status);
    else if (figures > 2)
        add_text(line, FIGURE_WIDTH, "-");
}

/* Of the first event, in the total of the account's set. */
static void add_share(account_line *line, const record *account)
{
    double share = account->count_count > 0 ? count_share(account->counts) : NAN;
    if (isnan(share))
        add_text(line, SHARE_WIDTH, "-");
    else
        add_text(line, SHARE_WIDTH,
                 words_percent(100 * share, count_share_status(account->counts)).text);
}

static void add_account(account_table *into, const record *account, shape fit)
{
    account_line *line = add_line(into, account->scope, account->name);
    bool is_task = has_scope(account, "task");
    uint64_t passes = 0;
    for (size_t event = 0; event < account->count_count; event++) {
        const pmk_count *numbers = &account->counts[event].numbers;
        if (numbers->status != PMK_UNAVAILABLE && numbers->samples > passes)
            passes = numbers->samples;
    }
    add_share(line, account);
    if (is_task)
        add_text(line, FIGURE_WIDTH, "-");
    else
        add_figure(line, passes, (double)passes, PMK_OK);
    for (size_t event = 0; event < fit.events; event++)
        add_event(line, &account->counts[event], is_task, fit.figures);
}

static void add_load(account_table *into, const record *load)
{
    account_line *line = add_line(into, "load", load->name);
    /* Its one count, the busy time, carries the status. */
    int status = line->status = load->count_count > 0 ? load->counts->numbers.status : PMK_OK;
    snprintf(
        line->figures, LINE_SIZE, " %7s   mean %s, lowest %s, highest %s",
        words_percent(load->load.last, status).text, words_percent(load->load.mean, status).text,
        words_percent(load->load.min, status).text, words_percent(load->load.max, status).text);
}

static bool has_same_events(const record *one, const record *other)
{
    bool same = one->count_count == other->count_count;
    for (size_t index = 0; same && index < one->count_count; index++)
        same = strcmp(one->counts[index].event, other->counts[index].event) == 0;
    return same;
}

static shape shape_for(const record *account, int width)
{
    size_t room = width > FIGURE_WIDTH + 2 ? (size_t)(width - 2) / FIGURE_WIDTH - 1 : 0;
    size_t events =
        account->count_count < MOST_SHOWN_EVENTS ? account->count_count : MOST_SHOWN_EVENTS;
    if (3 * events <= room)
        return (shape){events, 3};
    return (shape){2 * events <= room ? events : room / 2, 2};
}

account_table accounts_of(const monitor *of, int width)
{
    account_table made = {.name_width = sizeof "NAME"};
    size_t record_count = of->firmware ? of->firmware->records.count : 0;
    const record *records = of->firmware ? of->firmware->records.items : NULL;
    const record *heading = NULL;
    for (size_t index = 0; index < record_count; index++) {
        size_t length = records[index].name != NULL ? strlen(records[index].name) : 0;
        if (length > (size_t)made.name_width)
            made.name_width = length < WIDEST_NAME ? (int)length : WIDEST_NAME;
    }
    for (size_t index = 0; index < record_count; index++) {
        const record *each = &records[index];
        shape fit = shape_for(each, width - ACCOUNT_SCOPE_WIDTH - made.name_width - SHARE_WIDTH);
        if (!has_scope(each, "region") && !has_scope(each, "task") && !has_scope(each, "interrupt"))
            continue;
        if (heading == NULL || !has_same_events(heading, each))
            add_headings(&made, heading = each, fit);
        add_account(&made, each, fit);
    }
    for (size_t index = 0; index < record_count; index++) {
        if (records[index].has_load)
            add_load(&made, &records[index]);
    }
    return made;
}

void accounts_free(account_table *gone)
{
    for (size_t index = 0; index < gone->count; index++)
        free(gone->lines[index].figures);
    free(gone->lines);
}
