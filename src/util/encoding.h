/* Text files come in UTF-8, or from Windows tools in UTF-16, with or without a byte order mark. */
#ifndef PMK_UTIL_ENCODING_H
#define PMK_UTIL_ENCODING_H

#include "util/buffer.h"

enum {
    SNIFFED_BYTES = 4096 /* how much of a file decoder_for() looks at */
};

typedef struct decoder {
    enum {
        UTF8,
        UTF16_LITTLE,
        UTF16_BIG
    } encoding;
    int held_byte;           /* the first half of a UTF-16 unit, or -1 */
    uint32_t held_surrogate; /* or 0 */
} decoder;

/* A decoder for the file that starts with these bytes. */
decoder decoder_for(const char *bytes, size_t length);

/* Appends the file's next bytes as UTF-8. Byte order marks are kept. */
void decoder_add(decoder *self, const char *bytes, size_t length, buffer *to);

/* The same for a whole file, which leaves at least a space. */
void decode_whole(const char *bytes, size_t length, buffer *to);

#endif
