/* Calls on all the sets of a context: the poll, and power-down. */
#include "core/set.h"

#if !PMK_LEAN

static int fold_all(pmk_context *context)
{
    int error = 0;
    for (pmk_set *set = context->sets; set != NULL; set = set->next) {
        int folding = pmk_fold(set);
        error = error != 0 ? error : folding;
    }
    return error;
}

static int check(const pmk_context *context)
{
    return context == NULL ? PMK_E_ARGUMENT : pmk_is_foreign_core(context) ? PMK_E_STATE : 0;
}

int pmk_poll(pmk_context *context)
{
    int error = check(context);
    if (error != 0)
        return error;
    uintptr_t lock = pmk_lock();
    (void)pmk_context_now(context);
    pmk_unlock(lock);
    error = fold_all(context);
    for (pmk_follower *follower = context->followers; follower; follower = follower->next) {
        if (follower->poll != NULL)
            follower->poll(follower);
    }
    return error;
}

static int change_power(pmk_context *context, bool suspend)
{
    int error = check(context);
    if (error != 0 || (error = pmk_context_seize(context)) != 0)
        return error;
    error = context->suspended == suspend ? PMK_E_STATE : fold_all(context);
    if (error == 0) {
        context->suspended = suspend;
        for (pmk_set *set = context->sets; set != NULL; set = set->next) {
            int changing = suspend ? pmk_set_unprogram(set) : pmk_set_program(set);
            error = error != 0 ? error : changing;
            if (!suspend)
                pmk_set_tune(set);
        }
    }
    pmk_context_release(context);
    return error;
}

int pmk_suspend(pmk_context *context)
{
    return change_power(context, true);
}

int pmk_resume(pmk_context *context)
{
    return change_power(context, false);
}

#endif
