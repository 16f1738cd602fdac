/* Priorities, and the frames that exceptions push and pop. Floating-point state is saved at once,
 * never lazily, and every fault becomes a HardFault. */
#include <string.h>

#include "chip.h"

enum {
    THREAD_PRIORITY = 256,
    /* Words of a frame. */
    FRAME_PC = 6,
    FRAME_XPSR = 7,
    BASIC_FRAME = 8,
    FRAME_FPSCR = 24,
    EXTENDED_FRAME = 26,
    /* Bits of EXC_RETURN. */
    RETURN_TO_PSP = 4,
    RETURN_TO_THREAD = 8,
    RETURN_BASIC = 16
};

static const int stacked[] = {UC_ARM_REG_R0, UC_ARM_REG_R1,  UC_ARM_REG_R2,
                              UC_ARM_REG_R3, UC_ARM_REG_R12, UC_ARM_REG_LR};

static int priority(const core *self, unsigned number)
{
    if (number <= HARD_FAULT)
        return (int)number - 4;
    uint32_t byte = number < FIRST_IRQ ? SHPR + number - 4 : NVIC_IPR + number - FIRST_IRQ;
    return (int)(WORD(self, byte) >> 8 * (byte % 4) & 0xFF);
}

/* The part of a priority that decides on pre-emption. */
static int group(const core *self, int value)
{
    return value < 0 ? value : value & ~((2 << (WORD(self, AIRCR) >> 8 & 7)) - 1);
}

static unsigned most_urgent_of(const core *self, uint64_t set)
{
    unsigned best = 0;
    for (; set != 0; set &= set - 1) {
        unsigned number = (unsigned)__builtin_ctzll(set);
        if (best == 0 || priority(self, number) < priority(self, best))
            best = number;
    }
    return best;
}

unsigned most_urgent_exception(const core *self)
{
    uint64_t enabled = (uint64_t)WORD(self, NVIC_ISER) << FIRST_IRQ | (BIT(FIRST_IRQ) - 1);
    if (WORD(self, DHCSR) & C_MASKINTS)
        enabled &= BIT(PENDSV) - 1;
    return most_urgent_of(self, self->pending & enabled);
}

static int execution_priority(core *self, bool with_primask)
{
    int result = THREAD_PRIORITY;
    if (self->active != 0)
        result = group(self, priority(self, most_urgent_of(self, self->active)));
    int base = (int)get_special(self, UC_ARM_REG_BASEPRI) & 0xF0;
    if (base != 0 && group(self, base) < result)
        result = group(self, base);
    if (with_primask && result > 0 && get_special(self, UC_ARM_REG_PRIMASK) != 0)
        result = 0;
    return result > -1 && get_special(self, UC_ARM_REG_FAULTMASK) != 0 ? -1 : result;
}

static bool preempts(core *self, unsigned number, bool with_primask)
{
    return number != 0 &&
           group(self, priority(self, number)) < execution_priority(self, with_primask);
}

bool exception_is_due(core *self)
{
    return preempts(self, most_urgent_exception(self), true);
}

static uint8_t *stack_bytes(core *self, uint32_t address, unsigned words)
{
    memory *stack = find_memory(self->chip, address, 4 * words);
    return stack == NULL || stack->is_flash ? NULL : stack->bytes + (address - stack->base);
}

static bool push_frame(core *self, bool extended)
{
    uint32_t frame[EXTENDED_FRAME] = {0}, sp = get_register(self, UC_ARM_REG_SP);
    unsigned words = extended ? EXTENDED_FRAME : BASIC_FRAME;
    for (unsigned index = 0; index < FRAME_PC; index++)
        frame[index] = get_register(self, stacked[index]);
    frame[FRAME_PC] = get_register(self, UC_ARM_REG_PC);
    frame[FRAME_XPSR] = get_register(self, UC_ARM_REG_XPSR) | (sp & 4 ? XPSR_PADDED : 0);
    for (int index = 0; extended && index < 16; index++)
        frame[BASIC_FRAME + index] = get_register(self, UC_ARM_REG_S0 + index);
    frame[FRAME_FPSCR] = get_register(self, UC_ARM_REG_FPSCR);
    sp = (sp - 4 * words) & ~7U;
    uint8_t *bytes = stack_bytes(self, sp, words);
    if (bytes == NULL)
        return false;
    memcpy(bytes, frame, words * sizeof *frame);
    set_register(self, UC_ARM_REG_SP, sp);
    return true;
}

static void enter(core *self, unsigned number)
{
    uint32_t control = get_register(self, UC_ARM_REG_CONTROL), handler = 0;
    uint32_t xpsr = get_register(self, UC_ARM_REG_XPSR);
    if (!push_frame(self, (control & CONTROL_FPCA) != 0) ||
        !load_word(self->chip, WORD(self, VTOR) + 4 * number, &handler)) {
        self->locked_up = true;
        return;
    }
    set_register(self, UC_ARM_REG_LR,
                 0xFFFFFFE1U | (control & CONTROL_FPCA ? 0 : RETURN_BASIC) |
                     (xpsr & XPSR_EXCEPTION ? 0 : RETURN_TO_THREAD) |
                     (control & CONTROL_SPSEL ? RETURN_TO_PSP : 0));
    set_mode(self, (xpsr & ~(uint32_t)(XPSR_IT | XPSR_EXCEPTION)) | number, control & 1);
    set_register(self, UC_ARM_REG_PC, handler);
    self->pending &= ~BIT(number);
    self->active |= BIT(number);
    if (number == HARD_FAULT && WORD(self, DEMCR) & VC_HARDERR && WORD(self, DHCSR) & C_DEBUGEN)
        core_halt(self, HALT_VECTOR_CATCH);
}

/* Also ends a sleep, which PRIMASK does not prolong. */
bool take_exception(core *self)
{
    unsigned number = most_urgent_exception(self);
    if (preempts(self, number, false))
        self->status.asleep = false;
    if (!preempts(self, number, true))
        return false;
    enter(self, number);
    return true;
}

/* For those that an instruction causes, which cannot wait. */
void raise_exception(core *self, unsigned number)
{
    if (!preempts(self, number, true))
        number = HARD_FAULT;
    self->status.faults += number == HARD_FAULT;
    if (preempts(self, number, true))
        enter(self, number);
    else
        self->locked_up = true;
}

static void restore_frame(core *self, const uint32_t *frame, bool extended, bool on_psp)
{
    for (unsigned index = 0; index < FRAME_PC; index++)
        set_register(self, stacked[index], frame[index]);
    for (int index = 0; extended && index < 16; index++)
        set_register(self, UC_ARM_REG_S0 + index, frame[BASIC_FRAME + index]);
    if (extended)
        set_register(self, UC_ARM_REG_FPSCR, frame[FRAME_FPSCR]);
    set_mode(self, frame[FRAME_XPSR] & ~(uint32_t)XPSR_PADDED,
             (get_register(self, UC_ARM_REG_CONTROL) & 1) | (on_psp ? CONTROL_SPSEL : 0) |
                 (extended ? CONTROL_FPCA : 0));
    set_pc(self, frame[FRAME_PC]);
}

void return_from_exception(core *self)
{
    uint32_t exc_return = get_register(self, UC_ARM_REG_PC), frame[EXTENDED_FRAME];
    unsigned number = get_register(self, UC_ARM_REG_IPSR);
    bool extended = !(exc_return & RETURN_BASIC), on_psp = (exc_return & RETURN_TO_PSP) != 0;
    unsigned words = extended ? EXTENDED_FRAME : BASIC_FRAME;
    int stack = on_psp ? UC_ARM_REG_PSP : UC_ARM_REG_MSP;
    uint32_t sp = get_special(self, stack);
    const uint8_t *bytes = stack_bytes(self, sp, words);
    if (bytes == NULL || number == 0 || number >= EXCEPTIONS) {
        raise_exception(self, HARD_FAULT);
        return;
    }
    memcpy(frame, bytes, words * sizeof *frame);
    self->active &= ~BIT(number);
    if (number != NMI)
        set_special(self, UC_ARM_REG_FAULTMASK, 0);
    set_special(self, stack, sp + 4 * words + (frame[FRAME_XPSR] & XPSR_PADDED ? 4 : 0));
    restore_frame(self, frame, extended, on_psp);
}
