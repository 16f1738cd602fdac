/* The iop310_pmon_* calls: a claim, and one set of all fifteen counters. */
#include <asm-arm/arch-iop310/pmon.h>

#include "compat/lock.h"
#include "core/set.h"
#include "drivers/iop310_pmon.h"

/* Firmware may have no <errno.h>. */
enum {
    NOT_YOURS = -1,     /* EPERM */
    NO_RESPONSE = -5,   /* EIO */
    TAKEN = -16,        /* EBUSY */
    NO_MONITOR = -19,   /* ENODEV */
    INVALID = -22,      /* EINVAL */
    MAY_BE_SHORT = -34, /* ERANGE */
    COUNTERS = 15,      /* the time stamp, then the PECRs */
    LAST_ID = 0x7FFFFFFF
};

static struct {
    compat_lock lock;
    pmk_context *context;
    pmk_unit *unit; /* null unless claimed */
    int latest_id;
    bool counting;
    pmk_set *set; /* null in mode 0 */
    uint64_t set_memory[PMK_SET_WORDS(COUNTERS, 0) - PMK_CONTEXT_WORDS(0)];
#if !PMK_HOSTED
    uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
    uint64_t timer_memory[PMK_SET_WORDS(1, 0) - PMK_CONTEXT_WORDS(0)];
#endif
    pmk_set *timer; /* the core's cycles during the run, or null */
} pmon = {.lock = COMPAT_LOCK_FREE};

/* The default context has no clock, and the monitor is not known to flag a wrap unless it also
 * interrupts. The core's cycle counter does flag one, so it times the run. */
static void start_timer(void)
{
#if !PMK_HOSTED
    static const uint32_t cycles = PMK_CYCLES;
    if ((void *)pmon.context == pmon.context_memory &&
        pmk_open_codes(&pmon.timer, pmon.context, &cycles, 1, pmon.timer_memory,
                       sizeof pmon.timer_memory) != 0)
        pmon.timer = NULL;
#endif
}

/* No bus is faster than the core, so nothing wraps in under 2^32 of its cycles. A time stamp that
 * is ahead of them shows that the core's clock was stopped, and then they prove nothing. */
static bool was_too_short_to_wrap(void)
{
    pmk_count cycles;
    pmk_count stamp;
    if (pmon.timer == NULL || pmk_read(pmon.timer, &cycles, 1) != 0)
        return false;
    pmk_slot_count(&pmon.set->slots[0], &stamp);
    return cycles.status == PMK_OK && cycles.value <= UINT32_MAX && stamp.value <= cycles.value;
}

int iop310_pmon_use(pmk_context *context)
{
    compat_take(&pmon.lock);
    bool claimed = pmon.unit != NULL;
    if (!claimed)
        pmon.context = context;
    compat_give(&pmon.lock);
    return claimed ? TAKEN : 0;
}

static pmk_unit *find_monitor(void)
{
#if !PMK_HOSTED
    if (pmon.context == NULL)
        (void)pmk_init(&pmon.context, NULL, pmon.context_memory, sizeof pmon.context_memory);
#endif
    pmk_unit *unit = pmon.context != NULL ? pmon.context->units : NULL;
    while (unit != NULL && (unit->type->driver != &pmk_iop310_pmon_driver || unit->route == NULL))
        unit = unit->next;
    return unit;
}

int iop310_pmon_claim(void)
{
    compat_take(&pmon.lock);
    pmk_unit *unit = find_monitor();
    int result = unit == NULL ? NO_MONITOR : TAKEN;
    if (unit != NULL && pmon.unit == NULL && unit->claimed == 0) {
        pmon.unit = unit;
        result = pmon.latest_id = pmon.latest_id == LAST_ID ? 1 : pmon.latest_id + 1;
    }
    compat_give(&pmon.lock);
    return result;
}

static int end_run(void)
{
    int error = pmk_close(pmon.set);
    (void)pmk_close(pmon.timer);
    pmon.set = pmon.timer = NULL;
    pmon.counting = false;
    return error != 0 ? NO_RESPONSE : 0;
}

int iop310_pmon_release(int claim)
{
    int result = NOT_YOURS;
    compat_take(&pmon.lock);
    if (pmon.unit != NULL && claim == pmon.latest_id) {
        result = end_run();
        pmon.unit = NULL;
    }
    compat_give(&pmon.lock);
    return result;
}

static int open_counters(uint32_t mode)
{
    pmk_set *set;
    start_timer();
    int error = pmk_set_make(&set, pmon.context, pmon.set_memory, sizeof pmon.set_memory);
    for (uint32_t counter = 0; error == 0 && counter < COUNTERS; counter++) {
        pmk_slot *slot = pmk_set_append(set);
        if (slot == NULL)
            break;
        slot->unit = pmon.unit;
        slot->request.code = PMK_INTO(PMON_CODE_MODE, mode) | counter;
    }
    if (error == 0)
        error = pmk_set_start(set);
    if (error != 0)
        return error;
    pmon.set = set;
    return set->slots[0].dead;
}

/* A null `claim` is whichever is held. */
static int start(const int *claim, int mode)
{
    int result = 0;
    compat_take(&pmon.lock);
    if (pmon.unit == NULL || (claim != NULL && *claim != pmon.latest_id)) {
        result = NOT_YOURS;
    } else if (mode < IOP310_PMON_MODE0 || mode > IOP310_PMON_MODE7) {
        result = INVALID;
    } else {
        (void)end_run();
        int error = mode != IOP310_PMON_MODE0 ? open_counters((uint32_t)mode) : 0;
        pmon.counting = true;
        if (error != 0) {
            (void)end_run();
            result = error == PMK_E_BUSY ? TAKEN : NO_RESPONSE;
        }
    }
    compat_give(&pmon.lock);
    return result;
}

int(iop310_pmon_start)(int claim, int mode)
{
    return start(&claim, mode);
}

int iop310_pmon_start_claimed(int mode)
{
    return start(NULL, mode);
}

static int take_counts(iop310_pmon_res_t *result)
{
    int worst = 0;
    if (pmon.set != NULL)
        (void)pmk_fold(pmon.set); /* a failure shows in each count */
    for (size_t counter = 0; counter < COUNTERS; counter++) {
        pmk_count count;
        count.value = 0;
        count.reason = 0;
        if (pmon.set != NULL)
            pmk_slot_count(&pmon.set->slots[counter], &count);
        *(counter ? &result->event_count[counter - 1] : &result->timestamp) = (uint32_t)count.value;
        *(counter ? &result->event_overflow[counter - 1] : &result->timestamp_overflow) =
            (uint32_t)(count.value >> 32);
        if (count.reason != 0 && worst != NO_RESPONSE)
            worst = count.reason == PMK_WHY(MAY_HAVE_WRAPPED) ? MAY_BE_SHORT : NO_RESPONSE;
    }
    if (worst == MAY_BE_SHORT && was_too_short_to_wrap())
        worst = 0;
    int closing = end_run();
    return worst != 0 ? worst : closing;
}

int iop310_pmon_stop(iop310_pmon_res_t *result)
{
    compat_take(&pmon.lock);
    int outcome = pmon.unit == NULL                  ? NOT_YOURS
                  : result == NULL || !pmon.counting ? INVALID
                                                     : take_counts(result);
    compat_give(&pmon.lock);
    return outcome;
}

int iop310_pmon_poll(void)
{
    compat_take(&pmon.lock);
    int error = pmon.set != NULL ? pmk_poll(pmon.context) : 0;
    compat_give(&pmon.lock);
    return error != 0 ? NO_RESPONSE : 0;
}
