#include "targets/qemu/plugin/blocks.h"

#include <stdlib.h>
#include <string.h>

#include "targets/qemu/plugin/table.h"

enum {
    SMALLEST_PAGE = 1024,
    THUMB_BX_PC = 0x4778
};

typedef struct instruction_set_row {
    decoder *decode;
    decoder *decode_thumb;   /* or null */
    unsigned vector_spacing; /* where a vector has room for code of its own; or 0 */
    bool enters_handlers;    /* an exception may go straight to a function, with no table */
} instruction_set_row;

static const instruction_set_row sets[SET_COUNT] = {
    [SET_AARCH32] = {decode_a32, decode_thumb, 0, false},
    [SET_AARCH64] = {decode_aarch64, NULL, 0x80, false},
    [SET_RV32] = {decode_rv32, NULL, 0, true},
    [SET_RV32E] = {decode_rv32e, NULL, 0, true},
    [SET_RV64] = {decode_rv64, NULL, 0, true},
};

static const instruction_set_row *set;
static const uint8_t *image; /* the start of the shared memory */
static const exchange_function *known;
static size_t known_count;
static function *functions;
static table blocks, cut_blocks;

void blocks_start(const exchange_header *shared)
{
    set = &sets[shared->instruction_set];
    image = (const uint8_t *)shared;
    known = (const exchange_function *)(image + shared->functions_at);
    known_count = shared->function_count;
    functions = zeroed((known_count + 1) * sizeof *functions);
}

/* Zero outside the function. */
static uint16_t halfword_at(const function *in, uint64_t address)
{
    if (in == NULL || address < in->facts->start || address + 2 > in->facts->end)
        return 0;
    const uint8_t *bytes = image + in->facts->code_at + (address - in->facts->start);
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static encoding encoding_at(const function *in, uint64_t address)
{
    encoding code = {address, halfword_at(in, address), {0}};
    code.word |= (uint32_t)halfword_at(in, address + 2) << 16;
    for (size_t index = 0; index < HALFWORDS_BEFORE; index++)
        code.before[index] = halfword_at(in, address - 2 * (index + 1));
    return code;
}

/* Data among the code may pass for an instruction, which at worst has more watched than need be. */
static void survey(function *self)
{
    decoder *decode = has_trait(self, TRAIT_THUMB) ? decode_thumb : set->decode;
    bool saves_psp = false;
    self->may_switch = has_trait(self, TRAIT_UNSIZED | TRAIT_UNTYPED | TRAIT_UNWINDER);
    self->replaces_sp = has_trait(self, TRAIT_UNWINDER);
    for (uint64_t address = self->facts->start; address < self->facts->end;) {
        encoding code = encoding_at(self, address);
        instruction found = decode(&code);
        bool ends_exception = found.transfer == EXCEPTION_RETURN;
        self->may_switch |= found.replaces_sp || found.saves_sp || ends_exception;
        saves_psp |= found.is_special_sp && found.saves_sp;
        self->is_handler |= (ends_exception && set->enters_handlers) ||
                            (saves_psp && found.is_special_sp && found.replaces_sp);
        address += found.size;
    }
}

static int compare_with_function(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const exchange_function *range = item;
    return address < range->start ? -1 : address >= range->end;
}

static function *function_at(uint64_t address)
{
    const exchange_function *facts =
        bsearch(&address, known, known_count, sizeof *known, compare_with_function);
    function *found = facts != NULL ? &functions[facts - known] : NULL;
    if (found != NULL && found->facts == NULL) {
        found->facts = facts;
        survey(found);
    }
    return found;
}

/* QEMU does not say. Sizes nearly always tell, and failing that the symbol does. */
static bool is_thumb(const fetched_instruction *code, unsigned count)
{
    static bool latest;
    const function *in = function_at(code->address);
    for (const fetched_instruction *each = code; each != code + count; each++) {
        /* At the end of a page, QEMU 7 counts the next halfword into an instruction's size. */
        bool size_is_sure = each->address % SMALLEST_PAGE != SMALLEST_PAGE - 4;
        if (each->size == 2 || each->address % 4 != 0)
            return latest = true;
        if (!is_wide_thumb(each->word) && size_is_sure)
            return latest = false;
    }
    if (halfword_at(in, code->address - 4) == THUMB_BX_PC && bits(code->word, 24, 8) == 0xEA)
        return false; /* the linker's veneer from Thumb to A32 */
    if (in != NULL && !has_trait(in, TRAIT_UNTYPED))
        return has_trait(in, TRAIT_THUMB);
    return latest && bits(code->word, 28, 4) != 0xE; /* A32's condition "always" */
}

static bool differs_from_image(decoder *decode, const fetched_instruction *code, unsigned count)
{
    for (const fetched_instruction *each = code; each != code + count; each++) {
        const function *in = function_at(each->address);
        unsigned size = decode(&(encoding){.word = each->word}).size;
        for (unsigned at = 0; in != NULL && at < size && each->address + at < in->facts->end;
             at += 2) {
            if (halfword_at(in, each->address + at) != bits(each->word, 8 * at, 16))
                return true;
        }
    }
    return false;
}

static void describe_start(block *self, const function *in, const instruction *first)
{
    bool jumps =
        (first->transfer == BRANCH || first->transfer == INDIRECT_JUMP) && !first->conditional;
    self->first_function = in;
    self->starts_function = in != NULL && in->facts->start == self->address;
    self->is_stub = jumps || (set->vector_spacing != 0 && self->address % set->vector_spacing == 0);
}

static void fill(block *self, const fetched_instruction *code)
{
    decoder *decode =
        set->decode_thumb != NULL && is_thumb(code, self->count) ? set->decode_thumb : set->decode;
    instruction found = {.cannot_fault = true};
    self->differs = differs_from_image(decode, code, self->count);
    for (unsigned index = 0; index < self->count; index++) {
        block_instruction *each = &self->instructions[index];
        function *in = self->differs ? NULL : function_at(code[index].address);
        encoding here = encoding_at(in, code[index].address);
        here.word = code[index].word;
        each->has_checkpoint = !found.cannot_fault;
        self->checkpoints += each->has_checkpoint;
        found = decode(&here);
        each->size = found.size;
        /* Any function may save a task's registers, but only some can take them up. */
        if ((in != NULL && in->may_switch) || (found.marker.in_group && !found.marker.loads))
            each->marker = found.marker;
        if (in != NULL)
            in->replaces_sp |= found.replaces_sp;
        if (index == 0)
            describe_start(self, in, &found);
        self->last_function = in;
    }
    self->last = code[self->count - 1].address;
    self->end = self->last + found.size;
    self->transfer = found.transfer;
    self->target = found.target;
    /* Outside the image, an IT instruction before this one cannot be looked for. */
    self->may_continue =
        found.transfer == NO_TRANSFER || found.conditional || self->last_function == NULL;
}

static block *add_block(table *to, table_key key, unsigned count)
{
    block *added = table_add(to, key, sizeof *added + count * sizeof *added->instructions);
    added->count = count;
    return added;
}

block *block_of(const fetched_instruction *code, unsigned count)
{
    table_key key = {code->address, count, 0};
    for (unsigned index = 0; index < count; index++)
        key.third = (key.third ^ code[index].word) * UINT64_C(0x100000001B3) + code[index].size;
    block *found = table_find(&blocks, key);
    if (found == NULL) {
        found = add_block(&blocks, key, count);
        found->address = code->address;
        fill(found, code);
    }
    return found;
}

const block *block_cut(const block *whole, uint64_t checkpoints_passed, uint64_t restart)
{
    uint64_t last = whole->address;
    unsigned count = 1;
    for (; count < whole->count; count++) {
        if (whole->instructions[count].has_checkpoint && checkpoints_passed-- == 0)
            break;
        last += whole->instructions[count - 1].size;
    }
    uint64_t end = last == restart ? last : last + whole->instructions[count - 1].size;
    count -= last == restart;
    table_key key = {(uintptr_t)whole, count, last};
    block *cut = table_find(&cut_blocks, key);
    if (cut != NULL)
        return cut;
    cut = add_block(&cut_blocks, key, count);
    memcpy(cut->instructions, whole->instructions, count * sizeof *cut->instructions);
    cut->address = whole->address;
    cut->last = last;
    cut->end = end;
    cut->first_function = whole->first_function;
    cut->last_function = whole->differs ? NULL : function_at(last);
    cut->differs = whole->differs;
    cut->may_continue = true;
    return cut;
}
