#include "util/encoding.h"

#include <errno.h>
#include <string.h>

/* glibc loads its UTF-16 converter from a file, which a static program cannot count on. UCS-2 is
 * built in, and lacks only the characters above U+FFFF. */
#ifdef PMK_STATIC_COMMAND
#define UTF16 "UCS-2"
#else
#define UTF16 "UTF-16"
#endif

static const struct {
    const char *bytes, *encoding;
} marks[] = {{"\xEF\xBB\xBF", NULL}, {"\xFF\xFE", UTF16 "LE"}, {"\xFE\xFF", UTF16 "BE"}};

/* Returns the length of the mark, or -1. */
static int read_mark(decoder *self, const char *bytes, size_t length, pmk_problem *problem)
{
    self->started = true;
    for (size_t row = 0; row < PMK_LENGTH(marks); row++) {
        size_t size = strlen(marks[row].bytes);
        if (length < size || memcmp(bytes, marks[row].bytes, size) != 0)
            continue;
        if (marks[row].encoding == NULL)
            return (int)size;
        self->converter = iconv_open("UTF-8", marks[row].encoding);
        self->is_utf16 = (intptr_t)self->converter != -1;
        if (self->is_utf16)
            return (int)size;
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "cannot read UTF-16 here (iconv: %s): save the "
                        "file as UTF-8",
                        strerror(errno));
    }
    return 0;
}

static void convert_pending(decoder *self, buffer *to)
{
    char *from = self->pending.text;
    size_t left = self->pending.length;
    for (int error = 0; left > 0 && error != EINVAL;) {
        char converted[4096];
        char *end = converted;
        size_t room = sizeof converted;
        error = iconv(self->converter, &from, &left, &end, &room) == (size_t)-1 ? errno : 0;
        buffer_add(to, converted, (size_t)(end - converted));
        if (error == EILSEQ) {
            buffer_put(to, "\xEF\xBF\xBD"); /* U+FFFD, the replacement character */
            from += 2;
            left -= 2;
        }
    }
    if (left > 0)
        memmove(self->pending.text, from, left);
    buffer_cut(&self->pending, left);
}

int decoder_add(decoder *self, const char *bytes, size_t length, buffer *to, pmk_problem *problem)
{
    int mark = self->started ? 0 : read_mark(self, bytes, length, problem);
    if (mark < 0)
        return -1;
    if (length > 0)
        buffer_add(self->is_utf16 ? &self->pending : to, bytes + mark, length - (size_t)mark);
    if (self->is_utf16)
        convert_pending(self, to);
    return 0;
}

void decoder_free(decoder *gone)
{
    if (gone->is_utf16)
        iconv_close(gone->converter);
    buffer_free(&gone->pending);
}

int decode_whole(const char *bytes, size_t length, buffer *to, pmk_problem *problem)
{
    decoder text = {0};
    int result = decoder_add(&text, bytes, length, to, problem);
    decoder_free(&text);
    buffer_repeat(to, ' ', 0);
    return result;
}
