/* The lean build on a Cortex-A or -R core. As the driver does, it takes only counters that are
 * idle, shares a running cycle counter, and checks that events are counted at all. */
#include "catalogue/chip.h"
#include "core/lean.h"
#include "drivers/arm_state.h"

#if PMK_LEAN && defined(PMK_BOUND_ARM)

#define TYPE (PMK_OF_CHIP(pmk_chip_).units[0].type)
#define HAS(feature) (!ARM_V1_IMAGE && (TYPE->features & (feature)) != 0)

#define REGISTER(name, twin, crm, op2)                                                             \
    PMK_INLINE uint32_t get_##name(void)                                                           \
    {                                                                                              \
        uint32_t value;                                                                            \
        PMK_PMU_GET(twin, 9, crm, op2, value);                                                     \
        return value;                                                                              \
    }                                                                                              \
    PMK_INLINE void put_##name(uint32_t value)                                                     \
    {                                                                                              \
        PMK_PMU_PUT(twin, 9, crm, op2, value);                                                     \
    }

REGISTER(control, pmcr_el0, 12, 0)
REGISTER(enabled, pmcntenset_el0, 12, 1)
REGISTER(disabled, pmcntenclr_el0, 12, 2)
REGISTER(selector, pmselr_el0, 12, 5)
REGISTER(type, pmxevtyper_el0, 13, 1)
REGISTER(count, pmxevcntr_el0, 13, 2)
REGISTER(interrupts, pmintenset_el1, 14, 1)
REGISTER(no_interrupts, pmintenclr_el1, 14, 2)

/* A mask of counters in 16 bits, and back. */
#define PACK(mask) ((uint16_t)((mask) << 1 | (mask) >> 31))
#define UNPACK(packed) ((uint32_t)(packed) >> 1 | (uint32_t)(packed) << 31)

/* Returns the counter's type. Unless `type` is KEEP, it then writes that. */
#define KEEP UINT32_MAX
static uint32_t swap_type(unsigned counter, uint32_t type)
{
    uint32_t old = 0;
    uintptr_t lock = pmk_lock();
    if (counter == ARM_CYCLE_COUNTER && (ARM_V1_IMAGE || HAS(ARM_V3) || !HAS(ARM_FILTERS))) {
#if !ARM_V1_IMAGE
        if (HAS(ARM_V3))
            PMK_PMU_GET(pmccfiltr_el0, 14, 15, 7, old);
        if (HAS(ARM_V3) && type != KEEP)
            PMK_PMU_PUT(pmccfiltr_el0, 14, 15, 7, type);
#endif
    } else {
        uint32_t selected = get_selector();
        put_selector(counter);
        PMK_ISB();
        old = get_type();
        if (type != KEEP)
            put_type(type);
        put_selector(selected);
    }
    PMK_ISB();
    pmk_unlock(lock);
    return old;
}

static uint32_t type_of(uint32_t code)
{
    return HAS(ARM_FILTERS) ? code | ARM_FILTER_NSH : code;
}

/* Whether the running counter moves, with this event on it, when the core does a little work. */
static bool responds(unsigned counter, uint32_t event)
{
    (void)swap_type(counter, type_of(event));
    uintptr_t lock = pmk_lock();
    uint32_t selected = get_selector();
    put_selector(counter);
    PMK_ISB();
    volatile uint32_t before = get_count();
    PMK_PMU_PUT(pmswinc_el0, 9, 12, 4, PMK_BIT(counter));
    uint32_t loaded = before;
    PMK_ISB();
    bool moved = get_count() != loaded;
    put_selector(selected);
    pmk_unlock(lock);
    return moved;
}

/* Emulators count cycles, instructions and increments only, so a load stands witness for every
 * other event. */
static int check(pmk_bound *unit, unsigned counter, uint32_t code)
{
    if (!responds(counter, EVENT_SW_INCR))
        return PMK_WHY(PROHIBITED);
    unit->emulated = !responds(counter, EVENT_LD_RETIRED) &&
                     (ARM_V1_IMAGE || !responds(counter, EVENT_MEM_ACCESS));
    bool certain = code == EVENT_CPU_CYCLES || code == EVENT_INST_RETIRED || code == EVENT_SW_INCR;
    return (certain ? responds(counter, code) : !unit->emulated) ? 0 : PMK_WHY(SILENT);
}

static bool admits(uint32_t code)
{
    uint32_t events = code < 32 ? TYPE->events : 0;
#if !ARM_V1_IMAGE
    if (HAS(ARM_V3) && code < 64 && code != EVENT_INST_RETIRED) {
        if (code < 32)
            PMK_PMU_GET(pmceid0_el0, 9, 12, 6, events);
        else
            PMK_PMU_GET(pmceid1_el0, 9, 12, 7, events);
        if (events == 0)
            return false;
    }
#endif
    return (events == 0 || (events >> (code & 31) & 1) != 0) && code != EVENT_CHAIN;
}

static bool is_this_core(void)
{
    uint32_t id;
#ifdef __aarch64__
    PMK_PMU_GET(midr_el1, 0, 0, 0, id);
#else
    PMK_MRC(15, 0, 0, 0, id);
#endif
    return ARM_IDENTITY(id) == TYPE->identity;
}

/* The event's code, or -1 if the core lacks it. */
static int32_t code_of(const pmk_lean_event *event)
{
    uint32_t code = event->code;
    if (event->is_portable) {
        if (TYPE->portable[code].counters == 0)
            return -1;
        code = TYPE->portable[code].code;
    }
    return code == EVENT_CPU_CYCLES || admits(code) ? (int32_t)code : -1;
}

/* Chooses lanes and counters, and returns those counters; or 0 if they are not to be had. The cycle
 * counter comes first and instructions next, as those lanes are watched for standing still. */
static uint32_t place(pmk_set *set, uint32_t idle)
{
    pmk_bound *unit = &set->bound;
    uint32_t used = PMK_BOUND_CYCLES_FIRST ? ARM_CYCLE_BIT : 0;
    unit->counters[0] = ARM_CYCLE_COUNTER;
    unit->lanes = PMK_BOUND_CYCLES_FIRST;
    for (unsigned round = 0; round < 3; round++) {
        for (pmk_lean_event *event = set->events; event != set->events + set->count; event++) {
            int32_t code = code_of(event);
            unsigned lane = unit->lanes;
            if (code < 0)
                event->dead = PMK_WHY(NO_EVENT);
            if (code < 0 || round != (code == EVENT_CPU_CYCLES     ? 0U
                                      : code == EVENT_INST_RETIRED ? 1U
                                                                   : 2U))
                continue;
            if (round == 0) {
                used |= ARM_CYCLE_BIT;
                unit->lanes = set->ticking = 1;
                continue;
            }
            uint32_t spare = idle & ~used;
            if (spare == 0 || lane >= PMK_BOUND_LANES)
                return 0;
            unit->counters[lane] = (uint8_t)PMK_TOP_BIT(spare & (0 - spare));
            used |= spare & (0 - spare);
            event->lane = unit->lanes++ & 7U;
            set->ticking |= (uint8_t)((round == 1) << lane);
        }
    }
    /* With nothing to count, the first lane still has to read something. */
    return used != 0 ? used : ARM_CYCLE_BIT;
}

int pmk_bound_start(pmk_set *set)
{
    pmk_bound *unit = &set->bound;
    if (!is_this_core())
        return PMK_WHY(IDENTITY);
    for (size_t index = 0; index < set->count; index++) {
        if (set->events[index].code > 0xFF && !HAS(ARM_V3))
            return PMK_E_EVENT;
    }
    uint32_t control = get_control();
    uint32_t enabled = get_enabled();
    uint32_t busy = (control & ARM_PMCR_E) != 0 ? enabled : 0;
    uint32_t present = PMK_BIT(control >> 11 & 15) - 1;
    uint32_t used = place(set, present & ~busy);
    uint32_t own = used & ~busy;
    /* A cycle counter that is running can be shared only if it counts every cycle. */
    if (used == 0 || (own != used && ((control & (ARM_PMCR_D | ARM_PMCR_LC)) == ARM_PMCR_D ||
                                      (swap_type(ARM_CYCLE_COUNTER, KEEP) & ~ARM_FILTER_NSH) != 0)))
        return PMK_E_BUSY;
    /* What is enabled under a clear PMCR.E is not ours to set running. */
    uint32_t parked = (control & ARM_PMCR_E) != 0 ? own : present | enabled | ARM_CYCLE_BIT;
    unit->control = (uint8_t)control;
    unit->enabled = PACK(enabled);
    unit->interrupts = PACK(get_interrupts() & parked);
    put_disabled(parked);
    put_no_interrupts(parked);
    put_control((control & ARM_PMCR_SETTINGS & ~((own & ARM_CYCLE_BIT) != 0 ? ARM_PMCR_D : 0U)) |
                ARM_PMCR_E);
    put_enabled(own);
    for (size_t lane = 0; lane < unit->lanes; lane++) {
        unsigned counter = unit->counters[lane];
        if ((own >> counter & 1) != 0)
            unit->types[lane] = (pmk_bound_type)swap_type(counter, type_of(0));
    }
    for (pmk_lean_event *event = set->events; event != set->events + set->count; event++) {
        unsigned counter = unit->counters[event->lane];
        if (event->dead != 0 || counter == ARM_CYCLE_COUNTER)
            continue;
        uint32_t code = (uint32_t)code_of(event);
        event->dead = (int8_t)check(unit, counter, code);
        unit->codes[event->lane] = (uint8_t)code;
        (void)swap_type(counter, type_of(code));
    }
    /* With LC or LP, a flag rises at 64 bits, of which we use 32. */
    unit->flags = own;
    if (HAS(ARM_V3))
        unit->flags &= ((control & ARM_PMCR_LC) != 0 ? 0 : ARM_CYCLE_BIT) |
                       ((control & ARM_PMCR_LP) != 0 ? 0 : ~ARM_CYCLE_BIT);
    pmk_bound_clear(own);
    return 0;
}

bool pmk_bound_is_counting(const pmk_set *set)
{
    const pmk_bound *unit = &set->bound;
    uint32_t control = get_control();
    for (size_t lane = 0; lane < unit->lanes; lane++) {
        unsigned counter = unit->counters[lane];
        if ((get_enabled() >> counter & control & ARM_PMCR_E) == 0 ||
            (counter == ARM_CYCLE_COUNTER ? (control & (ARM_PMCR_D | ARM_PMCR_LC)) == ARM_PMCR_D
                                          : (uint8_t)swap_type(counter, KEEP) != unit->codes[lane]))
            return false;
    }
    return true;
}

void pmk_bound_stop(pmk_set *set)
{
    const pmk_bound *unit = &set->bound;
    bool started = (unit->control & ARM_PMCR_E) == 0;
    uint32_t found = UNPACK(unit->enabled);
    uint32_t kept = ARM_PMCR_SETTINGS;
    uint32_t divider = 0;
    for (size_t lane = 0; lane < unit->lanes; lane++) {
        unsigned counter = unit->counters[lane];
        if (!started && (found >> counter & 1) != 0)
            continue; /* it was shared */
        put_disabled(PMK_BIT(counter));
        (void)swap_type(counter, unit->types[lane]);
        pmk_bound_clear(PMK_BIT(counter));
        divider |= counter == ARM_CYCLE_COUNTER ? unit->control & ARM_PMCR_D : 0;
    }
    /* Firmware that has started counters of its own meanwhile keeps them running. */
    bool stops = started && get_enabled() == 0;
    uintptr_t lock = pmk_lock();
    put_control((get_control() & (stops ? kept & ~(uint32_t)ARM_PMCR_E : kept)) | divider);
    pmk_unlock(lock);
    if (stops)
        put_enabled(found);
    if (stops || !started)
        put_interrupts(UNPACK(unit->interrupts));
}

#endif
