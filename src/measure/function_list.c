#include "measure/function_list.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "image/demangle.h"
#include "targets/image_check.h"

enum {
    MOST_FUNCTIONS = 256
};

#define EACH_COPY(entry, of)                                                                       \
    for (const elf_symbol *(entry) = (of)->entries; (entry) != (of)->entries + (of)->count;        \
         (entry)++)

bool function_may_hold(const listed_function *function, uint64_t address)
{
    EACH_COPY (entry, &function->copies) {
        if (address - entry->address < entry->size || entry->size == 0)
            return true;
    }
    return false;
}

static bool is_exception_handler(const target *on, const elf_function *found)
{
    EACH_COPY (entry, found) {
        const uint8_t *code = on->elf ? elf_bytes_at(on->elf, entry->address, entry->size) : NULL;
        if (code != NULL &&
            returns_from_exception(on->architecture, code, (size_t)entry->size, entry->is_thumb))
            return true;
    }
    return false;
}

static int add(function_list *list, target *on, const char *name, const elf_function *found,
               pmk_problem *problem)
{
    if (list->count == MOST_FUNCTIONS)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--function names more than %d functions: narrow the pattern",
                        MOST_FUNCTIONS);
    list->items = reallocate(list->items, list->count + 1, sizeof *list->items);
    listed_function *added = &list->items[list->count];
    *added = (listed_function){.name = copy_string(name), .copies = *found};
    list->count++;
    EACH_COPY (entry, found) {
        bool thumb = entry->is_thumb || entry->address % 4 != 0;
        added->entries[entry - found->entries] = (breakpoint){
            .address = entry->address, .length = breakpoint_length(on->architecture, thumb)};
        if (on->elf != NULL &&
            elf_check_code(on->elf, on, entry->address, entry->size ? entry->size : 2, problem))
            return -1;
    }
    return 0;
}

static bool has_name(const function_list *list, const char *name)
{
    for (size_t index = 0; index < list->count; index++) {
        if (strcmp(list->items[index].name, name) == 0)
            return true;
    }
    return false;
}

static bool has_entry(const function_list *list, uint64_t address)
{
    for (size_t index = 0; index < list->count; index++) {
        if (is_breakpoint(address, list->items[index].entries, list->items[index].copies.count))
            return true;
    }
    return false;
}

static int add_named(function_list *list, target *on, const char *name, pmk_problem *problem)
{
    elf_function found;
    if (has_name(list, name))
        return 0;
    if (elf_find_function(on->elf, name, &found, problem) != 0)
        return -1;
    if (is_exception_handler(on, &found))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s returns from an exception, which only a Cortex-M lets pmukit follow: "
                        "measure a function that it calls",
                        name);
    return add(list, on, name, &found, problem);
}

/* Calls it by the shortest name that tells it from the others: overloads need their parameters,
 * and static functions of one name their addresses. */
static int add_match(function_list *list, target *on, const elf_symbol *symbol,
                     const char *const names[2], pmk_problem *problem)
{
    elf_function found = {.entries = {*symbol}, .count = 1};
    char *name = NULL;
    for (size_t index = 0; name == NULL && index < 2; index++) {
        elf_function named;
        if (elf_find_function(on->elf, names[index], &named, problem) != 0)
            continue;
        EACH_COPY (entry, &named) {
            if (name == NULL && entry->address == symbol->address) {
                found = named;
                name = copy_string(names[index]);
            }
        }
    }
    if (name == NULL)
        name = format_string("%s at 0x%" PRIx64, names[0], symbol->address);
    int result = 0;
    if (is_exception_handler(on, &found))
        note("%s is left out, as it returns from an exception", name);
    else
        result = add(list, on, name, &found, problem);
    free(name);
    return result;
}

/* A pattern fits a name with its scope, or without. */
static bool fits(const char *pattern, const char *name)
{
    for (const char *rest = name; fnmatch(pattern, rest, 0) != 0; rest += strlen("::")) {
        if ((rest = strstr(rest, "::")) == NULL)
            return false;
    }
    return true;
}

static int add_matches(function_list *list, target *on, const char *pattern, pmk_problem *problem)
{
    const elf_file *elf = on->elf;
    bool any = false;
    int result = elf_need_symbols(elf, problem);
    for (size_t index = 0; result == 0 && index < elf->symbol_count; index++) {
        const elf_symbol *symbol = &elf->symbols[index];
        /* The rarely run part of a function is jumped to, not called. */
        if (!symbol->is_function || strstr(symbol_suffix(symbol->name), ".cold") != NULL)
            continue;
        char *signature = source_name(symbol->name);
        pmk_text qualified = qualified_name(signature);
        char *name = copy_text(qualified.at, qualified.length);
        char *path = plain_path(name);
        bool fitting = fits(pattern, name) || fits(pattern, path);
        free(path);
        any |= fitting;
        if (fitting && !has_entry(list, symbol->address))
            result = add_match(list, on, symbol, (const char *[]){name, signature}, problem);
        free(name);
        free(signature);
    }
    if (result != 0 || any)
        return result;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "no function in %s fits '%s': a pattern must fit the whole name, as in 'dsp_*'",
                    elf->path, pattern);
}

bool function_is_pattern(const char *text)
{
    return strpbrk(text, "*?[") != NULL && strchr(text, '(') == NULL;
}

int function_list_find(function_list *list, target *on, const string_list *wanted,
                       pmk_problem *problem)
{
    if (on->architecture == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--function follows calls on Arm and RISC-V only: use --duration");
    for (size_t index = 0; index < wanted->count; index++) {
        const char *text = wanted->items[index];
        pmk_problem as_pattern;
        size_t listed = list->count;
        /* As a name first, since operator* and operator[] are names. */
        if (add_named(list, on, text, problem) == 0)
            continue;
        if (on->elf == NULL || !function_is_pattern(text) || list->count > listed)
            return -1;
        if (add_matches(list, on, text, &as_pattern) != 0) {
            *problem = as_pattern;
            return -1;
        }
    }
    return list->count > 0 ? 0 : pmk_fail(problem, PMK_BAD_INPUT, "no function is left to measure");
}

void function_list_free(function_list *list)
{
    for (size_t index = 0; index < list->count; index++)
        free(list->items[index].name);
    free(list->items);
    *list = (function_list){0};
}
