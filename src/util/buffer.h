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

/* Adds text from users or firmware, with '?' for whatever could steer a terminal. */
void buffer_harmless(buffer *to, const char *string);

/* A pmk_write whose `user` is a buffer. */
int buffer_write(void *user, const char *bytes, size_t length);

/* Shortens it to that length. */
void buffer_cut(buffer *of, size_t length);

/* Hands over the text, never null, and leaves the buffer empty. */
char *buffer_take(buffer *of);
void buffer_free(buffer *gone);

#endif
