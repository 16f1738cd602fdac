/* Adding a region, and measuring what its edges cost. Each cost is the least of several passes, so
 * interrupts need not be masked. */
#include "core/account.h"

enum {
    PASSES = 8
};

/* The calls look as a user's do: each with its handle at hand, and none in tail position. */
static PMK_NOINLINE void make_passes(pmk_region *outer, pmk_region *inner)
{
    (void)pmk_begin(outer);
    (void)pmk_begin(inner);
    (void)pmk_end(inner);
    (void)pmk_end(outer);
    PMK_BARRIER();
}

bool pmk_calibrate(pmk_set *set, void *memory)
{
    pmk_shape shape = PMK_START_SIZE(PMK_LANES(set)) + PMK_ACCOUNT_REGION;
    pmk_region *outer = pmk_account_start(memory, set, shape);
    pmk_region *inner = pmk_account_start(&outer->tallies[PMK_LANES(set)], set, shape);
    for (unsigned pass = 0; pass < PASSES; pass++)
        make_passes(outer, inner);
    for (size_t index = 0; index < PMK_LANES(set); index++) {
        pmk_step edge = inner->tallies[index].live.low;
        pmk_step both = outer->tallies[index].live.low;
        /* Every pass was dropped, so the lane's counts are in doubt anyway. */
        if (!PMK_LEAN && both == PMK_HIGHEST_STEP)
            continue;
        PMK_EDGE(set, index) = edge;
        set->nesting[index] = both > edge ? both - edge : 0;
    }
    return PMK_LEAN || (uint32_t)outer->passes != 0;
}

#if PMK_LEAN

/* Opening has calibrated. */
int pmk_region_add(pmk_region **region, pmk_set *set, const char *name)
{
    return pmk_account_add(region, set, name, PMK_START_SIZE(PMK_LANES(set)) + PMK_ACCOUNT_REGION);
}

#else

/* The promise can change the path of an edge, so this waits for the first region. It borrows the
 * memory of that and one more, which the macros allow for. */
static int calibrate_in_spare(pmk_set *set)
{
    size_t words = 2 * PMK_REGION_SIZE(set->lane_count) / 8;
    uint64_t *memory = pmk_take(&set->spare, 8 * words);
    if (memory == NULL)
        return PMK_E_STORAGE;
    set->calibrated = pmk_calibrate(set, memory);
    uintptr_t lock = pmk_lock();
    if (set->spare.next == memory + words) {
        set->spare.next = memory;
        set->spare.words += words;
    }
    pmk_unlock(lock);
    return set->calibrated ? 0 : PMK_E_STATE;
}

int pmk_region_add(pmk_region **region, pmk_set *set, const char *name)
{
    if (region == NULL)
        return PMK_E_ARGUMENT;
    *region = NULL;
    int error = set == NULL || name == NULL ? PMK_E_ARGUMENT : pmk_set_check(set);
    if (error == 0 && !set->calibrated)
        error = calibrate_in_spare(set);
    if (error != 0)
        return error;
    return pmk_account_add(region, set, name, PMK_START_SIZE(set->lane_count) + PMK_ACCOUNT_REGION);
}

static uint64_t own_base(const pmk_set *set, size_t lane)
{
    const pmk_tally *own = &set->charged->tallies[lane];
    return own->live.sum - own->origin - set->since[lane];
}

int pmk_region_own_work(pmk_region *region)
{
    if (region == NULL)
        return PMK_E_ARGUMENT;
    if (region->parent != NULL || region->passes != 0 || pmk_set_check(region->set) != 0)
        return PMK_E_STATE;
    region->set->own_base = own_base;
    region->own_work = true;
    region->at.epoch = 0;
    return 0;
}

#endif
