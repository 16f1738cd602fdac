#include "targets/qemu/plugin/flow.h"

#include <string.h>

#include "targets/qemu/plugin/table.h"

/* What an address has been seen to be. */
enum entry_point {
    ENTRY_VECTOR,
    ENTRY_BOOT,
    ENTRY_POINTED_TO
};

static const landing nowhere;
static table entry_points;
static exchange_header *header;

void flow_start(exchange_header *shared)
{
    header = shared;
}

static bool is_entry(const block *to, enum entry_point kind)
{
    return table_find(&entry_points, (table_key){to->address, kind, 0}) != NULL;
}

static void learn_entry(const block *to, enum entry_point kind)
{
    if (!is_entry(to, kind))
        table_add(&entry_points, (table_key){to->address, kind, 0}, 1);
}

static bool is_vector(const block *to)
{
    return (to->starts_function && has_trait(to->first_function, TRAIT_VECTOR)) ||
           is_entry(to, ENTRY_VECTOR);
}

/* For an exception that is first taken just after an indirect call. No function pointer leads to
 * a stub in the middle of a symbol, to a plain label, or to what only a handler would do. */
static bool looks_like_vector(const block *to)
{
    const function *in = to->first_function;
    if (!to->starts_function)
        return in != NULL && to->is_stub;
    return in->is_handler || has_trait(in, TRAIT_UNTYPED);
}

static bool stays_within(const block *from, const block *to)
{
    return from->last_function == to->first_function;
}

static landing root(enum record_kind kind, const block *to)
{
    return (landing){frame_root(kind, to), to->starts_function};
}

/* A jump into another function is a tail call, which is shown under the function that made it. */
static landing jump(const visit *from, const block *to)
{
    const frame *at = from->frame;
    if (stays_within(from->block, to))
        return (landing){at, false};
    if (at->began_midway)
        return root(at->kind, to);
    /* Functions that jump to one another may do so for ever, and must not pile up. */
    for (const frame *link = at; link->plain != link->base; link = link->parent) {
        if (link->caller == to->first_function)
            return (landing){at->restored != NULL ? frame_restore(link->parent, at) : link->parent,
                             to->starts_function};
    }
    /* Nor must a threaded interpreter make a stack of each order of its operations. */
    bool is_threaded = from->block->transfer == INDIRECT_JUMP && at->is_indirect &&
                       at->plain != at->base && at->parent->is_indirect &&
                       at->parent->plain != at->base;
    return (landing){is_threaded ? at : frame_call(at, from->block, true), to->starts_function};
}

static landing call(const visit *from, const block *to)
{
    return (landing){frame_call(from->frame, from->block, false), to->starts_function};
}

/* Anywhere in the caller will do: Thumb's helpers for `switch` return to one of its cases. */
static bool is_return_from(const frame *base, const block *from, const block *to)
{
    if (base->parent == NULL)
        return false;
    if (to->address == base->return_address)
        return !to->starts_function || !is_vector(to);
    return from->transfer != EXCEPTION_RETURN && base->caller != NULL &&
           base->caller == to->first_function && !to->starts_function &&
           !has_trait(base->caller, TRAIT_UNSIZED) && !is_vector(to);
}

/* To the caller of whatever saved the registers that were last loaded, or else to its own. */
static landing return_to(const visit *from, const block *to)
{
    const frame *restored = from->frame->restored;
    const frame *own = from->frame->base;
    if (restored != NULL && is_return_from(restored, from->block, to))
        return (landing){restored->parent, false};
    if (restored != &unknown_frame && is_return_from(own, from->block, to))
        return (landing){own->parent, false};
    return nowhere;
}

static bool has_left_its_stack(const visit *at)
{
    const function *in = at->block->last_function;
    return at->frame->restored != NULL || (in != NULL && in->replaces_sp);
}

static landing follow_indirect(const visit *from, const block *to)
{
    enum transfer transfer = from->block->transfer;
    bool in_image = to->first_function != NULL;
    if (transfer == INDIRECT_CALL)
        return is_vector(to) || looks_like_vector(to) ? nowhere : call(from, to);
    if (transfer == INDIRECT_JUMP && in_image && stays_within(from->block, to))
        return is_vector(to) ? nowhere : (landing){from->frame, to->starts_function};
    landing back = return_to(from, to);
    if (back.frame != NULL || transfer != INDIRECT_JUMP)
        return back;
    /* A vector's stub or a boot ROM may hand over to anything. */
    if (from->frame->began_midway && from->frame->restored == NULL &&
        (from->block->is_stub || from->block->last_function == NULL))
        return jump(from, to);
    if (is_vector(to) || looks_like_vector(to) || has_left_its_stack(from) ||
        (in_image && !to->starts_function))
        return nowhere;
    return jump(from, to);
}

landing flow_follow(const visit *from, const block *to)
{
    const block *last = from->block;
    if (last->transfer == BRANCH && to->address == last->target)
        return jump(from, to);
    if (last->transfer == CALL && to->address == last->target) {
        /* Armv6-M makes a long jump with BL, and start-up code calls to find its own address. */
        bool is_jump = to->first_function != NULL && stays_within(last, to) && !to->starts_function;
        return is_jump ? jump(from, to) : call(from, to);
    }
    if (last->may_continue && to->address == last->end &&
        (!to->starts_function || (last->transfer < INDIRECT_CALL && !is_vector(to)) ||
         last->transfer == NO_TRANSFER))
        return (landing){from->frame, false};
    landing found = last->transfer >= INDIRECT_CALL ? follow_indirect(from, to) : nowhere;
    if (found.entered && !from->frame->began_midway)
        learn_entry(to, ENTRY_POINTED_TO);
    return found;
}

landing flow_boot(const block *first)
{
    learn_entry(first, ENTRY_BOOT);
    return root(RECORD_TASK, first);
}

/* A handler may also have the instruction that faulted tried again, or skipped. */
static landing resume_at(const visit *struck, const block *to)
{
    const block *last = struck->block;
    landing same = {struck->frame, false};
    bool is_near = to->address == last->last || to->address == last->end;
    if (is_near && !to->starts_function && last->transfer != RETURN)
        return same;
    landing found = flow_follow(struck, to);
    return found.frame == NULL && to->address == last->last ? same : found;
}

static landing resume(interruptions *pending, const block *to)
{
    for (size_t index = 0; index < MOST_NESTED && pending->at[index] != NULL; index++) {
        landing found = resume_at(pending->at[index], to);
        if (found.frame == NULL)
            continue;
        interruptions rest = {{0}};
        memcpy(rest.at, pending->at + index + 1, (MOST_NESTED - index - 1) * sizeof(visit *));
        *pending = rest;
        return found;
    }
    return nowhere;
}

/* A jump to the middle of a function that is on the stack just once, as when C++ throws. Registers
 * from an unknown place may be another task's, unless an unwinder put them there. */
static landing unwind(const visit *from, const block *to)
{
    landing found = stays_within(from->block, to) ? (landing){from->frame->plain, false} : nowhere;
    bool is_own =
        from->frame->restored == NULL || has_trait(from->block->last_function, TRAIT_UNWINDER);
    for (const frame *at = from->frame; at->parent != NULL; at = at->parent) {
        is_own |= has_trait(at->caller, TRAIT_UNWINDER);
        if (at->caller != to->first_function || at->plain != at->base)
            continue;
        if (found.frame != NULL)
            return nowhere;
        found.frame = at->parent;
    }
    return is_own && to->first_function != NULL ? found : nowhere;
}

/* Whether it ends a handler or a task, or gives up its stack. A Cortex-M's handlers end with an
 * ordinary return. */
static bool is_leaving(const visit *from)
{
    switch (from->block->transfer) {
    case EXCEPTION_RETURN:
        return true;
    case RETURN:
        return from->frame->base->parent == NULL || has_left_its_stack(from);
    case INDIRECT_JUMP:
        return has_left_its_stack(from);
    default:
        return false;
    }
}

/* Whether a handler that begins now may come back to it. If not, one handler follows another. */
static bool can_resume(const visit *from)
{
    const frame *at = from->frame;
    if (!is_leaving(from) || (at->restored != NULL && at->restored->parent != NULL))
        return true;
    if (from->block->transfer == EXCEPTION_RETURN || at->restored != NULL)
        return false;
    return from->block->transfer == INDIRECT_JUMP || at->base->parent != NULL ||
           (from->block->may_continue && at->base->kind != RECORD_EXCEPTION);
}

static landing take_exception(const visit *from, const block *to, interruptions *pending)
{
    const frame *base = from->frame->base;
    if (can_resume(from)) {
        memmove(pending->at + 1, pending->at, (MOST_NESTED - 1) * sizeof(visit *));
        pending->at[0] = from;
    }
    if (is_vector(to))
        return root(RECORD_EXCEPTION, to);
    /* With a Cortex-M's vectors in RAM, a handler that strikes as a function pointer is called
     * passes for the callee, and the callee then looks like this. */
    bool is_ambiguous =
        from->block->transfer == RETURN && base->is_indirect && !looks_like_vector(to);
    if (is_ambiguous || (to->first_function != NULL && !to->starts_function && !to->is_stub))
        return root(RECORD_CUT_SHORT, to);
    if (from->block->transfer < INDIRECT_CALL ||
        (from->block->transfer == RETURN && to->starts_function)) {
        learn_entry(to, ENTRY_VECTOR);
        header->mistaken |= is_entry(to, ENTRY_POINTED_TO);
    }
    return root(RECORD_EXCEPTION, to);
}

landing flow_divert(const visit *from, const block *to, interruptions *pending)
{
    enum transfer transfer = from->block->transfer;
    if (is_entry(to, ENTRY_BOOT)) {
        *pending = (interruptions){{0}};
        return root(RECORD_TASK, to);
    }
    if (transfer <= INDIRECT_CALL || is_vector(to))
        return take_exception(from, to, pending);
    bool leaving = is_leaving(from);
    landing found = leaving || from->frame->base->parent == NULL ? resume(pending, to) : nowhere;
    if (found.frame != NULL)
        return found;
    /* A handler that has changed no stack can only be followed by another. */
    bool is_chained = transfer == RETURN && from->frame->base->kind == RECORD_EXCEPTION &&
                      !has_left_its_stack(from);
    if (to->starts_function && leaving && !is_chained && !to->first_function->is_handler)
        return root(RECORD_TASK, to);
    if (to->starts_function)
        return take_exception(from, to, pending);
    if ((leaving || !looks_like_vector(to)) && (found = unwind(from, to)).frame != NULL)
        return found;
    if (looks_like_vector(to) && (!leaving || has_trait(to->first_function, TRAIT_UNSIZED)))
        return take_exception(from, to, pending);
    return root(RECORD_CUT_SHORT, to);
}
