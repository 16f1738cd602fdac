#include "trace/collect.h"

#include <assert.h>
#include <stdlib.h>

static void add_events(collector *self, const trace_set *set)
{
    for (size_t index = self->made.event_count; index < set->event_count; index++) {
        const trace_event *each = &set->events[index];
        if (!trace_add_event(&self->made,
                             (traced_event){.name = each->name, .is_cycles = each->is_cycles}))
            self->full = "32 events";
    }
}

static void add_accounts(collector *self, const trace_set *set)
{
    static const enum pmk_account_kind kinds[] = {[TRACE_REGION] = PMK_ACCOUNT_REGION,
                                                  [TRACE_TASK] = PMK_ACCOUNT_TASK,
                                                  [TRACE_INTERRUPT] = PMK_ACCOUNT_INTERRUPT};
    for (size_t index = self->made.account_count; index < set->account_count; index++) {
        const trace_account *each = &set->accounts[index];
        if (!trace_add_account(&self->made,
                               (traced_account){.name = each->name, .kind = kinds[each->kind]}))
            self->full = "1,024 regions, tasks and interrupts";
    }
}

static void add(collector *self, enum entry_kind kind, uint64_t subject, const uint64_t *steps,
                const uint64_t *pass)
{
    traced_entry added = {.subject = subject, .kind = kind};
    if (self->full != NULL)
        return;
    if (!trace_entry_is_valid(&self->made, added))
        added = (traced_entry){.kind = ENTRY_DAMAGED, .subject = 1};
    self->follows_gap = entry_is_gap(added.kind);
    self->gap_has_length = false;
    if (!trace_add_entry(&self->made, added, steps, pass))
        self->full = "4,000,000 entries, 16,000,000 counts, or 2^53 of one event";
}

static void add_gap(collector *self, const trace_entry *gap)
{
    static const enum entry_kind kinds[] = {[GAP_OVERWRITTEN] = ENTRY_LOST,
                                            [GAP_FROZEN] = ENTRY_FROZEN,
                                            [GAP_DAMAGED] = ENTRY_DAMAGED,
                                            [GAP_RESTART] = ENTRY_RESTART};
    add(self, kinds[gap->cause], gap->lost, NULL, NULL);
    self->lost += gap->lost;
    self->gap_has_length = gap->has_length;
}

static void add_doubts(collector *self, const char *const *doubts)
{
    uint64_t events = 0;
    for (size_t event = 0; doubts != NULL && event < self->made.event_count; event++) {
        if (doubts[event] != NULL && self->made.events[event].reason == NULL)
            self->made.events[event].reason = copy_string(doubts[event]);
        events |= (uint64_t)(doubts[event] != NULL) << event;
    }
    if (events != 0)
        add(self, ENTRY_DOUBT, events, NULL, NULL);
}

static void add_edge(collector *self, const trace_entry *entry, const uint64_t *steps)
{
    static const enum entry_kind kinds[] = {
        [TRACE_BEGIN] = ENTRY_BEGIN,   [TRACE_END] = ENTRY_END,       [TRACE_DROP] = ENTRY_DROP,
        [TRACE_SWITCH] = ENTRY_SWITCH, [TRACE_ENTER] = ENTRY_ENTER,   [TRACE_EXIT] = ENTRY_EXIT,
        [TRACE_START] = ENTRY_RUNNING, [TRACE_FREEZE] = ENTRY_RUNNING};
    static const uint64_t no_pass[MOST_TRACE_EVENTS] = {0};
    enum entry_kind kind = kinds[entry->kind];
    size_t subject = kind == ENTRY_RUNNING ? entry->running : entry->account;
    if (kind == ENTRY_END && entry->overran) {
        kind = ENTRY_OVERRUN;
        self->overruns++;
    }
    if (entry_is_end(kind) && entry->pass == NULL)
        add(self, ENTRY_DROP, subject, NULL, NULL);
    if (!self->follows_gap)
        add(self, kind, subject, steps, entry->pass != NULL ? entry->pass : no_pass);
    self->running = kind >= ENTRY_RUNNING ? subject : entry->running;
}

static void note_start(collector *self, const trace_entry *first)
{
    for (size_t event = 0; event < self->made.event_count; event++) {
        if (self->made.events[event].is_cycles && first->counts[event] <= HIGHEST_TRACE_COUNT)
            self->made.start = first->counts[event];
    }
}

static void take(void *user, const trace_set *set, const trace_entry *entry)
{
    collector *self = user;
    uint64_t steps[MOST_TRACE_EVENTS] = {0};
    if (self->full != NULL)
        return;
    add_events(self, set);
    add_accounts(self, set);
    self->was_told_to_freeze = entry->kind == TRACE_FREEZE;
    if (self->full != NULL || entry->kind == TRACE_GAP) {
        add_gap(self, entry);
        return;
    }
    if (self->made.entry_count == 0 && entry->kind != TRACE_START && entry->is_since_opening)
        note_start(self, entry);
    for (size_t event = 0; event < self->made.event_count; event++) {
        steps[event] = entry->counts[event] - self->counts[event];
        self->counts[event] = entry->counts[event];
    }
    /* Only a switch that was lost can have changed who runs. */
    if (!self->follows_gap && entry->running != self->running)
        add(self, ENTRY_DAMAGED, 0, NULL, NULL);
    if (self->follows_gap) {
        add(self, ENTRY_RUNNING, entry->running, self->gap_has_length ? steps : NULL, NULL);
        add_edge(self, entry, NULL);
    } else {
        add_doubts(self, entry->doubts);
        add_edge(self, entry, steps);
    }
}

void collector_start(collector *made)
{
    *made = (collector){.follows_gap = true};
    made->reader = trace_reader_new((trace_sink){take, made});
}

/* With what can change while the firmware runs. */
static void describe(trace *made, const trace_set *set)
{
    made->chip = copy_string(set->chip);
    made->build = copy_string(set->build);
    made->emulated = set->emulated;
    made->clock_hz = set->clock_hz;
    for (size_t index = 0; index < made->event_count; index++) {
        const trace_event *from = &set->events[index];
        traced_event *event = &made->events[index];
        event->overhead = from->overhead;
        event->status = from->is_dead ? PMK_UNAVAILABLE : from->doubt ? PMK_SUSPECT : PMK_OK;
        if (event->status == PMK_OK)
            continue;
        free(event->reason);
        event->reason = copy_string(from->doubt != NULL
                                        ? from->doubt
                                        : "the firmware cannot count it: pmk_report() says why");
    }
    for (size_t index = 0; index < made->account_count; index++) {
        const trace_account *from = &set->accounts[index];
        traced_account *account = &made->accounts[index];
        account->own_work = from->own_work;
        if (from->is_watched && from->watched_event < made->event_count) {
            account->budget = from->budget;
            account->watched = from->watched_event;
        }
    }
}

void collector_finish(collector *self, trace *into)
{
    const trace_set *set = trace_reader_set(self->reader);
    assert(set != NULL || self->made.event_count == 0);
    if (set != NULL)
        describe(&self->made, set);
    trace_reader_free(self->reader);
    self->reader = NULL;
    *into = self->made;
    self->made = (trace){0};
}
