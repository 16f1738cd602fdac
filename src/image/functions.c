#include "image/functions.h"

#include <stdlib.h>
#include <string.h>

/* Prefers malloc to __libc_malloc, and Default_Handler to the weak names of unused handlers. */
static bool is_better_name(const elf_symbol *one, const elf_symbol *other)
{
    size_t underscores[] = {strspn(one->name, "_"), strspn(other->name, "_")};
    if ((one->size > 0) != (other->size > 0))
        return one->size > 0;
    if (one->is_function != other->is_function)
        return one->is_function;
    if (underscores[0] != underscores[1])
        return underscores[0] < underscores[1];
    if (one->is_weak != other->is_weak)
        return other->is_weak;
    return strlen(one->name) < strlen(other->name);
}

/* The best of the symbols that share *next's address, or null if none is code. Moves past them. */
static const elf_symbol *take_address(const elf_symbol **next, const elf_symbol *end)
{
    const elf_symbol *best = NULL;
    bool is_data = false;
    for (uint64_t address = (*next)->address; *next != end && (*next)->address == address;
         (*next)++) {
        is_data |= !(*next)->is_code && (*next)->size > 0;
        if ((*next)->is_code && (best == NULL || is_better_name(*next, best)))
            best = *next;
    }
    return best != NULL && is_data && !best->is_function ? NULL : best;
}

static void add(function_table *table, uint64_t start, uint64_t end, const elf_symbol *symbol)
{
    if (start < end)
        table->items[table->count++] = (function_range){start, end, symbol};
}

/* Hand-written code may have a second entry in the middle of a function. */
static void insert(function_table *table, const elf_symbol *symbol, uint64_t end)
{
    function_range around = {0};
    while (table->count > 0 && table->items[table->count - 1].end > symbol->address) {
        function_range last = table->items[--table->count];
        around = last.end > around.end ? last : around;
        if (last.start < symbol->address) {
            add(table, last.start, symbol->address, last.symbol);
            break;
        }
    }
    add(table, symbol->address, end, symbol);
    add(table, end, around.end, around.symbol);
}

function_table function_table_of(const elf_file *elf)
{
    function_table table = {allocate(2 * elf->symbol_count, sizeof *table.items), 0};
    const elf_symbol *end = PMK_END(elf->symbols, elf->symbol_count);
    for (const elf_symbol *next = elf->symbols; next != end;) {
        const elf_symbol *symbol = take_address(&next, end);
        if (symbol == NULL || symbol->address + symbol->size < symbol->address)
            continue;
        if (symbol->size > 0) {
            insert(&table, symbol, symbol->address + symbol->size);
        } else if (!elf->exports_only &&
                   (table.count == 0 || table.items[table.count - 1].end <= symbol->address)) {
            uint64_t limit = symbol->address + symbol->room;
            add(&table, symbol->address,
                next != end && next->address < limit ? next->address : limit, symbol);
        }
    }
    return table;
}

static int compare_with_range(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const function_range *range = item;
    return address < range->start ? -1 : address >= range->end;
}

const function_range *function_at(const function_table *table, uint64_t address)
{
    return bsearch(&address, table->items, table->count, sizeof *table->items, compare_with_range);
}
