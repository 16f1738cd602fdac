#include "targets/qemu/plugin/frames.h"

#include "targets/qemu/plugin/table.h"

enum {
    /* A function that calls itself from two lines makes a new stack of lines with nearly every
     * call. Beyond this many frames, recursion is told apart by function only. */
    MOST_EXACT_FRAMES = 8192,
    LONGEST_CYCLE = 256
};

enum frame_key {
    KEY_CALL,
    KEY_TAIL_CALL,
    KEY_RESTORED,
    KEY_ROOT
};

const frame unknown_frame = {.base = &unknown_frame, .plain = &unknown_frame};

static exchange_header *header;
static exchange_record *records;
static table frames, visits;

void frames_start(exchange_header *shared)
{
    header = shared;
    records = (exchange_record *)((char *)shared + shared->records_at);
}

/* When there is no room, the last record takes whatever comes and the command refuses the result.
 */
static uint32_t add_record(exchange_record added)
{
    uint32_t number = header->record_count;
    records[number] = added;
    if (number + 1 < header->record_room)
        __atomic_store_n(&header->record_count, number + 1, __ATOMIC_RELEASE);
    else
        header->full = true;
    return number;
}

static const frame *add_frame(table_key key, frame made, exchange_record record)
{
    frame *added = table_add(&frames, key, sizeof *added);
    *added = made;
    added->plain = added;
    added->base = made.base != NULL ? made.base : added;
    added->kind = record.kind;
    added->record = add_record(record);
    return added;
}

const frame *frame_root(enum record_kind kind, const block *first)
{
    uint64_t address = kind != RECORD_CUT_SHORT ? first->address : 0;
    table_key key = {kind, address, KEY_ROOT};
    const frame *found = table_find(&frames, key);
    if (found != NULL)
        return found;
    return add_frame(
        key, (frame){.began_midway = kind != RECORD_CUT_SHORT && !first->starts_function},
        (exchange_record){.kind = (uint8_t)kind, .address = address, .frame = EXCHANGE_NO_FRAME});
}

/* If the call's own site is on the stack already, gives the function's nearest call instead. The
 * functions on the stack, and the set of its lines, are the same either way. */
static const frame *stand_in_for(const frame *parent, const frame *call)
{
    const frame *nearest = NULL;
    const frame *at = parent;
    for (unsigned depth = 0; at->parent != NULL && depth < LONGEST_CYCLE; depth++) {
        if (nearest == NULL && at->caller == call->caller &&
            (at->base != at->plain) == (call->base != NULL))
            nearest = at;
        if (at->site == call->site)
            return nearest;
        at = at->parent;
    }
    return NULL;
}

const frame *frame_call(const frame *parent, const block *from, bool is_tail)
{
    table_key key = {(uintptr_t)parent, from->last, is_tail ? KEY_TAIL_CALL : KEY_CALL};
    const frame *found = table_find(&frames, key);
    if (found != NULL)
        return found;
    frame made = {.parent = parent,
                  .base = is_tail ? parent->base : NULL,
                  .restored = is_tail ? parent->restored : NULL,
                  .is_indirect = from->transfer >= INDIRECT_CALL,
                  .caller = from->last_function,
                  .site = from->last,
                  .return_address = from->end};
    const frame *other = frames.count > MOST_EXACT_FRAMES && made.caller != NULL
                             ? stand_in_for(parent, &made)
                             : NULL;
    if (other != NULL && other->site != made.site) {
        header->merged = true;
        key.second = made.site = other->site;
        made.return_address = other->return_address;
        if ((found = table_find(&frames, key)) != NULL)
            return found;
    }
    /* Half of the room is kept for the blocks of the stacks that there are. */
    if (header->record_count >= header->record_room / 2) {
        header->saturated = true;
        return frame_root(RECORD_CUT_SHORT, from);
    }
    return add_frame(
        key, made,
        (exchange_record){.kind = RECORD_CALL, .address = made.site, .frame = parent->record});
}

const frame *frame_restore(const frame *at, const frame *saver)
{
    if (saver != NULL && saver->plain == at->plain)
        return saver;
    const frame *restored = saver == NULL             ? &unknown_frame
                            : saver->restored != NULL ? saver->restored
                                                      : saver->base;
    table_key key = {(uintptr_t)at->plain, (uintptr_t)restored, KEY_RESTORED};
    frame *found = table_find(&frames, key);
    if (found == NULL) {
        found = table_add(&frames, key, sizeof *found);
        *found = *at->plain;
        found->restored = restored;
    }
    return found;
}

/* Returns the number of the first record, which holds the count. */
static uint32_t add_run(const visit *of)
{
    const block *code = of->block;
    uint32_t first = header->record_count;
    uint64_t address = code->address;
    unsigned done = 0;
    do {
        exchange_record run = {.kind = done == 0 ? RECORD_RUN : RECORD_MORE,
                               .address = address,
                               .frame = of->frame->record,
                               .entered = done == 0 && of->entered,
                               .differs = code->differs};
        for (; done < code->count && run.length < RECORD_LONGEST_RUN; done++, run.length++) {
            run.short_ones |= (uint64_t)(code->instructions[done].size == 2) << run.length;
            address += code->instructions[done].size;
        }
        add_record(run);
    } while (done < code->count);
    return first;
}

visit *visit_of(unsigned core, const frame *in, const block *of, bool entered)
{
    table_key key = {(uintptr_t)in, (uintptr_t)of, (uint64_t)core << 1 | entered};
    visit *found = table_find(&visits, key);
    if (found == NULL) {
        found = table_add(&visits, key, sizeof *found);
        *found =
            (visit){.checkpoints = of->checkpoints, .frame = in, .block = of, .entered = entered};
        found->count = &records[add_run(found)].count;
    }
    return found;
}
