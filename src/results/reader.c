/* From the bytes of a log to clean lines: line ends, flow control and escape codes. */
#include "results/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "results/framer.h"
#include "util/encoding.h"

enum {
    CHUNK_BYTES = 65536,
    ESCAPE = 0x1B,
    XON = 0x11,
    XOFF = 0x13
};

typedef struct reader {
    framer frames;
    decoder text;
    buffer decoded, line;
    uint64_t line_feeds, carriage_returns;
} reader;

/* A serial line sends these between any two bytes. No record holds one. */
static void strip_flow_control(buffer *line)
{
    size_t kept = strcspn(line->text, (const char[]){XON, XOFF, '\0'});
    for (size_t at = kept; at < line->length; at++) {
        if (line->text[at] != XON && line->text[at] != XOFF)
            line->text[kept++] = line->text[at];
    }
    buffer_cut(line, kept);
}

/* Removes colours and cursor movements. Other escapes hold nothing that is taken for a record. */
static void strip_escapes(buffer *line)
{
    const char *end = PMK_END(line->text, line->length);
    char *to = line->length > 0 ? memchr(line->text, ESCAPE, line->length) : NULL;
    if (to == NULL)
        return;
    for (const char *from = to; from != end;) {
        const char *final = from;
        if (from[0] == ESCAPE && from[1] == '[')
            final += 2 + strspn(from + 2, "0123456789;:?");
        if (final != from && *final >= '@' && *final <= 'z')
            from = final + 1;
        else
            *to++ = *from++;
    }
    buffer_cut(line, (size_t)(to - line->text));
}

/* As an editor counts: by line feeds, unless the file has none. */
static uint64_t line_number(const reader *self)
{
    return 1 + (self->line_feeds > 0 ? self->line_feeds : self->carriage_returns);
}

static int end_line(reader *self, pmk_problem *problem)
{
    if (self->line.length == 0)
        return 0;
    strip_flow_control(&self->line);
    strip_escapes(&self->line);
    int result =
        framer_line(&self->frames, self->line.text, self->line.length, line_number(self), problem);
    buffer_cut(&self->line, 0);
    return result;
}

static int feed(reader *self, const char *bytes, size_t length, pmk_problem *problem)
{
    buffer_cut(&self->decoded, 0);
    if (decoder_add(&self->text, bytes, length, &self->decoded, problem) != 0)
        return -1;
    bytes = self->decoded.text;
    length = self->decoded.length;
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && bytes[end] != '\n' && bytes[end] != '\r')
            end++;
        if (end - start > LONGEST_RECORD - self->line.length)
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "%s:%llu: the line is longer than 16 MiB; is this a log of records?",
                            self->frames.name, (unsigned long long)line_number(self));
        buffer_add(&self->line, bytes + start, end - start);
        if (end == length)
            break;
        if (end_line(self, problem) != 0)
            return -1;
        ++*(bytes[end] == '\n' ? &self->line_feeds : &self->carriage_returns);
    }
    return 0;
}

static int start_reading(reader *self, const char *name, record_handler handle,
                         damage_handler on_damage, void *user, pmk_problem *problem)
{
    *self = (reader){0};
    return framer_start(&self->frames, name, handle, on_damage, user, problem);
}

static int finish_reading(reader *self, int result, pmk_problem *problem)
{
    if (result == 0)
        result = end_line(self, problem);
    framer_finish(&self->frames, result == 0);
    decoder_free(&self->text);
    buffer_free(&self->decoded);
    buffer_free(&self->line);
    return result;
}

int read_record_text(const char *name, const char *bytes, size_t length, record_handler handle,
                     damage_handler on_damage, void *user, pmk_problem *problem)
{
    reader self;
    if (start_reading(&self, name, handle, on_damage, user, problem) != 0)
        return -1;

    return finish_reading(&self, feed(&self, bytes, length, problem), problem);
}

static int feed_file(reader *self, FILE *file, pmk_problem *problem)
{
    char *chunk = allocate(CHUNK_BYTES, 1);
    int result = 0;
    while (result == 0 && file != NULL && !feof(file) && !ferror(file))
        result = feed(self, chunk, fread(chunk, 1, CHUNK_BYTES, file), problem);
    if (result == 0 && (file == NULL || ferror(file)))
        result = pmk_fail(problem, PMK_BAD_INPUT, "cannot read %s: %s", self->frames.name,
                          strerror(errno));
    free(chunk);
    return result;
}

int read_record_file(const char *path, record_handler handle, damage_handler on_damage, void *user,
                     pmk_problem *problem)
{
    bool is_input = strcmp(path, "-") == 0;
    const char *name = is_input ? "standard input" : path;
    reader self;
    if (start_reading(&self, name, handle, on_damage, user, problem) != 0)
        return -1;
    FILE *file = is_input ? stdin : fopen(path, "rb");
    if (file == NULL && errno == ENOMEM)
        out_of_memory();
    int result = feed_file(&self, file, problem);
    if (file != NULL && !is_input)
        fclose(file);
    if (finish_reading(&self, result, problem) != 0)
        return -1;
    if (self.frames.records > 0)
        return 0;
    if (self.frames.damaged > 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "%s has no records that are whole", name);
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "%s has no records: they are lines such as {\"pmukit\":1,...}, from --format "
                    "json or firmware's pmk_report_records()%s",
                    name,
                    self.text.is_utf16 ? "; it starts with the byte order mark of UTF-16, so if it "
                                         "is not that, remove its first two bytes"
                                       : "");
}
