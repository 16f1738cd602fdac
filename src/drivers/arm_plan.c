/* Checking a request against an Arm PMU, and choosing the counters that could take it. */
#include "core/names.h"
#include "drivers/arm_state.h"

enum {
    FIRST_UNDESCRIBED_EVENT = 0x40,
    /* Increments, L1 data accesses and misses, cycles, and the predictor's two events. */
    EVENTS_OF_EVERY_CORE = 0x70019
};

/* Every PMU has some common events, so a PMCEID0 of zero is one that was not read. */
static bool tells_its_events(const pmk_unit *unit)
{
    return arm_has(unit, ARM_V3) && unit->state[ADMITTED_LOW] != 0;
}

static bool admits(const pmk_unit *unit, uint32_t code)
{
    if (!arm_has(unit, ARM_V3))
        return code >= 32 || unit->type->events == 0 || (unit->type->events >> code & 1) != 0;
    /* QEMU hides instructions unless it counts them; the known-answer check gives the remedy. */
    if (code >= FIRST_UNDESCRIBED_EVENT || code == EVENT_INST_RETIRED || !tells_its_events(unit))
        return true;
    return (unit->state[code < 32 ? ADMITTED_LOW : ADMITTED_HIGH] >> (code & 31) & 1) != 0;
}

/* A core takes any code without complaint, so a 0 means nothing unless something vouches for the
 * event: a register, the core's table, or in firmware whoever wrote the code down. */
static bool is_vouched_for(const pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    uint32_t code = slot->request.code;
    if (tells_its_events(unit) && code < FIRST_UNDESCRIBED_EVENT)
        return true;
    /* Its table is the architecture's, and caches, vectors and TCMs are each optional. */
    if (arm_has(unit, ARM_M_PROFILE))
        return code == EVENT_SW_INCR || code == EVENT_INST_RETIRED || code == EVENT_CPU_CYCLES;
    if (arm_has(unit, ARM_UNLISTED) && unit->type->identity == 0 &&
        (PMK_HOSTED || code < FIRST_UNDESCRIBED_EVENT))
        return code < 32 && (EVENTS_OF_EVERY_CORE >> code & 1) != 0;
#if PMK_HOSTED
    return unit->kind == NULL || pmk_event_of(unit->kind, &slot->request) != NULL;
#else
    return true;
#endif
}

static int plan_cycles(pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    uint32_t control = unit->state[LIVE_PMCR];
    bool divided = arm_asks(slot, ARM_ASK_DIVIDER);
    slot->rate = 0;
    slot->preferred = ARM_CYCLE_BIT;
    /* An M profile's event counters are too narrow to stand in. */
    if (divided || arm_asks(slot, ARM_ASK_LONG) || !arm_has(unit, ARM_CYCLE_EVENT))
        slot->allowed = 0;
    if (unit->state[NOTES] & NOTE_CYCLES_BORROWED) {
        /* It can be shared only as its owner set it up. */
        uint32_t differs = unit->state[CYCLE_FILTER] ^ arm_filter(unit, slot->request.modes);
        if ((differs & ~(slot->request.modes == 0 ? ARM_FILTER_NSH : 0)) != 0 ||
            (divided && !(control & ARM_PMCR_D)) ||
            (arm_asks(slot, ARM_ASK_LONG) && !(control & ARM_PMCR_LC)))
            return slot->allowed != 0 ? 0 : PMK_E_BUSY;
        /* Its owner leaves out Hyp mode or counts in steps of 64: an event counter is better. */
        if (differs != 0 || (control & ARM_PMCR_D))
            slot->preferred = ~ARM_CYCLE_BIT;
    }
    slot->allowed |= ARM_CYCLE_BIT;
    return 0;
}

static bool wants_chain(const pmk_slot *slot)
{
    /* 16 bits last for microseconds, so there the chain is the default. */
    if (arm_has(slot->unit, ARM_M_PROFILE) && (slot->request.given & PMK_BIT(ARM_ASK_CHAIN)) == 0)
        return slot->request.code != EVENT_CPU_CYCLES;
    return arm_asks(slot, ARM_ASK_CHAIN);
}

static bool can_chain(const pmk_unit *unit)
{
    /* With PMCR.LP the low half would pass nothing on until it had counted 64 bits. */
    return arm_has(unit, ARM_M_PROFILE) || (arm_has(unit, ARM_V3) && admits(unit, EVENT_CHAIN) &&
                                            !(unit->state[LIVE_PMCR] & ARM_PMCR_LP));
}

int pmk_arm_plan(pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    const pmk_request *request = &slot->request;
    bool v3 = arm_has(unit, ARM_V3);
    bool cycles = request->code == EVENT_CPU_CYCLES;
    bool chain = wants_chain(slot);
    if (request->code > (arm_has(unit, ARM_V3 | ARM_M_PROFILE) ? 0xFFFFU : 0xFFU))
        return PMK_WHY(RANGE);
    if (request->modes != 0 && !arm_has(unit, ARM_FILTERS))
        return PMK_WHY(NO_FILTER);
    if ((arm_asks(slot, ARM_ASK_LONG) && !v3) || (chain && !can_chain(unit)))
        return PMK_WHY(NO_FEATURE);
    if (arm_asks(slot, ARM_ASK_DIVIDER) + arm_asks(slot, ARM_ASK_LONG) > (cycles && !chain))
        return PMK_WHY(QUALIFIER);
    slot->allowed = ~ARM_CYCLE_BIT;
    slot->width = arm_has(unit, ARM_M_PROFILE) && (chain || !cycles) ? 16 : 32;
    slot->rate = v3 ? 3 : 2;
    slot->flag = PMK_FLAG_OWNED;
    slot->must_move = request->modes == 0 && (cycles || request->code == EVENT_INST_RETIRED);
    slot->unproven = !is_vouched_for(slot);
    if (chain) {
        slot->chain = PMK_CHAIN_ADJACENT;
        slot->width *= 2;
    } else if (cycles) {
        return plan_cycles(slot);
    }
    /* CHAIN alone counts nothing. */
    return admits(unit, request->code) && request->code != EVENT_CHAIN ? 0 : PMK_WHY(NO_EVENT);
}
