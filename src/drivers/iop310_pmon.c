/* The counters may not be writable, and any write to ESR zeroes them. So they are only read, and
 * ESR is written once when the first event starts and once after the last has ended. */
#include "drivers/iop310_pmon.h"

#include "core/set.h"

enum {
    NO_MODE = 8,
    TIME_STAMP_MODE = 1, /* mode 0 may stop the time stamp too */
    TIME_STAMP_READS = 16
};

/* pmk_unit.state */
enum {
    FOUND_GTMR,
    FOUND_ESR,
    LIVE_MODE,
    NOTES
};

enum {
    NOTE_TOUCHED = 1,
    NOTE_STARTED = 2,
    NOTE_COUNTS = 4
};

static uint32_t run_control(const pmk_unit *unit)
{
    return unit->interrupts ? PMON_GTMR_INTERRUPT : 0;
}

static int probe(pmk_unit *unit)
{
    pmk_word control = pmk_get(unit, PMON_GTMR);
    pmk_word mode = pmk_get(unit, PMON_ESR);
    if ((control & ~(PMON_GTMR_INTERRUPT | PMON_GTMR_HOLD)) || (mode & ~PMON_ESR_MODE) ||
        (pmk_get(unit, PMON_EMISR) & ~PMON_COUNTERS))
        return PMK_WHY(IDENTITY);
    unit->counters = PMON_COUNTERS;
    unit->busy = !unit->acquired && mode != 0 && !(control & PMON_GTMR_HOLD) ? PMON_COUNTERS : 0;
    return 0;
}

static uint32_t named_mode(const pmk_request *request)
{
    if (request->given & PMON_GIVEN_MODE)
        return (uint32_t)request->qualifiers[0];
    return request->code & PMON_CODE_MODE ? PMK_FROM(PMON_CODE_MODE, request->code) : NO_MODE;
}

/* An event that names no mode takes that of another in the set, or of a set that is open. */
static uint32_t mode_for(const pmk_slot *slot)
{
    uint32_t mode = named_mode(&slot->request);
    PMK_EACH_SLOT (other, slot->set) {
        if (mode == NO_MODE && other->unit == slot->unit)
            mode = named_mode(&other->request);
    }
    return mode == NO_MODE && slot->unit->setting_mask != 0 ? slot->unit->setting : mode;
}

static int plan(pmk_slot *slot)
{
    pmk_request *request = &slot->request;
    unsigned counter = request->code & PMON_CODE_COUNTER;
    uint32_t coded_mode = PMK_FROM(PMON_CODE_MODE, request->code);
    uint32_t mode = mode_for(slot);
    if ((request->code & ~(PMON_CODE_COUNTER | PMON_CODE_MODE)) ||
        !(PMON_COUNTERS & PMK_BIT(counter)))
        return PMK_WHY(RANGE);
    if (request->modes != 0)
        return PMK_WHY(NO_FILTER);
    if (mode == NO_MODE && counter != 0)
        return PMK_WHY(NEEDS_MODE);
    if (coded_mode != 0 && coded_mode != mode)
        return PMK_WHY(SETTING_CLASH);
    /* A count means nothing without its mode, so the event's canonical name must show it. */
    if (counter != 0 && coded_mode == 0 && slot->unit->kind != NULL) {
        request->qualifiers[0] = mode;
        request->given |= PMON_GIVEN_MODE;
    }
    slot->setting = mode == NO_MODE ? TIME_STAMP_MODE : mode;
    slot->setting_mask = PMON_ESR_MODE;
    slot->allowed = PMK_BIT(counter);
    slot->width = 32;
    /* EMISR is not known to latch while the interrupt is off. */
    slot->flag = slot->unit->interrupts ? PMK_FLAG_OWNED : PMK_FLAG_NONE;
    slot->must_move = counter == 0;
    return mode == 0 && counter != 0 ? PMK_WHY(MODE_OFF) : 0;
}

static int acquire(pmk_unit *unit)
{
    unit->state[FOUND_GTMR] = (uint32_t)pmk_get(unit, PMON_GTMR);
    unit->state[FOUND_ESR] = (uint32_t)pmk_get(unit, PMON_ESR);
    unit->state[NOTES] = 0;
    return 0;
}

/* The known-answer check. The time stamp's rate is not known, so it gets a few reads. */
static bool time_stamp_moves(pmk_unit *unit)
{
    pmk_word before = pmk_get(unit, PMON_GTSR);
    for (unsigned reads = 0; reads < TIME_STAMP_READS; reads++) {
        if (pmk_get(unit, PMON_GTSR) != before)
            return true;
    }
    return false;
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint32_t *notes = &unit->state[NOTES];
    if (!(*notes & NOTE_TOUCHED)) {
        *notes = NOTE_TOUCHED;
        unit->state[LIVE_MODE] = slot->setting;
        pmk_put(unit, PMON_GTMR, PMON_GTMR_HOLD);
        pmk_put(unit, PMON_ESR, 0);
        pmk_put(unit, PMON_ESR, slot->setting);
        pmk_put(unit, PMON_EMISR, PMON_COUNTERS);
        pmk_put(unit, PMON_GTMR, run_control(unit));
        *notes |= time_stamp_moves(unit) ? NOTE_COUNTS : 0;
        if (pmk_get(unit, PMON_ESR) == slot->setting && unit->fault == 0)
            *notes |= NOTE_STARTED;
    }
    slot->unproven = !(*notes & NOTE_COUNTS);
    return *notes & NOTE_STARTED ? 0 : PMK_WHY(LOCKED);
}

static uint64_t read_counter(pmk_slot *slot)
{
    return pmk_get(slot->unit, PMON_PECR(slot->counter));
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    pmk_word mode = pmk_get(unit, PMON_ESR);
    if (mode == UINT32_MAX)
        return PMK_WHY(NO_ANSWER);
    if (mode != unit->state[LIVE_MODE] || pmk_get(unit, PMON_GTMR) != run_control(unit))
        return PMK_WHY(STATE_LOST);
    if (unit->interrupts) {
        /* Counters that no set reads run too, and would hold the interrupt line. */
        uint32_t flags = (uint32_t)pmk_get(unit, PMON_EMISR) & (counters | ~unit->claimed);
        if (flags != 0)
            pmk_put(unit, PMON_EMISR, flags);
        *wrapped = unit->fault == 0 ? flags & counters : 0;
    }
    return 0;
}

static void restore(pmk_slot *slot)
{
    (void)slot; /* no register belongs to one counter */
}

static void release(pmk_unit *unit)
{
    const uint32_t *state = unit->state;
    pmk_word mode = pmk_get(unit, PMON_ESR);
    /* Whoever chose another mode owns the unit now. */
    if (!(state[NOTES] & NOTE_TOUCHED) ||
        ((state[NOTES] & NOTE_STARTED) && mode != 0 && mode != state[LIVE_MODE]))
        return;
    pmk_put(unit, PMON_GTMR, PMON_GTMR_HOLD);
    pmk_put(unit, PMON_ESR, state[FOUND_ESR]);
    pmk_put(unit, PMON_EMISR, PMON_COUNTERS);
    pmk_put(unit, PMON_GTMR, state[FOUND_GTMR]);
}

const pmk_driver pmk_iop310_pmon_driver = {probe,  plan,    acquire, program,          read_counter,
                                           status, restore, release, PMK_OVERFLOW_NONE};
