/* A JSON parser cannot say where a record starts among boot messages, or resume after damage. So
 * this follows strings and brackets to find each object's ends, and leaves the rest to the parser.
 */
#include "results/framer.h"

#include <assert.h>
#include <string.h>

enum {
    MOST_NOTES = 20,
    MOST_VALUES = 100000 /* the parser needs up to a kilobyte for each */
};

#define RECORD_START "{\"pmukit\""

enum scan_result {
    OBJECT_CONTINUES, /* on the next line */
    OBJECT_COMPLETE,
    OBJECT_BROKEN
};

int framer_start(framer *made, const char *name, record_handler handle, void *user,
                 pmk_problem *problem)
{
    *made = (framer){.name = name, .handle = handle, .user = user};
    made->parser = record_parser_new(problem);
    return made->parser != NULL ? 0 : -1;
}

static void report_damage(framer *self, uint64_t line, const char *why)
{
    if (++self->damaged <= MOST_NOTES)
        note("%s:%llu: skipped a damaged record: %s", self->name, (unsigned long long)line, why);
    self->damaged_line = self->line;
}

/* The end of a record, unless it belongs to the one whose start was just reported. */
static void report_fragment(framer *self, uint64_t line)
{
    if (self->damaged_line == 0 || self->damaged_line + 1 < line)
        report_damage(self, line, "its start is missing");
}

static bool starts_record(const char *at)
{
    return *at == '{' && strncmp(at, RECORD_START, strlen(RECORD_START)) == 0;
}

static bool has_key(const buffer *text, const char *quoted)
{
    for (const char *at = text->text; (at = strstr(at, quoted)) != NULL;) {
        at += strlen(quoted);
        if (at[strspn(at, " \t")] == ':')
            return true;
    }
    return false;
}

/* Whether the text has the keys of a record or of a count, which other JSON in a log has not. */
static bool is_fragment(const buffer *text)
{
    return (has_key(text, "\"scope\"") && has_key(text, "\"counts\"")) ||
           (has_key(text, "\"event\"") && has_key(text, "\"status\"") &&
            has_key(text, "\"value\""));
}

static void drop_broken_object(framer *self)
{
    size_t length = strcspn(self->text.text, "\n");
    bool cut_in_first_key = length > 3 && strncmp(self->text.text, RECORD_START, length) == 0;
    if (cut_in_first_key || has_key(&self->text, "\"pmukit\""))
        report_damage(self, self->first_line, "it is cut off, or other output broke into it");
    else if (is_fragment(&self->text))
        report_fragment(self, self->first_line);
    self->depth = 0;
}

static int refuse(const framer *self, const char *why, pmk_problem *problem)
{
    return pmk_fail(problem, PMK_BAD_INPUT, "%s:%llu: %s", self->name,
                    (unsigned long long)self->first_line, why);
}

static int deliver(framer *self, pmk_problem *problem)
{
    record found = {0};
    pmk_problem why;
    int result = 0;
    pmk_text text = {self->text.text, self->text.length};
    enum parse_result parsed = PARSE_NOT_A_RECORD;
    if (has_key(&self->text, "\"pmukit\"")) {
        if (self->values > MOST_VALUES)
            return refuse(self, "the record has more than 100,000 values; split it", problem);
        parsed = record_parse(self->parser, text, self->members, &found, &why);
    }
    if (parsed == PARSE_OK) {
        self->records++;
        self->damaged_line = 0;
        result = self->handle(self->user, &found, problem);
    } else if (parsed == PARSE_DAMAGED) {
        report_damage(self, self->first_line, why.text);
    } else if (parsed == PARSE_REFUSED) {
        result = refuse(self, why.text, problem);
    } else if (is_fragment(&self->text)) {
        report_fragment(self, self->first_line);
    }
    record_free(&found);
    return result;
}

/* Moves from a string's opening quote to its closing one, or to where it breaks off. */
static bool skip_string(const char **cursor)
{
    const char *at = *cursor + 1;
    while ((unsigned char)*at >= ' ' && *at != '"' && !starts_record(at))
        at += *at == '\\' && (unsigned char)at[1] >= ' ' ? 2 : 1;
    *cursor = at;
    return *at == '"';
}

/* Follows the object to its end, to the first byte that cannot be part of it, or to `end`. */
static enum scan_result scan(framer *self, const char **at, const char *end)
{
    for (; *at != end; ++*at) {
        char token = **at;
        if (token == '"') {
            if (!skip_string(at))
                return OBJECT_BROKEN;
        } else if (token == ':' || token == ',') {
            ++*(token == ':' ? &self->members : &self->values);
        } else if (token == '{' || token == '[') {
            if (self->depth > 0 && (starts_record(*at) || !strchr(":,[", self->last_token)))
                return OBJECT_BROKEN;
            self->depth++;
            self->values++;
        } else if (token == '}' || token == ']') {
            assert(self->depth > 0);
            if (--self->depth == 0) {
                ++*at;
                return OBJECT_COMPLETE;
            }
        } else if (token == ' ' || token == '\t') {
            continue;
        } else if (token == '\0' || !strchr("0123456789+-.Etruefalsn", token)) {
            return OBJECT_BROKEN;
        }
        self->last_token = token;
    }
    return OBJECT_CONTINUES;
}

static void begin_object(framer *self, const char *brace, const char *end)
{
    if (end - brace > 8 && memcmp(brace, "{\0\"\0p\0m\0", 8) == 0)
        report_damage(self, self->line,
                      "it is in UTF-16, but no byte order mark starts the file: save it as UTF-8");
    buffer_cut(&self->text, 0);
    self->members = self->values = 0;
    self->first_line = self->line;
}

/* The end of a record's last count, on a line where no object starts. */
static bool is_tail(const char *line, size_t length)
{
    return length > 3 && strcmp(line + length - 3, "}]}") == 0 && strstr(line, "\":") != NULL &&
           strchr(line, '{') == NULL;
}

int framer_line(framer *self, const char *line, size_t length, uint64_t number,
                pmk_problem *problem)
{
    const char *end = line + length;
    assert(*end == '\0');
    self->line = number;
    if (self->depth == 0 && is_tail(line, length))
        report_fragment(self, number);
    for (const char *at = line; at != end;) {
        if (self->depth == 0) {
            if ((at = memchr(at, '{', (size_t)(end - at))) == NULL)
                return 0;
            begin_object(self, at, end);
        }
        const char *start = at;
        enum scan_result result = scan(self, &at, end);
        buffer_add(&self->text, start, (size_t)(at - start));
        if (self->text.length > LONGEST_RECORD)
            return refuse(self, "the JSON that starts here is longer than 16 MiB", problem);
        if (result == OBJECT_CONTINUES)
            buffer_put(&self->text, "\n");
        else if (result == OBJECT_BROKEN)
            drop_broken_object(self);
        else if (deliver(self, problem) != 0)
            return -1;
    }
    return 0;
}

void framer_finish(framer *self, bool complete)
{
    if (complete && self->depth > 0)
        drop_broken_object(self);
    if (self->damaged > MOST_NOTES)
        note("%s: skipped %llu damaged records in all", self->name,
             (unsigned long long)self->damaged);
    record_parser_free(self->parser);
    buffer_free(&self->text);
}
