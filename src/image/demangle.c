#include "image/demangle.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

typedef char *(*demangler)(const char *symbol, char *buffer, size_t *size, int *status);

/* Loaded only when a name needs it, as it would slow down every start. */
static demangler find_demangler(void)
{
#ifdef PMK_STATIC_COMMAND
    return NULL;
#else
    static const char *const libraries[] = {"libstdc++.so.6", "libc++abi.so.1", "libc++abi.dylib"};
    static demangler found;
    static size_t tried;
    for (; found == NULL && tried < sizeof libraries / sizeof *libraries; tried++) {
        void *library = dlopen(libraries[tried], RTLD_LAZY);
        void *address = library != NULL ? dlsym(library, "__cxa_demangle") : NULL;
        memcpy(&found, &address, sizeof found);
    }
    return found;
#endif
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
