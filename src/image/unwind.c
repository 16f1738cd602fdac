/* Each step to a caller follows the epilogue or the frame table, and is then checked against the
 * code: a return address must follow a call that can have led to the function. */
#include "image/unwind.h"

#include <stdlib.h>
#include <string.h>

#include "image/epilogue.h"

enum {
    LARGEST_FRAME = 1 << 20, /* anything more is taken for a wrong step, and is not read */
    CPSR_THUMB = 1 << 5,
    AARCH64_FRAME_POINTER = 29
};

/* A Cortex-M's exceptions: the bits of EXC_RETURN and of the stacked xPSR, and the frame. */
enum {
    RETURN_SECURE_HANDLER = 1 << 0,
    RETURN_RESERVED = 1 << 1,
    RETURN_PROCESS_STACK = 1 << 2,
    RETURN_TO_THREAD = 1 << 3,
    RETURN_NO_FLOATS = 1 << 4,
    RETURN_USUAL_FRAME = 1 << 5,
    RETURN_SECURE_STACK = 1 << 6,
    XPSR_EXCEPTION = 0x1FF,
    XPSR_PADDED = 1 << 9,
    XPSR_THUMB = 1 << 24,
    STACKED_PC = 24,
    STACKED_XPSR = 28,
    BASIC_FRAME_BYTES = 32,
    FLOAT_FRAME_BYTES = 104
};

enum outcome {
    UNKNOWN_CALLER,
    NO_CALLER,
    FOUND_CALLER
};

struct unwinder {
    image_code code;
    frame_table *table;
    pmk_problem no_table;
    unsigned sp, link;

    /* For the stack in hand. */
    stack_reader reader;
    bool used_process_sp, used_trap_pc;
};

unwinder *unwinder_open(const elf_file *elf, bool is_cortex_m)
{
    unwinder *self = allocate(1, sizeof *self);
    self->code = image_code_of(elf, is_cortex_m);
    self->table = frame_table_open(elf, &self->no_table);
    self->sp = stack_pointer_of(elf);
    self->link = link_register_of(elf);
    return self;
}

void unwinder_close(unwinder *self)
{
    if (self == NULL)
        return;
    frame_table_close(self->table);
    image_code_free(&self->code);
    free(self);
}

const char *unwinder_shortfall(const unwinder *self)
{
    return self->table == NULL ? self->no_table.text : NULL;
}

static bool read_register(unwinder *self, unsigned number, uint64_t *value)
{
    return read_location(&self->reader, (location){IN_CORE, number}, value);
}

static location register_of(const unwinder *self, const stack_frame *frame, uint64_t number)
{
    if (number == self->sp)
        return (location){AT_HAND, frame->sp};
    return number < RULED_REGISTERS ? frame->registers[number] : (location){NOWHERE, 0};
}

static location locate(const unwinder *self, const stack_frame *frame, register_rule rule,
                       uint64_t cfa)
{
    switch (rule.kind) {
    case RULE_IN_REGISTER:
        return register_of(self, frame, (uint64_t)rule.number);
    case RULE_SAVED:
        return in_memory(cfa + (uint64_t)rule.number);
    case RULE_VALUE:
        return (location){AT_HAND, cfa + (uint64_t)rule.number};
    default:
        return (location){NOWHERE, 0};
    }
}

/* Clang may describe a prologue only from its end, and until then claim that there is no frame. */
static bool undo_prologue(unwinder *self, const function_range *function, stack_frame *frame)
{
    straight_run run = run_up_to(self->code.elf, function->start, frame->pc, frame->thumb);
    location *frame_pointer = &frame->registers[AARCH64_FRAME_POINTER];
    uint64_t record;
    if (run.sp_change >= 0)
        return true;
    frame->sp -= (uint64_t)run.sp_change;
    if (!run.sets_frame_pointer)
        return true;
    bool known = read_location(&self->reader, *frame_pointer, &record);
    *frame_pointer = in_memory(record);
    return known;
}

static bool follow_rule(unwinder *self, const function_range *function, const frame_rule *rule,
                        stack_frame *frame, location *return_address)
{
    uint64_t cfa;
    if (frame->interrupted && rule->cfa_register == self->sp && rule->cfa_offset == 0 &&
        !undo_prologue(self, function, frame))
        return false;
    stack_frame callee = *frame;
    if (!read_location(&self->reader, register_of(self, &callee, rule->cfa_register), &cfa))
        return false;
    cfa += (uint64_t)rule->cfa_offset;
    if (cfa - callee.sp > LARGEST_FRAME)
        return false;
    for (unsigned number = 0; number < RULED_REGISTERS; number++)
        frame->registers[number] = locate(self, &callee, rule->registers[number], cfa);
    *return_address = locate(self, &callee, rule->return_address, cfa);
    frame->sp = cfa;
    /* Only a trap can have come from another stack. */
    return !rule->is_signal_frame || rule->registers[self->sp].kind == RULE_UNDEFINED ||
           read_location(&self->reader, frame->registers[self->sp], &frame->sp);
}

static enum outcome resume_at(unwinder *self, uint64_t address, stack_frame *frame)
{
    frame->pc = address & ~UINT64_C(1);
    frame->interrupted = true;
    const function_range *function = function_at(&self->code.functions, frame->pc);
    frame->thumb = function != NULL && is_thumb_function(&self->code, function);
    return function != NULL ? FOUND_CALLER : UNKNOWN_CALLER;
}

/* A frame on the stack of Armv8-M's other security state is out of reach. */
static enum outcome cross_exception(unwinder *self, uint64_t code, stack_frame *frame)
{
    static const uint8_t stacked[] = {0, 1, 2, 3, 12, 14};
    uint64_t pc;
    uint64_t status;
    if ((code & (RETURN_RESERVED | RETURN_USUAL_FRAME)) != RETURN_USUAL_FRAME ||
        ((code & RETURN_SECURE_STACK) == 0) != ((code & RETURN_SECURE_HANDLER) == 0))
        return UNKNOWN_CALLER;
    if ((code & RETURN_PROCESS_STACK) != 0 &&
        (self->used_process_sp || !read_register(self, REGISTER_PROCESS_SP, &frame->sp)))
        return UNKNOWN_CALLER;
    if (!read_location(&self->reader, in_memory(frame->sp + STACKED_PC), &pc) ||
        !read_location(&self->reader, in_memory(frame->sp + STACKED_XPSR), &status) ||
        (status & XPSR_THUMB) == 0 ||
        ((status & XPSR_EXCEPTION) == 0) != ((code & RETURN_TO_THREAD) != 0))
        return UNKNOWN_CALLER;
    self->used_process_sp |= (code & RETURN_PROCESS_STACK) != 0;
    for (size_t index = 0; index < PMK_LENGTH(stacked); index++)
        frame->registers[stacked[index]] = in_memory(frame->sp + 4 * index);
    frame->sp += (code & RETURN_NO_FLOATS) != 0 ? BASIC_FRAME_BYTES : FLOAT_FRAME_BYTES;
    frame->sp += (status & XPSR_PADDED) != 0 ? 4 : 0;
    return resume_at(self, pc, frame);
}

/* Only RISC-V has this register, and it tells only of the latest trap. */
static enum outcome cross_trap(unwinder *self, stack_frame *frame)
{
    uint64_t pc;
    if (self->used_trap_pc || !read_register(self, REGISTER_TRAP_PC, &pc))
        return UNKNOWN_CALLER;
    self->used_trap_pc = true;
    return resume_at(self, pc, frame);
}

/* A task is started with no return address, or with that of a function that reports its end. */
static bool ends_stack(const unwinder *self, uint64_t address)
{
    const function_range *function = function_at(&self->code.functions, address);
    return address == 0 || address == UINT32_MAX - 1 ||
           (function != NULL && function->symbol->address == address);
}

static enum outcome check_return(unwinder *self, const function_range *function, location where,
                                 stack_frame *frame)
{
    bool is_arm = self->code.elf->machine == ELF_ARM;
    uint64_t value;
    if (!read_location(&self->reader, where, &value))
        return UNKNOWN_CALLER;
    if (self->code.only_thumb && value >> 7 == UINT32_MAX >> 7 && value != UINT32_MAX)
        return cross_exception(self, value, frame);
    frame->thumb = is_arm && (value & 1) != 0;
    frame->pc = value - frame->thumb;
    frame->interrupted = false;
    frame->registers[self->link].kind = NOWHERE;
    enum call_evidence call = call_before(&self->code, frame->pc, frame->thumb, function);
    /* A link register that was never saved is left pointing after the function's own last call. */
    bool may_be_stale =
        where.kind == IN_CORE && function_at(&self->code.functions, frame->pc - 1) == function;
    if (call == CALL_OF_FUNCTION || (call == CALL_INDIRECT && !may_be_stale))
        return FOUND_CALLER;
    return ends_stack(self, frame->pc) ? NO_CALLER : UNKNOWN_CALLER;
}

/* `frame` has the registers from after the function's return. */
static enum outcome leave_function(unwinder *self, const function_range *function,
                                   location return_address, stack_frame *frame)
{
    unsigned traits = traits_of(&self->code, function);
    if ((traits & HANDLES_TRAP) != 0)
        return (traits & DEFEATS_TRAP_PC) == 0 ? cross_trap(self, frame) : UNKNOWN_CALLER;
    /* In the middle of a task switch, EXC_RETURN may be one task's and the stack another's. That
     * gives the wrong size of frame if only one of them uses floating point. */
    if ((traits & WRITES_PROCESS_SP) != 0 && (traits & LOADS_FLOATS) != 0)
        return UNKNOWN_CALLER;
    /* Where a frame may be half made or undone, a zero may be just a local variable. */
    bool is_sure = !frame->interrupted || (traits & HAS_EPILOGUE) == 0;
    enum outcome outcome = check_return(self, function, return_address, frame);
    return outcome == NO_CALLER && !is_sure && frame->pc == 0 ? UNKNOWN_CALLER : outcome;
}

static uint64_t address_of(const stack_frame *frame)
{
    return frame->pc - !frame->interrupted;
}

static enum outcome find_caller(unwinder *self, const function_range *function, stack_frame *frame)
{
    frame_rule rule;
    location return_address;
    stack_frame caller = *frame;
    uint64_t pc;
    bool has_rule = frame_table_rule(self->table, address_of(frame), &rule);
    if (has_rule && rule.return_address.kind == RULE_UNDEFINED)
        return NO_CALLER;
    if ((!has_rule || (frame->interrupted && !rule.is_signal_frame)) &&
        follow_epilogue(&self->code, function, &caller, &return_address)) {
        *frame = caller;
        return leave_function(self, function, return_address, frame);
    }
    if (!has_rule || !follow_rule(self, function, &rule, frame, &return_address))
        return UNKNOWN_CALLER;
    if (!rule.is_signal_frame)
        return leave_function(self, function, return_address, frame);
    if (rule.return_column == self->link)
        frame->registers[self->link].kind = NOWHERE;
    return read_location(&self->reader, return_address, &pc) ? resume_at(self, pc, frame)
                                                             : UNKNOWN_CALLER;
}

static bool is_outermost(const unwinder *self, const function_range *function)
{
    uint64_t entry = elf_running_address(self->code.elf, self->code.elf->entry);
    return strcmp(function->symbol->name, "main") == 0 ||
           (entry >= function->start && entry < function->end);
}

static bool read_innermost(unwinder *self, stack_frame *frame)
{
    uint64_t status = 0;
    bool has_states = self->code.elf->machine == ELF_ARM && !self->code.only_thumb;
    for (unsigned number = 0; number < RULED_REGISTERS; number++)
        frame->registers[number] = (location){IN_CORE, number};
    if (has_states && !read_register(self, REGISTER_STATUS, &status))
        return false;
    frame->thumb = self->code.only_thumb || (status & CPSR_THUMB) != 0;
    return read_register(self, self->sp, &frame->sp);
}

void unwind(unwinder *self, const halted_core *core, call_stack *stack)
{
    stack_frame frame = {.interrupted = true};
    self->reader = (stack_reader){.elf = self->code.elf, .core = core};
    self->used_process_sp = self->used_trap_pc = false;
    stack->depth = 0;
    stack->cut_short = stack->asleep = false;
    if (!read_register(self, REGISTER_PC, &frame.pc))
        return;
    frame.pc -= self->code.elf->machine == ELF_ARM ? frame.pc % 2 : 0;
    stack->asleep = follows_wait(&self->code, frame.pc);
    /* The wait may be the function's last instruction. */
    stack->addresses[stack->depth++] = frame.pc - stack->asleep;
    enum outcome outcome = self->code.elf->machine != ELF_OTHER && read_innermost(self, &frame)
                               ? FOUND_CALLER
                               : UNKNOWN_CALLER;
    while (outcome == FOUND_CALLER) {
        const function_range *function = function_at(&self->code.functions, address_of(&frame));
        if (function == NULL || stack->depth == DEEPEST_STACK)
            outcome = UNKNOWN_CALLER;
        else
            outcome =
                is_outermost(self, function) ? NO_CALLER : find_caller(self, function, &frame);
        if (outcome == FOUND_CALLER)
            stack->addresses[stack->depth++] = address_of(&frame);
    }
    stack->cut_short = outcome == UNKNOWN_CALLER;
}
