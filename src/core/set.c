/* Opening and closing a set: planning its events, claiming counters and giving them back. */
#include "core/account.h"

#if !PMK_LEAN

enum {
    CERTAIN_STEP = 16 /* between two reads by a driver */
};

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

int pmk_set_make_plain(pmk_set **set, pmk_context *context, uint64_t *memory, size_t bytes)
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
    made->gated = made->changing = true;
    made->slots = (pmk_slot *)(void *)arena.next;
    made->spare = arena;
    *set = made;
    return 0;
}

#if PMK_BOUND_WHOLE
void pmk_use_extras(pmk_context *context)
{
    static const struct pmk_extras extras = {pmk_place, pmk_set_withdraw, pmk_begin_unbound,
                                             pmk_end_unbound, pmk_settle_unbound};
    context->extras = &extras;
}
#endif

int pmk_set_make(pmk_set **set, pmk_context *context, uint64_t *memory, size_t bytes)
{
    int error = pmk_set_make_plain(set, context, memory, bytes);
    if (error == 0)
        pmk_use_extras((*set)->context);
    return error;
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

/* Masks interrupts for a call to the unit's driver, unless that sees to it. */
static uintptr_t enter_driver(pmk_unit *unit)
{
    unit->fault = 0;
    return unit->masks_itself ? 0 : pmk_lock();
}

static int leave_driver(const pmk_unit *unit, uintptr_t lock)
{
    if (!unit->masks_itself)
        pmk_unlock(lock);
    return unit->fault;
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

#if PMK_BOUND_WHOLE
/* On the chip's own unit an event takes one counter or any, and the cycles may prefer one. So it is
 * enough to place them in that order, and only an image with the extras links pmk_place(). */
static PMK_NOINLINE pmk_slot *place(pmk_set *set, const pmk_unit *unit, uint32_t taken)
{
    if (set->context->extras != NULL)
        return set->context->extras->place(set, unit, taken);
    for (unsigned round = 0; round < 3; round++) {
        PMK_EACH_SLOT (slot, set) {
            uint32_t free = slot->allowed & ~taken;
            bool has_choice = (slot->allowed & (slot->allowed - 1)) != 0;
            if (slot->dead != 0 || round != (has_choice ? 1U + (slot->preferred != 0) : 0U))
                continue;
            if ((free & slot->preferred) != 0)
                free &= slot->preferred;
            if (free == 0)
                return slot;
            free &= 0 - free;
            taken |= free;
            slot->counter = slot->counter_high = (uint8_t)PMK_TOP_BIT(free);
        }
    }
    return NULL;
}
#else
#define place pmk_place
#endif

static void plan_unit(pmk_set *set, pmk_unit *unit)
{
    uint32_t setting = unit->setting;
    uint32_t mask = unit->setting_mask;
    bool probed = false;
    PMK_EACH_SLOT (slot, set) {
        if (!pmk_slot_claims(slot, unit))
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
    const pmk_slot *unplaced = place(set, unit, unit->busy | unit->claimed);
    if (unplaced != NULL)
        pmk_set_fail(set, unplaced, place(set, unit, 0) ? PMK_WHY(COLLISION) : PMK_E_BUSY);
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
static int update_claims(pmk_context *context)
{
    int error = 0;
    for (pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        uint32_t claimed = 0;
        unit->setting = unit->setting_mask = 0;
        for (pmk_set *set = context->sets; set != NULL; set = set->next) {
            PMK_EACH_SLOT (slot, set) {
                if (slot->unit != unit || !slot->programmed)
                    continue;
                claimed |= pmk_slot_counters(slot);
                unit->setting |= slot->setting;
                unit->setting_mask |= slot->setting_mask;
            }
        }
        unit->claimed = claimed;
        if (claimed == 0 && unit->acquired) {
            unit->acquired = false;
            uintptr_t lock = enter_driver(unit);
            unit->type->driver->release(unit);
            int fault = leave_driver(unit, lock);
            error = error != 0 ? error : fault;
        }
    }
    return error;
}

static int program_slot(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    const pmk_driver *driver = unit->type->driver;
    uintptr_t lock = enter_driver(unit);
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
    return leave_driver(unit, lock);
}

/* Takes the first reading, and finds out whether the counter moves between any two. Over a probe or
 * a bus, or on an emulator with coarse time, it may stand still with nobody at fault. */
static int start_slot(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    bool is_own = !PMK_HOSTED && unit == slot->set->context->units && slot->shift == 0;
    slot->top = (pmk_raw)-1 >> (8 * sizeof(pmk_raw) - slot->width);
    pmk_raw before = is_own ? (pmk_raw)unit->type->driver->read(slot) : 0;
    uintptr_t lock = pmk_lock();
    slot->raw = (pmk_raw)unit->type->driver->read(slot);
    slot->ticks = is_own && slot->must_move && (pmk_step)(slot->raw - before) >= CERTAIN_STEP;
    pmk_slot_restart(slot);
    pmk_unlock(lock);
    return unit->fault;
}

int pmk_set_program(pmk_set *set)
{
    int error = 0;
    if (set->context->timing != NULL) {
        uintptr_t lock = pmk_lock();
        set->folded_at = set->read_at = set->context->timing->now(set->context);
        pmk_unlock(lock);
    }
    PMK_EACH_SLOT (slot, set) {
        if (slot->dead == 0 && error == 0 && pmk_foreign_of(slot) == NULL)
            error = program_slot(slot);
    }
    /* Only now, or one event's count would take in the known-answer checks of the next. */
    PMK_EACH_SLOT (slot, set) {
        pmk_lane *lane = &set->lanes[slot->lane];
        if (slot->dead == 0 && error == 0) {
            error = start_slot(slot);
            lane->slot = slot;
            set->least[slot->lane] = slot->ticks;
        } else if (lane->slot == slot) {
            lane->slot = NULL;
        }
    }
#if !PMK_BOUND_WHOLE
    pmk_set_map_counters(set);
#endif
    int releasing = update_claims(set->context);
    return error != 0 ? error : releasing;
}

int pmk_set_unprogram(pmk_set *set)
{
    int error = 0;
    uintptr_t lock = pmk_lock();
    set->changing = set->gated = true;
    set->is_bound = false;
    set->peekable = 0;
    set->innermost->detour = true;
    pmk_unlock(lock);
    /* In reverse, since counters may share a register whose old value each of them saved. */
    for (pmk_slot *slot = set->slots + set->count; slot != set->slots;) {
        if (!(--slot)->programmed)
            continue;
        lock = enter_driver(slot->unit);
        slot->unit->type->driver->restore(slot);
        slot->programmed = false;
        int fault = leave_driver(slot->unit, lock);
        error = error != 0 ? error : fault;
    }
    int releasing = update_claims(set->context);
    return error != 0 ? error : releasing;
}

int pmk_set_withdraw(pmk_set *set)
{
    int error = pmk_set_unprogram(set);
    pmk_set **link = &set->context->sets;
    while (*link != NULL && *link != set)
        link = &(*link)->next;
    if (*link != NULL)
        *link = set->next;
    return error;
}

/* Begins all totals at one moment, clear of the checks that programming ran. */
static int begin_counting(pmk_set *set)
{
    pmk_set_tune(set);
    int error = pmk_fold(set);
    uintptr_t lock = pmk_lock();
    for (size_t index = 0; index < set->lane_count; index++) {
        pmk_lane *lane = &set->lanes[index];
        pmk_tally *tally = &set->other->tallies[index];
        /* It has been charged with all that the lane has counted. */
        lane->offset = 0 - tally->live.sum;
        tally->live.sum = 0;
        lane->taint = tally->doubt = 0;
    }
    set->running = true;
    pmk_unlock(lock);
    return error;
}

static void give_up(pmk_set *set, int error)
{
#if PMK_BOUND_WHOLE
    /* The core's own unit was silent only for a moment, as its counts will say. */
    if (set->context->extras == NULL)
        return;
    (void)set->context->extras->withdraw(set);
#else
    (void)pmk_set_withdraw(set);
#endif
    pmk_set_fail(set, NULL, error);
}

int pmk_set_start(pmk_set *set)
{
    pmk_context *context = set->context;
    if (set->failure != 0 || pmk_set_fail(set, NULL, pmk_context_seize(context)) != 0)
        return set->failure;
    if (pmk_set_plan(set) == 0 && pmk_set_fail(set, NULL, pmk_set_lay_out(set)) == 0) {
        set->next = context->sets;
        PMK_BARRIER();
        context->sets = set;
        int error = pmk_set_program(set);
        if (error == 0)
            error = begin_counting(set);
        if (error != 0)
            give_up(set, error);
    }
    pmk_context_release(context);
    return set->failure;
}

int pmk_close(pmk_set *set)
{
    if (set == NULL || set->failure != 0)
        return 0;
    int error = pmk_set_check(set) != 0 ? PMK_E_STATE : pmk_context_seize(set->context);
    if (error != 0)
        return error;
    error = pmk_set_withdraw(set);
    set->failure = PMK_E_STATE;
    pmk_context_release(set->context);
    return error;
}

#endif
