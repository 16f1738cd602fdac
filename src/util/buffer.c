#include "util/buffer.h"

#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/unicode.h"

/* Lengthens the text, and returns where the new bytes go. */
static char *extend(buffer *to, size_t length)
{
    if (to->text == NULL || to->size - to->length <= length) {
        size_t half = to->length + length / 2 + 16;
        to->text = reallocate(to->text, half, 2);
        to->size = half * 2;
    }
    to->length += length;
    to->text[to->length] = '\0';
    return to->text + to->length - length;
}

void buffer_add(buffer *to, const char *bytes, size_t length)
{
    if (length > 0)
        memcpy(extend(to, length), bytes, length);
}

void buffer_put(buffer *to, const char *string)
{
    buffer_add(to, string, strlen(string));
}

void buffer_repeat(buffer *to, char letter, size_t times)
{
    memset(extend(to, times), letter, times);
}

void buffer_print(buffer *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(extend(to, length), length + 1, format, arguments);
    va_end(arguments);
}

void buffer_unsigned(buffer *to, uint64_t value)
{
    char digits[20];
    size_t at = sizeof digits;
    do {
        digits[--at] = (char)('0' + value % 10);
    } while ((value /= 10) != 0);
    buffer_add(to, digits + at, sizeof digits - at);
}

void buffer_sanitized(buffer *to, const char *string)
{
    for (pmk_text rest = pmk_text_of(string); rest.length > 0;) {
        bool replace;
        pmk_text safe = next_safe_run(&rest, &replace);
        buffer_add(to, safe.at, safe.length);
        buffer_add(to, "?", replace);
    }
}

int buffer_read_file(buffer *to, const char *path, size_t limit)
{
    char chunk[4096];
    FILE *file = fopen(path, "rb");
    if (file == NULL && errno == ENOMEM)
        out_of_memory();
    if (file == NULL)
        return -1;
    for (size_t got; to->length <= limit && (got = fread(chunk, 1, sizeof chunk, file)) > 0;)
        buffer_add(to, chunk, got);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    errno = error;
    return error != 0 ? -1 : 0;
}

int buffer_write(void *user, const char *bytes, size_t length)
{
    buffer_add(user, bytes, length);
    return 0;
}

void buffer_cut(buffer *of, size_t length)
{
    assert(length <= of->length);
    of->length = length;
    if (of->text != NULL)
        of->text[length] = '\0';
}

char *buffer_take(buffer *of)
{
    char *text = of->text != NULL ? of->text : copy_string("");
    *of = (buffer){0};
    return text;
}

void buffer_free(buffer *gone)
{
    free(gone->text);
    *gone = (buffer){0};
}

char *join_words(char *const *words)
{
    buffer joined = {0};
    for (char *const *word = words; *word != NULL; word++)
        buffer_print(&joined, "%s%s", word != words ? " " : "", *word);
    return buffer_take(&joined);
}
