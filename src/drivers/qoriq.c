#include "drivers/qoriq.h"

#include "core/set.h"

#define CLOCK_COUNTER 1U
#define GLOBAL_BITS (FSL_PMGC0_FAC | FSL_PMGC0_PMIE | FSL_PMGC0_FCECE)
#define CLOCK_A_BITS (FSL_PMLCA_FC | FSL_PMLCA_CE)
#define A_BITS                                                                                     \
    (CLOCK_A_BITS | FSL_PMLCA_EVENT | QORIQ_PMLCA_BSIZE | QORIQ_PMLCA_BGRAN | QORIQ_PMLCA_BDIST)
#define CLOCK_B_BITS                                                                               \
    (QORIQ_PMLCB_TRIGONSEL | QORIQ_PMLCB_TRIGOFFSEL | QORIQ_PMLCB_TRIGONCNTL |                     \
     QORIQ_PMLCB_TRIGOFFCNTL)
#define B_BITS (CLOCK_B_BITS | FSL_PMLCB_MULTIPLIER | FSL_PMLCB_THRESHOLD)

/* Bits of unit->state[FSL_OWN_STATE]. */
enum {
    NOTE_COUNTS = 1,
    NOTE_HIGH_FIRST = 2
};

enum {
    SAVED_SECOND_WORD = FSL_SAVED_PER_COUNTER,
    LAST_TRIGGER_CONTROL = 2
};

static const fsl_layout layout = {
    QORIQ_PMGC0, QORIQ_PMLCA(0), QORIQ_PMLCB(0), QORIQ_PMC(0), 0x10, QORIQ_FIRST_CARRY,
    0,           CLOCK_COUNTER};

static int probe(pmk_unit *unit)
{
    pmk_word stray = pmk_get(unit, QORIQ_PMGC0) & ~GLOBAL_BITS;
    for (unsigned counter = 0; QORIQ_COMMON_COUNTERS >> counter != 0; counter++) {
        stray |= pmk_get(unit, QORIQ_PMLCA(counter)) & ~(counter == 0 ? CLOCK_A_BITS : A_BITS);
        stray |= pmk_get(unit, QORIQ_PMLCB(counter)) & ~(counter == 0 ? CLOCK_B_BITS : B_BITS);
    }
    if (stray != 0)
        return PMK_WHY(IDENTITY);
    unit->features = unit->type->features;
    unit->counters = unit->type->counters;
    pmk_fsl_probe(unit, &layout);
    return 0;
}

/* The counter that starts or stops the request's, as a mask; 0 for none. */
static uint32_t trigger_source(const pmk_request *request, bool stopping)
{
    uint32_t word = (uint32_t)request->qualifiers[FSL_WORD_B];
    if (stopping)
        return word & QORIQ_PMLCB_TRIGOFFCNTL ? PMK_BIT(PMK_FROM(QORIQ_PMLCB_TRIGOFFSEL, word)) : 0;
    return word & QORIQ_PMLCB_TRIGONCNTL ? PMK_BIT(PMK_FROM(QORIQ_PMLCB_TRIGONSEL, word)) : 0;
}

static uint32_t trigger_sources(const pmk_request *request)
{
    return trigger_source(request, false) | trigger_source(request, true);
}

/* A trigger names a counter, so the event meant must be tied to it; a trigger that could never
 * fire would read as a good 0. Sets *feeds if the slot is the source of another's trigger. */
static int plan_triggers(const pmk_slot *slot, bool *feeds)
{
    const pmk_unit *unit = slot->unit;
    uint32_t word = (uint32_t)slot->request.qualifiers[FSL_WORD_B];
    uint32_t counting = CLOCK_COUNTER | unit->busy | unit->claimed;
    if (PMK_FROM(QORIQ_PMLCB_TRIGONCNTL, word) > LAST_TRIGGER_CONTROL ||
        PMK_FROM(QORIQ_PMLCB_TRIGOFFCNTL, word) > LAST_TRIGGER_CONTROL)
        return PMK_WHY(RANGE);
    PMK_EACH_SLOT (other, slot->set) {
        if (other == slot || !pmk_slot_is_on(other, unit))
            continue;
        counting |= other->request.counters;
        *feeds |= (trigger_sources(&other->request) & slot->request.counters) != 0;
    }
    if (((word & QORIQ_PMLCB_TRIGONSEL) && !(word & QORIQ_PMLCB_TRIGONCNTL)) ||
        ((word & QORIQ_PMLCB_TRIGOFFSEL) && !(word & QORIQ_PMLCB_TRIGOFFCNTL)) ||
        (trigger_sources(&slot->request) & (~counting | slot->request.counters)))
        return PMK_WHY(TRIGGER);
    return 0;
}

static int plan_clock(pmk_slot *slot)
{
    const uint64_t *qualifiers = slot->request.qualifiers;
    if ((qualifiers[FSL_WORD_B] & ~CLOCK_B_BITS) || qualifiers[FSL_WORD_A] ||
        qualifiers[FSL_WORD_ASKS])
        return PMK_WHY(QUALIFIER);
    slot->allowed = CLOCK_COUNTER;
    slot->width = 64;
    slot->must_move = qualifiers[FSL_WORD_B] == 0;
    return 0;
}

static int plan(pmk_slot *slot)
{
    const pmk_request *request = &slot->request;
    bool feeds = false;
    if (request->code > QORIQ_PLATFORM_CYCLES)
        return PMK_WHY(RANGE);
    if (request->modes != 0)
        return PMK_WHY(NO_FILTER);
    int error = plan_triggers(slot, &feeds);
    if (error != 0 || request->code == QORIQ_PLATFORM_CYCLES)
        return error != 0 ? error : plan_clock(slot);
    if (request->code >= QORIQ_FIRST_SPECIFIC && request->counters == 0)
        return PMK_WHY(NEEDS_COUNTER);
    if (request->counters & ~(slot->unit->counters & ~CLOCK_COUNTER))
        return PMK_WHY(RANGE);
    if ((request->qualifiers[FSL_WORD_ASKS] & POWERPC_ASK_CHAIN) &&
        !(slot->unit->features & QORIQ_KNOWN_CARRIES))
        return PMK_WHY(NO_FEATURE);
    slot->allowed_high = QORIQ_COMMON_COUNTERS & ~CLOCK_COUNTER;
    slot->allowed = slot->allowed_high | request->counters;
    /* Clearing the top bit of a trigger's source would look like a change or an overflow. */
    pmk_fsl_plan_width(slot, !feeds);
    return 0;
}

/* The known-answer check, by reads alone: PMC0 moves if the unit has a clock. Sources disagree on
 * which of its words is the low one, so that is settled here too. */
static void watch_clock(pmk_unit *unit)
{
    pmk_word first = pmk_get(unit, QORIQ_PMC(0));
    pmk_word second = pmk_get(unit, QORIQ_PMC0_HIGH);
    bool first_moved = pmk_get(unit, QORIQ_PMC(0)) != first;
    bool second_moved = pmk_get(unit, QORIQ_PMC0_HIGH) != second;
    if (first_moved || second_moved)
        unit->state[FSL_OWN_STATE] = NOTE_COUNTS | (first_moved ? 0 : NOTE_HIGH_FIRST);
}

static int acquire(pmk_unit *unit)
{
    int verdict = pmk_fsl_acquire(unit, &layout);
    unit->state[FSL_OWN_STATE] = 0;
    watch_clock(unit);
    return verdict;
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    if (slot->counter == 0)
        slot->saved[SAVED_SECOND_WORD] = pmk_get(unit, QORIQ_PMC0_HIGH);
    int verdict = pmk_fsl_program(slot, &layout);
    if (slot->counter == 0 && !(unit->state[FSL_OWN_STATE] & NOTE_COUNTS))
        watch_clock(unit);
    slot->unproven = !(unit->state[FSL_OWN_STATE] & NOTE_COUNTS);
    return verdict;
}

static uint64_t read_counter(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    if (slot->counter != 0)
        return pmk_fsl_read(slot, &layout);
    if (unit->state[FSL_OWN_STATE] & NOTE_HIGH_FIRST)
        return pmk_get_halves(unit, QORIQ_PMC(0), QORIQ_PMC0_HIGH);
    return pmk_get_halves(unit, QORIQ_PMC0_HIGH, QORIQ_PMC(0));
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    return pmk_fsl_status(unit, &layout, counters, wrapped);
}

static void restore(pmk_slot *slot)
{
    if (pmk_fsl_restore(slot, &layout) && slot->counter == 0 &&
        (slot->saved[FSL_SAVED_A] & FSL_PMLCA_FC))
        pmk_put(slot->unit, QORIQ_PMC0_HIGH, slot->saved[SAVED_SECOND_WORD]);
}

static void release(pmk_unit *unit)
{
    pmk_fsl_release(unit, &layout);
}

const pmk_driver pmk_qoriq_driver = {probe,  plan,    acquire, program,           read_counter,
                                     status, restore, release, PMK_OVERFLOW_QORIQ};
