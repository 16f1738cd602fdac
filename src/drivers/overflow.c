/* This is apart from the drivers, so that only an image with a sampler links it. */
#include "drivers/overflow.h"

#include "drivers/arm_state.h"
#include "drivers/dmc620.h"
#include "drivers/e500.h"
#include "drivers/ppc750.h"
#include "drivers/qoriq.h"
#include "drivers/riscv.h"
#include "drivers/xscale.h"

#if !PMK_LEAN

typedef struct overflow_way {
    bool (*is_possible)(const pmk_slot *slot);
    /* `value` is as far below 0 as there are events to go. Returns what it wrote. */
    uint64_t (*load)(const pmk_slot *slot, uint64_t value);
} overflow_way;

static bool owns_flag(const pmk_slot *slot)
{
    return slot->flag == PMK_FLAG_OWNED;
}

static uint64_t load_register(const pmk_slot *slot, pmk_reg reg, uint64_t value)
{
    value &= pmk_low_bits(slot->width);
    pmk_put(slot->unit, reg, (pmk_word)value);
    return value;
}

/* A 64-bit cycle counter overflows at 32 bits too, unless PMCR.LC is set. One that other code runs,
 * as its clock perhaps, must not be written. */
static bool arm_is_possible(const pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    if (slot->counter != ARM_CYCLE_COUNTER)
        return owns_flag(slot);
    return (unit->state[NOTES] & NOTE_CYCLES_BORROWED) == 0 && arm_beyond_enable(unit) == 0 &&
           (unit->state[LIVE_PMCR] & ARM_PMCR_LC) == 0 && !arm_has(unit, ARM_MAPPED);
}

/* An R4 forbids writing a counter that runs. */
static uint64_t arm_load(const pmk_slot *slot, uint64_t value)
{
    pmk_unit *unit = slot->unit;
    uint32_t bit = PMK_BIT(slot->counter);
    value &= slot->width == 16 ? UINT16_MAX : UINT32_MAX;
    arm_put(unit, ARM_PMCNTENCLR, bit);
    pmk_arm_counter_put(unit, slot->counter, ARM_PMXEVCNTR, (pmk_word)value);
    arm_put(unit, ARM_PMINTENSET, bit);
    arm_put(unit, ARM_PMCNTENSET, bit);
    return value;
}

/* Its counter too must stand still to be written. */
static uint64_t dmc620_load(const pmk_slot *slot, uint64_t value)
{
    pmk_word control = pmk_get(slot->unit, DMC620_CONTROL(slot->counter));
    pmk_put(slot->unit, DMC620_CONTROL(slot->counter), control & ~DMC620_CONTROL_ENABLE);
    value = load_register(slot, DMC620_VALUE(slot->counter), value);
    pmk_put(slot->unit, DMC620_CONTROL(slot->counter), control);
    return value;
}

#if PMK_HOSTED || defined(__riscv)
static bool riscv_is_possible(const pmk_slot *slot)
{
    return (slot->unit->type->features & RISCV_SSCOFPMF) != 0 &&
           slot->counter >= RISCV_FIRST_EVENT_COUNTER;
}

static uint64_t riscv_load(const pmk_slot *slot, uint64_t value)
{
    pmk_unit *unit = slot->unit;
    pmk_reg low = RISCV_CSR(RISCV_MCOUNTER + slot->counter);
    pmk_reg event = RISCV_CSR((unit->wide ? RISCV_MHPMEVENT : RISCV_MHPMEVENTH) + slot->counter);
    uint64_t flag = (uint64_t)PMK_BIT(RISCV_OF) << (unit->wide ? 32 : 0);
    uint32_t others;
    pmk_change(unit, RISCV_CSR(RISCV_MIP), RISCV_OVERFLOW_INTERRUPT, 0);
    /* That interrupt is shared, and this raises it again if another counter needs it. */
    (void)unit->type->driver->status(unit, 0, &others);
    pmk_change(unit, event, (pmk_word)flag, 0);
    if (!unit->wide) {
        pmk_put(unit, low, 0); /* so that nothing carries into the high half meanwhile */
        pmk_put(unit, RISCV_CSR(RISCV_MCOUNTERH + slot->counter), UINT32_MAX);
    }
    pmk_put(unit, low, unit->wide ? (pmk_word)value : (uint32_t)value);
    return value & pmk_low_bits(slot->width);
}
#endif

#if PMK_HOSTED || defined(__powerpc__)
static uint64_t e500_load(const pmk_slot *slot, uint64_t value)
{
    return load_register(slot, E500_PMC(slot->counter), value);
}

static uint64_t ppc750_load(const pmk_slot *slot, uint64_t value)
{
    return load_register(slot, PPC750_PMC(slot->counter), value);
}
#endif

static uint64_t qoriq_load(const pmk_slot *slot, uint64_t value)
{
    return load_register(slot, QORIQ_PMC(slot->counter), value);
}

#if PMK_HOSTED || defined(__arm__)
static uint64_t xscale_load(const pmk_slot *slot, uint64_t value)
{
    return load_register(
        slot, slot->counter == XSCALE_CYCLE_COUNTER ? XSCALE_CCNT : XSCALE_PMN(slot->counter),
        value);
}
#endif

static const overflow_way ways[PMK_OVERFLOW_KINDS] = {
    [PMK_OVERFLOW_ARM] = {arm_is_possible, arm_load},
    [PMK_OVERFLOW_DMC620] = {owns_flag, dmc620_load},
    [PMK_OVERFLOW_QORIQ] = {owns_flag, qoriq_load},
#if PMK_HOSTED || defined(__riscv)
    [PMK_OVERFLOW_RISCV] = {riscv_is_possible, riscv_load},
#endif
#if PMK_HOSTED || defined(__powerpc__)
    [PMK_OVERFLOW_E500] = {owns_flag, e500_load},
    [PMK_OVERFLOW_PPC750] = {owns_flag, ppc750_load},
#endif
#if PMK_HOSTED || defined(__arm__)
    [PMK_OVERFLOW_XSCALE] = {owns_flag, xscale_load},
#endif
};

bool pmk_can_overflow(const pmk_slot *slot, uint32_t events)
{
    const overflow_way *way = &ways[slot->unit->type->driver->overflow];
    return way->load != NULL && slot->unit->interrupts && slot->chain == PMK_CHAIN_NONE &&
           slot->shift == 0 && events <= pmk_low_bits(slot->width) && way->is_possible(slot);
}

bool pmk_takes_all_flags(const pmk_slot *slot)
{
    return slot->unit->type->driver->overflow == PMK_OVERFLOW_DMC620;
}

uint64_t pmk_overflow_after(const pmk_slot *slot, uint32_t events)
{
    return ways[slot->unit->type->driver->overflow].load(slot, 0 - (uint64_t)events);
}

#endif
