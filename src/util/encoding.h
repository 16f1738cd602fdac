/* Text files are UTF-8, unless a byte order mark says that they are UTF-16. */
#ifndef PMK_UTIL_ENCODING_H
#define PMK_UTIL_ENCODING_H

#include <iconv.h>

#include "util/buffer.h"

/* Zeroed, it is at the start of a file. */
typedef struct decoder {
    bool started, is_utf16;
    iconv_t converter;
    buffer pending; /* the bytes of a character that is not complete yet */
} decoder;

/* Appends the file's next bytes as UTF-8, without the mark, which the first call must have whole.
 * Returns -1 if the C library cannot convert them. */
int decoder_add(decoder *self, const char *bytes, size_t length, buffer *to, pmk_problem *problem);
void decoder_free(decoder *gone);

/* The same for a whole file. `to->text` is never left null. */
int decode_whole(const char *bytes, size_t length, buffer *to, pmk_problem *problem);

#endif
