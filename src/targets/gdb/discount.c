#include "targets/gdb/discount.h"

#include "core/context.h"
#include "results/reason.h"
#include "targets/gdb/access.h"
#include "targets/gdb/cp15.h"

/* More of our instructions than ever run between two reads. */
#define MOST_OWN_STEPS (UINT64_C(1) << 32)

static bool counts(const pmk_slot *slot, unsigned portable)
{
    const pmk_portable_code *codes = slot->unit->type->portable;
    if (codes == NULL || codes[portable].code != slot->request.code)
        return false;
    return codes[portable].counters == PMK_ANY_COUNTER ||
           (codes[portable].counters & PMK_BIT(slot->counter)) != 0;
}

static bool counts_every_instruction(const pmk_slot *slot)
{
    return counts(slot, PMK_PORTABLE_CYCLES) || counts(slot, PMK_PORTABLE_INSTRUCTIONS);
}

static bool has_counters(const gdb_link *link, enum core_counters where)
{
    return link->owner->architecture != NULL && link->owner->architecture->counters == where;
}

/* Whether the server derives the slot's count from a clock that gains host time. */
static bool follows_host_clock(const gdb_link *link, const pmk_slot *slot)
{
    if (!link->server->host_clock || slot->unit->type->span != 0)
        return false;
    /* In CSRs that is cycles and instructions, on whichever counter. */
    return has_counters(link, COUNTERS_IN_CSRS) ? slot->must_move
                                                : counts(slot, PMK_PORTABLE_CYCLES);
}

/* How many of our instructions the slot had counted when it was last read. On an emulator each is
 * one cycle, and no other event. */
static uint64_t own_events(const gdb_link *link, const pmk_slot *slot)
{
    uint64_t events = 0;
    if (slot->unit->type->span != 0 || slot->shift != 0 || !counts_every_instruction(slot))
        return 0;
    for (unsigned mode = 0; mode < GDB_MODES; mode++) {
        if (slot->request.modes == 0 || (slot->request.modes >> mode & 1) != 0)
            events += link->own_steps_at_read[slot->counter][mode];
    }
    return events;
}

/* Reads the counter of the halted core twice, to see that nothing but our own work moves it. */
static void examine(gdb_link *link, pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint64_t connections = link->connections;
    uint64_t first = unit->type->driver->read(slot);
    uint64_t expected = 0 - own_events(link, slot);
    gdb_clear_cache(link);
    uint64_t moved = (unit->type->driver->read(slot) - first) & pmk_low_bits(slot->width);
    expected += own_events(link, slot);
    bool divided_step = slot->shift != 0 && moved == 1 && gdb_injects(link);
    slot->examined = unit->fault == 0 && connections == link->connections;
    slot->counts_in_halt = slot->examined && moved != expected && !divided_step;
    unit->fault = 0;
}

static bool is_in_core(const pmk_unit *unit)
{
    return unit == unit->context->units && unit->type->portable != NULL;
}

int gdb_discount(pmk_slot *slot, uint64_t *events)
{
    gdb_link *link = slot->unit->link;
    uint64_t own = own_events(link, slot) - slot->own_steps;
    bool is_first = !slot->examined;
    slot->own_steps += own;
    if (follows_host_clock(link, slot))
        return link->mode != RUN_STEP ? PMK_WHY(EMULATED_TIME) : 0;
    if (is_first)
        examine(link, slot);
    if (own > *events || own > MOST_OWN_STEPS)
        return is_first ? 0 : PMK_WHY(COUNTS_IN_HALT);
    *events -= own;
    /* Outside the core, what happens during a halt belongs to a stretch of time, but to no call. */
    if (slot->counts_in_halt && (link->counts_calls || is_in_core(slot->unit)))
        return PMK_WHY(COUNTS_IN_HALT);
    if (link->server->host_clock && link->cores > 1 && link->mode == RUN_FREELY &&
        counts_every_instruction(slot))
        return PMK_WHY(OTHER_CORES);
    return 0;
}

int gdb_prepare_call(target *on, const pmk_slot *slot, enum run_mode *mode)
{
    gdb_link *link = on->link;
    link->counts_calls = true;
    link->mode = RUN_STEP;
    if (link->server->host_clock && *mode > RUN_ALONE)
        *mode = RUN_ALONE;
    if (!follows_host_clock(link, slot))
        return 0;
    /* Single steps are slow, so they are taken only where instructions cannot be had otherwise. */
    if (!has_counters(link, COUNTERS_IN_CSRS))
        return WHY(QEMU_BREAKPOINT_CYCLES);
    *mode = RUN_STEP;
    return 0;
}

int gdb_check_call(const target *on, const pmk_slot *slot, const call_history *history, int *reason)
{
    const gdb_link *link = on->link;
    pmk_count counted;
    pmk_slot_count(slot, &counted);
    if (history->mode == RUN_STEP && follows_host_clock(link, slot) && counted.status == PMK_OK &&
        counted.value != history->runs) {
        *reason = WHY(QEMU_NEEDS_ICOUNT);
        return PMK_UNAVAILABLE;
    }
    bool exposed = history->halted_midway && has_counters(link, COUNTERS_IN_MEMORY);
    *reason = exposed ? link->server->halt_adds_time : 0;
    return *reason != 0 ? PMK_SUSPECT : PMK_OK;
}
