#include "image/demangle.h"

#include <stdlib.h>
#include <string.h>

#include "os/library.h"
#include "util/util.h"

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

bool can_demangle(void)
{
    return find_demangler() != NULL;
}

char *source_name(const char *symbol)
{
    char *plain = copy_text(symbol, 1 + strcspn(symbol + 1, "."));
    int status;
    char *demangled = strncmp(plain, "_Z", 2) == 0 && can_demangle()
                          ? find_demangler()(plain, NULL, NULL, &status)
                          : NULL;
    if (demangled == NULL)
        return plain;
    free(plain);
    return demangled;
}

pmk_text qualified_name(const char *signature)
{
    const char *end = strrchr(signature, ')');
    int depth = 0;
    if (end == NULL)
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
