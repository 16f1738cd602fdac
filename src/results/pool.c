#include "results/pool.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "results/losses.h"
#include "results/reader.h"

/* A count that is scaled up from part of the time may fall a little from report to report. */
static bool has_begun_again(const count *before, const count *now)
{
    const pmk_count *old = &before->numbers;
    const pmk_count *new = &now->numbers;
    bool numbered = before->sequence != 0 && now->sequence != 0;
    if (numbered && (now->sequence == 1 || now->sequence <= before->sequence))
        return now->sequence == 1 || now->sequence < before->sequence;
    if (!count_has_value(before))
        return false;
    if (!count_has_value(now))
        return new->reason == PMK_WHY(NO_PASS) || new->status != PMK_UNAVAILABLE;
    if (new->samples < old->samples)
        return true;
    if (old->status == PMK_ESTIMATED || new->status == PMK_ESTIMATED ||
        (numbered && new->status != PMK_OK))
        return false;
    return new->value < old->value || now->watch.overruns < before->watch.overruns ||
           (before->has_extremes && now->has_extremes && old->samples > 1 &&
            (new->max < old->max || new->min > old->min)) ||
           (now->whole != 0 && now->whole < before->whole && now->whole_status != PMK_ESTIMATED);
}

static bool has_restarted(const record *known, const record *next)
{
    bool *taken = allocate(known->count_count, sizeof *taken);
    bool restarted = record_is_series(next) && next->elapsed_ns < known->elapsed_ns;
    /* The busy time of a load is worked out from its mean, so only the clock tells there. */
    for (size_t index = 0; !record_is_series(next) && index < next->count_count; index++) {
        const count *before = record_match_count(known, &next->counts[index], index, taken);
        restarted |= before != NULL && has_begun_again(before, &next->counts[index]);
    }
    free(taken);
    return restarted;
}

static bool is_summed(const pool *self, const record *of)
{
    return self->for_comparing && !of->cumulative && strcmp(of->scope, "interval") == 0;
}

/* Each run's time starts at 0, and each later interval where the one before it ended. */
static bool starts_a_run(const record *known, const record *next)
{
    return next->time_ns != 0 && known->time_ns != 0 &&
           (next->time_ns <= known->time_ns ||
            next->time_ns - known->time_ns / 2 < next->elapsed_ns);
}

static void make_one_sample(count *of, uint64_t value)
{
    of->numbers.value = of->numbers.min = of->numbers.max = value;
    of->numbers.samples = 1;
    of->squares = 0;
}

static void sum_intervals(record *run)
{
    for (count *each = run->counts; each != PMK_END(run->counts, run->count_count); each++) {
        each->peak = each->numbers.max;
        if (count_has_value(each))
            make_one_sample(each, each->numbers.value);
    }
    run->runs = 0;
}

static void keep_longest_boot(record *of)
{
    bool has_passes = record_is_code(of) && strcmp(of->scope, "task") != 0;
    for (size_t index = 0; !has_passes && index < of->count_count; index++) {
        count *each = &of->counts[index];
        if (count_has_value(each) && each->has_extremes &&
            each->numbers.samples - 1 <= of->restarts)
            make_one_sample(each, each->numbers.max);
    }
}

static void add_to_earlier(history *past, record *ended)
{
    if (past->earlier != NULL) {
        record_add_samples(past->earlier, ended);
        record_free(ended);
        return;
    }
    past->earlier = allocate(1, sizeof *past->earlier);
    *past->earlier = *ended;
}

/* Only the events of `next` end, since another set's may go on under the same name. */
static void end_boot(record *known, history *past, const record *next)
{
    bool *taken = allocate(known->count_count, sizeof *taken);
    record ended = record_copy_heading(known);
    size_t left = 0;
    for (size_t index = 0; index < next->count_count; index++)
        record_match_count(known, &next->counts[index], index, taken);
    ended.counts = allocate(known->count_count, sizeof *ended.counts);
    for (size_t index = 0; index < known->count_count; index++)
        *(taken[index] ? &ended.counts[ended.count_count++] : &known->counts[left++]) =
            known->counts[index];
    known->count_count = left;
    known->has_load = false;
    past->restarts++;
    past->ended_sequence = known->sequence;
    past->ended_line = known->line;
    past->ended_file = known->file;
    add_to_earlier(past, &ended);
    free(taken);
}

static void say_restart(pool *self, const record *at, const char *what)
{
    /* Once for each report, and not for each of its records. */
    if (self->restart_report == self->damage.report + 1)
        return;
    self->restart_report = self->damage.report + 1;
    char *text = format_string("%s:%llu: %s; the passes before and after it all count",
                               at->file != NULL ? at->file : "the input",
                               (unsigned long long)at->line, what);
    if (self->warnings.count < MOST_WARNINGS)
        note("warning: %s", text);
    warnings_add(&self->warnings, text);
}

static void add_again(pool *to, size_t index, record *added)
{
    record *known = &to->records[index];
    history *past = &to->histories[index];
    bool restarted = known->cumulative && added->cumulative && has_restarted(known, added);
    damage_note_record(&to->damage, &past->mark, added, restarted);
    if (restarted) {
        say_restart(to, added,
                    known->file == added->file
                        ? "the counts begin again here, after a restart or pmk_reset()"
                        : "the counts begin again here, and no build label sets them apart from "
                          "the earlier file's (pmukit diff compares two builds)");
        losses_check_boot(to, index, added);
        end_boot(known, past, added);
    }
    if (is_summed(to, known) && is_summed(to, added) && starts_a_run(known, added)) {
        sum_intervals(known);
        add_to_earlier(past, known);
        *known = *added;
        *added = (record){0};
        return;
    }
    if (is_summed(to, known) && is_summed(to, added))
        losses_check_series(to, known, added);
    (added->cumulative ? record_replace_counts : record_add_samples)(known, added);
    known->cumulative = added->cumulative;
    known->sequence = added->sequence;
    known->file = added->file;
    known->line = added->line;
}

static int check_size(const pool *self, const record *grown, const record *earlier,
                      pmk_problem *problem)
{
    if (grown->count_count > LONGEST_LIST || grown->metric_count > LONGEST_LIST ||
        (earlier != NULL &&
         earlier->count_count + earlier->metric_count > (size_t)2 * LONGEST_LIST))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s %s has more than 4,096 events or metrics; split the input",
                        grown->scope, grown->name != NULL ? grown->name : "");
    if (self->count > MOST_POOLED_NAMES || self->figures > MOST_POOLED_FIGURES)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the input has more than %s; split it, or list it with report --each, "
                        "which has no such limit",
                        self->count > MOST_POOLED_NAMES ? "100,000 different names"
                                                        : "400,000 different counts and metrics");
    return 0;
}

bool pool_outranks_row(pool *self, const record *row)
{
    size_t index = names_index_find(&self->index, record_key(row, true, &self->key));
    return index < self->count && self->records[index].cumulative;
}

int pool_add(pool *to, record *added, pmk_problem *problem)
{
    if (record_is_of_ring(added)) {
        to->passed_over_ring = true;
        return 0;
    }
    if (added->trace != NULL && pool_outranks_row(to, added))
        return 0;
    size_t index = names_index_add(&to->index, record_key(added, true, &to->key));
    record_time_counts(added);
    if (added->restarts > 0)
        say_restart(to, added, "this record spans a restart");
    if (index < to->count) {
        to->figures -= to->records[index].count_count + to->records[index].metric_count;
        losses_note_length(&to->histories[index], added);
        add_again(to, index, added);
    } else {
        to->records = room_for_next(to->records, index, sizeof *to->records);
        to->histories = room_for_next(to->histories, index, sizeof *to->histories);
        to->histories[index] = (history){0};
        losses_note_length(&to->histories[index], added);
        damage_note_record(&to->damage, &to->histories[index].mark, added, false);
        to->records[to->count++] = *added;
        *added = (record){0};
        losses_check_new_name(to, index);
    }
    to->histories[index].added++;
    to->figures += to->records[index].count_count + to->records[index].metric_count;
    return check_size(to, &to->records[index], to->histories[index].earlier, problem);
}

void pool_add_damage(pool *to, const damage *found)
{
    damage_add(&to->damage, found);
    to->damage_read = to->damage.count;
    if (to->warnings.count <= MOST_WARNINGS)
        warnings_add(&to->warnings, damage_sentence(found));
}

static void add_earlier(pool *self, record *known, history *past)
{
    if (is_summed(self, known))
        sum_intervals(known);
    if (past->earlier != NULL) {
        record_add_samples(past->earlier, known);
        past->earlier->file = known->file;
        record_free(known);
        *known = *past->earlier;
        known->restarts += past->restarts;
        free(past->earlier);
        past->earlier = NULL;
    }
    if (self->for_comparing && known->restarts > 0)
        keep_longest_boot(known);
}

/* Which thread has which number depends on a race, so threads are shown together. */
static void join_threads(pool *self)
{
    size_t length = self->count;
    names_index_free(&self->index);
    self->count = 0;
    for (size_t from = 0; from < length; from++) {
        record each = self->records[from];
        each.thread = each.sequence = 0;
        size_t index = names_index_add(&self->index, record_key(&each, true, &self->key));
        if (index == self->count) {
            self->histories[self->count] = self->histories[from];
            self->records[self->count++] = each;
            continue;
        }
        record_add_samples(&self->records[index], &each);
        record_free(&each);
        if (self->histories[index].mark.hidden_by == 0)
            self->histories[index].mark = self->histories[from].mark;
    }
}

void pool_finish(pool *self, const pool *other)
{
    names_index labels = {0};
    losses_check_end(self);
    for (size_t index = 0; self->damage.count > 0 && index < self->count; index++)
        names_index_add(&labels, damage_label(&self->records[index], &self->key));
    for (size_t index = 0; self->damage.count > 0 && other != NULL && index < other->count; index++)
        names_index_add(&labels, damage_label(&other->records[index], &self->key));
    damage_trust_labels(&self->damage, &labels);
    names_index_free(&labels);
    for (size_t index = 0; index < self->count; index++) {
        add_earlier(self, &self->records[index], &self->histories[index]);
        damage_judge_record(&self->damage, &self->histories[index].mark, &self->records[index]);
    }
    join_threads(self);
}

const char *pool_hidden_by(const pool *self, const record *of, bool lacks)
{
    if (lacks)
        return damage_hiding_name(&self->damage, of);
    assert(of >= self->records && of < self->records + self->count);
    return damage_place(&self->damage, &self->histories[of - self->records].mark);
}

void pool_free(pool *gone)
{
    for (size_t index = 0; index < gone->count; index++) {
        record_free(&gone->records[index]);
        if (gone->histories[index].earlier != NULL)
            record_free(gone->histories[index].earlier);
        free(gone->histories[index].earlier);
    }
    free(gone->records);
    free(gone->histories);
    names_index_free(&gone->index);
    buffer_free(&gone->key);
    damage_log_free(&gone->damage);
    warnings_free(&gone->warnings);
}
