/* Regions.
 *
 * The library's own cost is subtracted exactly, so the instructions after begin's snapshot and
 * before end's must be the same on every path. Whatever varies inside an enclosing region lies
 * between two snapshots, and is hidden from it by their difference. */
#include "core/account.h"

enum {
    CALIBRATION_PASSES = 8,
    MOST_FOLDS_AT_BEGIN = 3
};

/* Takes a snapshot, and hides from the innermost region what has passed since `since`. */
static void hide_since(pmk_set *set, const pmk_word *since, pmk_word *scratch)
{
    pmk_region *parent = set->innermost;
    parent->detours |= PMK_PASS_ENCLOSES;
    (void)set->snapshot(set, scratch);
    for (size_t event = 0; event < set->count; event++)
        parent->tallies[event].hidden +=
            pmk_events_between(&set->slots[event], since[event], scratch[event]);
}

/* Folds before a pass begins. region->start holds a snapshot from just now. */
static PMK_NOINLINE int fold_at_begin(pmk_region *region)
{
    pmk_set *set = region->set;
    int error = pmk_fold(set);
    if (error == 0 && set->innermost != NULL)
        hide_since(set, region->start, set->now);
    return error;
}

static PMK_NOINLINE int check_gate(const pmk_set *set)
{
    return set->context->suspended ? PMK_E_STATE : pmk_set_check(set);
}

static PMK_NOINLINE int admit(pmk_region *region)
{
    pmk_set *set = region->set;
    int error = check_gate(set);
    if (error != 0)
        return error;
    if (region->open) {
        /* Begun twice, neither pass can be trusted; one that strayed is merely over. */
        error = region->strayed ? 0 : PMK_E_STATE;
        pmk_region_abandon(region);
    }
    if (error != 0 || !set->careful)
        return error;
    region->detours |= PMK_PASS_ALWAYS;
    if (set->innermost != NULL)
        (void)set->snapshot(set, region->start);
    return fold_at_begin(region);
}

PMK_NOINLINE int pmk_begin(pmk_region *region)
{
    if (region == NULL)
        return PMK_E_ARGUMENT;
    pmk_set *set = region->set;
    uintptr_t lock = pmk_lock();
    int error = 0;
    if (PMK_UNLIKELY(set->gated | region->open))
        error = admit(region);
    for (unsigned folds = 0; error == 0; folds++) {
        if (!PMK_UNLIKELY(set->snapshot(set, region->start))) {
            region->open = true;
            region->parent = set->innermost;
            set->innermost = region;
            break;
        }
        error = folds < MOST_FOLDS_AT_BEGIN ? fold_at_begin(region) : PMK_E_ACCESS;
    }
    pmk_unlock(lock);
    return error;
}

static bool went_backwards(const pmk_region *region)
{
    const pmk_set *set = region->set;
    for (size_t event = 0; event < set->count; event++) {
        const pmk_slot *slot = &set->slots[event];
        pmk_word from =
            region->detours & PMK_PASS_ANCHORED ? (pmk_word)slot->last : region->start[event];
        if (slot->mask != 0 && set->now[event] < from)
            return true;
    }
    return false;
}

/* Records the pass, in 64 bits, for the events from `event` on. */
static void record(pmk_region *region, size_t event, bool fold)
{
    pmk_set *set = region->set;
    fold = fold || set->careful || went_backwards(region);
    if (fold)
        (void)pmk_fold(set);
    else
        set->observer->before_fold(set);
    for (; event < set->count; event++) {
        const pmk_slot *slot = &set->slots[event];
        pmk_tally *tally = &region->tallies[event];
        pmk_word last = (pmk_word)slot->last;
        uint64_t value = pmk_account_position(region, event) - tally->origin +
                         (fold ? 0 - pmk_events_between(slot, set->now[event], last)
                               : pmk_events_between(slot, last, set->now[event]));
        uint64_t cost = slot->edge_cost + tally->hidden;
        tally->origin = value = value > cost ? value - cost : 0;
        if (tally->spoiled || slot->stale != 0 || value >> 63 != 0) {
            tally->dropped++;
            tally->spoiled = true;
            if (tally->doubt == 0)
                tally->doubt = (int8_t)PMK_WHY(STATE_LOST);
        } else if (slot->dead == 0) {
            tally->sum += value + slot->edge_cost;
            pmk_tally_spread(tally, value);
            tally->low = (pmk_word)tally->min + slot->edge_cost;
            bool fits = slot->shift == 0 && tally->max < slot->mask >> 1;
            tally->span = fits ? (pmk_word)(tally->max - tally->min) + 1 : 0;
        }
    }
}

/* The rest of pmk_end(), for any pass but a plain outermost one. */
static PMK_NOINLINE int conclude(pmk_region *region, size_t recorded, bool fold, uintptr_t lock)
{
    pmk_set *set = region->set;
    pmk_region *parent = region->parent;
    const pmk_watcher *watcher = region->watcher;
    if (recorded < set->count)
        record(region, recorded, fold);
    bool overrun = watcher != NULL && watcher->record(region);
    uint64_t value = overrun ? region->tallies[watcher->options.event].origin : 0;
    region->passes++;
    region->open = false;
    region->detours &= PMK_PASS_ALWAYS;
    set->innermost = parent;
    for (size_t event = 0; event < set->count; event++) {
        pmk_tally *tally = &region->tallies[event];
        if (parent != NULL)
            parent->tallies[event].hidden += tally->hidden + set->slots[event].nesting_cost;
        tally->hidden = 0;
        tally->spoiled = false;
    }
    /* Through memory, or the compiler would give each outcome a tail of its own length. */
    volatile bool call_back = overrun && watcher->options.on_overrun != NULL;
    if (parent != NULL)
        hide_since(set, set->now, region->start);
    pmk_unlock(lock);
    if (call_back && watcher != NULL)
        watcher->options.on_overrun(region, value, watcher->options.user);
    return 0;
}

static PMK_NOINLINE bool make_innermost(pmk_region *region)
{
    pmk_set *set = region->set;
    while (set->innermost != NULL && set->innermost != region && set->innermost->strayed)
        pmk_region_abandon(set->innermost);
    if (set->innermost == region)
        return true;
    pmk_region_abandon(region);
    return false;
}

/* With one load and one store: GCC would otherwise move each half by itself on a 32-bit core. */
PMK_INLINE void add_whole(uint64_t *sum, pmk_word amount)
{
    uint64_t whole = *sum;
    PMK_OPAQUE(whole);
    whole += amount;
    PMK_OPAQUE(whole);
    *sum = whole;
}

PMK_NOINLINE int pmk_end(pmk_region *region)
{
    if (region == NULL)
        return PMK_E_ARGUMENT;
    pmk_set *set = region->set;
    uintptr_t lock = pmk_lock();
    pmk_word divert = 0;
    int error = PMK_UNLIKELY(set->gated) ? check_gate(set) : 0;
    if (PMK_UNLIKELY(error != 0))
        region->strayed = true;
    else
        divert = set->snapshot(set, set->now);
    if (PMK_UNLIKELY(error != 0 || (set->innermost != region && !make_innermost(region)))) {
        pmk_unlock(lock);
        return PMK_E_STATE;
    }
    if (PMK_UNLIKELY(divert | region->detours))
        return conclude(region, 0, divert != 0, lock);

    const pmk_word *start = region->start;
    const pmk_word *now = set->now;
    pmk_tally *tally = region->tallies;
    const void *end = start; /* the snapshot follows the tallies */
    do {
        pmk_word gross = *now++ - *start++;
        pmk_word low = tally->low;
        pmk_word span = tally->span;
        if (PMK_UNLIKELY(gross - low >= span))
            return conclude(region, (size_t)(tally - region->tallies), false, lock);
        add_whole(&tally->sum, gross);
        tally++;
        PMK_OPAQUE(tally);
    } while (tally != end);
    if (region->parent != NULL)
        return conclude(region, set->count, false, lock);
    add_whole(&region->passes, 1);
    region->open = false;
    set->innermost = NULL;
    pmk_unlock(lock);
    return 0;
}

/* The calls look as a user's do: each with its handle at hand, and none in tail position. */
static PMK_NOINLINE void empty_pass(pmk_region *region)
{
    (void)pmk_begin(region);
    (void)pmk_end(region);
    PMK_BARRIER();
}

static PMK_NOINLINE void nested_pass(pmk_region *outer, pmk_region *inner)
{
    (void)pmk_begin(outer);
    (void)pmk_begin(inner);
    (void)pmk_end(inner);
    (void)pmk_end(outer);
    PMK_BARRIER();
}

static pmk_word least(const pmk_tally *tally)
{
    return tally->min <= tally->max ? (pmk_word)tally->min : 0;
}

/* Measures the two costs, each as the least of several passes. The inner region borrows the set's
 * spare memory, which the macros size for it. */
static int calibrate(pmk_region *region)
{
    pmk_set *set = region->set;
    pmk_arena spare = set->spare;
    pmk_region *inner = pmk_account_make(set, PMK_ACCOUNT_REGION);
    set->spare = spare;
    if (inner == NULL)
        return PMK_E_STORAGE;
    for (unsigned pass = 0; pass < CALIBRATION_PASSES; pass++)
        empty_pass(inner);
    for (size_t event = 0; event < set->count; event++)
        set->slots[event].edge_cost = least(&inner->tallies[event]);
    for (unsigned pass = 0; pass < CALIBRATION_PASSES; pass++)
        nested_pass(region, inner);
    for (size_t event = 0; event < set->count; event++)
        set->slots[event].nesting_cost = least(&region->tallies[event]);
    set->calibrated = region->passes == CALIBRATION_PASSES;
    pmk_account_clear(region);
    return set->calibrated ? 0 : PMK_E_STATE;
}

int pmk_region_add(pmk_region **region, pmk_set *set, const char *name)
{
    uintptr_t lock = pmk_lock();
    int error = pmk_account_add(region, set, name, PMK_ACCOUNT_REGION);
    if (error == 0 && !set->calibrated)
        error = calibrate(*region);
    if (error != 0 && region != NULL)
        *region = NULL;
    pmk_unlock(lock);
    return error;
}

int pmk_region_own_work(pmk_region *region)
{
    if (region == NULL)
        return PMK_E_ARGUMENT;
    if (region->open || region->passes != 0 || pmk_set_check(region->set) != 0)
        return PMK_E_STATE;
    region->own_work = true;
    return 0;
}

int pmk_region_read(pmk_region *region, pmk_count *counts, size_t count)
{
    return pmk_account_read(region, counts, count);
}
