#include "profile/growth.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "profile/pairs.h"
#include "profile/shares.h"
#include "results/verdict.h"

#define FEWEST_CALLS 10 /* for such a mean; the last call may be under way, as main()'s is */
#define INLINED_DOUBT                                                                              \
    "it is inlined in a build, where no call is made: limit its instructions instead"

enum measure {
    TOTAL,
    SELF,
    CALLS,
    MEASURES
};

/* What a function's events are divided by, so that two profiles compare. */
enum basis {
    PER_RUN,
    PER_CALL,
    PER_SECOND,
    PER_WHOLE
};

static const struct {
    const char *unit;
    double scale; /* counts are whole numbers, so a quotient is kept as a multiple of this */
} bases[] = {[PER_RUN] = {NULL, 1},
             [PER_CALL] = {"call", 1e-6},
             [PER_SECOND] = {"s", 1e-3},
             [PER_WHOLE] = {NULL, 1e-6}};

/* What one side's runs tell about all of their functions. */
typedef struct side_notes {
    double sample_weight; /* of one sample, on the basis */
    const char *doubt;
    const char *doubt_of_totals; /* the same for functions with their callees only */
} side_notes;

typedef struct function_growth {
    record of;
    count counts[SIDES][MEASURES];
    double variances[SIDES][MEASURES]; /* from sampling, summed over the runs */
    bool inlined[SIDES];
} function_growth;

typedef struct pairing {
    growth *into;
    comparison *changes;
    const gate *judge;
    const run_list *runs; /* of each side */
    side_notes notes[SIDES];
    const profile_facts *facts;
    enum basis basis;
    enum grouping by;
    bool has_stacks;
    names_index names;
    function_growth *whole;
    size_t first; /* where that is among the functions, with its own after it */
} pairing;

static bool is_idle_row(const char *name)
{
    return strcmp(name, special_row_name(ROW_ASLEEP)) == 0 ||
           strcmp(name, special_row_name(ROW_HALTED)) == 0;
}

static function_growth *add_growth(pairing *self, const char *scope, const char *name)
{
    growth *into = self->into;
    function_growth *made = allocate(1, sizeof *made);
    record_start(&made->of, scope, name);
    into->functions = room_for_next(into->functions, into->count, sizeof(function_growth *));
    return into->functions[into->count++] = made;
}

/* The record of the whole owns the counts' strings, and copies of its counts take the samples. */
static void start_counts(const pairing *self, function_growth *of)
{
    for (size_t which = OLD; which < SIDES; which++)
        memcpy(of->counts[which], self->whole->of.counts, sizeof of->counts[which]);
}

static void add_whole(pairing *self)
{
    const char *const events[MEASURES] = {facts_event(self->facts), "self", "calls"};
    const char *unit = self->basis == PER_WHOLE ? "%" : self->facts->unit;
    const char *per = bases[self->basis].unit;
    self->whole = add_growth(self, "profile", self->facts->name);
    for (enum measure what = TOTAL; what < MEASURES; what++) {
        count *added = record_add_count(&self->whole->of, events[what], strlen(events[what]));
        if (what == CALLS)
            continue;
        added->unit =
            per != NULL ? format_string("%s/%s", unit != NULL ? unit : "", per) : copy_string(unit);
        added->scale = bases[self->basis].scale;
    }
    start_counts(self, self->whole);
}

static function_growth *function_named(pairing *self, const char *name)
{
    size_t known = self->names.count;
    size_t number = names_index_add(&self->names, name);
    if (number == known)
        start_counts(self, add_growth(self, "function", name));
    return self->into->functions[self->first + 1 + number];
}

/* A number of events varies by the root of its samples. A share varies less, as it nears 1. */
static void add_portion(pairing *self, function_growth *to, size_t which, enum measure what,
                        const share_table *in, const portion *part, double factor)
{
    double share = self->basis == PER_WHOLE ? share_of(in, part) : 0;
    double variance = (1 - share) * (1 - share) * part->squares +
                      share * share * (in->all.squares - part->squares);
    uint64_t value =
        factor == 1 ? part->weight : (uint64_t)fmin(round((double)part->weight * factor), 0x1p62);
    count_add_sample(&to->counts[which][what], value, PMK_OK, NO_REASON);
    to->variances[which][what] += in->exact ? 0 : variance * factor * factor;
}

/* The call that is under way at the end leaves a margin of one call's work. */
static void add_calls(pairing *self, size_t which, const share_table *in, const share_row *row)
{
    bool is_known = names_index_find(&self->names, row->name) < self->names.count;
    if (row->calls < (is_known ? 1 : FEWEST_CALLS))
        return;
    function_growth *each = function_named(self, row->name);
    double factor = 1 / bases[PER_CALL].scale / (double)row->calls;
    for (enum measure what = TOTAL; what <= SELF; what++) {
        const portion *part = what == TOTAL ? &row->total : &row->self;
        add_portion(self, each, which, what, in, part, factor);
        each->variances[which][what] +=
            pow((double)part->weight * factor / (double)row->calls / Z_95, 2);
    }
}

static double lost_share(const share_table *in)
{
    for (size_t index = 0; index < in->count; index++) {
        if (strcmp(in->rows[index].name, special_row_name(ROW_LOST)) == 0)
            return share_of(in, &in->rows[index].self);
    }
    return 0;
}

/* A few lost samples are taken to have fallen as the others did. */
static void add_run(pairing *self, size_t which, const profile *run)
{
    side_notes *from = &self->notes[which];
    share_table shares;
    shares_of(&shares, run, self->by);
    double lost = lost_share(&shares);
    double factor = self->basis == PER_RUN      ? 1 / fmax(1, (double)run->facts.runs)
                    : self->basis == PER_SECOND ? 1e9 / (double)run->facts.elapsed_ns
                                                : 100 / (double)shares.all.weight;
    factor /= bases[self->basis].scale;
    portion busy = shares.all;
    if (run->facts.doubt != NULL || lost > MOST_LOST)
        from->doubt =
            run->facts.doubt != NULL ? run->facts.doubt : "over a tenth of its samples were lost";
    from->sample_weight =
        shares.exact ? 0 : factor * shares.all.squares / (double)shares.all.weight;
    for (const share_row *row = shares.rows; row != shares.rows + shares.count; row++) {
        double scaled = factor / (1 - fmin(lost, MOST_LOST));
        if (is_idle_row(row->name)) {
            busy.weight -= row->self.weight;
            busy.squares = fmax(0, busy.squares - row->self.squares);
        }
        bool is_cut_short = strcmp(row->name, special_row_name(ROW_CUT_SHORT)) == 0;
        if (is_cut_short && shares.exact)
            from->doubt_of_totals = "some stacks were cut short, so limit self@NAME instead";
        if (is_idle_row(row->name) || strcmp(row->name, special_row_name(ROW_LOST)) == 0 ||
            is_cut_short)
            continue;
        if (self->basis == PER_CALL) {
            add_calls(self, which, &shares, row);
            continue;
        }
        function_growth *each = function_named(self, row->name);
        each->inlined[which] |= row->inlined;
        add_portion(self, each, which, TOTAL, &shares, self->has_stacks ? &row->total : &row->self,
                    scaled);
        add_portion(self, each, which, SELF, &shares, &row->self, scaled);
        count_add_sample(&each->counts[which][CALLS],
                         self->basis == PER_RUN && run->facts.runs > 1
                             ? row->calls / run->facts.runs
                             : row->calls,
                         PMK_OK, NO_REASON);
    }
    add_portion(self, self->whole, which, TOTAL, &shares, &busy, factor);
    shares_free(&shares);
}

/* A run that never saw the function counts as 0, but tells nothing of the mean of a call. */
static void add_missing_runs(const pairing *self, count *to, size_t runs)
{
    if (self->basis == PER_CALL && to->numbers.samples > 0)
        return;
    count_merge(to, &(count){.numbers.samples = runs - to->numbers.samples, .coverage = 1});
}

/* Even no sample leaves room for a few. */
static side side_of(const pairing *self, function_growth *of, size_t which, enum measure what)
{
    const side_notes *from = &self->notes[which];
    count *counted = &of->counts[which][what];
    if (self->runs[which].count == 0)
        return (side){0};
    bool is_sampled = from->sample_weight > 0;
    if (counted->numbers.samples == 0 && which == OLD && !is_sampled)
        return (side){0};
    add_missing_runs(self, counted, self->runs[which].count);
    double runs = (double)counted->numbers.samples;
    counted->has_extremes = !is_sampled;
    bool has_callees = what == TOTAL && of != self->whole;
    const char *doubt = from->doubt == NULL && has_callees ? from->doubt_of_totals : from->doubt;
    if (what == CALLS && (of->inlined[OLD] || of->inlined[NEW]))
        doubt = INLINED_DOUBT;
    double variance = of->variances[which][what] + 2 * from->sample_weight * from->sample_weight;
    return (side){.present = true,
                  .has_value = true,
                  .status = doubt != NULL ? PMK_SUSPECT : PMK_OK,
                  .reason = reason_text(doubt),
                  .counted = counted,
                  .mean = count_mean(counted),
                  .error = count_stddev(counted) / sqrt(runs),
                  .samples = counted->numbers.samples,
                  .sampling_margin = Z_95 * counted->scale * sqrt(variance) / runs,
                  .is_biased = from->doubt != NULL};
}

/* The calls of an inlined function are not known, which matters only to a limit that names it. */
static void add_change(pairing *self, function_growth *of, enum measure what)
{
    change made = {.of = &of->of,
                   .name = of->counts[OLD][what].event,
                   .id = of->counts[OLD][what].event,
                   .is_metric = what != TOTAL,
                   .older = side_of(self, of, OLD, what),
                   .newer = side_of(self, of, NEW, what)};
    if (what != CALLS || !(of->inlined[OLD] || of->inlined[NEW]) ||
        gate_covers(self->judge, &made, true))
        comparison_add(self->changes, made);
}

static double own_rise(const function_growth *of)
{
    const count *before = &of->counts[OLD][SELF];
    const count *after = &of->counts[NEW][SELF];
    return (after->numbers.samples > 0 ? count_mean(after) : 0) -
           (before->numbers.samples > 0 ? count_mean(before) : 0);
}

static int most_grown_first(const void *left, const void *right)
{
    const function_growth *one = *(function_growth *const *)left;
    const function_growth *other = *(function_growth *const *)right;
    int order = (own_rise(one) < own_rise(other)) - (own_rise(one) > own_rise(other));
    return order != 0 ? order : strcmp(one->of.name, other->of.name);
}

static int check_origins(pairing *self, pmk_problem *problem)
{
    const run_list *sides = self->runs;
    if (sides[OLD].count == 0 || sides[NEW].count == 0)
        return 0;
    const profile_facts *facts[SIDES] = {&sides[OLD].items[0]->facts, self->facts};
    record like[SIDES];
    for (size_t which = OLD; which < SIDES; which++)
        like[which] = (record){
            .scope = "profile", .chip = facts[which]->chip, .emulated = facts[which]->emulated};
    if (shared_facts_of(&sides[OLD], 1).whole && !shared_facts_of(&sides[NEW], 1).whole)
        self->notes[NEW].doubt = "the old profile covers a whole run, and the new one does not";
    const char *failure = comparison_check_exits(
        self->changes, shared_facts_of(&sides[OLD], 1).exit, shared_facts_of(&sides[NEW], 1).exit);
    if (failure != NULL)
        self->notes[NEW].doubt = failure;
    return comparison_check_origins(self->changes, &like[OLD], &like[NEW], problem);
}

static void warn_if(const pairing *self, bool holds, const char *sentence)
{
    if (holds)
        comparison_warn(self->changes, copy_string(sentence));
}

static int compare_runs(growth *made, comparison *into, const gate *judge, const run_pair *pair,
                        pmk_problem *problem)
{
    pairing self = {
        .into = made, .changes = into, .judge = judge, .runs = pair->sides, .first = made->count};
    shared_facts all = shared_facts_of(pair->sides, SIDES);
    const run_list *named = &pair->sides[pair->sides[NEW].count > 0 ? NEW : OLD];
    assert(named->items != NULL);
    self.facts = &named->items[0]->facts;
    self.basis = all.whole ? PER_RUN : all.exact ? PER_CALL : all.timed ? PER_SECOND : PER_WHOLE;
    self.has_stacks = all.has_stacks;
    /* A mean for each call must leave out the inlined copies, which are not called. */
    self.by = self.basis == PER_CALL || !all.lines_alike ? BY_SYMBOL_NAME : BY_NAME;
    add_whole(&self);
    for (size_t which = OLD; which < SIDES; which++) {
        for (size_t index = 0; index < pair->sides[which].count; index++)
            add_run(&self, which, pair->sides[which].items[index]);
    }
    int result = check_origins(&self, problem);
    warn_if(&self, self.basis == PER_CALL,
            "the profiles are not of whole runs, so the mean of a call is compared, for functions "
            "with ten calls or more");
    warn_if(&self, self.basis == PER_WHOLE,
            "the profiles are not of whole runs, so shares are compared: a share also rises when "
            "others get faster, and stays if all get slower");
    warn_if(&self, !all.has_stacks,
            "a profile has no stacks, so functions are compared without their callees");
    warn_if(&self, !all.lines_alike,
            "a profile is of a build without -g, so inlined functions count in the functions that "
            "hold them");
    function_growth **functions = made->functions + self.first;
    qsort(functions + 1, self.names.count, sizeof(function_growth *), most_grown_first);
    for (size_t index = self.basis == PER_CALL; index <= self.names.count; index++) {
        add_change(&self, functions[index], TOTAL);
        if (index > 0)
            add_change(&self, functions[index], SELF);
        if (index > 0 && all.exact && all.whole)
            add_change(&self, functions[index], CALLS);
    }
    names_index_free(&self.names);
    return result;
}

/* The multiple of a standard error that chance passes as seldom in that many tries as it passes
 * Z_95 in one. */
static double z_for(size_t tries)
{
    double low = Z_95;
    double high = 10;
    while (high - low > 1e-4) {
        double middle = (low + high) / 2;
        *(erfc(middle / sqrt(2)) * (double)tries > 0.05 ? &low : &high) = middle;
    }
    return low;
}

static double margin_or_zero(const change *of)
{
    return of->is_noisy ? of->margin : 0;
}

static void fit_to_gate(const growth *self, comparison *into, const gate *judge)
{
    change *end = PMK_END(into->changes, into->count);
    size_t gated = 0;
    for (change *each = PMK_END(into->changes, self->first_change); each != end; each++)
        gated += each->is_noisy && gate_covers(judge, each, false);
    double widening = z_for(gated) / Z_95;
    for (change *each = PMK_END(into->changes, self->first_change); each != end; each++) {
        each->margin *= widening;
        each->newer.sampling_margin *= widening;
        /* A function that a limit names may have been renamed, rather than have become free. */
        if (each->newer.mean == 0 && !each->is_metric && each->older.mean > margin_or_zero(each) &&
            gate_covers(judge, each, true)) {
            each->newer = (side){0};
            each->rise = each->margin = NAN;
            each->is_noisy = false;
        }
    }
}

int growth_compare(growth *made, comparison *into, const profile_set *older,
                   const profile_set *newer, const gate *judge, pmk_problem *problem)
{
    run_pair *pairs;
    size_t length = pairs_of(older, newer, into, &pairs);
    int result = 0;
    made->first_change = into->count;
    for (size_t index = 0; result == 0 && index < length; index++)
        result = compare_runs(made, into, judge, &pairs[index], problem);
    fit_to_gate(made, into, judge);
    pairs_free(pairs, length);
    return result;
}

static bool is_worth_showing(const change *each, const change *total, const gate *judge)
{
    if (each->verdict > VERDICT_PASS || gate_covers(judge, each, true) ||
        !strcmp(each->of->scope, "profile"))
        return true;
    if (each != total && each->older.mean == total->older.mean &&
        each->newer.mean == total->newer.mean)
        return false;
    if (each->older.present && each->newer.present)
        return fabs(each->rise) > margin_or_zero(each);
    return each == total;
}

void growth_trim(const growth *of, comparison *from, const gate *judge)
{
    size_t kept = of->first_change;
    change total = {0};
    for (size_t index = kept; index < from->count; index++) {
        change *each = &from->changes[index];
        if (!each->is_metric)
            total = *each;
        if (is_worth_showing(each, each->is_metric ? &total : each, judge))
            from->changes[kept++] = *each;
    }
    from->count = kept;
}

void growth_free(growth *gone)
{
    for (size_t index = 0; index < gone->count; index++) {
        record_free(&gone->functions[index]->of);
        free(gone->functions[index]);
    }
    free(gone->functions);
}
