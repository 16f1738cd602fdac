/* For LD_PRELOAD: fails allocation number FAIL_AT, or with 0 says at exit how many there were.
 * With IN_LIBDW set, only those made under libdw are numbered. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long made, doomed = -1;
static bool parsing, only_libdw;

__attribute__((constructor)) static void begin(void)
{
    const char *text = getenv("FAIL_AT");
    void *caller;
    if (text != NULL)
        backtrace(&caller, 1); /* The first call loads the unwinder. */
    doomed = text != NULL ? strtol(text, NULL, 10) : -1;
    only_libdw = getenv("IN_LIBDW") != NULL;
    unsetenv("FAIL_AT"); /* A command that the program runs is spared. */
}

__attribute__((destructor)) static void end(void)
{
    if (doomed == 0)
        fprintf(stderr, "allocations: %ld\n", made);
}

/* libdw crashes when some of its allocations fail, so those made under it are usually spared. */
static bool is_under_libdw(void)
{
    void *callers[16];
    Dl_info found;
    for (int depth = backtrace(callers, 16); depth-- > 0;) {
        if (dladdr(callers[depth], &found) != 0 && strstr(found.dli_fname, "/libdw") != NULL)
            return true;
    }
    return false;
}

static bool fails(void)
{
    if (doomed < 0 || parsing || (only_libdw && !is_under_libdw()))
        return false;
    if (++made != doomed || (!only_libdw && is_under_libdw()))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    static void *(*next)(size_t);
    if (next == NULL)
        *(void **)&next = dlsym(RTLD_NEXT, "malloc");
    return fails() ? NULL : next(size);
}

void *calloc(size_t count, size_t size)
{
    static void *(*next)(size_t, size_t);
    if (next == NULL)
        *(void **)&next = dlsym(RTLD_NEXT, "calloc");
    return fails() ? NULL : next(count, size);
}

void *realloc(void *block, size_t size)
{
    static void *(*next)(void *, size_t);
    if (next == NULL)
        *(void **)&next = dlsym(RTLD_NEXT, "realloc");
    return fails() ? NULL : next(block, size);
}

/* Before 0.17, json-c's parser does not check its own allocations, so those are spared. */
void *json_tokener_parse_ex(void *tokener, const char *text, int length);
void *json_tokener_parse_ex(void *tokener, const char *text, int length)
{
    static void *(*next)(void *, const char *, int);
    parsing = true;
    if (next == NULL)
        *(void **)&next = dlsym(RTLD_NEXT, "json_tokener_parse_ex");
    void *value = next(tokener, text, length);
    parsing = false;
    return value;
}
