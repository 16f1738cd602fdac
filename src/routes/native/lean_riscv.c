/* The lean build on RISC-V: mcycle and minstret, which are shared and never written. mcountinhibit
 * traps where it is absent, so it is touched only for a counter that stands still. */
#include "core/lean.h"
#include "drivers/riscv.h"

#if PMK_LEAN && defined(PMK_BOUND_RISCV)

enum {
    MCYCLE = 1 << RISCV_CYCLE_COUNTER,
    MINSTRET = 1 << RISCV_INSTRET_COUNTER,
    PASSES = 64,
    SLACK = 4 /* a pipeline may count an instruction a little late */
};

/* What a lane counts in a loop of two instructions, and around it. */
static PMK_NOINLINE uint32_t measure(const pmk_bound *unit, size_t lane, pmk_word passes)
{
    uint32_t before[PMK_BOUND_LANES];
    uint32_t after[PMK_BOUND_LANES];
    uintptr_t lock = pmk_lock();
    pmk_bound_count(unit, before); /* QEMU's first read of a stopped counter is live */
    pmk_bound_count(unit, before);
    PMK_SPIN(passes);
    pmk_bound_count(unit, after);
    pmk_unlock(lock);
    return after[lane] - before[lane];
}

/* Returns 0, or why the counter is of no use. */
static int start_counter(pmk_bound *unit, size_t lane, pmk_word counter)
{
    if (measure(unit, lane, 1) == 0) {
        pmk_word inhibited;
        PMK_CSRR(RISCV_MCOUNTINHIBIT, inhibited);
        unit->started |= (uint8_t)(inhibited & counter);
        PMK_CSRC(RISCV_MCOUNTINHIBIT, counter);
    }
    uint32_t brief = measure(unit, lane, 1);
    if (brief == 0)
        return PMK_WHY(STUCK);
    /* Unless QEMU has -icount shift=0, its count of instructions is a time that looks like one. */
    for (uint32_t passes = PASSES / 4; counter == MINSTRET && passes <= PASSES; passes *= 2) {
        if (measure(unit, lane, 1 + passes) - brief - 2 * passes + SLACK > 2 * SLACK)
            return PMK_WHY(SILENT);
    }
    return 0;
}

int pmk_bound_start(pmk_set *set)
{
    pmk_bound *unit = &set->bound;
    for (size_t index = 0; index < (PMUKIT_LEAN == 1 ? 1 : set->count); index++) {
        pmk_lean_event *event = &set->events[index];
        if (!event->is_portable || event->code > PMK_PORTABLE_INSTRUCTIONS) {
            event->dead = PMK_WHY(NO_EVENT);
            continue;
        }
        uint8_t counter = event->code == PMK_PORTABLE_CYCLES ? MCYCLE : MINSTRET;
        event->lane = PMK_BOUND_LANES > 1 && counter == MINSTRET;
        unit->used |= counter;
        event->dead = (int8_t)start_counter(unit, event->lane, counter);
        if (event->dead == 0)
            set->ticking |= (uint8_t)PMK_BIT(event->lane);
        else
            unit->used &= (uint8_t)~counter;
    }
    return 0;
}

/* Every reading shows whether they move, and they have no other setting. */
bool pmk_bound_is_counting(const pmk_set *set)
{
    (void)set;
    return true;
}

void pmk_bound_stop(pmk_set *set)
{
    if (set->bound.started != 0)
        PMK_CSRS(RISCV_MCOUNTINHIBIT, (pmk_word)set->bound.started);
}

#endif
