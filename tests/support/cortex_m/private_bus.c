/* The registers from 0xE0000000: DWT, FPB, SysTick, NVIC, system control and halting debug.
 * Python presets those that say what the core is. Any that is not named here is plain storage. */
#include <string.h>

#include "chip.h"

enum {
    ARMV6_M = 0xC, /* in CPUID */
    DWT_CTRL_WRITABLE = 0x7FFFFF,
    PENDSTCLR = 1 << 25, /* in ICSR */
    PENDSTSET = 1 << 26,
    PENDSVCLR = 1 << 27,
    PENDSVSET = 1 << 28,
    SYSRESETREQ = 4, /* in AIRCR */
    VECTRESET = 1,
    REGISTER_WRITE = 1 << 16 /* in DCRSR */
};

void count_cycles(core *self, uint64_t cycles)
{
    if (WORD(self, DWT_CTRL) & 1 && WORD(self, DEMCR) & TRCENA)
        WORD(self, DWT_CYCCNT) += (uint32_t)cycles;
}

/* Cycles from the last update until SysTick next comes down to 0, or 0 if it never will. */
static uint64_t cycles_to_tick(const core *self)
{
    uint32_t current = WORD(self, SYST_CVR), reload = WORD(self, SYST_RVR);
    if (!(WORD(self, SYST_CSR) & SYST_ENABLE))
        return 0;
    return current != 0 ? current : reload + (reload != 0);
}

void update_timers(core *self)
{
    uint64_t elapsed = self->time - self->timers_updated;
    for (uint64_t left; elapsed > 0 && (left = cycles_to_tick(self)) != 0;) {
        uint64_t passed = elapsed < left ? elapsed : left;
        WORD(self, SYST_CVR) = (uint32_t)(left - passed);
        elapsed -= passed;
        if (passed == left) {
            WORD(self, SYST_CSR) |= SYST_COUNTFLAG;
            self->pending |= WORD(self, SYST_CSR) & SYST_TICKINT ? BIT(SYSTICK) : 0;
        }
    }
    self->timers_updated = self->time;

    uint64_t period = self->status.irq_period;
    if (period != 0 && self->time >= self->next_irq) {
        self->pending |= BIT(FIRST_IRQ);
        self->next_irq = (self->time / period + 1) * period;
    }
}

uint64_t next_timer_event(const core *self)
{
    uint64_t tick = cycles_to_tick(self),
             next = tick != 0 ? self->timers_updated + tick : UINT64_MAX;
    if (self->status.irq_period != 0 && self->next_irq < next)
        next = self->next_irq;
    return next > self->time ? next : self->time + 1;
}

static uint32_t read_dhcsr(core *self)
{
    uint32_t value = WORD(self, DHCSR) | 1U << 16 | (uint32_t)self->status.halted << 17 |
                     (uint32_t)self->status.asleep << 18 | (uint32_t)self->locked_up << 19 |
                     (uint32_t)self->retired << 24 | (uint32_t)self->was_reset << 25;
    self->retired = self->was_reset = false;
    return value;
}

static uint32_t read_icsr(core *self)
{
    bool alone = (self->active & (self->active - 1)) == 0;
    return get_register(self, UC_ARM_REG_IPSR) | (uint32_t)alone << 11 |
           most_urgent_exception(self) << 12 | (self->pending >> FIRST_IRQ ? 1U << 22 : 0) |
           (self->pending & BIT(SYSTICK) ? PENDSTSET : 0) |
           (self->pending & BIT(PENDSV) ? PENDSVSET : 0);
}

uint32_t private_bus_read(core *self, uint32_t offset)
{
    update_timers(self);
    uint32_t stored = WORD(self, offset);
    switch (offset) {
    case DWT_PCSR:
        if (!(WORD(self, DEMCR) & TRCENA))
            return 0;
        return self->status.halted ? UINT32_MAX : get_register(self, UC_ARM_REG_PC);
    case SYST_CSR:
        WORD(self, SYST_CSR) &= ~(uint32_t)SYST_COUNTFLAG;
        return stored;
    case NVIC_ICER:
        return WORD(self, NVIC_ISER);
    case NVIC_ISPR:
    case NVIC_ICPR:
        return (uint32_t)(self->pending >> FIRST_IRQ);
    case NVIC_IABR:
        return (uint32_t)(self->active >> FIRST_IRQ);
    case ICSR:
        return read_icsr(self);
    case AIRCR:
        return 0xFA050000U | stored;
    case DHCSR:
        return read_dhcsr(self);
    default:
        return stored;
    }
}

static void write_dhcsr(core *self, uint32_t value)
{
    WORD(self, DHCSR) = value & C_DEBUGEN ? value & 0x2F : 0;
    if (WORD(self, DHCSR) & C_HALT) {
        if (!self->status.halted)
            core_halt(self, HALT_REQUEST);
    } else if (self->status.halted) {
        self->status.halted = false;
        if (WORD(self, DHCSR) & C_STEP)
            core_step(self);
    }
}

static void write_dcrsr(core *self, uint32_t value)
{
    if (self->status.halted && value & REGISTER_WRITE)
        write_selected(self, value & 0x7F, WORD(self, DCRDR));
    else if (self->status.halted)
        WORD(self, DCRDR) = read_selected(self, value & 0x7F);
}

static void write_icsr(core *self, uint32_t value)
{
    self->pending |= (value >> 31 ? BIT(NMI) : 0) | (value & PENDSVSET ? BIT(PENDSV) : 0) |
                     (value & PENDSTSET ? BIT(SYSTICK) : 0);
    self->pending &=
        ~((value & PENDSVCLR ? BIT(PENDSV) : 0) | (value & PENDSTCLR ? BIT(SYSTICK) : 0));
}

static void write_aircr(core *self, uint32_t value)
{
    WORD(self, AIRCR) = value & 0x700;
    if (value & (SYSRESETREQ | VECTRESET))
        self->chip->reset_requested = true;
}

/* Revision 1 of the FPB holds an address. Revision 0 holds a word below 0x20000000, and says which
 * of its halves to stop at. */
static void list_breakpoints(core *self)
{
    uint32_t control = WORD(self, FP_CTRL);
    self->breakpoint_count = 0;
    for (unsigned index = 0; control & 1 && index < (control >> 4 & 15); index++) {
        uint32_t comparator = WORD(self, FP_COMP + 4 * index);
        if (comparator & 1 && control >> 28 != 0)
            self->breakpoints[self->breakpoint_count++] = comparator & ~1U;
        for (unsigned half = 0; comparator & 1 && control >> 28 == 0 && half < 2; half++) {
            if (comparator >> (30 + half) & 1)
                self->breakpoints[self->breakpoint_count++] = (comparator & 0x1FFFFFFC) + 2 * half;
        }
    }
}

static uint32_t writable_dwt_bits(const core *self, uint32_t offset)
{
    bool has_cycles = (WORD(self, CPUID) >> 16 & 15) != ARMV6_M;
    /* The manual allows a DWT to ignore writes while trace is off. */
    if (!(WORD(self, DEMCR) & TRCENA) || (offset <= DWT_CYCCNT && !has_cycles))
        return 0;
    return offset == DWT_CTRL ? DWT_CTRL_WRITABLE : UINT32_MAX;
}

static uint32_t writable_bits(const core *self, uint32_t offset, uint32_t value)
{
    bool identifies = offset % 0x1000 >= 0xFB0 || offset >= 0xFF000 || offset == CPUID ||
                      (offset >= MVFR0 && offset <= MVFR0 + 8);
    if (identifies)
        return 0;
    if (offset / 0x1000 == DWT_CTRL / 0x1000)
        return writable_dwt_bits(self, offset);
    if ((offset >= NVIC_IPR && offset < NVIC_IPR + 32) || (offset >= SHPR && offset < SHPR + 12))
        return 0xF0F0F0F0;
    switch (offset) {
    case FP_CTRL:
        return value >> 1 & 1; /* the key */
    case SYST_CSR:
        return 7;
    case SYST_RVR:
        return 0xFFFFFF;
    default:
        return UINT32_MAX;
    }
}

static void store(core *self, uint32_t offset, uint32_t value, uint32_t lanes)
{
    lanes &= writable_bits(self, offset, value);
    WORD(self, offset) = (WORD(self, offset) & ~lanes) | (value & lanes);
    if (offset / 0x1000 == FP_CTRL / 0x1000)
        list_breakpoints(self);
}

void private_bus_write(core *self, uint32_t offset, uint32_t value, uint32_t lanes)
{
    update_timers(self);
    value &= lanes;
    switch (offset) {
    case SYST_CVR:
        WORD(self, SYST_CVR) = 0;
        WORD(self, SYST_CSR) &= ~(uint32_t)SYST_COUNTFLAG;
        break;
    case NVIC_ISER:
        WORD(self, NVIC_ISER) |= value;
        break;
    case NVIC_ICER:
        WORD(self, NVIC_ISER) &= ~value;
        break;
    case NVIC_ISPR:
        self->pending |= (uint64_t)value << FIRST_IRQ;
        break;
    case NVIC_ICPR:
        self->pending &= ~((uint64_t)value << FIRST_IRQ);
        break;
    case STIR:
        self->pending |= BIT(FIRST_IRQ + value % 32);
        break;
    case ICSR:
        write_icsr(self, value);
        break;
    case AIRCR:
        if (value >> 16 == 0x05FA)
            write_aircr(self, value);
        break;
    case DFSR:
        WORD(self, DFSR) &= ~value;
        break;
    case DHCSR:
        if (value >> 16 == 0xA05F && lanes == UINT32_MAX)
            write_dhcsr(self, value);
        break;
    case DCRSR:
        write_dcrsr(self, value);
        break;
    default:
        store(self, offset, value, lanes);
    }
}

/* The debug components keep their state through a system reset. */
void private_bus_reset(core *self)
{
    memset(&WORD(self, SYST_CSR), 0, CPUID - SYST_CSR);
    memset(&WORD(self, ICSR), 0, DFSR - ICSR);
    WORD(self, VTOR) = self->chip->boot_vectors;
    WORD(self, DHCSR) &= ~(uint32_t)C_HALT;
    list_breakpoints(self);
}
