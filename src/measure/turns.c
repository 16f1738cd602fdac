#include "measure/turns.h"

#include <stdlib.h>

static count *count_of(const turns *self, const turn_entry *entry)
{
    return &self->result->counts[entry - self->entries];
}

static bool does_not_fit(int failure)
{
    return failure == PMK_WHY(COLLISION) || failure == PMK_WHY(SETTING_CLASH) ||
           failure == PMK_E_BUSY;
}

void turns_retire(turns *self, turn_entry *entry, status_reason reason)
{
    entry->retired = true;
    for (size_t index = 0; index < self->result_count; index++) {
        count *counted = &self->results[index].counts[entry - self->entries];
        count_degrade(counted, counted->numbers.samples > 0 ? PMK_SUSPECT : PMK_UNAVAILABLE,
                      reason);
    }
    /* Its counter is then left unread. */
    for (size_t index = 0; entry->active != NULL && index < entry->slot_count; index++) {
        if (entry->active[index].dead == 0)
            entry->active[index].dead = PMK_WHY(NO_PASS);
    }
    entry->active = NULL;
}

static void retire_if_dead(turns *self, turn_entry *entry, const pmk_slot *slots)
{
    for (size_t index = 0; index < entry->slot_count && !entry->retired; index++) {
        if (slots[index].dead != 0)
            turns_retire(self, entry,
                         event_set_reason(&self->wanted, &slots[index], slots[index].dead));
    }
}

static void list_entries(turns *self)
{
    const pmk_set *set = self->wanted.set;
    const pmk_slot *slot = set->slots;
    self->entries = allocate(set->count, sizeof *self->entries);
    while (slot != set->slots + set->count) {
        turn_entry *entry = &self->entries[self->count++];
        entry->slots = slot;
        entry->group = event_of_slot(&self->wanted, slot)->group;
        for (; slot != set->slots + set->count && slot->label == entry->slots->label; slot++)
            entry->slot_count++;
        for (size_t index = 0; index < self->result_count; index++)
            event_set_add_count(entry->slots, &self->results[index]);
        retire_if_dead(self, entry, entry->slots);
    }
}

static bool go_together(const turn_entry *one, const turn_entry *other)
{
    return one == other || (one->group != 0 && one->group == other->group);
}

/* Makes `running` from the entries that are active already, and from `added` with its group. */
static pmk_set *compose(turns *self, const turn_entry *added)
{
    event_set *running = &self->running;
    size_t words = PMK_SET_WORDS(self->wanted.set->count, 0);
    running->on = self->wanted.on;
    running->list = self->wanted.list;
    running->borrows = true;
    if (running->memory == NULL)
        running->memory = allocate(words, sizeof(uint64_t));
    pmk_set_make(&running->set, running->on->context, running->memory, words * sizeof(uint64_t));
    EACH_ENTRY (entry, self) {
        if (entry->retired || (entry->active == NULL && !(added && go_together(entry, added))))
            continue;
        for (size_t index = 0; index < entry->slot_count; index++) {
            pmk_slot *slot = pmk_set_append(running->set);
            /* The firmware's counter is not placed again, so it keeps what was found out. */
            if (entry->slots[index].foreign != NULL) {
                *slot = entry->slots[index];
                slot->set = running->set;
            }
            slot->unit = entry->slots[index].unit;
            slot->request = entry->slots[index].request;
            slot->label = entry->slots->label;
            slot->label_length = entry->slots->label_length;
            if (index == 0)
                entry->active = slot;
        }
    }
    return running->set;
}

static void withdraw(turns *self, const turn_entry *group)
{
    EACH_ENTRY (entry, self) {
        if (group == NULL || go_together(entry, group))
            entry->active = NULL;
    }
}

/* Each event, or group, must at least fit by itself. */
static int check_singly(turns *self, pmk_problem *problem)
{
    EACH_ENTRY (entry, self) {
        int error = entry->retired ? 0 : pmk_set_plan(compose(self, entry));
        withdraw(self, NULL);
        if (entry->group != 0 && (error == PMK_WHY(COLLISION) || error == PMK_WHY(SETTING_CLASH)))
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "the group that starts with %.*s does not fit on the counters: split "
                            "it, or drop its braces so that its events take turns",
                            (int)entry->slots->label_length, entry->slots->label);
        if (error != 0)
            return event_set_start(&self->running, problem);
    }
    return 0;
}

int turns_open(turns *self, target *on, const event_list *list, record *results,
               size_t result_count, pmk_problem *problem)
{
    *self = (turns){.results = results, .result_count = result_count};
    bool fits = event_set_plan(&self->wanted, on, list, problem) == 0;
    if (!fits && (self->wanted.set == NULL || !does_not_fit(self->wanted.set->failure)))
        return -1;
    list_entries(self);
    return fits ? 0 : check_singly(self, problem);
}

static int stop_running(turns *self, pmk_problem *problem)
{
    withdraw(self, NULL);
    return event_set_close(&self->running, problem);
}

int turns_close(turns *self, pmk_problem *problem)
{
    pmk_problem ignored;
    int result = stop_running(self, problem);
    event_set_close(&self->wanted, &ignored);
    free(self->entries);
    return result;
}

bool turns_all_retired(const turns *self)
{
    EACH_ENTRY (entry, self) {
        if (!entry->retired)
            return false;
    }
    return true;
}

static uint64_t turns_had(const turns *self, const turn_entry *entry)
{
    const pmk_count *numbers = &count_of(self, entry)->numbers;
    return numbers->samples + numbers->dropped;
}

/* In order of how few turns they have had, each joins if it still fits. */
static int choose_and_start(turns *self, pmk_problem *problem)
{
    bool any = false;
    for (uint64_t level = 0, next; level != UINT64_MAX; level = next) {
        next = UINT64_MAX;
        EACH_ENTRY (entry, self) {
            if (turns_had(self, entry) > level && turns_had(self, entry) < next)
                next = turns_had(self, entry);
            if (turns_had(self, entry) != level || entry->retired || entry->active != NULL)
                continue;
            int failure = pmk_set_plan(compose(self, entry));
            if (failure != 0 && !(any && does_not_fit(failure)))
                return event_set_start(&self->running, problem);
            if (failure != 0)
                withdraw(self, entry);
            any = true;
        }
    }
    compose(self, NULL);
    if (event_set_start(&self->running, problem) != 0)
        return -1;
    EACH_ENTRY (entry, self) {
        if (entry->active != NULL)
            retire_if_dead(self, entry, entry->active);
    }
    return 0;
}

static bool is_anyone_waiting(const turns *self)
{
    EACH_ENTRY (entry, self) {
        if (!entry->retired && entry->active == NULL)
            return true;
    }
    return false;
}

static size_t retired_count(const turns *self)
{
    size_t retired = 0;
    EACH_ENTRY (entry, self)
        retired += entry->retired;
    return retired;
}

static bool has_lost_state(const pmk_set *set)
{
    PMK_EACH_SLOT (slot, set) {
        if (slot->dead == 0 && slot->doubt == PMK_WHY(STATE_LOST))
            return true;
    }
    return false;
}

/* Whether the slot's counter, which held `before`, was set back while its unit kept running. */
static bool was_written(const pmk_slot *slot, uint64_t before)
{
    pmk_unit *unit = slot->unit;
    uint32_t wrapped;
    /* However long ago the last read was, a wrap would hardly lead from one low value to another.
     */
    bool stayed_low = slot->width >= 32 && before >> 24 == 0;
    if (slot->dead != 0 || pmk_slot_last(slot) >= before ||
        (slot->doubt != PMK_WHY(STATE_LOST) && !stayed_low))
        return false;
    /* Asking the driver would clear the firmware's overflow flag. */
    if (slot->foreign != NULL)
        return slot->foreign->health == 0;
    return unit->type->driver->status(unit, PMK_BIT(slot->counter), &wrapped) == 0 &&
           unit->fault == 0;
}

int turns_read(turns *self, pmk_problem *problem)
{
    pmk_set *set = self->running.set;
    EACH_ENTRY (entry, self)
        entry->last = entry->active != NULL ? pmk_slot_last(entry->active) : 0;
    self->running.on->fault.text[0] = '\0';
    int error = pmk_fold(set);
    /* A read that gave only zeros may succeed the next time, and nothing has moved meanwhile. */
    if (error == PMK_WHY(NO_ANSWER))
        error = pmk_fold(set);
    if (error != 0)
        return pmk_fail(problem, PMK_FAILED, "%s",
                        reason_sentence(event_set_reason(&self->running, NULL, error)));
    /* Start-up code may zero a counter once, before any call. */
    EACH_ENTRY (entry, self)
        entry->written |= self->sampled && entry->active && was_written(entry->active, entry->last);
    return 0;
}

int turns_begin(turns *self, record *result, pmk_problem *problem)
{
    self->result = result;
    bool start =
        self->running.set == NULL || !self->running.set->running || is_anyone_waiting(self);
    if (!start && turns_read(self, problem) != 0)
        return -1;
    start = start || has_lost_state(self->running.set);
    /* Events that prove unable to count make room for those that wait. */
    while (start && !turns_all_retired(self)) {
        size_t retired = retired_count(self);
        if (stop_running(self, problem) != 0 || choose_and_start(self, problem) != 0)
            return -1;
        start = retired_count(self) > retired && is_anyone_waiting(self);
        /* So that the self-tests that starting ran are not counted. */
        if (!start && turns_read(self, problem) != 0)
            return -1;
    }
    if (self->running.set != NULL)
        pmk_set_rebase(self->running.set);
    self->sampled = true;
    return 0;
}

static void keep_sample(turns *self, turn_entry *entry)
{
    count *counted = count_of(self, entry);
    const pmk_slot *culprit = entry->active;
    pmk_count worst = {0};
    uint64_t sum = 0;
    for (const pmk_slot *slot = entry->active; slot != PMK_END(entry->active, entry->slot_count);
         slot++) {
        pmk_count numbers;
        pmk_slot_count(slot, &numbers);
        sum += numbers.value;
        /* A later sample may yet prove it. */
        entry->unproven |= numbers.reason == PMK_WHY(UNPROVEN);
        if (numbers.status > worst.status && numbers.reason != PMK_WHY(UNPROVEN)) {
            worst = numbers;
            culprit = slot;
        }
    }
    status_reason reason = event_set_reason(&self->running, culprit, worst.reason);
    if (worst.status == PMK_UNAVAILABLE) {
        turns_retire(self, entry, reason);
    } else if (worst.reason == PMK_WHY(STATE_LOST)) {
        counted->numbers.dropped++;
        count_degrade(counted, PMK_SUSPECT, reason);
    } else {
        count_add_sample(counted, sum, worst.status, reason);
    }
}

void turns_keep(turns *self)
{
    EACH_ENTRY (entry, self) {
        if (entry->active != NULL) {
            keep_sample(self, entry);
        }
    }
}

void turns_drop(turns *self)
{
    EACH_ENTRY (entry, self)
        count_of(self, entry)->numbers.dropped += entry->active != NULL;
}

void turns_doubt(turns *self, const turn_entry *entry, status_reason reason)
{
    count_degrade(count_of(self, entry), PMK_SUSPECT, reason);
}

void turns_finish(turns *self, record *result, status_reason why_none)
{
    self->result = result;
    EACH_ENTRY (entry, self) {
        count *counted = count_of(self, entry);
        /* A call that zeroes the counter need not end lower than it began, so none can be trusted.
         */
        if (entry->written && turns_had(self, entry) > 0 &&
            counted->numbers.status != PMK_UNAVAILABLE) {
            counted->numbers.status = PMK_OK;
            count_degrade(counted, PMK_SUSPECT, reason_code(WHY(COUNTER_WRITTEN)));
        }
        if (counted->numbers.samples == 0)
            count_degrade(counted, PMK_UNAVAILABLE,
                          counted->numbers.reason != 0 ? count_reason(counted) : why_none);
        else if (entry->unproven && counted->numbers.value == 0)
            count_degrade(counted, PMK_SUSPECT, reason_code(PMK_WHY(UNPROVEN)));
    }
}
