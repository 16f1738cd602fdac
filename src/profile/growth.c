#include "profile/growth.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "profile/shares.h"
#include "results/verdict.h"

#define Z_95 1.959964
#define MOST_LOST 0.1   /* of the samples, before the rest cannot be trusted */
#define FINE_SCALE 1e-6 /* a share, or a mean for each call, is kept in millionths */
#define FEWEST_CALLS 10 /* for such a mean; the last call may be under way, as main()'s is */
#define INLINED_DOUBT                                                                              \
    "it is inlined in a build, where no call is made: limit its instructions instead"

enum {
    OLD,
    NEW,
    SIDES
};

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

/* The runs of one measurement on one side. */
typedef struct runs {
    const profile **items;
    size_t count;
    bool paired;
    double sample_weight; /* of one sample, on the basis */
    const char *doubt;
    const char *doubt_of_totals; /* the same for functions with their callees only */
} runs;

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
    runs *sides[SIDES]; /* either may have no run */
    const profile_facts *facts;
    enum basis basis;
    enum grouping by;
    bool has_stacks;
    names_index names;
    size_t first; /* of its functions, which is the whole */
} pairing;

static bool is_idle_row(const char *name)
{
    return strcmp(name, special_row_name(ROW_ASLEEP)) == 0 ||
           strcmp(name, special_row_name(ROW_HALTED)) == 0;
}

static function_growth *add_function(pairing *self, const char *scope, const char *name)
{
    static const char *const others[MEASURES] = {NULL, "self", "calls"};
    const char *unit = self->basis == PER_WHOLE ? "%" : self->facts->unit;
    growth *into = self->into;
    function_growth *made = allocate(1, sizeof *made);
    record_start(&made->of, scope, name);
    /* The record owns the strings, and the copies take the samples. */
    for (enum measure what = TOTAL; what < MEASURES; what++) {
        const char *event = what == TOTAL ? facts_event(self->facts) : others[what];
        count *owner = record_add_count(&made->of, event, strlen(event));
        if (what != CALLS && (self->basis == PER_SECOND || self->basis == PER_CALL))
            owner->unit = format_string("%s/%s", unit != NULL ? unit : "",
                                        self->basis == PER_CALL ? "call" : "s");
        else if (what != CALLS)
            owner->unit = copy_string(unit);
        owner->scale =
            what != CALLS && (self->basis == PER_WHOLE || self->basis == PER_CALL) ? FINE_SCALE : 1;
        made->counts[OLD][what] = made->counts[NEW][what] = *owner;
    }
    into->functions = room_for_next(into->functions, into->count, sizeof(function_growth *));
    return into->functions[into->count++] = made;
}

static function_growth *function_named(pairing *self, const char *name)
{
    size_t known = self->names.count;
    size_t number = names_index_add(&self->names, name);
    return number == known ? add_function(self, "function", name)
                           : self->into->functions[self->first + 1 + number];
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
    double factor = 1 / FINE_SCALE / (double)row->calls;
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
    runs *from = self->sides[which];
    share_table shares;
    shares_of(&shares, run, self->by);
    double lost = lost_share(&shares);
    double factor = self->basis == PER_RUN      ? 1 / fmax(1, (double)run->facts.runs)
                    : self->basis == PER_SECOND ? 1e9 / (double)run->facts.elapsed_ns
                                                : 100 / FINE_SCALE / (double)shares.all.weight;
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
    add_portion(self, self->into->functions[self->first], which, TOTAL, &shares, &busy, factor);
    shares_free(&shares);
}

/* A run that never saw the function counts as 0. Even no sample leaves room for a few. */
static side side_of(const pairing *self, function_growth *of, size_t which, enum measure what)
{
    const runs *from = self->sides[which];
    count *counted = &of->counts[which][what];
    if (from->count == 0)
        return (side){0};
    bool is_sampled = from->sample_weight > 0;
    if (counted->numbers.samples == 0 && which == OLD && !is_sampled)
        return (side){0};
    while (counted->numbers.samples < from->count)
        count_add_sample(counted, 0, PMK_OK, NO_REASON);
    counted->has_extremes = !is_sampled;
    bool has_callees = what == TOTAL && of != self->into->functions[self->first];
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
                  .error = count_stddev(counted) / sqrt((double)from->count),
                  .samples = from->count,
                  .sampling_margin = Z_95 * counted->scale * sqrt(variance) / (double)from->count};
}

/* The calls of an inlined function are not known, which matters only to a limit that names it. */
static void add_change(pairing *self, function_growth *of, enum measure what)
{
    change made = {.of = &of->of,
                   .name = of->of.counts[what].event,
                   .id = of->of.counts[what].event,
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

/* What holds for every run on both sides. */
typedef struct common_ground {
    bool whole, timed, exact, has_stacks;
    bool lines_alike; /* all have lines, and so inlined functions; or none has */
} common_ground;

static bool has_lines(const profile *of)
{
    for (size_t index = 0; index < of->place_keys.count; index++) {
        if (of->places[index].file != 0)
            return true;
    }
    return false;
}

static common_ground ground_of(runs *const sides[], size_t side_count)
{
    common_ground all = {true, true, true, true, true};
    const profile *previous = NULL;
    for (size_t which = 0; which < side_count; which++) {
        for (size_t index = 0; index < sides[which]->count; index++) {
            const profile *run = sides[which]->items[index];
            const profile_facts *facts = &run->facts;
            bool counts_events = facts->weighted || facts->exact;
            all.whole &= facts->whole && counts_events;
            all.timed &= facts->weighted && facts->elapsed_ns != 0 && !facts->emulated;
            all.exact &= facts->exact;
            all.has_stacks &= facts->has_stacks;
            all.lines_alike &= previous == NULL || has_lines(previous) == has_lines(run);
            previous = run;
        }
    }
    return all;
}

static int check_origins(pairing *self, pmk_problem *problem)
{
    if (self->sides[OLD]->count == 0 || self->sides[NEW]->count == 0)
        return 0;
    const profile_facts *facts[SIDES] = {&self->sides[OLD]->items[0]->facts, self->facts};
    record like[SIDES];
    for (size_t which = OLD; which < SIDES; which++)
        like[which] = (record){
            .scope = "profile", .chip = facts[which]->chip, .emulated = facts[which]->emulated};
    if (ground_of(&self->sides[OLD], 1).whole && !ground_of(&self->sides[NEW], 1).whole)
        self->sides[NEW]->doubt = "the old profile covers a whole run, and the new one does not";
    return comparison_check_origins(self->changes, &like[OLD], &like[NEW], problem);
}

static int compare_runs(growth *made, comparison *into, const gate *judge, runs *older, runs *newer,
                        pmk_problem *problem)
{
    pairing self = {.into = made,
                    .changes = into,
                    .judge = judge,
                    .sides = {older, newer},
                    .first = made->count};
    common_ground all = ground_of(self.sides, SIDES);
    const runs *named = newer->count > 0 ? newer : older;
    assert(named->items != NULL);
    self.facts = &named->items[0]->facts;
    self.basis = all.whole ? PER_RUN : all.exact ? PER_CALL : all.timed ? PER_SECOND : PER_WHOLE;
    self.has_stacks = all.has_stacks;
    /* A mean for each call must leave out the inlined copies, which are not called. */
    self.by = self.basis == PER_CALL || !all.lines_alike ? BY_SYMBOL_NAME : BY_NAME;
    older->paired = newer->paired = true;
    add_function(&self, "profile", self.facts->name);
    for (size_t which = OLD; which < SIDES; which++) {
        for (size_t index = 0; index < self.sides[which]->count; index++)
            add_run(&self, which, self.sides[which]->items[index]);
    }
    int result = check_origins(&self, problem);
    if (self.basis == PER_CALL)
        comparison_warn(into,
                        copy_string("the profiles are not of whole runs, so the mean of a call "
                                    "is compared, for functions with ten calls or more"));
    if (self.basis == PER_WHOLE)
        comparison_warn(
            into,
            copy_string("the profiles are not of whole runs, so shares are compared: a "
                        "share also rises when others get faster, and stays if all get slower"));
    if (!all.has_stacks)
        comparison_warn(
            into, copy_string(
                      "a profile has no stacks, so functions are compared without their callees"));
    if (!all.lines_alike)
        comparison_warn(into,
                        copy_string("a profile is of a build without -g, so inlined functions "
                                    "count in the functions that hold them"));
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

typedef struct measurements {
    runs *items;
    size_t count;
} measurements;

static bool measure_the_same(const profile *one, const profile *other, bool by_name)
{
    const char *name = one->facts.name != NULL ? one->facts.name : "";
    return strcmp(facts_event(&one->facts), facts_event(&other->facts)) == 0 &&
           (!by_name || strcmp(name, other->facts.name != NULL ? other->facts.name : "") == 0);
}

static measurements measurements_of(const profile_set *set, comparison *warned)
{
    measurements all = {allocate(set->count, sizeof *all.items), 0};
    for (const profile *each = set->items; each != PMK_END(set->items, set->count); each++) {
        runs *to = all.items;
        while (to != all.items + all.count && !measure_the_same(to->items[0], each, true))
            to++;
        if (to == all.items + all.count) {
            all.items[all.count++].items = allocate(set->count, sizeof(profile *));
        } else if (!profiles_are_alike(to->items[0], each)) {
            comparison_warn(
                warned, copy_string("a file holds profiles of several builds; using the later"));
            to->count = 0;
        }
        to->items[to->count++] = each;
    }
    return all;
}

/* Returns the last that matches, if it is the only one. */
static runs *only_match(const measurements *in, const runs *like, bool by_name)
{
    runs *found = NULL;
    size_t matches = 0;
    for (size_t index = 0; index < in->count; index++) {
        if (measure_the_same(in->items[index].items[0], like->items[0], by_name)) {
            found = &in->items[index];
            matches++;
        }
    }
    return matches == 1 ? found : NULL;
}

static void measurements_free(measurements *gone)
{
    for (size_t index = 0; index < gone->count; index++)
        free(gone->items[index].items);
    free(gone->items);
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
    measurements before = measurements_of(older, into);
    measurements after = measurements_of(newer, into);
    int result = 0;
    made->first_change = into->count;
    if (before.count == 1 && after.count == 1 &&
        !measure_the_same(older->items, newer->items, false))
        comparison_warn(into,
                        format_string("the old profile is of %s and the new one of %s, so nothing "
                                      "compares: take both in the same way",
                                      facts_event(&older->items->facts),
                                      facts_event(&newer->items->facts)));
    for (runs *each = after.items; result == 0 && each != after.items + after.count; each++) {
        /* Builds are often in different folders, so a name matters only among several. */
        runs *match = only_match(&before, each, only_match(&after, each, false) == NULL);
        runs none = {0};
        match = match != NULL ? match : only_match(&before, each, true);
        result = compare_runs(made, into, judge, match != NULL ? match : &none, each, problem);
    }
    for (runs *each = before.items; result == 0 && each != before.items + before.count; each++) {
        if (!each->paired)
            result = compare_runs(made, into, judge, each, &(runs){0}, problem);
    }
    fit_to_gate(made, into, judge);
    measurements_free(&before);
    measurements_free(&after);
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
