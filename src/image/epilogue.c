/* Every path through a function undoes its frame alike, so any one will do: branches are not taken.
 */
#include "image/epilogue.h"

#include <string.h>

#include "image/demangle.h"

enum {
    MOST_STEPS = 64,
    LOW_SCRATCH_REGISTERS = 0xF
};

typedef struct walk {
    const image_code *code;
    const function_range *function;
    stack_frame frame;
    unsigned link;
    uint32_t popped;    /* as from popped_by() */
    bool has_shrunk;    /* the stack, at its last change */
    bool has_tail_call; /* which left the registers as in `at_tail_call` */
    stack_frame at_tail_call;
} walk;

static void apply(walk *self, const instruction *it)
{
    stack_frame *frame = &self->frame;
    uint64_t address = frame->sp + (uint64_t)it->load_offset;
    for (unsigned index = 0; index < it->load_count; index++) {
        frame->registers[it->loaded[index]] = in_memory(address);
        address += self->code->elf->wide ? 8 : 4;
    }
    self->popped |= popped_by(it);
    frame->sp += (uint64_t)it->sp_change;
    frame->pc += it->length;
    self->has_shrunk |= it->sp_change > 0;
}

/* A jump to another function is followed too, as that may be a shared epilogue. */
static bool jump(walk *self, uint64_t target)
{
    const function_range *next = function_at(&self->code->functions, target);
    if (next != NULL && next != self->function && next->symbol->address == target &&
        strstr(symbol_suffix(next->symbol->name), ".cold") == NULL && next->symbol->is_function) {
        self->at_tail_call = self->frame;
        self->has_tail_call = true;
    }
    self->function = next;
    self->frame.pc = target;
    return next != NULL;
}

/* A jump through any other register is a tail call if it ends an epilogue, and otherwise may be
 * part of a switch statement. */
static bool find_return_address(const walk *self, unsigned via, location *found)
{
    bool was_popped = via != NO_REGISTER && (self->popped & PMK_BIT(via)) != 0;
    *found = self->frame.registers[was_popped ? via : self->link];
    return was_popped || via == self->link || self->has_shrunk;
}

/* Past its end there may be anything, as after a call that never returns. */
static bool is_inside(const function_range *function, uint64_t address)
{
    return address < function->end || address - function->symbol->address < function->symbol->size;
}

static bool walk_to_return(walk *self, location *return_address)
{
    stack_frame *frame = &self->frame;
    instruction it;
    for (unsigned steps = 0; steps < MOST_STEPS && is_inside(self->function, frame->pc); steps++) {
        if (!instruction_at(self->code->elf, frame->pc, frame->thumb, &it) || it.is_opaque ||
            it.flow == FLOW_CALL || it.sp_change < 0)
            return false;
        apply(self, &it);
        if (it.flow == FLOW_TRAP_RETURN) {
            *return_address = (location){NOWHERE, 0};
            return true;
        }
        if (it.flow == FLOW_JUMP && !it.has_target)
            return find_return_address(self, it.via, return_address);
        if (it.flow == FLOW_JUMP && !jump(self, it.target))
            return false;
    }
    return false;
}

bool follow_epilogue(const image_code *code, const function_range *function, stack_frame *frame,
                     location *return_address)
{
    walk self = {
        .code = code, .function = function, .frame = *frame, .link = link_register_of(code->elf)};
    straight_run run = run_up_to(code->elf, function->start, frame->pc, frame->thumb);
    self.has_shrunk = run.last_sp_change > 0;
    /* Thumb-1 returns through a low register if it has arguments to drop. */
    self.popped = run.popped & LOW_SCRATCH_REGISTERS;
    if (walk_to_return(&self, return_address)) {
        *frame = self.frame;
        return true;
    }
    if (self.has_tail_call) {
        *frame = self.at_tail_call;
        *return_address = frame->registers[self.link];
    }
    return self.has_tail_call;
}
