/* The rules are in docs/trace.md, under "Causes". */
#include "trace/findings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NOTABLE 0.02 /* of a usual pass: a smaller rise has no cause */
#define A_PART 0.25  /* of a rise: a cause that explains less is not named */

enum {
    PASSES_LOOKED_INTO = 31 /* for who preempts a usual one */
};

static const struct {
    enum event_role role;
    enum cause cause;
    double most_cycles; /* a generous bound on what one costs, so that a few are never blamed */
} misses[] = {{ROLE_CACHE_MISSES, CAUSE_CACHE, 1000},
              {ROLE_TLB_MISSES, CAUSE_TLB, 1000},
              {ROLE_BRANCH_MISSES, CAUSE_BRANCHES, 50}};

size_t findings_measure(const findings *of, size_t region)
{
    const traced_account *account = &of->in->of->accounts[region];
    return account->budget != 0 ? account->watched : of->in->clock;
}

uint64_t findings_usual_value(const findings *of, size_t region, size_t event)
{
    const usual_pass *usual = &of->usual[region];
    return usual->own[event] +
           (of->in->of->accounts[region].own_work ? 0 : usual->preempted[event]);
}

/* ---- Usual passes ---- */

/* The lower one, by halving the range: unlike sorting, that takes time in step with the count. */
static uint64_t median(const uint64_t *values, size_t count)
{
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (size_t index = 0; index < count; index++) {
        low = values[index] < low ? values[index] : low;
        high = values[index] > high ? values[index] : high;
    }
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        size_t within = 0;
        for (size_t index = 0; index < count; index++)
            within += values[index] <= middle;
        if (2 * within >= count)
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

static uint64_t *find_usual_preemptors(const findings *self, const uint32_t *passes, size_t count)
{
    size_t accounts = self->in->of->account_count;
    size_t chosen = count < PASSES_LOOKED_INTO ? count : PASSES_LOOKED_INTO;
    uint64_t *values = allocate(accounts, chosen * sizeof *values);
    uint64_t *medians = allocate(accounts, sizeof *medians);
    for (size_t index = 0; index < chosen; index++) {
        pass_contents inside =
            findings_look_inside(self, &(finding){.slice = passes[index * count / chosen]});
        for (size_t at = 0; at < inside.preemptor_count; at++)
            values[inside.preemptors[at].account * chosen + index] = inside.preemptors[at].measure;
        free(inside.preemptors);
    }
    for (size_t account = 0; account < accounts; account++)
        medians[account] = median(&values[account * chosen], chosen);
    free(values);
    return medians;
}

/* `passes` are the slices of the region, and are overwritten. */
static void find_usual(findings *self, size_t region, uint32_t *passes, size_t count)
{
    const timeline *in = self->in;
    usual_pass *usual = &self->usual[region];
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        if (!in->slices[passes[index]].overran)
            passes[kept++] = passes[index];
    }
    usual->passes = count = kept > 0 ? kept : count;
    uint64_t *values = allocate(count, sizeof *values);
    for (size_t event = 0; event < in->of->event_count; event++) {
        for (size_t index = 0; index < count; index++)
            values[index] = slice_own(in, passes[index], event);
        usual->own[event] = median(values, count);
        for (size_t index = 0; index < count; index++)
            values[index] = slice_preempted(in, passes[index], event);
        usual->preempted[event] = median(values, count);
    }
    free(values);
    if (in->accounts[region].samples > 1 && usual->preempted[findings_measure(self, region)] != 0)
        usual->taken_by = find_usual_preemptors(self, passes, count);
}

/* Returns each region's worst slice. */
static uint32_t *survey_regions(findings *self)
{
    const timeline *in = self->in;
    size_t accounts = in->of->account_count;
    uint32_t *worst = allocate(accounts, sizeof *worst);
    uint32_t **passes = allocate(accounts, sizeof *passes);
    size_t *counts = allocate(accounts, sizeof *counts);
    for (size_t index = 0; index < in->count; index++) {
        size_t region = in->slices[index].account;
        if (!slice_is_pass(&in->slices[index]))
            continue;
        size_t event = findings_measure(self, region);
        if (counts[region] == 0 ||
            slice_value(in, index, event) > slice_value(in, worst[region], event))
            worst[region] = (uint32_t)index;
        passes[region] = room_for_next(passes[region], counts[region], sizeof **passes);
        passes[region][counts[region]++] = (uint32_t)index;
    }
    for (size_t region = 0; region < accounts; region++) {
        if (counts[region] > 0)
            find_usual(self, region, passes[region], counts[region]);
        free(passes[region]);
    }
    free(counts);
    free((void *)passes);
    return worst;
}

/* ---- Causes ---- */

/* How far a pass's own count is above a usual one that is `longer` times as long. */
static double own_rise(const findings *self, size_t pass, size_t event, double longer)
{
    const usual_pass *usual = &self->usual[self->in->slices[pass].account];
    return (double)slice_own(self->in, pass, event) - (double)usual->own[event] * longer;
}

/* The kinds of miss that could account for `rest` of the measure. */
static unsigned blame_misses(const findings *self, size_t pass, double longer, double rest)
{
    size_t measure = findings_measure(self, self->in->slices[pass].account);
    unsigned causes = 0;
    for (size_t event = 0; event < self->in->of->event_count; event++) {
        double rise = own_rise(self, pass, event, longer);
        double expected = (double)slice_own(self->in, pass, event) - rise;
        for (size_t row = 0; row < PMK_LENGTH(misses); row++) {
            bool explains = self->roles[measure] == ROLE_CYCLES && rise > A_PART * expected &&
                            rise * misses[row].most_cycles >= rest;
            if (self->roles[event] == misses[row].role && (event == measure || explains))
                causes |= CAUSE_BIT(misses[row].cause);
        }
    }
    return causes;
}

static unsigned explain_own_work(const findings *self, size_t pass, double rise)
{
    size_t region = self->in->slices[pass].account;
    size_t measure = findings_measure(self, region);
    if (self->instructions == self->in->of->event_count) {
        unsigned causes = blame_misses(self, pass, 1, rise);
        return causes != 0 ? causes : CAUSE_BIT(CAUSE_OWN_WORK);
    }
    /* What is left if its instructions are taken to cost what they usually do. */
    uint64_t usual = self->usual[region].own[self->instructions];
    uint64_t ran = slice_own(self->in, pass, self->instructions);
    if (usual == 0 && ran > 0)
        return CAUSE_BIT(CAUSE_MORE_CODE);
    double longer = usual != 0 ? (double)ran / (double)usual : 1;
    double rest = own_rise(self, pass, measure, longer);
    unsigned causes = rise - rest >= A_PART * rise ? CAUSE_BIT(CAUSE_MORE_CODE) : 0;
    if (rest >= A_PART * rise)
        causes |= blame_misses(self, pass, longer, rest);
    if (causes != 0)
        return causes;
    return CAUSE_BIT(self->roles[measure] == ROLE_CYCLES ? CAUSE_STALLS : CAUSE_OWN_WORK);
}

/* As kernels call it: IDLE, IDLE0, idle or "idle 00". */
static bool is_idle_task(const timeline *in, size_t account)
{
    const char *name = timeline_name(in, account);
    return timeline_kind(in, account) == PMK_ACCOUNT_TASK && strncasecmp(name, "idle", 4) == 0 &&
           name[4 + strspn(name + 4, " _0123456789")] == '\0';
}

/* A trace has no priorities, but the idle task preempts nothing. */
static enum cause explain_absence(const findings *self, const finding *found)
{
    pass_contents inside = findings_look_inside(self, found);
    uint64_t by_tasks = 0, by_interrupts = 0;
    bool was_idle = false;
    for (size_t index = 0; index < inside.preemptor_count; index++) {
        const preemptor *each = &inside.preemptors[index];
        bool is_task = timeline_kind(self->in, each->account) == PMK_ACCOUNT_TASK;
        *(is_task ? &by_tasks : &by_interrupts) += each->extra;
        was_idle |= each->extra > 0 && is_idle_task(self->in, each->account);
    }
    free(inside.preemptors);
    return was_idle && by_tasks >= by_interrupts ? CAUSE_WAITED : CAUSE_PREEMPTED;
}

static void explain(const findings *self, finding *found)
{
    const slice *pass = &self->in->slices[found->slice];
    size_t event = findings_measure(self, pass->account);
    const traced_account *region = &self->in->of->accounts[pass->account];
    uint64_t usual = findings_usual_value(self, pass->account, event);
    double rise = (double)slice_value(self->in, found->slice, event) - (double)usual;
    double own = own_rise(self, found->slice, event, 1);
    /* Any rise matters that takes a pass over its budget. */
    bool broke_budget = pass->overran && usual <= region->budget;
    unsigned causes = 0;
    if (self->in->accounts[pass->account].samples == 1) {
        /* Even with nothing to compare it with, it may have been within its budget by itself. */
        bool fitted = slice_own(self->in, found->slice, event) <= region->budget;
        causes = CAUSE_BIT(pass->overran && fitted && usual > region->budget
                               ? explain_absence(self, found)
                               : CAUSE_UNKNOWN);
    } else if (rise <= (broke_budget ? 0 : NOTABLE * (double)usual)) {
        causes = CAUSE_BIT(CAUSE_NONE);
    } else {
        if (rise - own >= A_PART * rise)
            causes |= CAUSE_BIT(explain_absence(self, found));
        if (own >= A_PART * rise)
            causes |= explain_own_work(self, found->slice, own);
    }
    found->causes = (uint16_t)causes;
    found->mostly_preempted = rise - own >= own;
}

static void add_finding(findings *to, size_t pass, bool is_worst)
{
    to->items = room_for_next(to->items, to->count, sizeof *to->items);
    to->items[to->count] = (finding){.slice = (uint32_t)pass, .is_worst = is_worst};
    explain(to, &to->items[to->count++]);
}

void findings_build(findings *made, const timeline *in)
{
    *made = (findings){.in = in,
                       .usual = allocate(in->of->account_count, sizeof *made->usual),
                       .instructions = find_event_in_role(in->of, ROLE_INSTRUCTIONS)};
    for (size_t event = 0; event < in->of->event_count; event++)
        made->roles[event] = event_role_of(&in->of->events[event]);
    uint32_t *worst = survey_regions(made);
    for (size_t index = 0; index < in->count; index++) {
        if (in->slices[index].overran)
            add_finding(made, index, worst[in->slices[index].account] == index);
    }
    made->overruns = made->count;
    for (size_t region = 0; region < in->of->account_count; region++) {
        if (made->usual[region].passes > 0 && !in->slices[worst[region]].overran)
            add_finding(made, worst[region], true);
    }
    free(worst);
}

void findings_free(findings *gone)
{
    for (size_t region = 0; region < gone->in->of->account_count; region++)
        free(gone->usual[region].taken_by);
    free(gone->items);
    free(gone->usual);
}

/* ---- Inside a pass ---- */

static void add_stretch(pass_contents *to, const timeline *in, size_t index, size_t measure,
                        bool is_new)
{
    size_t account = in->slices[index].account;
    size_t at = 0;
    while (at < to->preemptor_count && to->preemptors[at].account != account)
        at++;
    if (at == to->preemptor_count) {
        to->preemptors = room_for_next(to->preemptors, to->preemptor_count++, sizeof(preemptor));
        to->preemptors[at] = (preemptor){.account = account};
    }
    preemptor *found = &to->preemptors[at];
    found->times += is_new;
    for (size_t event = 0; event < in->of->event_count; event++)
        found->counts[event] += slice_own(in, index, event);
    found->measure = found->counts[measure];
    found->doubts |= in->slices[index].doubts;
}

static int by_size(const void *left, const void *right)
{
    const preemptor *one = left;
    const preemptor *other = right;
    if (one->extra != other->extra)
        return one->extra > other->extra ? -1 : 1;
    if (one->measure != other->measure)
        return one->measure > other->measure ? -1 : 1;
    return one->account < other->account ? -1 : 1;
}

pass_contents findings_look_inside(const findings *of, const finding *pass)
{
    const timeline *in = of->in;
    const slice *outer = &in->slices[pass->slice];
    size_t measure = findings_measure(of, outer->account);
    double rise = own_rise(of, pass->slice, measure, 1);
    pass_contents found = {.inner = in->of->account_count};
    uint16_t deepest = 0;
    size_t task = outer->lane;
    for (size_t index = pass->slice; index-- > 0 && in->slices[index].last > outer->first;) {
        const slice *each = &in->slices[index];
        /* What goes on after an interrupt has not come a second time. */
        bool is_task = timeline_kind(in, each->account) == PMK_ACCOUNT_TASK;
        bool is_new =
            is_task ? each->account != task : in->of->entries[each->first].kind == ENTRY_ENTER;
        task = is_task ? each->account : task;
        if (!slice_is_pass(each) && each->lane != outer->lane)
            add_stretch(&found, in, index, measure, is_new);
        if (each->lane == outer->lane && each->depth > deepest && rise > 0 &&
            own_rise(of, index, measure, 1) > rise / 2) {
            found.inner = each->account;
            deepest = each->depth;
        }
    }
    const uint64_t *usual = of->usual[outer->account].taken_by;
    for (size_t index = 0; index < found.preemptor_count; index++) {
        preemptor *each = &found.preemptors[index];
        uint64_t expected = usual != NULL ? usual[each->account] : 0;
        each->extra = each->measure > expected ? each->measure - expected : 0;
    }
    if (found.preemptor_count > 1)
        qsort(found.preemptors, found.preemptor_count, sizeof *found.preemptors, by_size);
    return found;
}
