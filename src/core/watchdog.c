#include "core/watchdog.h"

PMK_STATIC_ASSERT(watchdog_fits, sizeof(pmk_watchdog) <= sizeof(uint64_t) * PMK_WATCHDOG_WORDS);

static int hook_result(int result)
{
    return result > 0 ? PMK_E_ACCESS : result;
}

int pmk_watchdog_arm(pmk_watchdog **watchdog, const pmk_watchdog_options *options, uint64_t *memory,
                     size_t bytes)
{
    pmk_arena arena = {memory, bytes / 8};
    if (watchdog == NULL)
        return PMK_E_ARGUMENT;
    *watchdog = NULL;
    if (options == NULL)
        return PMK_E_ARGUMENT;
    pmk_watchdog *made = pmk_take(&arena, sizeof *made);
    if (made == NULL)
        return PMK_E_STORAGE;
    pmk_watchdog_options *own = &made->options;
    if (pmk_copy_options(own, sizeof *own, options) != 0 ||
        (own->device != NULL && (own->arm != NULL || own->feed != NULL || own->disarm != NULL)))
        return PMK_E_ARGUMENT;
#ifdef PMK_WITH_LINUX
    if (own->device != NULL)
        pmk_watchdog_use_device(made);
#endif
    if (own->arm == NULL || own->feed == NULL)
        return PMK_E_ARGUMENT;
    int error = hook_result(own->arm(own->user, &own->timeout_ms));
    made->armed |= error == 0;
    if (made->armed)
        *watchdog = made;
    return error;
}

static int check(const pmk_watchdog *watchdog)
{
    return watchdog == NULL ? PMK_E_ARGUMENT : watchdog->armed ? 0 : PMK_E_STATE;
}

int pmk_watchdog_feed(pmk_watchdog *watchdog)
{
    int error = check(watchdog);
    return error != 0 ? error : hook_result(watchdog->options.feed(watchdog->options.user));
}

int pmk_watchdog_timeout(pmk_watchdog *watchdog, uint32_t *timeout_ms)
{
    int error = timeout_ms != NULL ? check(watchdog) : PMK_E_ARGUMENT;
    if (error == 0)
        *timeout_ms = watchdog->options.timeout_ms;
    return error;
}

int pmk_watchdog_disarm(pmk_watchdog *watchdog)
{
    if (check(watchdog) != 0)
        return 0;
    if (watchdog->options.disarm == NULL)
        return PMK_WHY(NO_WAY_OUT);
    int error = hook_result(watchdog->options.disarm(watchdog->options.user));
    watchdog->armed = error != 0;
    return error;
}
