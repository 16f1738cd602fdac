/* The lean build on a Cortex-M that counts with SysTick. */
#include "core/lean.h"
#include "drivers/systick_timer.h"

#if PMK_LEAN && PMK_USES_SYSTICK

int pmk_bound_start(pmk_set *set)
{
    uintptr_t lock = pmk_lock();
    int dead = pmk_systick_attach(&set->bound);
    if (dead == 0 && !pmk_systick_is_moving())
        dead = PMK_WHY(STUCK);
    /* On its reference clock, or on an emulator, it may stand still between two readings. */
    uint32_t before = pmk_systick_read(&set->bound);
    set->ticking = pmk_systick_read(&set->bound) - before >= PMK_CERTAIN_STEP;
    pmk_unlock(lock);
    for (size_t index = 0; index < (PMUKIT_LEAN == 1 ? 1 : set->count); index++)
        set->events[index].dead = (int8_t)(set->events[index].code != 0 ? PMK_WHY(NO_EVENT) : dead);
    return 0;
}

/* pmk_systick_take_doubt() has seen to that. */
bool pmk_bound_is_counting(const pmk_set *set)
{
    (void)set;
    return true;
}

void pmk_bound_stop(pmk_set *set)
{
    uintptr_t lock = pmk_lock();
    pmk_systick_detach(&set->bound);
    pmk_unlock(lock);
}

#endif
