/* The lean build's set: opening it on the bound counters, and judging its unusual readings.
 *
 * It keeps one doubt for all of its counts, so each is in doubt wherever the full build's is. */
#include "core/lean.h"

#include "core/reading.h"

#if PMK_LEAN

#define SET_SIZE (PMK_LEAN_SET_SIZE + PMK_ACCOUNT_SIZE(PMK_BOUND_LANES))
#define CAPTURED_SIZE (PMUKIT_LEAN * sizeof(pmk_count))
#define CALIBRATION_SIZE (2 * PMK_REGION_SIZE(PMK_BOUND_LANES))

PMK_STATIC_ASSERT(calibration_fits,
                  SET_SIZE + CALIBRATION_SIZE <= 8 * PMK_SET_WORDS(PMUKIT_LEAN, 1));
PMK_STATIC_ASSERT(worse_doubts_are_lower, PMK_WHY(STATE_LOST) < PMK_WHY(GAP_EXCEEDED) &&
                                              PMK_WHY(GAP_EXCEEDED) < PMK_WHY(MAY_HAVE_WRAPPED));
PMK_STATIC_ASSERT(lanes_fit_a_byte, PMK_BOUND_LANES <= 8);

PMK_INLINE int worse(int doubt, int other)
{
    return other < doubt ? other : doubt;
}

PMK_INLINE void taint(pmk_set *set, int reason)
{
    if (reason < set->taint)
        set->taint = (int8_t)reason;
    set->tainted = true;
}

/* Holds the flags of a reading against those of the counters that went backwards in it. Returns 0
 * or a doubt. */
PMK_INLINE int take_flags(pmk_set *set, uint32_t flags, uint32_t backwards)
{
#if PMK_BOUND_HAS_FLAGS
    /* A counter that wrapped just after its flag was read has gone backwards without one. */
    flags |= pmk_bound_flags(&set->bound) & backwards;
    pmk_bound_clear(flags);
    if ((backwards & set->bound.flags & ~flags) != 0)
        return PMK_WHY(STATE_LOST);
    return (flags & ~backwards) != 0 ? PMK_WHY(GAP_EXCEEDED) : 0;
#elif defined(pmk_bound_take_doubt)
    (void)flags, (void)backwards;
    return pmk_bound_take_doubt(&set->bound);
#else
    (void)set, (void)flags, (void)backwards;
    return 0;
#endif
}

int pmk_settle(pmk_set *set, pmk_step flags, bool hides)
{
    uint32_t limit = set->limit;
    uint32_t backwards = 0;
    int doubt = 0;
    (void)hides;
    if (set->failure != 0)
        return set->failure;
    if (limit == PMK_BOUND_NO_LIMIT) {
        doubt = PMK_WHY(MAY_HAVE_WRAPPED);
        limit = UINT32_MAX;
    }
    set->innermost->detour = true;
    uint32_t cycles = set->last[0] - set->since[0];
    pmk_tally *running = set->charged->tallies;
    for (size_t index = 0; index < PMK_BOUND_LANES; index++, running++) {
        uint32_t now = set->now[index];
        uint32_t last = set->last[index];
        uint32_t pending = last - set->since[index];
        int rate = pmk_bound_rate(&set->bound, index);
        set->last[index] = set->since[index] = now;
        if (rate < 0)
            continue;
        uint32_t step = now - last;
        PMK_OPAQUE(step);
        running->live.sum = running->live.sum + pending + step;
        if (now < last) {
            set->lanes[index].base += (uint64_t)1 << 32;
            set->epoch++;
            backwards |= pmk_bound_flag_of(&set->bound, index);
        }
        /* Edges have not held the steps that are pending against the limit: see pmk_occasion. */
        pending >>= rate;
        if (step < set->least[index] || step >> rate > limit ||
            (PMK_BOUND_HAS_WITNESS && pending > cycles && pending - cycles > limit)) {
            doubt = worse(doubt, now <= last ? PMK_WHY(STATE_LOST) : PMK_WHY(GAP_EXCEEDED));
            set->least[index] = 0;
        }
    }
    doubt = worse(doubt, take_flags(set, flags, backwards));
    if (doubt != 0)
        taint(set, doubt);
    PMK_TELL_TRACER(set, settled(set));
    return 0;
}

int pmk_fold(pmk_set *set)
{
    uintptr_t lock = pmk_lock();
    if (!pmk_bound_is_counting(set))
        taint(set, PMK_WHY(STATE_LOST));
    (void)pmk_settle(set, pmk_bound_read(&set->bound, set->now), false);
    pmk_unlock(lock);
    return 0;
}

/* Not on an emulator whose time is too coarse for every edge to cost something. */
void pmk_expect_ticks(pmk_set *set)
{
    for (size_t lane = 0; lane < PMK_BOUND_LANES; lane++)
        set->least[lane] = set->ticking >> lane & (PMK_EDGE(set, lane) >= PMK_CERTAIN_STEP);
}

static int decode(pmk_set *set, const uint32_t *events, size_t count)
{
    if (events == NULL || count - 1 >= PMUKIT_LEAN)
        return PMK_E_ARGUMENT;
    set->count = (uint8_t)count;
    for (size_t index = 0; index < PMK_EVENTS(set); index++) {
        uint32_t event = events[index];
        if (event - PMK_CYCLES < PMK_PORTABLE_COUNT)
            set->events[index].is_portable = true;
        else if (event > UINT16_MAX)
            return PMK_E_EVENT;
        set->events[index].code = (uint16_t)event;
    }
    return 0;
}

static void start_lanes(pmk_set *set)
{
    (void)pmk_fold(set); /* whose doubts and steps are about nothing yet */
    for (size_t index = 0; index < PMK_BOUND_LANES; index++) {
        set->lanes[index].base = 0 - (uint64_t)set->last[index];
        PMK_OTHER(set)->tallies[index].live.sum = 0;
    }
}

int(pmk_open_codes)(pmk_set **set, pmk_context *context, const uint32_t *events, size_t count,
                    uint64_t *memory, size_t bytes)
{
    (void)context; /* there is no way to make one */
    if (set == NULL)
        return PMK_E_ARGUMENT;
    *set = NULL;
    if (memory == NULL || bytes < SET_SIZE + CAPTURED_SIZE)
        return PMK_E_STORAGE;
    pmk_zero(memory, bytes);
    pmk_set *made = *set = (pmk_set *)(void *)memory;
    int error = decode(made, events, count);
    if (error == 0)
        error = pmk_bound_start(made);
    made->failure = (int8_t)error;
    if (error != 0)
        return error;
    pmk_accounts_start(made);
    made->limit = PMK_BOUND_NO_LIMIT;
    made->running = true;
    PMK_SEQUENCE(made) = 0;
    start_lanes(made);
    /* Now, while the memory for reports and accounts is free. With less, there can be no region. */
    if (bytes >= SET_SIZE + CALIBRATION_SIZE) {
        (void)pmk_calibrate(made, PMK_CAPTURED(made));
        pmk_expect_ticks(made);
        made->spare.next = memory + (SET_SIZE + CAPTURED_SIZE) / 8;
        made->spare.words = (bytes - SET_SIZE - CAPTURED_SIZE) / 8;
    }
    made->taint = 0;
    return 0;
}

int pmk_longest_gap(pmk_set *set, uint64_t cycles)
{
    int error = pmk_set_check(set);
    if (error != 0)
        return error;
    if (set->accounts != PMK_OTHER(set))
        return PMK_E_STATE;
    set->limit = cycles >> 32 == 0 && (uint32_t)cycles - 1 < PMK_BOUND_LONGEST_GAP
                     ? (uint32_t)cycles + PMK_GAP_ALLOWANCE
                     : PMK_BOUND_NO_LIMIT;
    return 0;
}

int pmk_close(pmk_set *set)
{
    if (pmk_set_check(set) != 0)
        return 0;
    uintptr_t lock = pmk_lock();
    set->failure = PMK_E_STATE;
    /* No reading is usual any more, so edges and hooks find that out. */
    set->limit = 0;
    set->least[0] = UINT32_MAX / 2;
    pmk_unlock(lock);
    /* Whoever reprogrammed the counters owns them now. */
    if (set->taint != PMK_WHY(STATE_LOST))
        pmk_bound_stop(set);
    return 0;
}

#endif
