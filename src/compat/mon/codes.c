/* MON's result codes. */
#include "compat/mon/mon.h"

#include "core/reason.h"

unsigned pmk_mon_code(int error)
{
    if (error == 0 || error == PMK_WHY(NO_EVENT))
        return error == 0 ? 0 : MON_E_EVENT;
    /* A code that is not pmukit's came from a board's hook. */
    return error < 0 && error > -PMK_REASON_END ? MON_FIRST_CAUSE + (unsigned)-error : MON_E_PORT;
}

const char *MON_strerror(unsigned int code)
{
    switch (code) {
    case 0:
        return "no error";
    case MON_E_STATE:
        return "not allowed in this state: the order is initialize, start, stop, shutdown";
    case MON_E_ARGUMENT:
        return "a pointer is null, or an event, threshold, priority or CPU is out of range";
    case MON_E_COUNTING:
        return "counting is under way: call MON_stop_perf_mon first";
    case MON_E_EVENT:
        return "this CPU has no true equivalent of an event: choose another, or HOLD";
    case MON_E_PORT:
        return "a hook of the port or the board failed";
    case MON_E_DB:
        return "the provider of task attributes failed: have it return 0";
    case MON_E_NO_WATCHDOG:
        return "no watchdog: give MON_configure one";
    case MON_E_BACKLOG:
        return "earlier callbacks are still waiting: let the POLL task run";
    case MON_E_LATE:
        return "the collection ran far longer than asked: let the timer, or MON_timer, run on time";
    default:
        if (code <= MON_FIRST_CAUSE || code >= MON_FIRST_CAUSE + (unsigned)PMK_REASON_END)
            return "not a MON code";
        return pmk_strerror(-(int)(code - MON_FIRST_CAUSE));
    }
}
