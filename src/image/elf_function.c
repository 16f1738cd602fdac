#include "image/elf_function.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "hosted/nearest.h"
#include "image/demangle.h"

enum {
    MOST_LISTED = 8
};

/* How well a symbol fits what the user wrote, from worst to best. */
enum match {
    NO_MATCH,
    THUNK, /* it only leads to the function that was named */
    WITHOUT_SCOPE,
    WITHOUT_PARAMETERS,
    WHOLE,
    SYMBOL /* a copy, named by its own symbol */
};

/* Whether the text, spaces aside, ends with `wanted`. Gives where that begins, or null. */
static const char *ending_with(pmk_text text, const char *wanted)
{
    const char *at = text.at + text.length;
    for (const char *next = wanted + strlen(wanted); next > wanted;) {
        if (*--next == ' ')
            continue;
        while (at > text.at && at[-1] == ' ')
            at--;
        if (at == text.at || *--at != *next)
            return NULL;
    }
    return at;
}

static enum match compare(pmk_text text, const char *wanted, enum match if_whole)
{
    const char *start = ending_with(text, wanted);
    if (start == text.at)
        return if_whole;
    return start != NULL && start[-1] == ':' ? WITHOUT_SCOPE : NO_MATCH;
}

static pmk_text without_template_arguments(pmk_text name)
{
    int depth = 0;
    for (size_t length = name.length; length > 0 && name.at[name.length - 1] == '>'; length--) {
        depth += (name.at[length - 1] == '>') - (name.at[length - 1] == '<');
        if (depth == 0) /* Rust writes name::<T> */
            return (pmk_text){name.at, length - (length > 3 && name.at[length - 2] == ':' ? 3 : 1)};
    }
    return name;
}

static enum match match_symbol(const char *symbol, const char *wanted)
{
    size_t length = strlen(wanted);
    if (strncmp(symbol, wanted, length) == 0 && (symbol[length] == '\0' || symbol[length] == '.')) {
        const char *suffix = symbol_suffix(symbol);
        if (symbol + length < suffix)
            return NO_MATCH;
        return *suffix == '.' && symbol[length] == '\0' ? SYMBOL : WHOLE;
    }
    if (!is_mangled(symbol))
        return NO_MATCH;
    char *signature = source_name(symbol);
    pmk_text name = qualified_name(signature);
    char *listed = format_string("%s%s", signature, symbol_suffix(symbol));
    enum match found = compare(pmk_text_of(signature), wanted, WHOLE);
    if (found == NO_MATCH)
        found = compare(pmk_text_of(listed), wanted, SYMBOL);
    free(listed);
    if (found == NO_MATCH)
        found = compare(pmk_text_of(name.at), wanted, WHOLE);
    /* The same without a closing "const". */
    const char *end = strrchr(name.at, ')');
    if (found == NO_MATCH && end != NULL)
        found =
            compare((pmk_text){name.at, (size_t)(end + 1 - name.at)}, wanted, WITHOUT_PARAMETERS);
    if (found == NO_MATCH)
        found = compare(name, wanted, WITHOUT_PARAMETERS);
    if (found == NO_MATCH)
        found = compare(without_template_arguments(name), wanted, WITHOUT_PARAMETERS);
    if (found == NO_MATCH) {
        char *qualified = copy_text(name.at, name.length);
        char *path = plain_path(qualified);
        found = compare(pmk_text_of(path), wanted, WITHOUT_PARAMETERS);
        free(path);
        free(qualified);
    }
    if (found != NO_MATCH && strncmp(symbol, "_ZT", 3) == 0 &&
        ending_with(pmk_text_of(signature), wanted) != signature)
        found = THUNK;
    free(signature);
    return found;
}

/* A static function may be named as a profile names it: "init (uart.c)". */
static enum match match_entry(const elf_symbol *symbol, const char *wanted)
{
    const char *file = symbol->file != NULL ? strstr(wanted, " (") : NULL;
    size_t length = file != NULL ? strlen(symbol->file) : 0;
    if (file == NULL || strncmp(file + 2, symbol->file, length) != 0 ||
        strcmp(file + 2 + length, ")") != 0)
        return match_symbol(symbol->name, wanted);
    char *name = copy_text(wanted, (size_t)(file - wanted));
    enum match found = match_symbol(symbol->name, name);
    free(name);
    return found;
}

/* The rarely run part of a function is jumped to, not called. */
static bool is_entry(const elf_symbol *symbol)
{
    return symbol->is_code && strstr(symbol_suffix(symbol->name), ".cold") == NULL;
}

static int refuse_missing(const elf_file *elf, const char *wanted, pmk_problem *problem)
{
    pmk_nearest nearest;
    const char *remedy = NULL;
    bool has_rust = false;
    if (elf_find_symbol(elf, wanted) != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT, "'%s' in %s is not a function that can be called",
                        wanted, elf->path);
    pmk_nearest_start(&nearest, pmk_text_of(wanted));
    for (const elf_symbol *each = elf->symbols; each != PMK_END(elf->symbols, elf->symbol_count);
         each++) {
        if (!each->is_function)
            continue;
        char *signature = source_name(each->name);
        pmk_text name = qualified_name(signature);
        has_rust |= is_rust(each->name);
        remedy = remedy != NULL ? remedy : demangling_remedy(each->name);
        if (strchr(wanted, '(') == NULL)
            signature[name.at - signature + (ptrdiff_t)name.length] = '\0';
        const char *last_colon = strchr(wanted, ':') == NULL ? strrchr(name.at, ':') : NULL;
        pmk_nearest_offer(&nearest, last_colon != NULL ? last_colon + 1 : name.at);
        free(signature);
    }
    pmk_describe(problem, PMK_BAD_INPUT, "no function '%s' in %s", wanted, elf->path);
    bool suggested = pmk_nearest_suggest(&nearest, problem);
    pmk_problem_append(problem, "%s it was inlined, mark it %s", suggested ? " If" : "; if",
                       has_rust ? "#[inline(never)]" : "__attribute__((noinline))");
    if (remedy != NULL)
        pmk_problem_append(problem, "; %s", remedy);
    return -1;
}

/* Link-time optimisation numbers the static functions that share a name. */
static long private_number(const char *symbol)
{
    const char *mark = strstr(symbol, ".lto_priv.");
    return mark != NULL ? strtol(mark + strlen(".lto_priv."), NULL, 10) : -1;
}

static bool same_source_name(const elf_symbol *one, const elf_symbol *other)
{
    char *first = source_name(one->name);
    char *second = source_name(other->name);
    bool same = strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

static bool are_copies(const elf_symbol *one, const elf_symbol *other)
{
    long numbers[] = {private_number(one->name), private_number(other->name)};
    bool apart =
        (one->file != NULL && other->file != NULL && strcmp(one->file, other->file) != 0) ||
        (numbers[0] >= 0 && numbers[1] >= 0 && numbers[0] != numbers[1]) ||
        strcmp(one->name, other->name) == 0;
    return !apart && same_source_name(one, other);
}

static int refuse_several(const elf_function *found, size_t total, const char *wanted,
                          pmk_problem *problem)
{
    size_t listed = total < MOST_LISTED ? total : MOST_LISTED;
    pmk_describe(problem, PMK_BAD_INPUT,
                 "'%s' fits %zu functions; give a full name or address:", wanted, total);
    for (const elf_symbol *each = found->entries; each != PMK_END(found->entries, listed); each++) {
        char *signature = source_name(each->name);
        pmk_problem_append(problem, "%s '%s%s' at 0x%" PRIx64 "%s%s",
                           each != found->entries ? "," : "", signature, symbol_suffix(each->name),
                           each->address, each->file && !strchr(signature, '(') ? " in " : "",
                           each->file && !strchr(signature, '(') ? each->file : "");
        free(signature);
    }
    if (listed < total)
        pmk_problem_append(problem, ", ...");
    return -1;
}

static int find_by_name(const elf_file *elf, const char *wanted, elf_function *found,
                        pmk_problem *problem)
{
    enum match best = THUNK;
    size_t total = 0;
    uint64_t last_address = 0;
    for (const elf_symbol *each = elf->symbols; each != PMK_END(elf->symbols, elf->symbol_count);
         each++) {
        enum match match = is_entry(each) ? match_entry(each, wanted) : NO_MATCH;
        if (match > best)
            total = 0;
        if (match < best || (total > 0 && each->address == last_address))
            continue;
        best = match;
        last_address = each->address;
        if (total++ < MOST_COPIES)
            found->entries[total - 1] = *each;
    }
    if (total == 0)
        return refuse_missing(elf, wanted, problem);
    found->count = total < MOST_COPIES ? total : MOST_COPIES;
    for (size_t one = 0; one < found->count; one++) {
        for (size_t other = 0; other < one; other++) {
            if (total > MOST_COPIES || !are_copies(&found->entries[one], &found->entries[other]))
                return refuse_several(found, total, wanted, problem);
        }
    }
    return 0;
}

static int find_by_address(const elf_file *elf, const char *wanted, uint64_t number,
                           elf_function *found, pmk_problem *problem)
{
    uint64_t address = number & ~UINT64_C(1);
    const elf_symbol *around = NULL;
    found->count = 1;
    found->entries[0] = (elf_symbol){.name = wanted, .address = address, .is_thumb = number % 4};
    for (size_t index = 0; elf != NULL && index < elf->symbol_count; index++) {
        const elf_symbol *each = &elf->symbols[index];
        if (each->is_function && each->address == address) {
            found->entries[0] = *each;
            return 0;
        }
        if (each->is_function && address - each->address < each->size)
            around = each;
    }
    if (around != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s is inside %s, where its return cannot be told: give 0x%" PRIx64, wanted,
                        around->name, around->address);
    if (elf != NULL && elf_bytes_at(elf, address, 2) == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT, "%s has no code at %s: check it, or drop --elf",
                        elf->path, wanted);
    return 0;
}

static void warn_if_misleading(const elf_file *elf, const elf_function *found, const char *wanted)
{
    for (const elf_symbol *entry = found->entries; entry != PMK_END(found->entries, found->count);
         entry++) {
        const elf_symbol *alias = NULL;
        for (size_t index = 0; alias == NULL && index < elf->symbol_count; index++) {
            const elf_symbol *each = &elf->symbols[index];
            if (each->is_function && each->address == entry->address &&
                !same_source_name(each, entry))
                alias = each;
        }
        if (alias != NULL) {
            char *name = source_name(alias->name);
            note("%s shares its code with %s, whose calls count too; -fno-ipa-icf and linking "
                 "without --icf keep equal functions apart",
                 wanted, name);
            free(name);
        }
        if (strstr(symbol_suffix(entry->name), ".part.") != NULL &&
            strstr(wanted, ".part.") == NULL)
            note("%s is only the rest of %s, whose start the compiler may have inlined; "
                 "-fno-partial-inlining keeps it whole",
                 entry->name, wanted);
    }
    if (found->count > 1)
        note("counting the calls of all %zu copies of %s; name one, such as %s, to count only that",
             found->count, wanted,
             found->entries[*symbol_suffix(found->entries[0].name) == '\0'].name);
}

int elf_find_function(const elf_file *elf, const char *wanted, elf_function *found,
                      pmk_problem *problem)
{
    pmk_text digits = pmk_text_of(wanted);
    uint64_t number;
    int result;
    if (wanted[strspn(wanted, " ")] == '\0')
        return pmk_fail(problem, PMK_BAD_INPUT, "--function is empty: give a name or an address");
    if (pmk_skip_prefix(&digits, "0x") && pmk_parse_unsigned(digits, 16, &number))
        result = find_by_address(elf, wanted, number, found, problem);
    else if (elf == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--function needs --elf to find '%s' in, or an address such as 0x8000",
                        wanted);
    else if ((result = elf_need_symbols(elf, problem)) == 0)
        result = find_by_name(elf, wanted, found, problem);
    else
        pmk_problem_append(problem, ", or the function's address");
    if (result == 0 && elf != NULL)
        warn_if_misleading(elf, found, wanted);
    return result;
}
