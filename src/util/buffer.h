/* Text that grows as it is written. A zeroed buffer is empty. */
#ifndef PMK_UTIL_BUFFER_H
#define PMK_UTIL_BUFFER_H

#include "util/util.h"

typedef struct buffer {
    char *text; /* terminated; null until something is added */
    size_t length, size;
} buffer;

void buffer_add(buffer *to, const char *bytes, size_t length);
void buffer_put(buffer *to, const char *string);
void buffer_repeat(buffer *to, char letter, size_t times);
void buffer_print(buffer *to, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_unsigned(buffer *to, uint64_t value);

/* Adds text from users or firmware, with '?' for control characters. */
void buffer_sanitized(buffer *to, const char *string);

/* Adds the file's bytes, and stops soon after `limit` of them. Returns 0, or -1 with errno set. */
int buffer_read_file(buffer *to, const char *path, size_t limit);

/* A pmk_write whose `user` is a buffer. */
int buffer_write(void *user, const char *bytes, size_t length);

/* Shortens it to that length. */
void buffer_cut(buffer *of, size_t length);

/* Hands over the text, never null, and leaves the buffer empty. */
char *buffer_take(buffer *of);
void buffer_free(buffer *gone);

/* A new string of the words up to a null one, with a space between them. */
char *join_words(char *const *words);

#endif
