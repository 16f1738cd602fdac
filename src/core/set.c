/* Opening and closing a set: planning its events, claiming counters and giving them back. */
#include "core/set.h"

PMK_STATIC_ASSERT(slots_are_adjacent, sizeof(pmk_slot) % 8 == 0);

int pmk_set_fail(pmk_set *set, const pmk_slot *culprit, int error)
{
    if (set->failure == 0) {
        set->failure = (int8_t)error;
        set->culprit = culprit;
    }
    return set->failure;
}

int pmk_set_check(const pmk_set *set)
{
    if (set == NULL)
        return PMK_E_ARGUMENT;
    return set->failure == 0 && pmk_is_foreign_core(set->context) ? PMK_E_STATE : set->failure;
}

int pmk_set_make(pmk_set **set, pmk_context *context, uint64_t *memory, size_t bytes)
{
    pmk_arena arena = {memory, bytes / 8};
    if (set == NULL)
        return PMK_E_ARGUMENT;
    *set = NULL;
    if (context == NULL) {
        int error = pmk_context_default(&context, arena);
        if (error != 0)
            return error;
        arena = context->spare;
        context->spare.words = 0;
    }
    /* Opening again in the memory of an open set would cut the context's list. */
    for (const pmk_set *open = context->sets; open != NULL; open = open->next) {
        if ((const void *)open == memory)
            return PMK_E_STATE;
    }
    pmk_set *made = pmk_take(&arena, sizeof *made);
    if (made == NULL)
        return PMK_E_STORAGE;
    made->context = context;
    made->slots = (pmk_slot *)(void *)arena.next;
    made->spare = arena;
    *set = made;
    return 0;
}

pmk_slot *pmk_set_append(pmk_set *set)
{
    pmk_slot *slot = pmk_take(&set->spare, sizeof *slot);
    if (slot == NULL) {
        pmk_set_fail(set, NULL, PMK_E_STORAGE);
        return NULL;
    }
    slot->set = set;
    set->count++;
    return slot;
}

int pmk_request_portable(const pmk_unit_type *type, unsigned index, pmk_request *request)
{
    if (type->portable == NULL || type->portable[index].counters == 0)
        return PMK_WHY(NO_EVENT);
    request->code = type->portable[index].code;
    if (type->portable[index].counters != PMK_ANY_COUNTER)
        request->counters = type->portable[index].counters;
    return 0;
}

static int plan_slot(pmk_slot *slot, bool *probed)
{
    pmk_unit *unit = slot->unit;
    int error = 0;
    if (unit->route == NULL)
        return PMK_WHY(NO_ADDRESS);
    if (!*probed) {
        unit->fault = 0;
        error = unit->type->driver->probe(unit);
        if (unit->fault != 0)
            return unit->fault;
        *probed = error == 0;
    }
    if (error == 0)
        error = unit->type->driver->plan(slot);
    if (error != 0)
        return error;
    slot->allowed &= unit->counters;
    if (slot->allowed == 0)
        return PMK_WHY(NO_COUNTER);
    if (slot->request.counters != 0)
        slot->allowed &= slot->request.counters;
    if (slot->allowed == 0)
        return slot->request.pinned ? PMK_WHY(RANGE) : PMK_WHY(NO_COUNTER);
    return 0;
}

static void plan_unit(pmk_set *set, pmk_unit *unit)
{
    uint32_t setting = unit->setting;
    uint32_t mask = unit->setting_mask;
    bool probed = false;
    PMK_EACH_SLOT (slot, set) {
        if (!pmk_slot_is_on(slot, unit))
            continue;
        int error = plan_slot(slot, &probed);
        uint32_t clash = (slot->setting ^ setting) & slot->setting_mask & mask;
        if (error == 0 && clash != 0)
            error = (clash & unit->setting_mask) != 0 ? PMK_E_BUSY : PMK_WHY(SETTING_CLASH);
        if (pmk_means_unavailable(error)) {
            slot->dead = (int8_t)error;
        } else if (error != 0) {
            pmk_set_fail(set, slot, error);
            return;
        } else {
            setting |= slot->setting;
            mask |= slot->setting_mask;
        }
    }
    const pmk_slot *unplaced = pmk_place(set, unit, unit->busy | unit->claimed);
    if (unplaced != NULL)
        pmk_set_fail(set, unplaced, pmk_place(set, unit, 0) ? PMK_WHY(COLLISION) : PMK_E_BUSY);
}

int pmk_set_plan(pmk_set *set)
{
    if (set->count == 0 || set->context->suspended || pmk_set_check(set) != 0)
        pmk_set_fail(set, NULL, set->count == 0 ? PMK_E_ARGUMENT : PMK_E_STATE);
    for (pmk_unit *unit = set->context->units; unit && set->failure == 0; unit = unit->next)
        plan_unit(set, unit);
    return set->failure;
}

/* Recomputes what the context's open sets hold, and releases the units that none needs. */
static int settle_claims(pmk_context *context)
{
    int error = 0;
    for (pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        unit->claimed = unit->setting = unit->setting_mask = 0;
        for (pmk_set *set = context->sets; set != NULL; set = set->next) {
            PMK_EACH_SLOT (slot, set) {
                if (slot->unit != unit || !slot->programmed)
                    continue;
                unit->claimed |= pmk_slot_counters(slot);
                unit->setting |= slot->setting;
                unit->setting_mask |= slot->setting_mask;
            }
        }
        if (unit->claimed == 0 && unit->acquired) {
            unit->acquired = false;
            unit->fault = 0;
            unit->type->driver->release(unit);
            error = error != 0 ? error : unit->fault;
        }
    }
    return error;
}

int pmk_set_program(pmk_set *set)
{
    int error = 0;
    if (set->context->timing != NULL)
        set->folded_at = set->context->timing->now(set->context);
    PMK_EACH_SLOT (slot, set) {
        pmk_unit *unit = slot->unit;
        if (slot->dead != 0 || error != 0)
            continue;
        const pmk_driver *driver = unit->type->driver;
        unit->fault = 0;
        if (!unit->acquired) {
            unit->acquired = true;
            unit->refusal = (int8_t)driver->acquire(unit);
        }
        slot->dead = unit->refusal;
        if (slot->dead == 0 && unit->fault == 0) {
            slot->programmed = true;
            slot->dead = (int8_t)driver->program(slot);
        }
        if (slot->width > 8 * sizeof(pmk_raw)) {
            slot->width = 8 * sizeof(pmk_raw);
            slot->flag = PMK_FLAG_NONE;
        }
        error = unit->fault;
    }
    /* Only now, or one event's count would take in the known-answer checks of the next. */
    PMK_EACH_SLOT (slot, set) {
        if (slot->dead == 0 && error == 0) {
            slot->top = (pmk_raw)-1 >> (8 * sizeof(pmk_raw) - slot->width);
            slot->last = (pmk_raw)slot->unit->type->driver->read(slot);
            error = slot->unit->fault;
        }
    }
    int releasing = settle_claims(set->context);
    return error != 0 ? error : releasing;
}

int pmk_set_unprogram(pmk_set *set)
{
    int error = 0;
    /* In reverse, since counters may share a register whose old value each of them saved. */
    for (pmk_slot *slot = set->slots + set->count; slot != set->slots;) {
        if (!(--slot)->programmed)
            continue;
        slot->programmed = false;
        slot->unit->fault = 0;
        slot->unit->type->driver->restore(slot);
        error = error != 0 ? error : slot->unit->fault;
    }
    int releasing = settle_claims(set->context);
    return error != 0 ? error : releasing;
}

static int withdraw(pmk_set *set)
{
    int error = pmk_set_unprogram(set);
    pmk_set **link = &set->context->sets;
    while (*link != NULL && *link != set)
        link = &(*link)->next;
    if (*link != NULL)
        *link = set->next;
    return error;
}

int pmk_set_start(pmk_set *set)
{
    pmk_context *context = set->context;
    uintptr_t lock = pmk_lock();
    set->now = pmk_take(&set->spare, (set->count + 1) * (sizeof *set->now + 1));
    if (set->now == NULL)
        pmk_set_fail(set, NULL, PMK_E_STORAGE);
    if (pmk_set_plan(set) == 0) {
        set->counters = (uint8_t *)(set->now + set->count + 1);
        set->next = context->sets;
        context->sets = set;
        int error = pmk_set_program(set);
        /* Begin all totals at one moment, clear of the checks that programming ran. */
        if (error == 0)
            error = pmk_fold(set);
        if (error != 0) {
            withdraw(set);
            pmk_set_fail(set, NULL, error);
        }
        set->running = true;
        pmk_set_rebase(set);
        pmk_set_tune(set);
    }
    pmk_unlock(lock);
    return set->failure;
}

int pmk_close(pmk_set *set)
{
    if (set == NULL || set->failure != 0)
        return 0;
    if (pmk_set_check(set) != 0)
        return PMK_E_STATE;
    uintptr_t lock = pmk_lock();
    int error = withdraw(set);
    set->failure = PMK_E_STATE;
    set->gated = true;
    set->peekable = 0;
    pmk_unlock(lock);
    return error;
}
