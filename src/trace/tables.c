#include "trace/tables.h"

#include <math.h>
#include <stdlib.h>

#include "results/figures.h"
#include "trace/words.h"
#include "util/names_index.h"

double period_jitter(const account_figures *of)
{
    return sqrt(fmax(of->period.squares, 0) / (double)(of->period.count - 1));
}

char *trace_table_title(const trace_table *which, const timeline *of)
{
    if (!which->is_in_time)
        return copy_string(which->title);
    return format_string("%s, in %s", which->title, of->of->events[of->clock].name);
}

static void add_account(table *to, const timeline *in, size_t account)
{
    table_add_row(to);
    table_print(to, 0, "%s %s", account_kind_name(timeline_kind(in, account)),
                timeline_name(in, account));
}

static void set_whole(table *in, size_t column, uint64_t value)
{
    table_set(in, column, figure_whole(value).text);
}

/* A row for each region and cause. */
static void fill_overruns(table *made, const findings *of)
{
    static const table_column columns[] = {{"name", false}, {"overruns", true}, {"cause", false}};
    struct group {
        const finding *first;
        uint64_t count;
    } *groups = NULL;
    names_index keys = {0};
    table_start(made, columns, PMK_LENGTH(columns));
    for (size_t index = 0; of->overruns > 1 && index < of->overruns; index++) {
        const finding *each = &of->items[index];
        char key[32];
        size_t known = keys.count;
        snprintf(key, sizeof key, "%u %u", (unsigned)of->in->slices[each->slice].account,
                 (unsigned)each->causes);
        size_t group = names_index_add(&keys, key);
        if (group == known || groups == NULL) {
            groups = room_for_next(groups, known, sizeof *groups);
            groups[group] = (struct group){each, 0};
        }
        groups[group].count++;
    }
    for (size_t group = 0; groups != NULL && group < keys.count; group++) {
        char *cause = finding_cause(of, groups[group].first, NULL);
        add_account(made, of->in, of->in->slices[groups[group].first->slice].account);
        set_whole(made, 1, groups[group].count);
        table_set(made, 2, cause);
        free(cause);
    }
    names_index_free(&keys);
    free(groups);
}

static void fill_periods(table *made, const findings *of)
{
    static const table_column columns[] = {{"name", false},    {"passes", true},  {"mean", true},
                                           {"highest", true},  {"period", true},  {"jitter", true},
                                           {"shortest", true}, {"longest", true}, {"rate", true}};
    const timeline *in = of->in;
    table_start(made, columns, PMK_LENGTH(columns));
    for (size_t account = 0; account < in->of->account_count; account++) {
        const account_figures *each = &in->accounts[account];
        const event_figures *time = &each->events[in->clock];
        if (timeline_kind(in, account) == PMK_ACCOUNT_TASK ||
            each->samples + each->period.count == 0)
            continue;
        add_account(made, in, account);
        set_whole(made, 1, each->samples);
        if (each->samples > 0) {
            set_whole(made, 2, (time->sum + each->samples / 2) / each->samples);
            set_whole(made, 3, time->highest);
        }
        if (each->period.count == 0)
            continue;
        table_set(made, 4, figure_fixed(each->period.mean, 0).text);
        if (each->period.count > 1)
            table_set(made, 5, figure_fixed(period_jitter(each), 1).text);
        set_whole(made, 6, each->period.shortest);
        set_whole(made, 7, each->period.longest);
        if (timeline_tick(in) * each->period.mean > 0)
            table_print(made, 8, "%s Hz",
                        figure_real(1e9 / (timeline_tick(in) * each->period.mean)).text);
    }
}

static void fill_lanes(table *made, const findings *of)
{
    static const table_column columns[] = {{"name", false}, {"ran", true}, {"share", true}};
    const timeline *in = of->in;
    table_start(made, columns, PMK_LENGTH(columns));
    for (size_t account = 0; account < in->of->account_count; account++) {
        uint64_t time = in->accounts[account].time;
        if (time == 0 || time == in->covered)
            continue;
        add_account(made, in, account);
        set_whole(made, 1, time);
        table_print(made, 2, "%s%%", figure_percent(100 * (double)time / (double)in->covered).text);
    }
}

const trace_table overruns_table = {"Overruns by cause", false, fill_overruns};
const trace_table periods_table = {"Passes and periods", true, fill_periods};
const trace_table lanes_table = {"Tasks and interrupts", true, fill_lanes};
