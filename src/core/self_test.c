#include "core/self_test.h"

#if !PMK_LEAN

enum {
    PORTABLE_L1D_ACCESSES = PMK_L1D_ACCESSES - PMK_CYCLES,
    ANY_COUNTER = PMK_MAX_COUNTERS,
    SPIN_ROUNDS = 1000 /* enough for a divided cycle counter and for a slow bus clock */
};

static pmk_slot *fresh_slot(pmk_examiner *examiner, pmk_unit *unit)
{
    pmk_set *set;
    if (pmk_set_make(&set, unit->context, examiner->memory, examiner->bytes) != 0)
        return NULL;
    pmk_slot *slot = pmk_set_append(set);
    if (slot != NULL)
        slot->unit = unit;
    return slot;
}

static bool let_time_pass(pmk_examiner *examiner, unsigned round)
{
    if (examiner->wait != NULL)
        return examiner->wait(examiner, round);
    for (volatile unsigned spin = 0; spin < SPIN_ROUNDS; spin++)
        continue;
    return round == 0;
}

/* Whether the counter moves while the route makes the core do a little work. That spares a stopped
 * core from being set running. */
static bool moves_with_exercise(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    if (slot->dead != 0 || unit->route->exercise == NULL)
        return false;
    uintptr_t lock = pmk_lock();
    unit->fault = 0;
    uint64_t before = unit->type->driver->read(slot);
    (void)pmk_exercise(unit);
    bool moved = unit->type->driver->read(slot) != before && unit->fault == 0;
    pmk_unlock(lock);
    return moved;
}

/* Counts the slot's event until it is seen to move, or to be unable to. */
static int watch(pmk_examiner *examiner, pmk_slot *slot, const pmk_verdict *verdict)
{
    pmk_count count;
    if (moves_with_exercise(slot))
        return 0;
    for (unsigned round = 0;; round++) {
        int error = pmk_read(slot->set, &count, 1);
        if (error != 0 || count.reason == PMK_WHY(STATE_LOST) || slot->dead != 0)
            return error != 0 ? error : count.reason;
        if (count.value != 0)
            return 0;
        if (verdict->check == PMK_CHECK_CACHE)
            return count.reason == PMK_WHY(UNPROVEN) ? count.reason : 0;
        if (!let_time_pass(examiner, round))
            return PMK_WHY(STUCK);
    }
}

static int try_slot(pmk_examiner *examiner, pmk_slot *slot, pmk_verdict *verdict)
{
    verdict->reason = pmk_set_start(slot->set);
    if (verdict->reason != 0)
        return verdict->reason;
    int error = watch(examiner, slot, verdict);
    int closing = pmk_close(slot->set);
    return verdict->reason = error != 0 ? error : closing;
}

/* Whether the driver, which has probed, holds the slot's event certain to occur on that counter. */
static bool is_certain(pmk_slot *slot, unsigned counter)
{
    if (counter == ANY_COUNTER)
        return slot->unit->type->driver->plan(slot) == 0 && slot->must_move;
    return pmk_request_pin(&slot->request, counter) == 0 &&
           slot->unit->type->driver->plan(slot) == 0 && slot->must_move &&
           (slot->allowed & PMK_BIT(counter)) != 0;
}

/* Returns a slot with such an event, whose name goes to the verdict; or null. */
static pmk_slot *find_certain(pmk_examiner *examiner, pmk_unit *unit, pmk_verdict *verdict)
{
    const pmk_event_name *row;
    size_t position = 0;
    for (unsigned index = 0; index <= PMK_PORTABLE_INSTRUCTIONS; index++) {
        pmk_slot *slot = fresh_slot(examiner, unit);
        verdict->event = pmk_portable_name(index);
        if (pmk_request_portable(unit->type, index, &slot->request) == 0 &&
            is_certain(slot, verdict->counter))
            return slot;
    }
    while ((row = pmk_next_event(unit->kind, &position)) != NULL) {
        pmk_slot *slot = fresh_slot(examiner, unit);
        slot->request.code = row->code;
        slot->request.counters = row->counters;
        verdict->event = row->name;
        if (is_certain(slot, verdict->counter))
            return slot;
    }
    return NULL;
}

/* A core tries its portable events, and any other unit its clock. */
static int try_events(pmk_examiner *examiner, pmk_unit *unit, pmk_verdict *verdict)
{
    static const uint8_t events[] = {PMK_PORTABLE_CYCLES, PMK_PORTABLE_INSTRUCTIONS,
                                     PORTABLE_L1D_ACCESSES};
    int first = 0;
    bool tried = false;
    for (size_t index = 0; index < PMK_LENGTH(events); index++) {
        pmk_slot *slot = fresh_slot(examiner, unit);
        verdict->check = events[index] == PORTABLE_L1D_ACCESSES ? PMK_CHECK_CACHE : PMK_CHECK_EVENT;
        verdict->event = pmk_portable_name(events[index]);
        slot->portable = (uint8_t)(events[index] + 1);
        if (pmk_request_portable(unit->type, events[index], &slot->request) != 0)
            continue;
        tried = true;
        int error = try_slot(examiner, slot, verdict);
        examiner->tell(examiner, unit, verdict);
        if (first == 0 && verdict->check == PMK_CHECK_EVENT)
            first = error;
    }
    if (tried)
        return first;
    pmk_slot *slot = find_certain(examiner, unit, verdict);
    verdict->check = PMK_CHECK_EVENT;
    if (slot == NULL)
        return PMK_WHY(NO_COUNTER);
    first = try_slot(examiner, slot, verdict);
    examiner->tell(examiner, unit, verdict);
    return first;
}

static int try_counters(pmk_examiner *examiner, pmk_unit *unit, uint32_t taken,
                        pmk_verdict *verdict)
{
    int first = 0;
    verdict->check = PMK_CHECK_COUNTER;
    for (verdict->counter = 0; verdict->counter < PMK_MAX_COUNTERS; verdict->counter++) {
        if ((unit->counters & PMK_BIT(verdict->counter)) == 0)
            continue;
        bool free = (taken & PMK_BIT(verdict->counter)) == 0;
        pmk_slot *slot = free ? find_certain(examiner, unit, verdict) : NULL;
        verdict->reason = free ? PMK_WHY(NO_EVENT) : PMK_E_BUSY;
        if (slot != NULL && try_slot(examiner, slot, verdict) != PMK_E_BUSY && first == 0)
            first = verdict->reason;
        examiner->tell(examiner, unit, verdict);
    }
    return first;
}

int pmk_examine_unit(pmk_examiner *examiner, pmk_unit *unit)
{
    pmk_verdict verdict;
    if (fresh_slot(examiner, unit) == NULL)
        return PMK_E_STORAGE;
    verdict.check = PMK_CHECK_IDENTITY;
    verdict.event = NULL;
    verdict.counter = ANY_COUNTER;
    unit->fault = 0;
    verdict.reason = unit->route != NULL ? unit->type->driver->probe(unit) : PMK_WHY(NO_ADDRESS);
    verdict.reason = unit->fault != 0 ? unit->fault : verdict.reason;
    uint32_t taken = unit->busy | unit->claimed;
    examiner->tell(examiner, unit, &verdict);
    if (verdict.reason != 0)
        return verdict.reason;
    int error = try_events(examiner, unit, &verdict);
#if PMK_HOSTED
    /* The kernel does not let anyone choose the counter. */
    if (unit->kind->resolve != NULL)
        return error;
#endif
    /* Whatever stops the events would only show again on each counter. */
    return error != 0 ? error : try_counters(examiner, unit, taken, &verdict);
}

typedef struct reporter {
    pmk_examiner base;
    pmk_writer writer;
} reporter;

static void write_verdict(pmk_examiner *base, pmk_unit *unit, const pmk_verdict *verdict)
{
    pmk_writer *writer = &((reporter *)base)->writer;
    bool untried = verdict->check == PMK_CHECK_COUNTER && verdict->reason == PMK_WHY(NO_EVENT);
    if (writer->write == NULL)
        return;
    pmk_write_string(writer, unit->name != NULL ? unit->name : unit->kind->name);
    pmk_write_string(writer, ": ");
    if (verdict->check == PMK_CHECK_COUNTER) {
        pmk_write_string(writer, "counter ");
        pmk_write_digits(writer, verdict->counter, 10);
    } else {
        pmk_write_string(writer, verdict->event != NULL ? verdict->event : unit->kind->title);
    }
    pmk_write_string(writer, ": ");
    pmk_write_string(writer, untried                ? "not tried, as no event is certain there"
                             : verdict->reason != 0 ? pmk_strerror(verdict->reason)
                                                    : "ok");
    pmk_write_char(writer, '\n');
}

int pmk_self_test(pmk_context *context, pmk_write write, void *user, uint64_t *memory, size_t bytes)
{
    reporter self;
    int first = context == NULL ? pmk_init(&context, NULL, memory, bytes) : 0;
    bool reached = false;
    if (first != 0)
        return first;
    bool own = (void *)context == memory;
    self.base.memory = own ? context->spare.next : memory;
    self.base.bytes = own ? context->spare.words * sizeof *memory : bytes;
    self.base.wait = NULL;
    self.base.tell = write_verdict;
    pmk_writer_start(&self.writer, write, user);
    pmk_platform_name_units(context);
    for (pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        int error = pmk_examine_unit(&self.base, unit);
        reached |= unit->route != NULL;
        /* A unit that the chip lists and the program gave no address is not in use. */
        if (first == 0 && error != PMK_WHY(NO_ADDRESS))
            first = error;
    }
    if (first == 0 && !reached)
        return PMK_WHY(NO_ADDRESS);
    return first == 0 && self.writer.failed ? PMK_E_WRITE : first;
}

#endif
