/* From a ring's entries to a trace's. Whatever contradicts the entries before it becomes a gap. */
#include "ring/trace.h"

#include <stdlib.h>
#include <string.h>

#include "core/names.h"

static const char never_moved[] = "the counter never moved: the core is emulated, or has none";

/* One event's counter. Its count is `shift` above 2^scale times base + value. */
typedef struct counter {
    uint64_t base, shift;
    unsigned scale;
    uint64_t told_pass; /* from the entries in front of an end */
    const char *standing_doubt;
} counter;

/* What is known of an account since the last gap. */
typedef struct activity {
    uint64_t segment; /* the rest holds only in this one */
    size_t owner;     /* of an open region: the task or interrupt that it is in */
    size_t outer;     /* the region around that, or what a running interrupt preempted */
    size_t innermost; /* of a task or interrupt: its open region */
    uint64_t *begin;  /* a region's counts */
} activity;

struct trace_reader {
    trace_sink sink;
    trace_set set;
    ring_accounts accounts;
    activity *activities;
    size_t activity_count;

    counter *counters;
    uint64_t *counts, *pass;
    const char **doubts;
    bool has_doubts;
    bool was_doubted; /* some count, at some time */

    ring_gap gap;            /* told in front of the next entry */
    uint64_t segment;        /* counts the gaps */
    bool has_entries;        /* `counts` are those of the last */
    bool is_anchored;        /* the bases are the firmware's own */
    bool is_comparable;      /* and so they were for `counts`, in this run of the firmware */
    size_t running;          /* or NO_ACCOUNT */
    size_t told_of, overran; /* the regions of the entries in front of an end, or NO_ACCOUNT */
};

trace_reader *trace_reader_new(trace_sink sink)
{
    trace_reader *self = allocate(1, sizeof *self);
    self->sink = sink;
    self->segment = 1;
    self->running = self->told_of = self->overran = NO_ACCOUNT;
    return self;
}

void trace_reader_free(trace_reader *self)
{
    if (self == NULL)
        return;
    trace_set_free(&self->set);
    ring_accounts_free(&self->accounts);
    for (size_t index = 0; index < self->activity_count; index++)
        free(self->activities[index].begin);
    free(self->activities);
    free(self->counters);
    free(self->counts);
    free(self->pass);
    free((void *)self->doubts);
    free(self);
}

const trace_set *trace_reader_set(const trace_reader *self)
{
    return self->set.events != NULL ? &self->set : NULL;
}

/* ---- The description ---- */

static int describe(trace_reader *self, const ring_view *ring, pmk_problem *problem)
{
    trace_set found;
    int result = trace_set_read(&found, ring, problem);
    if (result == 0 && self->set.events == NULL) {
        self->set = found;
        self->counters = allocate(found.event_count, sizeof *self->counters);
        self->counts = allocate(found.event_count, sizeof *self->counts);
        self->pass = allocate(found.event_count, sizeof *self->pass);
        self->doubts = allocate(found.event_count, sizeof *self->doubts);
        return 0;
    }
    if (result == 0 && !trace_set_has_same_events(&self->set, &found))
        result = pmk_fail(problem, PMK_BAD_INPUT,
                          "the firmware started again with other events: trace each run by itself");
    trace_set_free(&found);
    return result;
}

static int update_accounts(trace_reader *self, const ring_view *ring, const ring_run *run,
                           pmk_problem *problem)
{
    int result = ring_accounts_update(&self->accounts, ring, run, problem);
    self->set.accounts = self->accounts.items;
    self->set.account_count = self->accounts.count;
    for (; self->activity_count < self->accounts.count; self->activity_count++) {
        self->activities =
            room_for_next(self->activities, self->activity_count, sizeof *self->activities);
        self->activities[self->activity_count] =
            (activity){.begin = allocate(self->set.event_count, sizeof(uint64_t))};
    }
    return result;
}

/* ---- Wraps and doubts ---- */

static const char *doubt_sentence(const pmk_ring *header, uint32_t code)
{
    static const int known[] = {PMK_WHY(STATE_LOST), PMK_WHY(GAP_EXCEEDED),
                                PMK_WHY(MAY_HAVE_WRAPPED)};
    for (unsigned index = 0; code != 0 && index < PMK_LENGTH(known); index++) {
        if (code == PMK_RING_UNPACK(header->reasons, index))
            return pmk_strerror(known[index]);
    }
    return code != 0 ? "the firmware doubts this count: pmk_report() says why" : NULL;
}

static void note_standing_doubt(trace_reader *self, const pmk_ring *header, size_t event,
                                uint32_t state)
{
    if (self->counters[event].standing_doubt == NULL)
        self->counters[event].standing_doubt = doubt_sentence(header, PMK_RING_UNPACK(state, 1));
}

static bool is_state_note(uint32_t tag, unsigned word)
{
    return (tag & 0xFFFFU) == PMK_TAG_OF_NOTE(word);
}

/* What an entry adds to an event's base. */
static uint64_t base_step(const uint32_t *entry, size_t event)
{
    return is_state_note(entry[0], PMK_STATE_BASE_LOW)    ? entry[1 + event]
           : is_state_note(entry[0], PMK_STATE_BASE_HIGH) ? (uint64_t)entry[1 + event] << 32
                                                          : 0;
}

static void take_state_note(trace_reader *self, const pmk_ring *header, const uint32_t *entry)
{
    for (size_t event = 0; event < self->set.event_count; event++) {
        self->counters[event].base += base_step(entry, event);
        if (!is_state_note(entry[0], PMK_STATE_DOUBT) || self->set.events[event].is_dead)
            continue;
        const char *doubt = doubt_sentence(header, PMK_RING_UNPACK(entry[1 + event], 0));
        note_standing_doubt(self, header, event, entry[1 + event]);
        self->doubts[event] = doubt != NULL ? doubt : self->doubts[event];
        self->has_doubts |= doubt != NULL;
    }
}

static void forget_doubts(trace_reader *self)
{
    for (size_t event = 0; event < self->set.event_count; event++)
        self->doubts[event] = NULL;
    self->has_doubts = false;
}

static void open_gap(trace_reader *self, enum trace_gap cause, uint64_t lost)
{
    ring_gap_widen(&self->gap, cause, lost);
    self->segment++;
    self->running = self->told_of = self->overran = NO_ACCOUNT;
    self->is_comparable &= cause != GAP_RESTART;
    forget_doubts(self);
}

/* Works the bases out backwards, from those after the run to those before its entry `first`. */
static void anchor(trace_reader *self, const ring_view *ring, const ring_run *run, size_t first)
{
    bool differs = false;
    for (size_t event = 0; event < self->set.event_count; event++) {
        const uint32_t *state = ring->events[event].state;
        counter *own = &self->counters[event];
        uint64_t base = (uint64_t)state[PMK_STATE_BASE_HIGH] << 32 | state[PMK_STATE_BASE_LOW];
        for (size_t entry = first; entry < run->count; entry++)
            base -= base_step(run->words + entry * run->stride, event);
        differs |= base != own->base;
        self->was_doubted |= !self->set.events[event].is_dead && state[PMK_STATE_DOUBT] != 0;
        if (!self->gap.is_open && self->has_entries)
            own->shift += (own->base - base) << own->scale;
        own->base = base;
    }
    if (differs && self->is_anchored)
        open_gap(self, GAP_DAMAGED, 0);
    self->is_comparable |= !self->gap.is_open;
    self->is_anchored = true;
}

/* ---- Entries ---- */

static activity *activity_of(trace_reader *self, size_t account)
{
    activity *found = &self->activities[account];
    if (found->segment != self->segment) {
        found->segment = self->segment;
        found->owner = found->outer = found->innermost = NO_ACCOUNT;
    }
    return found;
}

static uint64_t count_in(const trace_reader *self, const uint32_t *entry, size_t event)
{
    const counter *own = &self->counters[event];
    return self->set.events[event].is_dead
               ? 0
               : ((own->base + entry[1 + event]) << own->scale) + own->shift;
}

/* Or leaps so far that it must have. */
static bool any_count_falls(const trace_reader *self, const uint32_t *entry)
{
    for (size_t event = 0; event < self->set.event_count; event++) {
        uint64_t now = count_in(self, entry, event);
        if (now < self->counts[event] || now - self->counts[event] > INT64_MAX >> 8)
            return true;
    }
    return false;
}

/* Takes the entry's counts, after telling of any gap in front of it. */
static void arrive(trace_reader *self, const uint32_t *entry)
{
    if (self->gap.is_open && self->has_entries) {
        bool is_counted = !self->gap.is_uncounted || self->gap.cause == GAP_FROZEN;
        trace_entry gap = {.kind = TRACE_GAP,
                           .cause = self->gap.cause,
                           .lost = is_counted ? self->gap.lost : 0,
                           .has_length = self->is_comparable && self->is_anchored &&
                                         !any_count_falls(self, entry)};
        for (size_t event = 0; !gap.has_length && event < self->set.event_count; event++)
            self->counters[event].shift += self->counts[event] - count_in(self, entry, event);
        self->sink.take(self->sink.user, &self->set, &gap);
    }
    self->gap = (ring_gap){0};
    self->has_entries = true;
    self->is_comparable = self->is_anchored;
    for (size_t event = 0; event < self->set.event_count; event++)
        self->counts[event] = count_in(self, entry, event);
}

static void tell(trace_reader *self, trace_entry entry)
{
    entry.running = self->running;
    entry.counts = self->counts;
    entry.is_since_opening = self->is_anchored && !self->was_doubted;
    entry.doubts = self->has_doubts ? self->doubts : NULL;
    self->sink.take(self->sink.user, &self->set, &entry);
    if (self->has_doubts)
        forget_doubts(self);
}

static void close_region(trace_reader *self, size_t region)
{
    activity *own = activity_of(self, region);
    if (own->owner == NO_ACCOUNT)
        return;
    size_t *link = &activity_of(self, own->owner)->innermost;
    while (*link != region)
        link = &activity_of(self, *link)->outer;
    *link = own->outer;
    own->owner = NO_ACCOUNT;
}

static void drop(trace_reader *self, size_t region)
{
    close_region(self, region);
    tell(self, (trace_entry){.kind = TRACE_DROP, .account = region});
}

static void begin(trace_reader *self, size_t region)
{
    activity *own = activity_of(self, region);
    activity *owner = activity_of(self, self->running);
    if (own->owner != NO_ACCOUNT)
        drop(self, region);
    own->owner = self->running;
    own->outer = owner->innermost;
    owner->innermost = region;
    memcpy(own->begin, self->counts, self->set.event_count * sizeof *own->begin);
    tell(self, (trace_entry){.kind = TRACE_BEGIN, .account = region});
}

static void end(trace_reader *self, const ring_view *ring, size_t region)
{
    const activity *own = activity_of(self, region);
    const activity *owner = activity_of(self, self->running);
    bool has_begin = own->owner == self->running;
    while (owner->innermost != NO_ACCOUNT && owner->innermost != region)
        drop(self, owner->innermost);
    close_region(self, region);
    for (size_t event = 0; has_begin && event < self->set.event_count; event++) {
        const counter *of = &self->counters[event];
        uint64_t overhead = (uint64_t)ring->events[event].overhead << of->scale;
        uint64_t gross = self->told_of == region ? of->told_pass << of->scale
                                                 : self->counts[event] - own->begin[event];
        /* The firmware too takes a pass that came out below nothing for nothing. */
        bool counts = gross > overhead && gross <= INT64_MAX && !self->set.events[event].is_dead;
        self->pass[event] = counts ? gross - overhead : 0;
    }
    tell(self, (trace_entry){.kind = TRACE_END,
                             .account = region,
                             .pass = has_begin ? self->pass : NULL,
                             .overran = self->overran == region});
    self->told_of = self->overran = NO_ACCOUNT;
}

static bool is_of_kind(const trace_reader *self, size_t account, enum trace_account_kind kind)
{
    return account != NO_ACCOUNT && self->set.accounts[account].kind == kind;
}

static void hand_over(trace_reader *self, const uint32_t *entry, size_t running, size_t next)
{
    bool from_task = is_of_kind(self, running, TRACE_TASK);
    size_t preempted = activity_of(self, running)->outer;
    enum trace_kind kind = TRACE_ENTER;
    if (is_of_kind(self, next, TRACE_TASK) || (!from_task && preempted == next)) {
        kind = from_task ? TRACE_SWITCH : TRACE_EXIT;
    } else if (!from_task && preempted == NO_ACCOUNT) {
        /* Between two interrupts straight after a gap, an entry and an exit look alike. */
        open_gap(self, GAP_OVERWRITTEN, 1);
        return;
    }
    arrive(self, entry);
    if (kind == TRACE_ENTER)
        activity_of(self, next)->outer = running;
    self->running = running;
    tell(self, (trace_entry){.kind = kind, .account = next});
    self->running = next;
}

static void take_pass(trace_reader *self, const uint32_t *entry, size_t region, bool is_high)
{
    for (size_t event = 0; event < self->set.event_count; event++) {
        uint64_t *pass = &self->counters[event].told_pass;
        *pass = is_high ? (uint64_t)entry[1 + event] << 32 | (uint32_t)*pass : entry[1 + event];
    }
    if (!is_high)
        self->told_of = region;
}

static bool makes_sense(const trace_reader *self, uint32_t tag, size_t running, size_t account)
{
    unsigned kind = tag & PMK_TAG_KIND;
    if (running == NO_ACCOUNT || is_of_kind(self, running, TRACE_REGION))
        return false;
    if (kind == PMK_ENTRY_NOTE)
        return (tag & 0xFFFFU) <= PMK_TAG_OF_NOTE(PMK_NOTE_FREEZE);
    return account != NO_ACCOUNT &&
           is_of_kind(self, account, TRACE_REGION) == (kind != PMK_ENTRY_HAND_OVER);
}

/* An entry whose values are a reading. */
static void take_reading(trace_reader *self, const ring_view *ring, const uint32_t *entry,
                         size_t account)
{
    unsigned kind = entry[0] & PMK_TAG_KIND;
    size_t running = ring_accounts_find(&self->accounts, entry[0] >> 16);
    if (!makes_sense(self, entry[0], running, account) ||
        (!self->gap.is_open && self->has_entries &&
         (running != self->running || any_count_falls(self, entry)))) {
        open_gap(self, GAP_DAMAGED, 1);
    } else if (kind == PMK_ENTRY_OVERRUN) {
        self->overran = account;
    } else if (kind == PMK_ENTRY_HAND_OVER) {
        if (account != running)
            hand_over(self, entry, running, account);
    } else {
        arrive(self, entry);
        self->running = running;
        if (kind == PMK_ENTRY_BEGIN)
            begin(self, account);
        else if (kind == PMK_ENTRY_END)
            end(self, ring, account);
        else if (kind == PMK_ENTRY_DROP)
            drop(self, account);
        else
            tell(self, (trace_entry){.kind = is_state_note(entry[0], PMK_NOTE_START) ? TRACE_START
                                                                                     : TRACE_FREEZE,
                                     .account = running});
    }
}

static void take_entry(trace_reader *self, const ring_view *ring, const uint32_t *entry)
{
    unsigned kind = entry[0] & PMK_TAG_KIND;
    size_t account = ring_accounts_find(&self->accounts, entry[0]);
    if (entry[0] == 0 && !self->has_entries)
        return; /* the ring has yet to fill */
    if (kind == PMK_ENTRY_NOTE && entry[0] < PMK_TAG_OF_NOTE(PMK_STATE_WORDS))
        take_state_note(self, &ring->header, entry);
    else if ((kind == PMK_ENTRY_PASS_LOW || kind == PMK_ENTRY_PASS_HIGH) && account != NO_ACCOUNT)
        take_pass(self, entry, account, kind == PMK_ENTRY_PASS_HIGH);
    else if (!is_state_note(entry[0], PMK_NOTE_THAW))
        take_reading(self, ring, entry, account);
}

static void lose_entries(trace_reader *self, const ring_gap *gap)
{
    open_gap(self, gap->cause, gap->lost);
    self->gap.is_uncounted |= gap->is_uncounted;
    self->is_anchored = false; /* changes of the bases were lost too */
}

static void judge_events(trace_reader *self, const ring_view *ring)
{
    for (size_t index = 0; index < self->set.event_count; index++) {
        trace_event *event = &self->set.events[index];
        if (event->is_dead)
            continue;
        note_standing_doubt(self, &ring->header, index, ring->events[index].state[PMK_STATE_DOUBT]);
        event->doubt = self->counters[index].standing_doubt;
        if (event->doubt == NULL && event->is_cycles && self->counts[index] == 0)
            event->doubt = never_moved;
    }
}

static int take_run(void *user, const ring_view *ring, const ring_run *run, pmk_problem *problem)
{
    trace_reader *self = user;
    bool is_new = self->set.event_count != ring->header.event_count ||
                  (run->gap.is_open && run->gap.cause == GAP_RESTART);
    if ((is_new && describe(self, ring, problem) != 0) ||
        update_accounts(self, ring, run, problem) != 0)
        return -1;
    if (run->gap.is_open)
        lose_entries(self, &run->gap);
    for (size_t event = 0; is_new && event < self->set.event_count; event++)
        self->counters[event].scale = trace_event_scale(ring, event);
    size_t last_part = 0; /* a thaw cuts the entries before it off from the bases at the end */
    for (size_t index = 0; index < run->count; index++) {
        if (is_state_note(run->words[index * run->stride], PMK_NOTE_THAW))
            last_part = index;
    }
    for (size_t index = 0; index < run->count; index++) {
        const uint32_t *entry = run->words + index * run->stride;
        if (is_state_note(entry[0], PMK_NOTE_THAW))
            lose_entries(self, &(ring_gap){.cause = GAP_FROZEN});
        if (index == last_part && run->is_anchored)
            anchor(self, ring, run, index);
        take_entry(self, ring, entry);
    }
    judge_events(self, ring);
    return 0;
}

ring_sink trace_reader_sink(trace_reader *self)
{
    return (ring_sink){PMK_RING_OF_TRACE, take_run, self};
}
