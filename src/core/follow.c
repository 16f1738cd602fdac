#include "core/follow.h"

#include "core/writer.h"

#if !PMK_LEAN

int pmk_follower_make(pmk_context *context, size_t size, uint64_t *memory, size_t bytes)
{
    pmk_arena arena = {memory, bytes / 8};
    int error = 0;
    if (context->config.clock == NULL)
        return PMK_WHY(NO_CLOCK);
    /* Starting again in the memory of a live follower would cut the list. */
    uintptr_t lock = pmk_lock();
    for (const pmk_follower *live = context->followers; live != NULL; live = live->next) {
        if ((const void *)live == memory)
            error = PMK_E_STATE;
    }
    pmk_unlock(lock);
    return error == 0 && pmk_take(&arena, size) == NULL ? PMK_E_STORAGE : error;
}

void pmk_follow(pmk_context *context, pmk_follower *follower)
{
    pmk_follower **end = &context->followers;
    while (*end != NULL)
        end = &(*end)->next;
    *end = follower;
}

void pmk_unfollow(pmk_context *context, const pmk_follower *follower)
{
    pmk_follower **link = &context->followers;
    while (*link != NULL && *link != follower)
        link = &(*link)->next;
    if (*link != NULL)
        *link = follower->next;
}

uint64_t pmk_rescale(uint64_t value, uint64_t from, uint64_t to, bool round_up)
{
    uint64_t rest;
    uint64_t scaled = pmk_divide(value, from, &rest) * to;
    scaled += pmk_divide(rest * to, from, &rest);
    return scaled + (round_up && rest != 0);
}

#endif
