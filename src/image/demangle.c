#include "image/demangle.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "os/library.h"
#include "util/util.h"

#ifdef PMK_WITH_IBERTY
#define HAVE_DECL_BASENAME 1 /* or libiberty's header declares its own */
#include <demangle.h>
#endif

enum {
    HASH_DIGITS = 16
};

typedef char *(*demangler)(const char *symbol, char *buffer, size_t *size, int *status);

static demangler find_demangler(void)
{
    static const char *const libraries[] = {"libstdc++.so.6", "libc++abi.so.1", "libc++abi.dylib",
                                            NULL};
    static demangler found;
    static bool tried;
    if (!tried)
        found = (demangler)load_function(libraries, "__cxa_demangle");
    tried = true;
    return found;
}

bool is_mangled(const char *symbol)
{
    return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* Rust's older mangling is C++'s with a hash for the last name, and it has dots within the names.
 * Gives the end of that, or null for any other symbol. */
static const char *end_of_legacy_rust(const char *symbol)
{
    const char *mark = strncmp(symbol, "_ZN", 3) == 0 ? symbol : NULL;
    while (mark != NULL && (mark = strstr(mark + 1, "17h")) != NULL) {
        if (strspn(mark + 3, "0123456789abcdef") == HASH_DIGITS && mark[3 + HASH_DIGITS] == 'E')
            return mark + 3 + HASH_DIGITS + 1;
    }
    return NULL;
}

bool is_rust(const char *symbol)
{
    return (is_mangled(symbol) && symbol[1] == 'R') || end_of_legacy_rust(symbol) != NULL;
}

/* Whether a compiler added what follows this dot. If not, it is of the name, as in "fmt.format". */
static bool starts_addition(const char *dot)
{
    static const char *const copies[] = {
        "constprop",  "isra",   "part",    "cold",    "clone",       "lto_priv", "llvm",
        "localalias", "__uniq", "argprom", "argelim", "specialized", "cfi"};
    size_t length = strcspn(dot + 1, ".@");
    for (size_t index = 0; index < PMK_LENGTH(copies); index++) {
        if (strlen(copies[index]) == length && strncmp(dot + 1, copies[index], length) == 0)
            return true;
    }
    return isdigit((unsigned char)dot[1]);
}

const char *symbol_suffix(const char *symbol)
{
    const char *at = end_of_legacy_rust(symbol);
    at = at != NULL ? at : symbol + (symbol[0] != '\0');
    at += strcspn(at, ".@"); /* a version follows the second */
    while (*at == '.' && !is_mangled(symbol) && !starts_addition(at))
        at += 1 + strcspn(at + 1, ".@");
    return at;
}

#ifdef PMK_WITH_IBERTY
#define RUST_REMEDY NULL
#else
#define RUST_REMEDY "Rust names need a pmukit built with libiberty and -DPMUKIT_IBERTY=ON"
#define rust_demangle(symbol, options) NULL
#endif

const char *demangling_remedy(const char *symbol)
{
    if (is_rust(symbol))
        return RUST_REMEDY;
    return is_mangled(symbol) && find_demangler() == NULL
               ? "C++ names need libstdc++ on this machine"
               : NULL;
}

char *source_name(const char *symbol)
{
    char *plain = copy_text(symbol, (size_t)(symbol_suffix(symbol) - symbol));
    char *demangled = NULL;
    int status;
    if (is_rust(plain))
        demangled = rust_demangle(plain, 0);
    else if (is_mangled(plain) && find_demangler() != NULL)
        demangled = find_demangler()(plain, NULL, NULL, &status);
    if (demangled == NULL)
        return plain;
    free(plain);
    return demangled;
}

pmk_text qualified_name(const char *signature)
{
    const char *end = strrchr(signature, ')');
    int depth = 0;
    /* In Rust, brackets belong to types, within angle brackets. */
    if (end == NULL || strchr(end, '>') != NULL)
        return pmk_text_of(signature);
    for (; end > signature && (depth += (*end == ')') - (*end == '(')) > 0; end--)
        continue;
    /* A template's name follows its return type; an operator's may hold anything. */
    const char *special = strstr(signature, "operator");
    const char *start = special != NULL && special < end ? special : end;
    for (depth = 0; start > signature && (depth != 0 || start[-1] != ' '); start--)
        depth += (start[-1] == '>' || start[-1] == ')') - (start[-1] == '<' || start[-1] == '(');
    return (pmk_text){start, (size_t)(end - start)};
}

/* Moves past what C++ puts in a name and no caller writes. */
static const char *past_unwritten(const char *at)
{
    static const char unnamed[] = "(anonymous namespace)::";
    for (;;) {
        if (strncmp(at, unnamed, strlen(unnamed)) == 0)
            at += strlen(unnamed);
        else if (strncmp(at, "[abi:", 5) == 0 && strchr(at, ']') != NULL)
            at = strchr(at, ']') + 1;
        else
            return at;
    }
}

char *plain_path(const char *name)
{
    char *path = allocate(strlen(name) + 1, 1);
    size_t length = 0;
    int shown = *name == '<'; /* the depth of what is kept */
    int depth = shown;
    for (const char *at = name + shown; *(at = past_unwritten(at)) != '\0'; at++) {
        bool closes = *at == '>' && (at == name || at[-1] != '-');
        if (depth == 1 && (closes || strncmp(at, " as ", 4) == 0))
            shown = 0;
        if (*at == '<' && depth == shown && length > 2 && path[length - 1] == ':')
            length -= 2;
        depth += *at == '<';
        if (depth == shown && !closes)
            path[length++] = *at;
        depth -= closes;
    }
    path[length] = '\0';
    return path;
}
