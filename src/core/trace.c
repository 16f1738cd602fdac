/* The trace: a ring with an entry for each edge and hook.
 *
 * An entry's cost is part of the overhead that regions subtract, so writing one has no branch: a
 * frozen ring gets it too, and merely keeps its head where it is. */
#include "pmukit/trace.h"

#include "core/ring.h"

#if PMK_HOSTED

int pmk_trace_start(pmk_set *set, uint64_t *area, size_t bytes)
{
    (void)set, (void)area, (void)bytes;
    return PMK_E_STATE;
}

int pmk_trace_freeze(pmk_set *set)
{
    return pmk_trace_start(set, NULL, 0);
}

int pmk_trace_is_frozen(pmk_set *set)
{
    return pmk_trace_start(set, NULL, 0);
}

int pmk_trace_report_records(pmk_set *set, pmk_write write, void *user)
{
    (void)write, (void)user;
    return pmk_trace_start(set, NULL, 0);
}

#elif !defined(PMUKIT_NO_TRACE)

PMK_STATIC_ASSERT(tracer_fits, sizeof(pmk_tracer) <= 4 * (size_t)PMK_RING_OWN_WORDS);

enum {
    FEWEST_ENTRIES = 32
};

PMK_INLINE pmk_ring *ring_of(const pmk_set *set)
{
    return (pmk_ring *)(void *)PMK_TRACER_OF(set);
}

PMK_INLINE uint32_t entry_bytes(const pmk_set *set)
{
    return 4 + 4 * (uint32_t)PMK_EVENTS(set);
}

/* 1 or 0, which the compiler must not turn into a branch. */
PMK_INLINE uint32_t is_nonzero(uint32_t word)
{
    uint32_t result = word != 0;
    PMK_OPAQUE(result);
    return result;
}

PMK_INLINE void advance(pmk_ring *ring, uint32_t head, uint32_t stop, uint32_t bytes)
{
    head += is_nonzero(head ^ stop) * bytes;
    PMK_RING_BARRIER();
    ring->head = head;
}

/* ---- Wraps and doubts ---- */

PMK_INLINE uint32_t state_of(const pmk_set *set, size_t event, unsigned word)
{
    size_t index = PMK_LANE_OF(set, event);
    const pmk_lane *lane = &set->lanes[index];
    if (word != PMK_STATE_DOUBT) {
        uint64_t base = lane->base + (set->last[index] - (uint32_t)set->last[index]);
        return (uint32_t)(word == PMK_STATE_BASE_LOW ? base : base >> 32);
    }
#if PMK_LEAN
    return (uint8_t)set->taint * 0x101U;
#else
    return PMK_RING_PACK(lane->doubt, lane->taint, 0, 0) | lane->doubted_at << 16;
#endif
}

/* Writes a note if that word of any event's state has changed. */
static void note_state(const pmk_set *set, unsigned word)
{
    pmk_ring *ring = ring_of(set);
    pmk_ring_event *events = pmk_ring_events(ring);
    uint32_t *entry = pmk_ring_entry(ring, ring->head);
    uint32_t moving = is_nonzero(ring->head ^ ring->stop);
    uint32_t changed = 0;
    entry[0] = PMK_TAG_OF_NOTE(word);
    for (size_t event = 0; event < PMK_EVENTS(set); event++)
        changed |= entry[1 + event] = state_of(set, event, word) - events[event].state[word];
    changed = is_nonzero(changed);
    ring->changes += changed;
    PMK_RING_BARRIER();
    for (size_t event = 0; event < PMK_EVENTS(set); event++) {
        uint32_t *state = events[event].state;
        uint32_t *frozen = events[event].frozen_state;
        uint32_t *change = &entry[1 + event];
        state[word] += *change;
        /* A lean set's base only ever moves by whole laps. */
        if (!PMK_LEAN && word == PMK_STATE_BASE_LOW)
            state[PMK_STATE_BASE_HIGH] += state[word] < *change;
        if (word == PMK_STATE_DOUBT && *change != 0)
            *change = state[word];
        for (unsigned each = 0; each < PMK_STATE_WORDS; each++)
            frozen[each] += (state[each] - frozen[each]) * moving;
    }
    ring->head += (changed & moving) * entry_bytes(set);
    PMK_RING_BARRIER();
    ring->changes += changed;
}

static void settled(pmk_set *set)
{
    for (unsigned word = 0; word < PMK_STATE_WORDS; word++)
        note_state(set, word);
}

/* ---- Entries ---- */

PMK_INLINE void put_values(pmk_tracer *tracer, const pmk_set *set, uintptr_t tag, bool is_single)
{
    pmk_ring *ring = (pmk_ring *)(void *)tracer;
    /* A 64-bit counter passes 2^32 with a usual reading. */
    if (!PMK_STEP_IS_NARROW)
        note_state(set, PMK_STATE_BASE_HIGH);
    uint32_t head = ring->head;
    uint32_t stop = ring->stop;
    uint32_t *entry = pmk_ring_entry(ring, head);
    entry[0] = (uint32_t)(tag & 0xFFFFU) | (uint32_t)(uintptr_t)set->charged << 16;
    if (is_single)
        entry[1] = (uint32_t)set->last[0];
    for (size_t event = 0; !is_single && event < PMK_EVENTS(set); event++)
        entry[1 + event] = (uint32_t)set->last[PMK_LANE_OF(set, event)];
    advance(ring, head, stop, is_single ? 8 : entry_bytes(set));
}

static int put_all(pmk_tracer *tracer, const pmk_set *set, uintptr_t tag)
{
    put_values(tracer, set, tag, false);
    return 0;
}

static int put_single(pmk_tracer *tracer, const pmk_set *set, uintptr_t tag)
{
    put_values(tracer, set, tag, true);
    return 0;
}

static PMK_NOINLINE void put(const pmk_set *set, uintptr_t tag)
{
    (void)PMK_TRACER_OF(set)->put(PMK_TRACER_OF(set), set, tag);
}

/* What the open pass has counted, as its end is about to record it. */
PMK_INLINE uint64_t pass_so_far(const pmk_region *region, size_t lane)
{
    const pmk_set *set = region->set;
    const pmk_tally *tally = &region->tallies[lane];
    uint64_t base = set->lanes[lane].base;
#if !PMK_LEAN
    if (region->own_work)
        base = set->own_base(set, lane);
#endif
    return base + set->last[lane] - tally->origin - PMK_START(region, lane) - tally->of.hidden;
}

static void concluding(pmk_region *region)
{
    const pmk_set *set = region->set;
    pmk_ring *ring = ring_of(set);
    uint32_t differs = 0;
#if !PMK_LEAN
    differs = region->own_work | set->careful;
#endif
    for (size_t lane = 0; lane < PMK_LANES(set); lane++)
        differs |= (uint32_t)region->tallies[lane].of.hidden;
    for (unsigned half = 0; half < 2 && differs != 0; half++) {
        uint32_t *entry = pmk_ring_entry(ring, ring->head);
        entry[0] = (uint16_t)(uintptr_t)region + PMK_ENTRY_PASS_LOW + half;
        differs = 0;
        for (size_t event = 0; event < PMK_EVENTS(set); event++) {
            uint64_t pass = pass_so_far(region, PMK_LANE_OF(set, event));
            differs |= (uint32_t)(pass >> 32);
            entry[1 + event] = (uint32_t)(half == 0 ? pass : pass >> 32);
        }
        advance(ring, ring->head, ring->stop, entry_bytes(set));
    }
}

/* Freezes the ring after that many more entries. */
static void freeze_after(pmk_set *set, uint32_t entries)
{
    pmk_ring *ring = ring_of(set);
    settled(set); /* brings `frozen_state` up to date, as a probe may have thawed the ring */
    ring->stop = ring->head + entries * entry_bytes(set);
}

static void overran(pmk_region *region)
{
    pmk_ring *ring = ring_of(region->set);
    put(region->set, (uintptr_t)region + PMK_ENTRY_OVERRUN);
    bool is_streaming = (ring->reader & PMK_RING_STREAMING) != 0 &&
                        (ring->head - ring->seen) / PMK_RING_ABANDONED_LAPS <= ring->mask;
    if (ring->stop == PMK_RING_RUNS && !is_streaming)
        freeze_after(region->set, PMK_RING_AFTER_OVERRUN);
}

/* ---- Starting ---- */

/* With the ring frozen at its first entry, the rest of it is free for calibration. */
static void calibrate(pmk_set *set)
{
    pmk_ring *ring = ring_of(set);
    size_t bytes = 2 * PMK_REGION_SIZE(PMK_LANES(set));
    void *memory = (char *)(ring + 1) + ring->mask + 1 - bytes;
    ring->stop = ring->head = 0;
    for (size_t lane = 0; lane < PMK_LANES(set); lane++)
        set->nesting[lane] = 0;
#if PMK_LEAN
    /* The promise may be yet to come, and these passes are too short to need it. */
    int8_t taint = set->taint;
    (void)pmk_calibrate(set, memory);
    if (set->taint == PMK_WHY(MAY_HAVE_WRAPPED))
        set->taint = taint;
#else
    set->calibrated = pmk_calibrate(set, memory);
#endif
    pmk_zero(memory, bytes);
    for (size_t event = 0; event < PMK_EVENTS(set); event++) {
        pmk_ring_event *described = &pmk_ring_events(ring)[event];
        pmk_ring_describe(described, set, event);
        described->overhead = (uint32_t)PMK_EDGE(set, PMK_LANE_OF(set, event));
    }
    uintptr_t lock = pmk_lock();
    settled(set); /* while it is frozen, as the state so far is the start of the trace */
    ring->stop = PMK_RING_RUNS;
    put(set, PMK_TAG_OF_NOTE(PMK_NOTE_START));
    pmk_unlock(lock);
}

#if !PMK_LEAN
/* A promise can only be made before the first account, so starting again loses nothing. */
static void tuned(pmk_set *set)
{
    pmk_ring *ring = ring_of(set);
    ring->magic = 0;
    PMK_RING_BARRIER();
    ring->reader = 0;
    pmk_zero(ring + 1, ring->mask + 1);
    calibrate(set);
    pmk_ring_publish(ring, PMK_RING_OF_TRACE);
}
#endif

PMK_INLINE bool has_passes(const pmk_set *set)
{
    for (const pmk_region *each = set->accounts; each != NULL; each = each->next) {
        if (pmk_is_region(each) && (each->passes != 0 || each->parent != NULL))
            return true;
    }
    return false;
}

PMK_INLINE void attach(pmk_set *set, pmk_tracer *tracer)
{
    bool is_single = PMK_EVENTS(set) == 1 && PMK_LANE_OF(set, 0) == 0;
    tracer->put = is_single ? put_single : put_all;
    tracer->concluding = concluding;
    tracer->overran = overran;
    tracer->settled = settled;
#if !PMK_LEAN
    tracer->tuned = tuned;
#endif
    PMK_BARRIER();
    PMK_TRACER(set) = (void *)tracer;
    calibrate(set);
}

int pmk_trace_start(pmk_set *set, uint64_t *area, size_t bytes)
{
    pmk_ring *ring = (pmk_ring *)(void *)area;
    int error = pmk_set_check(set);
    if (area == NULL || bytes < PMK_RING_LEAST_BYTES)
        return PMK_E_ARGUMENT;
    if (error != 0) {
        pmk_ring_start(ring, bytes, NULL, 0, 0, 0);
        ring->failure = PMK_RING_SET_NOT_OPEN;
    } else if (PMK_TRACER_OF(set) != NULL) {
        return ring_of(set) == ring ? 0 : PMK_E_STATE;
    } else {
        size_t least = 2 * PMK_REGION_SIZE(PMK_LANES(set)) + entry_bytes(set);
        if (least < FEWEST_ENTRIES * entry_bytes(set))
            least = FEWEST_ENTRIES * entry_bytes(set);
        pmk_ring_start(ring, bytes, set, least, entry_bytes(set), (uint32_t)PMK_EVENTS(set));
        ring->reasons =
            PMK_RING_PACK(PMK_WHY(STATE_LOST), PMK_WHY(GAP_EXCEEDED), PMK_WHY(MAY_HAVE_WRAPPED), 0);
        if (ring->failure != 0) {
            error = PMK_E_STORAGE;
        } else if (has_passes(set)) {
            ring->failure = PMK_RING_TOO_LATE;
            error = PMK_E_STATE;
        } else {
            attach(set, (pmk_tracer *)(void *)area);
        }
    }
    pmk_ring_publish(ring, PMK_RING_OF_TRACE);
    return error;
}

/* ---- The flight recorder ---- */

static int check(const pmk_set *set)
{
    int error = pmk_set_check(set);
    return error == 0 && PMK_TRACER_OF(set) == NULL ? PMK_E_STATE : error;
}

int pmk_trace_is_frozen(pmk_set *set)
{
    int error = check(set);
    PMK_BARRIER();
    return error != 0 ? error : ring_of(set)->head == ring_of(set)->stop;
}

int pmk_trace_freeze(pmk_set *set)
{
    int error = check(set);
    if (error != 0)
        return error;
    (void)pmk_fold(set);
    uintptr_t lock = pmk_lock();
    put(set, PMK_TAG_OF_NOTE(PMK_NOTE_FREEZE));
    freeze_after(set, 0);
    pmk_unlock(lock);
    return 0;
}

int pmk_trace_report_records(pmk_set *set, pmk_write write, void *user)
{
    int error = write != NULL ? pmk_trace_freeze(set) : PMK_E_ARGUMENT;
    if (error != 0 || (error = pmk_ring_report(ring_of(set), write, user)) != 0)
        return error;
    uintptr_t lock = pmk_lock();
    ring_of(set)->stop = PMK_RING_RUNS;
    put(set, PMK_TAG_OF_NOTE(PMK_NOTE_THAW));
    pmk_unlock(lock);
    return 0;
}

#endif
