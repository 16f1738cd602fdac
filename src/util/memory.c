/* Allocation that cannot fail, and strings. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

void out_of_memory(void)
{
    note("out of memory");
    exit(PMK_FAILED);
}

static void *checked(void *block)
{
    if (block == NULL)
        out_of_memory();
    return block;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count > 0 ? count : 1, size));
}

void *reallocate(void *block, size_t count, size_t size)
{
    count += count == 0;
    return checked(count > SIZE_MAX / size ? NULL : realloc(block, count * size));
}

void *room_for_next(void *array, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? reallocate(array, count > 0 ? 2 * count : 1, size) : array;
}

char *copy_text(const char *text, size_t length)
{
    return memcpy(allocate(length + 1, 1), text, length);
}

char *copy_string(const char *string)
{
    return string != NULL ? copy_text(string, strlen(string)) : NULL;
}

char *format_string(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = allocate(size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

bool same_text(const char *one, const char *other)
{
    return strcmp(one != NULL ? one : "", other != NULL ? other : "") == 0;
}

void string_list_add(string_list *list, const char *item)
{
    list->items = reallocate(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = item;
}

char *join_list(const string_list *list)
{
    size_t size = 1;
    for (size_t index = 0; index < list->count; index++)
        size += strlen(list->items[index]) + 1;
    char *joined = allocate(size, 1);
    char *end = joined;
    for (size_t index = 0; index < list->count; index++)
        end = stpcpy(stpcpy(end, index > 0 ? "," : ""), list->items[index]);
    return joined;
}
