/* A JSON parser cannot say where a record starts among boot messages, or resume after damage. So
 * this follows strings and brackets to find each object's ends, and leaves the rest to the parser.
 */
#include "results/framer.h"

#include <assert.h>
#include <stdlib.h>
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

int framer_start(framer *made, const char *name, record_handler handle, damage_handler on_damage,
                 void *user, pmk_problem *problem)
{
    *made = (framer){.name = name, .handle = handle, .on_damage = on_damage, .user = user};
    made->parser = record_parser_new(problem);
    return made->parser != NULL ? 0 : -1;
}

/* What follows the key's colon, or null. */
static const char *after_key(const buffer *text, const char *quoted)
{
    for (const char *at = text->text; (at = strstr(at, quoted)) != NULL;) {
        at += strlen(quoted);
        at += strspn(at, " \t");
        if (*at == ':')
            return at + 1 + strspn(at + 1, " \t");
    }
    return NULL;
}

static bool has_key(const buffer *text, const char *quoted)
{
    return after_key(text, quoted) != NULL;
}

/* The key's string as it is written, if that is whole; or null. */
static char *string_of(const buffer *text, const char *quoted)
{
    const char *at = after_key(text, quoted);
    size_t length = at != NULL && *at == '"' ? strcspn(++at, "\"\n") : 0;
    return length > 0 && at[length] == '"' ? copy_text(at, length) : NULL;
}

static void pass_on_damage(framer *self, uint64_t line, const char *what, const char *label)
{
    damage found = {self->name, line, what, label};
    if (++self->damaged <= MOST_NOTES) {
        char *sentence = damage_sentence(&found);
        note("%s", sentence);
        free(sentence);
    }
    if (self->on_damage != NULL)
        self->on_damage(self->user, &found);
    /* It may have been a total, and then the one before is not that of the records to come. */
    latest_totals_free(&self->totals);
}

static void report_damage(framer *self, uint64_t line, const char *why, const char *label)
{
    char *what = format_string("skipped a damaged record: %s", why);
    pass_on_damage(self, line, what, label);
    self->damaged_line = self->line;
    free(what);
}

static void report_damaged_object(framer *self, const char *why)
{
    record legible = {.scope = string_of(&self->text, "\"scope\""),
                      .name = string_of(&self->text, "\"name\"")};
    buffer label = {0};
    /* Where bytes were lost, two records can have run together. */
    const char *counts = after_key(&self->text, "\"counts\"");
    bool is_one = counts == NULL || strstr(counts, "\"counts\"") == NULL;
    report_damage(self, self->first_line, why,
                  legible.scope != NULL && is_one ? damage_label(&legible, &label) : NULL);
    buffer_free(&label);
    record_free(&legible);
}

/* From write_json_warning(): so that passing a log through report does not hide its damage. */
static void report_earlier_damage(framer *self)
{
    char *warning = string_of(&self->text, "\"warning\"");
    char *what = format_string("this file was made from a damaged one (%.400s)",
                               warning != NULL ? warning : "");
    pass_on_damage(self, self->first_line, what, NULL);
    free(what);
    free(warning);
}

/* The end of a record, unless it belongs to the one whose start was just reported. */
static void report_fragment(framer *self, uint64_t line)
{
    if (self->damaged_line == 0 || self->damaged_line + 1 < line)
        report_damage(self, line, "its start is missing", NULL);
}

static bool starts_record(const char *at)
{
    return *at == '{' && strncmp(at, RECORD_START, strlen(RECORD_START)) == 0;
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
        report_damaged_object(self, "it is cut off, or other output broke into it");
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
    if (parsed <= PARSE_IN_DOUBT) {
        buffer label = {0};
        if (parsed == PARSE_IN_DOUBT)
            damage_label(&found, &label);
        self->records++;
        self->damaged_line = 0;
        found.file = self->name;
        found.line = self->first_line;
        shares_follow(&self->totals, &found);
        result = self->handle(self->user, &found, problem);
        if (parsed == PARSE_IN_DOUBT)
            pass_on_damage(self, self->first_line, why.text, label.text);
        buffer_free(&label);
    } else if (parsed == PARSE_DAMAGED) {
        report_damaged_object(self, why.text);
    } else if (parsed == PARSE_REFUSED) {
        result = refuse(self, why.text, problem);
    } else if (has_key(&self->text, "\"pmukit_damage\"")) {
        report_earlier_damage(self);
    } else if (has_key(&self->text, "\"pmukit\"") && is_fragment(&self->text)) {
        report_damage(self, self->first_line,
                      "it is inside another JSON object; take the records out, as with jq", NULL);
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

static void begin_object(framer *self, const char *line, const char *brace, const char *end)
{
    buffer_cut(&self->stamp, 0);
    if (brace + 1 == end && line + strspn(line, " \t") != brace)
        buffer_add(&self->stamp, line, (size_t)(brace - line));
    if (end - brace > 8 && memcmp(brace, "{\0\"\0p\0m\0", 8) == 0)
        report_damage(self, self->line,
                      "it is in UTF-16, but no byte order mark starts the file: save it as UTF-8",
                      NULL);
    buffer_cut(&self->text, 0);
    self->members = self->values = 0;
    self->first_line = self->line;
}

static bool is_digit_or_space(char letter)
{
    return letter == ' ' || (letter >= '0' && letter <= '9');
}

/* A pretty-printed record has its first line's time stamp on every line, but for the digits. */
static const char *skip_stamp(const buffer *stamp, const char *line)
{
    for (size_t at = 0; at < stamp->length; at++) {
        if (line[at] == '\0' ||
            (line[at] != stamp->text[at] &&
             !(is_digit_or_space(line[at]) && is_digit_or_space(stamp->text[at]))))
            return line;
    }
    return line + stamp->length;
}

/* The end of a record's last count, on a line where no object starts. */
static bool is_tail(const char *line, size_t length)
{
    return length > 3 && strcmp(line + length - 3, "}]}") == 0 && strstr(line, "\":") != NULL &&
           strchr(line, '{') == NULL;
}

/* A key straight after an object, or a record's own after a comma, shows that its last brace was
 * once another byte. The rest, with the check value, would be cut off. */
static bool goes_on(const char *after)
{
    size_t length = *after == '"' ? strspn(after + 1, "abcdefghijklmnopqrstuvwxyz_") : 0;
    return (length > 0 && strncmp(after + 1 + length, "\":", 2) == 0) ||
           strncmp(after, ",\"counts\":", 10) == 0;
}

int framer_line(framer *self, const char *line, size_t length, uint64_t number,
                pmk_problem *problem)
{
    const char *end = line + length;
    assert(*end == '\0');
    self->line = number;
    if (self->depth == 0 && is_tail(line, length))
        report_fragment(self, number);
    for (const char *at = self->depth > 0 ? skip_stamp(&self->stamp, line) : line; at != end;) {
        if (self->depth == 0) {
            if ((at = memchr(at, '{', (size_t)(end - at))) == NULL)
                return 0;
            begin_object(self, line, at, end);
        }
        const char *start = at;
        enum scan_result result = scan(self, &at, end);
        buffer_add(&self->text, start, (size_t)(at - start));
        if (self->text.length > LONGEST_RECORD)
            return refuse(self, "the JSON that starts here is longer than 16 MiB", problem);
        if (result == OBJECT_CONTINUES)
            buffer_put(&self->text, "\n");
        else if (result == OBJECT_BROKEN || goes_on(at))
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
    buffer_free(&self->stamp);
    latest_totals_free(&self->totals);
}
