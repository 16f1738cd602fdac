/* mcycle and minstret are shared with whoever else reads them, and are never written while they
 * run. mcountinhibit is optional and traps where it is absent, so it is left alone as long as only
 * those two are wanted and they are seen to move. */
#include "drivers/riscv.h"

#include "core/context.h"

#define INHIBIT RISCV_CSR(RISCV_MCOUNTINHIBIT)
#define EVENT_COUNTERS (UINT32_MAX << RISCV_FIRST_EVENT_COUNTER)
#define MODE_BITS (0x1FU << RISCV_VUINH)
#define OVERFLOW ((uint64_t)PMK_BIT(RISCV_OF) << 32)

enum {
    MOST_EVENT_COUNTERS = 29,
    QEMU_CYCLES = 1,
    QEMU_INSTRUCTIONS = 2
};

/* pmk_unit.state */
enum {
    HAS_INHIBIT,
    HAS_MISA,
    UNMASKED_BY_US,
    RETYPED,         /* a counter's event changed under us */
    READ_ZERO,       /* so the link may be dead */
    FLAGGED_COUNTERS /* those of ours that are narrow enough to wrap, and have an OF bit */
};

/* pmk_slot.saved: pairs of halves, since a pmk_word may be 32 bits. */
enum {
    SAVED_VALUE = 0,
    SAVED_EVENT = 2,
    SAVED_INHIBIT = 4,
    SAVED_ALL /* nothing is written until the rest is safe */
};

static bool has(const pmk_unit *unit, uint32_t feature)
{
    return (unit->type->features & feature) != 0;
}

static bool is_fixed(const pmk_slot *slot)
{
    return slot->counter < RISCV_FIRST_EVENT_COUNTER;
}

static uint64_t get_counter(pmk_unit *unit, unsigned counter)
{
    if (unit->wide)
        return pmk_get(unit, RISCV_CSR(RISCV_MCOUNTER + counter));
    return pmk_get_halves(unit, RISCV_CSR(RISCV_MCOUNTERH + counter),
                          RISCV_CSR(RISCV_MCOUNTER + counter));
}

/* Only while the counter stands still, as RV32 writes one half at a time. */
static void put_counter(pmk_unit *unit, unsigned counter, uint64_t value)
{
    pmk_put(unit, RISCV_CSR(RISCV_MCOUNTER + counter),
            unit->wide ? (pmk_word)value : (uint32_t)value);
    if (!unit->wide)
        pmk_put(unit, RISCV_CSR(RISCV_MCOUNTERH + counter), (uint32_t)(value >> 32));
}

static bool has_split_events(const pmk_unit *unit)
{
    return !unit->wide && has(unit, RISCV_SSCOFPMF);
}

static uint64_t get_event(pmk_unit *unit, unsigned counter)
{
    uint64_t event = pmk_get(unit, RISCV_CSR(RISCV_MHPMEVENT + counter));
    if (has_split_events(unit))
        event |= (uint64_t)pmk_get(unit, RISCV_CSR(RISCV_MHPMEVENTH + counter)) << 32;
    return event;
}

static void put_event(pmk_unit *unit, unsigned counter, uint64_t event)
{
    if (has_split_events(unit))
        pmk_put(unit, RISCV_CSR(RISCV_MHPMEVENTH + counter), (uint32_t)(event >> 32));
    pmk_put(unit, RISCV_CSR(RISCV_MHPMEVENT + counter),
            unit->wide ? (pmk_word)event : (uint32_t)event);
}

static void change(pmk_unit *unit, pmk_reg reg, uint32_t bits, bool set)
{
    pmk_word found = pmk_get(unit, reg);
    pmk_word wanted = set ? found | bits : found & ~(pmk_word)bits;
    if (wanted != found)
        pmk_put(unit, reg, wanted);
}

static int probe(pmk_unit *unit)
{
    unsigned count = unit->context->config.riscv_counters;
    if (count > MOST_EVENT_COUNTERS)
        return PMK_E_ARGUMENT;
    /* QEMU's codes would count something else on a vendor's core. */
    if (has(unit, RISCV_QEMU) && pmk_get(unit, RISCV_CSR(RISCV_MVENDORID)) != 0)
        return PMK_WHY(IDENTITY);
    unit->counters = count != 0 ? RISCV_COUNTERS(count) : unit->type->counters;
    unit->busy = 0;
    for (unsigned counter = RISCV_FIRST_EVENT_COUNTER; counter < PMK_MAX_COUNTERS; counter++) {
        if ((unit->counters >> counter & 1) != 0 && get_event(unit, counter) << 8 != 0)
            unit->busy |= PMK_BIT(counter);
    }
    if (unit->busy != 0)
        unit->busy &= ~(uint32_t)pmk_get(unit, INHIBIT);
    return 0;
}

/* The top half of mhpmevent. "Kernel" is every privileged mode, as firmware runs in M. */
static uint32_t high_event_of(const pmk_request *request)
{
    uint32_t user = PMK_BIT(RISCV_UINH) | PMK_BIT(RISCV_VUINH);
    uint32_t high = (uint32_t)request->qualifiers[0];
    if (request->modes == PMK_MODE_USER)
        high |= MODE_BITS & ~user;
    if (request->modes == PMK_MODE_KERNEL)
        high |= user;
    return high;
}

static uint64_t event_of(const pmk_slot *slot)
{
    return (uint64_t)high_event_of(&slot->request) << 32 | slot->request.code;
}

static bool is_on_qemu(const pmk_slot *slot, uint32_t code)
{
    return has(slot->unit, RISCV_QEMU) && slot->request.code == code;
}

static int plan(pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    const pmk_request *request = &slot->request;
    uint32_t high = high_event_of(request);
    uint32_t code = request->code;
    bool fixed = (event_of(slot) << 8) == 0;
    bool certain = fixed || is_on_qemu(slot, QEMU_CYCLES) || is_on_qemu(slot, QEMU_INSTRUCTIONS);
    if (fixed && (request->counters == 0 || (request->counters & EVENT_COUNTERS) != 0))
        return PMK_WHY(RANGE);
    /* QEMU takes the filter on its cycles and instructions, and ignores it. */
    if ((request->modes != 0 || (high & MODE_BITS) != 0) &&
        (certain || !has(unit, RISCV_SSCOFPMF) || (request->modes & PMK_MODE_HYPERVISOR)))
        return PMK_WHY(NO_FILTER);
    if (high != 0 && !unit->wide && !has_split_events(unit))
        return PMK_WHY(RANGE);
    slot->allowed = fixed ? ~EVENT_COUNTERS : EVENT_COUNTERS;
    slot->width = 64;
    slot->rate = fixed && request->counters == PMK_BIT(RISCV_CYCLE_COUNTER) ? 0 : 3;
    slot->must_move = certain;
    /* Codes are the vendor's, and one that means nothing is accepted all the same. */
    slot->unproven = !has(unit, RISCV_QEMU);
    if (has(unit, RISCV_QEMU) && !certain && code != 0x10019 && code != 0x1001B && code != 0x10021)
        return PMK_WHY(NO_EVENT);
    return 0;
}

static int acquire(pmk_unit *unit)
{
    uint32_t *state = unit->state;
    state[HAS_INHIBIT] = state[UNMASKED_BY_US] = state[RETYPED] = state[FLAGGED_COUNTERS] = 0;
    state[HAS_MISA] = PMK_HOSTED && pmk_get(unit, RISCV_CSR(RISCV_MISA)) != 0;
    if (unit->interrupts && has(unit, RISCV_SSCOFPMF)) {
        bool masked = (pmk_get(unit, RISCV_CSR(RISCV_MIE)) & RISCV_OVERFLOW_INTERRUPT) == 0;
        state[UNMASKED_BY_US] = masked && unit->fault == 0;
        change(unit, RISCV_CSR(RISCV_MIE), RISCV_OVERFLOW_INTERRUPT, true);
    }
    return 0;
}

static void release(pmk_unit *unit)
{
    if (unit->state[UNMASKED_BY_US])
        change(unit, RISCV_CSR(RISCV_MIE), RISCV_OVERFLOW_INTERRUPT, false);
}

static bool moves(pmk_unit *unit, unsigned counter)
{
    pmk_reg low = RISCV_CSR(RISCV_MCOUNTER + counter);
    (void)pmk_get(unit, low); /* QEMU's first read of a stopped counter is live */
    pmk_word before = pmk_get(unit, low);
    (void)pmk_exercise(unit);
    return pmk_get(unit, low) != before;
}

/* Unless QEMU has -icount shift=0, its count of instructions is a time that looks like one.
 * Over a debugger, the route judges that. */
#if !PMK_HOSTED
static PMK_NOINLINE uint32_t measure_spin(pmk_unit *unit, pmk_reg low, uint32_t passes)
{
    pmk_word before = pmk_get(unit, low);
    pmk_put(unit, RISCV_CSR(RISCV_SPIN), passes);
    return (uint32_t)(pmk_get(unit, low) - before);
}

static bool counts_instructions(pmk_unit *unit, pmk_reg low)
{
    enum {
        PASSES = 64,
        SLACK = 4 /* a pipeline may count an instruction a little late */
    };
    uint32_t previous = measure_spin(unit, low, 1);
    for (uint32_t round = 1; round <= 3; round++) {
        uint32_t counted = measure_spin(unit, low, 1 + round * PASSES);
        if (counted - previous - 2 * PASSES + SLACK > 2 * SLACK)
            return false;
        previous = counted;
    }
    return true;
}
#endif

static int check(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    if (slot->must_move && unit->route->exercise != NULL && !moves(unit, slot->counter))
        return PMK_WHY(STUCK);
#if !PMK_HOSTED
    if ((slot->counter == RISCV_INSTRET_COUNTER || is_on_qemu(slot, QEMU_INSTRUCTIONS)) &&
        !counts_instructions(unit, RISCV_CSR(RISCV_MCOUNTER + slot->counter)))
        return PMK_WHY(SILENT);
#endif
    return 0;
}

static void save(pmk_slot *slot, unsigned where, uint64_t value)
{
    slot->saved[where] = (uint32_t)value;
    slot->saved[where + 1] = (uint32_t)(value >> 32);
}

static uint64_t saved(const pmk_slot *slot, unsigned where)
{
    return (uint64_t)slot->saved[where + 1] << 32 | slot->saved[where];
}

/* QEMU counts an event on the first counter that was given it, and leaves any other at 0. */
static bool is_taken_on_qemu(const pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    for (unsigned counter = RISCV_FIRST_EVENT_COUNTER; counter < PMK_MAX_COUNTERS; counter++) {
        if ((unit->counters >> counter & 1) != 0 && has(unit, RISCV_QEMU) &&
            is_on_qemu(slot, (uint32_t)pmk_get(unit, RISCV_CSR(RISCV_MHPMEVENT + counter))))
            return true;
    }
    return false;
}

static int set_event(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    put_event(unit, slot->counter, 0);
    put_counter(unit, slot->counter, UINT64_MAX);
    slot->width = 0;
    for (uint64_t kept = get_counter(unit, slot->counter); kept != 0; kept >>= 1)
        slot->width++;
    put_counter(unit, slot->counter, 0);
    if (slot->width == 0)
        return PMK_WHY(NO_COUNTER);
    if (is_taken_on_qemu(slot))
        return PMK_WHY(SILENT);
    if (slot->width < 64 && has(unit, RISCV_SSCOFPMF)) {
        slot->flag = PMK_FLAG_OWNED;
        unit->state[FLAGGED_COUNTERS] |= PMK_BIT(slot->counter);
    }
    /* QEMU's RV32 does not carry these into the high half at the right moment. */
    if (slot->must_move && !unit->wide)
        slot->width = 32;
    put_event(unit, slot->counter, event_of(slot));
    uint64_t lost = get_event(unit, slot->counter) ^ event_of(slot);
    /* The bit of a mode that the hart lacks reads as zero. */
    return (lost & ~((uint64_t)MODE_BITS << 32)) == 0 ? 0 : PMK_WHY(NO_EVENT);
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint32_t bit = PMK_BIT(slot->counter);
    slot->saved[SAVED_ALL] = false;
    if (is_fixed(slot) && moves(unit, slot->counter))
        return check(slot);
    slot->saved[SAVED_INHIBIT] = pmk_get(unit, INHIBIT) & bit;
    unit->state[HAS_INHIBIT] = true;
    if (is_fixed(slot) && slot->saved[SAVED_INHIBIT] == 0)
        return check(slot);
    save(slot, SAVED_VALUE, get_counter(unit, slot->counter));
    if (!is_fixed(slot))
        save(slot, SAVED_EVENT, get_event(unit, slot->counter));
    slot->saved[SAVED_ALL] = unit->fault == 0;
    /* Let it run before its width is probed, as QEMU loses a count that starts inhibited. */
    change(unit, INHIBIT, bit, false);
    int error = is_fixed(slot) ? 0 : set_event(slot);
    return error != 0 ? error : check(slot);
}

static void restore(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    unit->state[FLAGGED_COUNTERS] &= ~PMK_BIT(slot->counter);
    /* Whoever reprogrammed the counter owns it now. */
    if (!slot->saved[SAVED_ALL] || slot->doubt == PMK_WHY(STATE_LOST))
        return;
    if (!is_fixed(slot))
        put_event(unit, slot->counter, 0);
    change(unit, INHIBIT, PMK_BIT(slot->counter), slot->saved[SAVED_INHIBIT] != 0);
    put_counter(unit, slot->counter, saved(slot, SAVED_VALUE));
    if (!is_fixed(slot))
        put_event(unit, slot->counter, saved(slot, SAVED_EVENT));
}

static uint64_t read_counter(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint64_t value = get_counter(unit, slot->counter) & pmk_low_bits(slot->width);
    if (!is_fixed(slot) &&
        (uint32_t)pmk_get(unit, RISCV_CSR(RISCV_MHPMEVENT + slot->counter)) != slot->request.code &&
        unit->fault == 0)
        unit->state[RETYPED] = true;
    unit->state[READ_ZERO] |= value == 0;
    return value;
}

/* Clears the flags of `counters`. One interrupt serves all counters, so it stays pending for those
 * of another set. */
static uint32_t take_flags(pmk_unit *unit, uint32_t counters)
{
    uint32_t taken = 0;
    bool others = false;
    if (unit->interrupts)
        change(unit, RISCV_CSR(RISCV_MIP), RISCV_OVERFLOW_INTERRUPT, false);
    for (unsigned counter = RISCV_FIRST_EVENT_COUNTER; counter < PMK_MAX_COUNTERS; counter++) {
        uint64_t event =
            unit->state[FLAGGED_COUNTERS] >> counter & 1 ? get_event(unit, counter) : 0;
        if ((event & OVERFLOW) != 0 && (counters >> counter & 1) != 0) {
            taken |= PMK_BIT(counter);
            put_event(unit, counter, event & ~OVERFLOW);
        } else if ((event & OVERFLOW) != 0) {
            others = true;
        }
    }
    if (unit->interrupts ? others : taken != 0 && (unit->busy & ~unit->claimed) == 0)
        change(unit, RISCV_CSR(RISCV_MIP), RISCV_OVERFLOW_INTERRUPT, unit->interrupts);
    return taken;
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    uint32_t *state = unit->state;
    bool retyped = state[RETYPED] != 0;
    bool read_zero = state[READ_ZERO] != 0;
    state[RETYPED] = state[READ_ZERO] = false;
    *wrapped = state[FLAGGED_COUNTERS] != 0 ? take_flags(unit, counters) : 0;
    if (read_zero && state[HAS_MISA] && pmk_get(unit, RISCV_CSR(RISCV_MISA)) == 0)
        return PMK_WHY(NO_ANSWER);
    if (retyped || (state[HAS_INHIBIT] && (pmk_get(unit, INHIBIT) & counters) != 0))
        return PMK_WHY(STATE_LOST);
    return 0;
}

const pmk_driver pmk_riscv_driver = {probe,  plan,    acquire, program,           read_counter,
                                     status, restore, release, PMK_OVERFLOW_RISCV};
