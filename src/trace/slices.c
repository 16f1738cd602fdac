/* Replays the entries. Each gap forgets what was running and open, so no slice spans one. */
#include "trace/slices.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "trace/event_roles.h"

#define NO_ACCOUNT SIZE_MAX

typedef struct account_state {
    uint64_t *charged;  /* a lane's counts so far */
    uint64_t *at_begin; /* what its lane had been charged when its pass or run began */
    size_t innermost;   /* a lane's open region, or NO_ACCOUNT */
    size_t segment;     /* in which it last began; `innermost` is of this segment too */
    size_t began;       /* that entry */
    size_t lane, parent;
    uint16_t depth;
    bool is_open;
} account_state;

typedef struct replay {
    timeline *made;
    const trace *of;
    account_state *states;
    size_t segment;                       /* numbers the runs of entries between gaps, from 1 */
    size_t running;                       /* the lane */
    size_t since;                         /* the entry from which it has run */
    size_t open;                          /* how many passes are */
    bool ran_before;                      /* it was running already at that entry */
    size_t doubted_at[MOST_TRACE_EVENTS]; /* the latest entry that doubts each event, or 0 */
} replay;

uint64_t timeline_time(const timeline *of, size_t entry)
{
    return trace_position(of->of, entry)[of->clock];
}

uint64_t timeline_length(const timeline *of)
{
    return of->of->entry_count > 0 ? timeline_time(of, of->of->entry_count - 1) : 0;
}

uint64_t timeline_gap_length(const timeline *of, size_t entry)
{
    return entry + 1 < of->of->entry_count ? timeline_time(of, entry + 1) - timeline_time(of, entry)
                                           : 0;
}

double timeline_tick(const timeline *of)
{
    bool is_known = of->of->clock_hz != 0 && of->of->events[of->clock].is_cycles;
    return is_known ? 1e9 / (double)of->of->clock_hz : 0;
}

const char *timeline_name(const timeline *of, size_t account)
{
    return of->of->accounts[account].name;
}

enum pmk_account_kind timeline_kind(const timeline *of, size_t account)
{
    return of->of->accounts[account].kind;
}

uint64_t slice_preempted(const timeline *in, size_t index, size_t event)
{
    return in->preempted[index * in->of->event_count + event];
}

uint64_t slice_value(const timeline *in, size_t index, size_t event)
{
    const slice *one = &in->slices[index];
    if (slice_is_pass(one))
        return trace_pass(in->of, one->last)[event];
    return trace_position(in->of, one->last)[event] - trace_position(in->of, one->first)[event];
}

uint64_t slice_own(const timeline *in, size_t index, size_t event)
{
    uint64_t value = slice_value(in, index, event);
    uint64_t preempted = slice_preempted(in, index, event);
    if (in->of->accounts[in->slices[index].account].own_work)
        return value;
    return value > preempted ? value - preempted : 0;
}

/* ---- Figures ---- */

static void add_sample(account_figures *to, const uint64_t *values, size_t count)
{
    for (size_t event = 0; event < count; event++) {
        event_figures *figures = &to->events[event];
        figures->sum += values[event];
        if (to->samples == 0 || values[event] < figures->lowest)
            figures->lowest = values[event];
        if (values[event] > figures->highest)
            figures->highest = values[event];
    }
    to->samples++;
}

static void add_period(account_figures *to, uint64_t length)
{
    double deviation = (double)length - to->period.mean;
    if (to->period.count++ == 0 || length < to->period.shortest)
        to->period.shortest = length;
    if (length > to->period.longest)
        to->period.longest = length;
    to->period.mean += deviation / (double)to->period.count;
    to->period.squares += deviation * ((double)length - to->period.mean);
}

/* `preempted` may be null. */
static void add_slice(const replay *self, slice added, const uint64_t *preempted)
{
    timeline *to = self->made;
    size_t events = to->of->event_count;
    size_t index = to->count++;
    uint64_t values[MOST_TRACE_EVENTS];
    for (size_t event = 0; event < events; event++)
        added.doubts |= (uint32_t)(self->doubted_at[event] > added.first) << event;
    to->slices[index] = added;
    to->accounts[added.account].doubts |= added.doubts;
    if (preempted != NULL)
        memcpy(&to->preempted[index * events], preempted, events * sizeof *preempted);
    for (size_t event = 0; event < events; event++)
        values[event] = slice_value(to, index, event);
    if (!slice_is_pass(&added)) {
        to->accounts[added.account].time += values[to->clock];
        to->covered += values[to->clock];
    }
    if (timeline_kind(to, added.account) != PMK_ACCOUNT_INTERRUPT)
        add_sample(&to->accounts[added.account], values, events);
}

/* ---- Replay ---- */

/* What an earlier segment left in a state counts for nothing. */
static account_state *state_of(const replay *self, size_t account)
{
    account_state *state = &self->states[account];
    if (state->segment != self->segment) {
        state->segment = self->segment;
        state->is_open = false;
        state->innermost = state->began = NO_ACCOUNT;
    }
    return state;
}

/* Of a pass or an interrupt's run, in the running lane. */
static void note_begin(replay *self, size_t account, size_t entry)
{
    account_state *state = state_of(self, account);
    if (state->began != NO_ACCOUNT && self->doubted_at[self->made->clock] <= state->began)
        add_period(&self->made->accounts[account],
                   timeline_time(self->made, entry) - timeline_time(self->made, state->began));
    state->began = entry;
    state->lane = self->running;
    state->is_open = true;
    memcpy(state->at_begin, self->states[self->running].charged,
           self->of->event_count * sizeof *state->at_begin);
}

static void close_innermost(replay *self, account_state *lane)
{
    account_state *region = &self->states[lane->innermost];
    lane->innermost = region->parent;
    region->is_open = false;
    self->open--;
}

/* Closes the region's pass, if it has one, with any that are still open inside it. */
static bool close_pass(replay *self, size_t region)
{
    account_state *state = state_of(self, region);
    if (!state->is_open)
        return false;
    account_state *lane = &self->states[state->lane];
    for (; lane->innermost != region; self->made->unfinished++)
        close_innermost(self, lane);
    close_innermost(self, lane);
    return true;
}

static void begin_pass(replay *self, size_t region, size_t entry)
{
    account_state *state = state_of(self, region);
    account_state *lane = state_of(self, self->running);
    self->made->unfinished += close_pass(self, region);
    note_begin(self, region, entry);
    state->parent = lane->innermost;
    state->depth = state->parent != NO_ACCOUNT ? self->states[state->parent].depth : 0;
    state->depth++;
    lane->innermost = region;
    self->open++;
}

static void end_pass(replay *self, size_t region, size_t entry, bool overran)
{
    const account_state *state = &self->states[region];
    uint64_t preempted[MOST_TRACE_EVENTS];
    bool is_whole = close_pass(self, region) && state->lane == self->running;
    for (size_t event = 0; is_whole && event < self->of->event_count; event++) {
        uint64_t span =
            trace_position(self->of, entry)[event] - trace_position(self->of, state->began)[event];
        preempted[event] =
            span - (self->states[state->lane].charged[event] - state->at_begin[event]);
        /* A pass that counted more than lies between the two entries did not begin at that one. */
        is_whole = trace_pass(self->of, entry)[event] <= span;
    }
    self->made->accounts[region].overruns += overran;
    self->made->unfinished += !is_whole;
    self->made->unfinished_overruns += overran && !is_whole;
    if (is_whole)
        add_slice(self,
                  (slice){.first = (uint32_t)state->began,
                          .last = (uint32_t)entry,
                          .account = (uint16_t)region,
                          .lane = (uint16_t)state->lane,
                          .depth = state->depth,
                          .overran = overran},
                  preempted);
}

static void end_stretch(replay *self, size_t entry, bool goes_on)
{
    bool is_partial = goes_on || self->ran_before;
    if (!is_partial || timeline_time(self->made, entry) > timeline_time(self->made, self->since))
        add_slice(self,
                  (slice){.first = (uint32_t)self->since,
                          .last = (uint32_t)entry,
                          .account = (uint16_t)self->running,
                          .lane = (uint16_t)self->running,
                          .partial = is_partial},
                  NULL);
    self->since = entry;
    self->ran_before = false;
}

static void end_run(replay *self)
{
    account_state *state = state_of(self, self->running);
    uint64_t values[MOST_TRACE_EVENTS];
    if (!state->is_open)
        return;
    for (size_t event = 0; event < self->of->event_count; event++)
        values[event] = state->charged[event] - state->at_begin[event];
    add_sample(&self->made->accounts[self->running], values, self->of->event_count);
    state->is_open = false;
}

static void hand_over(replay *self, const traced_entry *found, size_t entry)
{
    if (found->kind <= ENTRY_SWITCH && found->subject == self->running)
        return;
    end_stretch(self, entry, false);
    if (found->kind == ENTRY_EXIT)
        end_run(self);
    self->running = (size_t)found->subject;
    if (found->kind == ENTRY_ENTER)
        note_begin(self, self->running, entry);
}

static void replay_entry(replay *self, size_t entry)
{
    const traced_entry *found = &self->of->entries[entry];
    uint64_t *charged = self->states[self->running].charged;
    for (size_t event = 0; event < self->of->event_count; event++) {
        charged[event] +=
            trace_position(self->of, entry)[event] - trace_position(self->of, entry - 1)[event];
        if (found->kind == ENTRY_DOUBT && (found->subject >> event & 1) != 0)
            self->doubted_at[event] = entry;
    }
    if (entry_is_end(found->kind))
        end_pass(self, (size_t)found->subject, entry, found->kind == ENTRY_OVERRUN);
    else if (found->kind == ENTRY_BEGIN)
        begin_pass(self, (size_t)found->subject, entry);
    else if (found->kind == ENTRY_DROP)
        self->made->unfinished += close_pass(self, (size_t)found->subject);
    else if (found->kind != ENTRY_DOUBT)
        hand_over(self, found, entry);
}

static void replay_segment(replay *self, size_t start, size_t end)
{
    assert(self->of->entries[start].kind == ENTRY_RUNNING);
    self->running = (size_t)self->of->entries[start].subject;
    self->since = start;
    self->ran_before = true;
    for (size_t entry = start + 1; entry < end; entry++)
        replay_entry(self, entry);
    end_stretch(self, end - 1, true);
    self->made->unfinished += self->open;
    self->open = 0;
}

static size_t find_clock(const trace *of)
{
    size_t found = find_event_in_role(of, ROLE_CYCLES);
    for (size_t event = 0; found == of->event_count && event < of->event_count; event++) {
        if (trace_counts(of, event))
            found = event;
    }
    return found < of->event_count ? found : 0;
}

void timeline_build(timeline *made, const trace *of)
{
    assert(of->event_count > 0);
    size_t accounts = of->account_count;
    size_t events = of->event_count;
    /* An entry ends at most one slice, and so does a gap or the end of the trace. */
    *made = (timeline){.of = of,
                       .clock = find_clock(of),
                       .slices = allocate(of->entry_count + 1, sizeof *made->slices),
                       .preempted = allocate(of->entry_count + 1, events * sizeof *made->preempted),
                       .accounts = allocate(accounts, sizeof *made->accounts)};
    replay self = {.made = made, .of = of, .states = allocate(accounts, sizeof *self.states)};
    uint64_t *counts = allocate(2 * accounts, events * sizeof *counts);
    for (size_t account = 0; account < accounts; account++) {
        made->accounts[account].events = allocate(events, sizeof(event_figures));
        self.states[account].charged = &counts[2 * account * events];
        self.states[account].at_begin = self.states[account].charged + events;
    }
    for (size_t start = 0, end = 0; end <= of->entry_count; end++) {
        if (end < of->entry_count && !entry_is_gap(of->entries[end].kind))
            continue;
        self.segment++;
        if (end > start)
            replay_segment(&self, start, end);
        start = end + 1;
    }
    for (size_t account = 0; account < of->account_count; account++) {
        const account_state *state = state_of(&self, account);
        if (of->accounts[account].kind != PMK_ACCOUNT_REGION || !state->is_open)
            continue;
        made->accounts[account].is_open = true;
        made->accounts[account].open_for =
            timeline_length(made) - timeline_time(made, state->began);
    }
    free(counts);
    free(self.states);
}

void timeline_free(timeline *gone)
{
    for (size_t account = 0; account < gone->of->account_count; account++)
        free(gone->accounts[account].events);
    free(gone->accounts);
    free(gone->slices);
    free(gone->preempted);
}
