#include "results/losses.h"

#include "results/merge.h"
#include "results/shares.h"

static void warn_of_damage(pool *self, const damage *found)
{
    size_t known = self->warnings.count;
    if (known <= MOST_WARNINGS)
        warnings_add(&self->warnings, damage_sentence(found));
    if (self->warnings.count > known)
        note("%s", self->warnings.texts[known]);
}

static damage incomplete_report(const char *file, uint64_t line)
{
    return (damage){file, line, "the report that starts here lacks some of its records", NULL};
}

static void add_loss(pool *self, size_t index, const char *file, uint64_t line)
{
    damage lost = incomplete_report(file, line);
    lost.label = damage_label(&self->records[index], &self->key);
    damage_add_loss(&self->damage, &lost, &self->histories[index].mark);
    warn_of_damage(self, &lost);
}

/* Where the total is whose numbered reports hold the account; or the pool's count. Two sets share
 * one name for their totals, and threads swap their numbers, so neither can be followed. */
static size_t find_own_total(pool *self, const record *account)
{
    if (account->sequence == 0 || account->thread != 0 || !record_has_share(account))
        return self->count;
    size_t index = names_index_find(&self->index, total_key(account, &self->key));
    if (index >= self->count)
        return self->count;
    const record *total = &self->records[index];
    bool is_own = total->sequence != 0 && total->file == account->file &&
                  total->count_count == account->count_count;
    return is_own ? index : self->count;
}

/* Whether the last report of a boot lacks the account. A short boot may not have added it yet. */
static bool is_missed(const record *account, const history *past, uint64_t boot, uint32_t sequence)
{
    return boot == past->boot ? sequence > account->sequence
                              : boot > past->boot && sequence >= past->first_sequence;
}

void losses_check_new_name(pool *self, size_t index)
{
    const record *account = &self->records[index];
    history *past = &self->histories[index];
    size_t total = find_own_total(self, account);
    past->first_sequence = account->sequence;
    if (total == self->count)
        return;
    const history *whole = &self->histories[total];
    past->boot = whole->restarts;
    if (whole->ended_file == account->file && whole->ended_sequence >= account->sequence)
        past->missed_line = whole->ended_line;
}

void losses_check_boot(pool *self, size_t index, const record *next)
{
    const record *account = &self->records[index];
    history *past = &self->histories[index];
    size_t total = find_own_total(self, next);
    const history *whole = self->histories + total;
    uint64_t boot = total < self->count ? whole->restarts : 0;
    if (boot > 0 && account->file == next->file && past->mark.hidden_by == 0) {
        if (is_missed(account, past, boot - 1, whole->ended_sequence))
            add_loss(self, index, next->file, whole->ended_line);
        else if (boot - 1 == past->boot && whole->ended_sequence < account->sequence &&
                 whole->mark.hidden_by == 0)
            add_loss(self, total, account->file, account->line);
    }
    past->boot = boot > past->boot ? boot : past->boot + 1;
}

/* Intervals follow each other without a gap. One that counting was switched off in is short, but
 * ends on time. */
void losses_check_series(pool *self, const record *run, const record *next)
{
    if (run->time_ns == 0 || next->time_ns == 0 || next->elapsed_ns == 0)
        return;
    double usual = (double)run->time_ns / (double)record_runs(run);
    double step = (double)(next->time_ns - run->time_ns);
    if (step <= 1.5 * usual || step - (double)next->elapsed_ns <= usual / 2 ||
        self->damage_read > 0)
        return;
    damage gap = {next->file, next->line, "intervals are missing before this one", NULL};
    damage_add(&self->damage, &gap);
    warn_of_damage(self, &gap);
}

/* A log can also end, or lose a line, between two records. The report's number shows that. */
static void compare_with_total(pool *self, record *account, const history *past)
{
    size_t index = names_index_find(&self->index, total_key(account, &self->key));
    if (index == self->count || account->count_count == 0)
        return;
    const record *total = &self->records[index];
    const count *whole = record_match_count(total, account->counts, 0, NULL);
    if (self->damage.count == 0 && self->histories[index].added == past->added)
        record_take_wholes(account, total);
    if (whole == NULL || account->counts->sequence == 0 ||
        whole->sequence <= account->counts->sequence || past->mark.seen < self->damage.count ||
        self->histories[index].restarts != past->restarts)
        return;
    damage cut = incomplete_report(total->file, total->line);
    damage_add(&self->damage, &cut);
    warn_of_damage(self, &cut);
}

/* The same where the last boot lacks the account altogether, or it is the total that was lost. */
static void check_last_boot(pool *self, size_t index)
{
    const record *account = &self->records[index];
    const history *past = &self->histories[index];
    size_t at = find_own_total(self, account);
    if (at == self->count)
        return;
    const record *total = &self->records[at];
    const history *whole = &self->histories[at];
    /* In a sorted log, the earlier boot's record was only late. */
    if (past->missed_line != 0 && past->restarts < whole->restarts && past->mark.hidden_by == 0)
        add_loss(self, index, total->file, past->missed_line);
    if (whole->restarts > past->boot) {
        if (past->mark.seen >= self->damage_read &&
            is_missed(account, past, whole->restarts, total->sequence))
            add_loss(self, index, total->file, total->line);
    } else if (whole->mark.seen >= self->damage_read && whole->mark.hidden_by == 0 &&
               (whole->restarts < past->restarts ||
                (whole->restarts == past->boot && total->sequence < account->sequence))) {
        add_loss(self, at, account->file, account->line);
    }
}

void losses_note_length(history *past, const record *total)
{
    if (total->records <= past->most_records || !record_is_total(total))
        return;
    past->most_records = total->records;
    past->longest_file = total->file;
    past->longest_line = total->line;
}

/* A name that never came at all shows only in the number of records that a total gives. Each
 * damaged record may have been one such name, and has been counted already. */
static void check_lengths(pool *self)
{
    for (size_t index = 0; index < self->count; index++) {
        const record *account = &self->records[index];
        if (!record_has_share(account))
            continue;
        size_t total = names_index_find(&self->index, total_key(account, &self->key));
        if (total < self->count)
            self->histories[total].accounts++;
    }
    for (const history *past = self->histories; past != PMK_END(self->histories, self->count);
         past++) {
        if (past->most_records <= 1 + past->accounts + self->damage_read)
            continue;
        damage cut = incomplete_report(past->longest_file, past->longest_line);
        damage_add(&self->damage, &cut);
        warn_of_damage(self, &cut);
    }
}

void losses_check_end(pool *self)
{
    for (size_t index = 0; index < self->count; index++) {
        if (record_has_share(&self->records[index]))
            compare_with_total(self, &self->records[index], &self->histories[index]);
    }
    for (size_t index = 0; index < self->count; index++)
        check_last_boot(self, index);
    check_lengths(self);
}
