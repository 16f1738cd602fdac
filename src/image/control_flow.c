#include "image/control_flow.h"

#include <stdlib.h>

#include "image/registers.h"

enum {
    MOST_TAIL_CALLED = 64 /* functions, that one search looks into */
};

image_code image_code_of(const elf_file *elf, bool only_thumb)
{
    function_table functions = function_table_of(elf);
    return (image_code){elf, functions, only_thumb, allocate(functions.count, 1)};
}

void image_code_free(image_code *code)
{
    free(code->functions.items);
    free(code->traits);
}

bool is_thumb_function(const image_code *code, const function_range *function)
{
    return code->only_thumb || function->symbol->is_thumb;
}

bool follows_wait(const image_code *code, uint64_t address)
{
    const function_range *function = function_at(&code->functions, address - 1);
    bool thumb = function != NULL && is_thumb_function(code, function);
    instruction it;
    /* What looks like a short instruction may be the end of a long one. */
    for (unsigned length = 2; function != NULL && length <= 4; length += 2) {
        if (instruction_at(code->elf, address - length, thumb, &it) && it.flow == FLOW_WAIT)
            return run_up_to(code->elf, function->start, address, thumb).last.flow == FLOW_WAIT;
    }
    return false;
}

bool is_at_wait(const image_code *code, uint64_t address)
{
    const function_range *function = function_at(&code->functions, address);
    instruction it;
    return follows_wait(code, address) ||
           (function != NULL &&
            instruction_at(code->elf, address, is_thumb_function(code, function), &it) &&
            it.flow == FLOW_WAIT);
}

typedef struct tail_search {
    const function_range *found[MOST_TAIL_CALLED];
    size_t count;
    bool is_open; /* a jump may lead anywhere */
} tail_search;

static void add_found(const image_code *code, tail_search *search, uint64_t address)
{
    const function_range *function = function_at(&code->functions, address);
    for (size_t index = 0; index < search->count; index++) {
        if (search->found[index] == function)
            return;
    }
    if (search->count == MOST_TAIL_CALLED)
        search->is_open = true;
    else if (function != NULL)
        search->found[search->count++] = function;
}

static void add_exits(const image_code *code, tail_search *search, const function_range *function)
{
    bool thumb = is_thumb_function(code, function);
    unsigned link = link_register_of(code->elf);
    instruction it = {.flow = FLOW_JUMP};
    for (uint64_t at = function->start;
         at < function->end && instruction_at(code->elf, at, thumb, &it); at += it.length) {
        bool returns = it.via == link || (it.via == ARM_PC && it.load_count > 0);
        if (it.flow == FLOW_JUMP && !it.has_target && !returns)
            search->is_open = true;
        else if (it.flow != FLOW_CALL && it.has_target)
            add_found(code, search, it.target);
    }
    /* Assembly may run on into the next function; compiled code can only seem to, by its data. */
    const function_range *next = function_at(&code->functions, function->end);
    const elf_symbol *symbol = function->symbol;
    if (next != NULL && it.flow < FLOW_JUMP &&
        (symbol->size == 0 || symbol->address + symbol->size > function->end ||
         next->symbol->address != next->start))
        add_found(code, search, function->end);
}

static enum call_evidence follow_tail_calls(const image_code *code, uint64_t target,
                                            const function_range *callee)
{
    tail_search search = {.count = 0};
    add_found(code, &search, target);
    /* What is called may be a veneer or lie in ROM, with no symbol. */
    search.is_open = search.count == 0;
    for (size_t index = 0; index < search.count; index++) {
        if (search.found[index]->symbol == callee->symbol)
            return CALL_OF_FUNCTION;
        add_exits(code, &search, search.found[index]);
    }
    return search.is_open ? CALL_INDIRECT : CALL_ELSEWHERE;
}

enum call_evidence call_before(const image_code *code, uint64_t return_address, bool thumb,
                               const function_range *callee)
{
    enum call_evidence best = NO_CALL;
    instruction it;
    if (function_at(&code->functions, return_address - 1) == NULL)
        return NO_CALL;
    for (unsigned length = 2; length <= 4; length += 2) {
        if (!instruction_at(code->elf, return_address - length, thumb, &it) ||
            it.flow != FLOW_CALL || it.length != length)
            continue;
        enum call_evidence found =
            it.has_target ? follow_tail_calls(code, it.target, callee) : CALL_INDIRECT;
        best = found > best ? found : best;
    }
    return best;
}

unsigned traits_of(image_code *code, const function_range *function)
{
    uint8_t *traits = &code->traits[function - code->functions.items];
    bool thumb = is_thumb_function(code, function);
    instruction it;
    if (*traits != 0)
        return *traits;
    *traits = TRAITS_KNOWN;
    for (uint64_t at = function->start;
         at < function->end && instruction_at(code->elf, at, thumb, &it); at += it.length) {
        *traits |= it.sp_change > 0 ? HAS_EPILOGUE : 0;
        *traits |= it.flow == FLOW_TRAP_RETURN && !code->only_thumb ? HANDLES_TRAP : 0;
        *traits |= it.defeats_trap_pc ? DEFEATS_TRAP_PC : 0;
        *traits |= it.writes_process_sp ? WRITES_PROCESS_SP : 0;
        *traits |= it.loads_floats ? LOADS_FLOATS : 0;
    }
    return *traits;
}
