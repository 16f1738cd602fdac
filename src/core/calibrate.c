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

bool pmk_calibrate(pmk_set *set, pmk_region *outer, pmk_region *inner)
{
    pmk_account_start(inner, set, PMK_ACCOUNT_REGION);
    for (unsigned pass = 0; pass < PASSES; pass++)
        make_passes(outer, inner);
    for (size_t index = 0; index < PMK_LANES(set); index++) {
        pmk_lane *lane = &set->lanes[index];
        pmk_step edge = inner->tallies[index].live.low;
        pmk_step both = outer->tallies[index].live.low;
        /* With every pass dropped, the lane's counts are in doubt anyway. */
        lane->edge = edge != PMK_HIGHEST_STEP || PMK_LEAN ? edge : 0;
        lane->nesting = both > edge && (both != PMK_HIGHEST_STEP || PMK_LEAN) ? both - edge : 0;
    }
    return outer->passes >= PASSES;
}

#if PMK_LEAN

/* Opening has calibrated. */
int pmk_region_add(pmk_region **region, pmk_set *set, const char *name)
{
    return pmk_account_add(region, set, name, PMK_ACCOUNT_REGION);
}

#else

/* The promise can change the path of an edge, so this waits for the first region. */
static int calibrate_with(pmk_region *region)
{
    pmk_set *set = region->set;
    if (set->changing)
        return PMK_E_STATE;
    pmk_region *inner = pmk_take(&set->spare, PMK_REGION_SIZE(set->lane_count));
    if (inner == NULL)
        return PMK_E_STORAGE;
    bool made = pmk_calibrate(set, region, inner);
    uintptr_t lock = pmk_lock();
    pmk_account_clear(region);
    pmk_unlock(lock);
    return made ? 0 : PMK_E_STATE;
}

int pmk_region_add(pmk_region **region, pmk_set *set, const char *name)
{
    int error = pmk_account_add(region, set, name, PMK_ACCOUNT_REGION);
    if (error != 0)
        return error;
    uintptr_t lock = pmk_lock();
    bool first = !set->calibrated;
    set->calibrated = true;
    pmk_unlock(lock);
    if (first && (error = calibrate_with(*region)) != 0) {
        set->calibrated = false;
        *region = NULL;
    }
    return error;
}

int pmk_region_own_work(pmk_region *region)
{
    if (region == NULL)
        return PMK_E_ARGUMENT;
    if (region->parent != NULL || region->passes != 0 || pmk_set_check(region->set) != 0)
        return PMK_E_STATE;
    region->own_work = true;
    region->at.epoch = 0;
    return 0;
}

#endif
