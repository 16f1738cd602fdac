/* The DWT has no overflow flag, so the core judges its wraps by a clock or the promised gap. A
 * counter that is running already is shared as it is. */
#include "drivers/dwt.h"

#include "core/context.h"
#include "drivers/arm_pmu.h"
#include "drivers/coresight.h"

#define CTRL PMK_REG(PMK_SPACE_LE32, 0)
#define COUNTER(number) PMK_REG(PMK_SPACE_LE32, DWT_COUNTER_OFFSET(number))

enum {
    CTRL_ENABLES = 0x3E0001,
    CTRL_NOPRFCNT = 0x1000000,
    CTRL_NOCYCCNT = 0x2000000
};

/* pmk_slot.saved */
enum {
    SAVED_VALUE,
    STARTED_BY_US
};

static uint32_t enables_of(uint32_t counters)
{
    return (counters & 1) | (counters & ~1U) << 16;
}

static int probe(pmk_unit *unit)
{
    uint32_t id = (uint32_t)pmk_get(unit, CORTEX_M_CPUID(CORTEX_M_DWT_BASE));
    uint32_t expected = unit->type->identity;
    unit->masks_itself = true;
    /* Which counters exist shows only once trace is on, so program() looks. */
    unit->counters = PMK_BIT(DWT_COUNTERS) - 1;
#if PMK_HOSTED
    /* Armv6-M and Armv8-M Baseline have no counters, and may have no bits that say so. */
    if (expected == 0 && (id >> 16 & 0xF) == 0xC)
        return PMK_WHY(ONLY_SYSTICK);
#endif
    return (expected != 0 ? ARM_IDENTITY(id) == expected : id != 0) ? 0 : PMK_WHY(IDENTITY);
}

static int plan(pmk_slot *slot)
{
    uint32_t code = slot->request.code;
    if (code >= DWT_COUNTERS)
        return PMK_WHY(RANGE);
    if (slot->request.modes != 0)
        return PMK_WHY(NO_FILTER);
    slot->allowed = PMK_BIT(code);
    slot->width = code == DWT_CYCCNT ? 32 : 8;
    slot->must_move = code == DWT_CYCCNT;
    slot->unproven = slot->unit->context->config.emulated != 0;
    return 0;
}

static int acquire(pmk_unit *unit)
{
    uint32_t *state = unit->state;
    state[DWT_TRACE_WAS_OFF] = cortex_m_start_trace(unit, CORTEX_M_DWT_BASE);
    state[DWT_WAS_LOCKED] = coresight_unlock(unit);
    state[DWT_FOUND_ENABLES] = pmk_get(unit, CTRL) & CTRL_ENABLES;
    if (unit->fault != 0)
        state[DWT_FOUND_ENABLES] = CTRL_ENABLES;
    return 0;
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint32_t enable = enables_of(PMK_BIT(slot->counter));
    uint32_t control = (uint32_t)pmk_get(unit, CTRL);
    slot->saved[STARTED_BY_US] = false;
    if (control & (slot->counter == DWT_CYCCNT ? CTRL_NOCYCCNT : CTRL_NOPRFCNT))
        return PMK_WHY(NO_COUNTER);
    if (control & enable)
        return 0;
    if (coresight_is_locked(unit))
        return PMK_WHY(LOCKED);
    slot->saved[SAVED_VALUE] = pmk_get(unit, COUNTER(slot->counter));
    slot->saved[STARTED_BY_US] = unit->fault == 0;
    pmk_change(unit, CTRL, 0, enable);
    /* A Cortex-M0 and QEMU both claim every counter, by reading as zero. */
    return pmk_get(unit, CTRL) & enable ? 0 : PMK_WHY(STUCK);
}

static uint64_t read_counter(pmk_slot *slot)
{
    uint32_t value = (uint32_t)pmk_get(slot->unit, COUNTER(slot->counter));
    return slot->counter == DWT_CYCCNT ? value : value & 0xFF;
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    *wrapped = 0;
    if ((~pmk_get(unit, CTRL) & enables_of(counters)) == 0 &&
        cortex_m_is_tracing(unit, CORTEX_M_DWT_BASE))
        return 0;
    return pmk_get(unit, CORTEX_M_CPUID(CORTEX_M_DWT_BASE)) == 0 ? PMK_WHY(NO_ANSWER)
                                                                 : PMK_WHY(STATE_LOST);
}

static void restore(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    /* Whoever reprogrammed the counter owns it now. */
    if (!slot->saved[STARTED_BY_US] || slot->doubt == PMK_WHY(STATE_LOST))
        return;
    pmk_change(unit, CTRL, enables_of(PMK_BIT(slot->counter)), 0);
    pmk_put(unit, COUNTER(slot->counter), slot->saved[SAVED_VALUE]);
}

static void release(pmk_unit *unit)
{
    const uint32_t *state = unit->state;
    /* Firmware that has started counters of its own meanwhile keeps them. */
    if ((pmk_get(unit, CTRL) & CTRL_ENABLES & ~state[DWT_FOUND_ENABLES]) != 0)
        return;
    if (state[DWT_WAS_LOCKED])
        coresight_lock(unit);
    if (state[DWT_TRACE_WAS_OFF])
        cortex_m_stop_trace(unit, CORTEX_M_DWT_BASE);
}

const pmk_driver pmk_dwt_driver = {probe,  plan,    acquire, program,          read_counter,
                                   status, restore, release, PMK_OVERFLOW_NONE};
