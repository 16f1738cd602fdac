/* A JSON parser cannot say where a record starts among boot messages, or resume after damage. So
 * this follows just enough of the syntax to find each object's ends. */
#include "results/framer.h"

#include <string.h>

enum {
    MOST_NOTES = 20,
    MOST_VALUES = 100000 /* the parser needs up to a kilobyte for each */
};

/* Keys that tell a record, or what is left of one, from other JSON in a log. */
static const char *const telling_keys[] = {"pmukit", "scope", "counts", "event", "status", "value"};
enum {
    VERSION_KEY = 1,
    RECORD_KEYS = 2 | 4,
    COUNT_KEYS = 8 | 16 | 32
};

static const char record_start_text[] = "{\"pmukit\"";
static const char cut_off[] = "it is cut off, or other output broke into it";
static const char headless[] = "its start is missing";

typedef struct cursor {
    const char *line, *at, *end;
    const char *copied; /* the object's text is gathered up to here */
} cursor;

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

/* Gives up on the object, and says so if it was a record or a new piece of one. */
static void abandon(framer *self)
{
    size_t length = self->text.length - (self->text.text[self->text.length - 1] == '\n');
    bool began_as_one = length > 3 && length < sizeof record_start_text &&
                        memcmp(self->text.text, record_start_text, length) == 0;
    bool is_piece =
        (self->keys & RECORD_KEYS) == RECORD_KEYS || (self->keys & COUNT_KEYS) == COUNT_KEYS;
    bool already_named = self->damaged_line == self->line ||
                         (self->damaged_line != 0 && self->first_line != self->line);
    if ((self->keys & VERSION_KEY) != 0 || began_as_one)
        report_damage(self, self->first_line, cut_off);
    else if (is_piece && !already_named)
        report_damage(self, self->first_line, headless);
    self->depth = 0;
}

static void gather(framer *self, cursor *in)
{
    buffer_add(&self->text, in->copied, (size_t)(in->at - in->copied));
    in->copied = in->at;
}

static void abandon_here(framer *self, cursor *in)
{
    gather(self, in);
    abandon(self);
}

/* Starts an object whose '{' has been passed. */
static void begin(framer *self, cursor *in, uint64_t line)
{
    buffer_cut(&self->text, 0);
    buffer_add(&self->text, "{", 1);
    in->copied = in->at;
    self->depth = 1;
    self->keys = 0;
    self->members = self->values = 0;
    self->last_token = '{';
    self->first_line = self->brace_line = line;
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
    switch (record_parse(self->parser, (pmk_text){self->text.text, self->text.length},
                         self->members, &found, &why)) {
    case RECORD_GOOD:
        self->records++;
        result = self->handle(self->user, &found, problem);
        break;
    case RECORD_DAMAGED:
        report_damage(self, self->first_line, why.text);
        break;
    case RECORD_REFUSED:
        result = refuse(self, why.text, problem);
        break;
    }
    record_free(&found);
    return result;
}

/* Notes a key, at whose opening quote the cursor still is. */
static void note_key(framer *self, cursor *in, pmk_text key)
{
    for (unsigned index = 0; index < sizeof telling_keys / sizeof *telling_keys; index++) {
        const char *telling = telling_keys[index];
        if (key.at[0] != telling[0] || strlen(telling) != key.length ||
            memcmp(key.at, telling, key.length) != 0)
            continue;
        if (index == 0 && self->depth > 1) {
            if (self->last_token != '{')
                return;
            /* A new record, within one that never ended or within a logger's own JSON. */
            abandon_here(self, in);
            begin(self, in, self->brace_line);
        }
        if (index == 0)
            self->damaged_line = 0;
        self->keys |= 1U << index;
    }
}

static void read_string(framer *self, cursor *in)
{
    const char *start = in->at + 1;
    const char *at = start;
    while ((unsigned char)*at >= ' ' && *at != '"')
        at += *at == '\\' && (unsigned char)at[1] >= ' ' ? 2 : 1;
    bool runs_into_record =
        *at == '"' && strncmp(at - 1, record_start_text, sizeof record_start_text - 1) == 0;
    if (*at != '"' || runs_into_record) {
        in->at = at - runs_into_record;
        abandon_here(self, in);
        return;
    }
    if (at[1 + strspn(at + 1, " \t")] == ':')
        note_key(self, in, (pmk_text){start, (size_t)(at - start)});
    in->at = at + 1;
}

static void read_number(framer *self, cursor *in)
{
    static const char largest[] = "18446744073709551615";
    const size_t most = sizeof largest - 1;
    const char *digits = in->at + (*in->at == '-');
    const char *at = digits;
    while (*at >= '0' && *at <= '9')
        at++;
    size_t length = (size_t)(at - digits);
    in->at = at;
    if (*at == '.' || *at == 'e' || *at == 'E') {
        in->at += strspn(at, "0123456789.eE+-");
    } else if (length > most || (length == most && memcmp(digits, largest, most) > 0)) {
        /* json-c would saturate it. As a real number, it can be told from 2^64 - 1. */
        gather(self, in);
        buffer_put(&self->text, ".0");
    }
}

static void read_word(framer *self, cursor *in)
{
    static const char *const words[] = {"true", "false", "null"};
    for (size_t index = 0; index < 3; index++) {
        if (strncmp(in->at, words[index], strlen(words[index])) == 0) {
            in->at += strlen(words[index]);
            return;
        }
    }
    abandon_here(self, in);
}

static int read_bracket(framer *self, cursor *in, pmk_problem *problem)
{
    char token = *in->at;
    if (token == '}' || token == ']') {
        in->at++;
        if (--self->depth > 0)
            return 0;
        gather(self, in);
        if ((self->keys & VERSION_KEY) != 0)
            return deliver(self, problem);
        abandon(self);
    } else if (strchr(":,[", self->last_token) == NULL) {
        abandon_here(self, in);
    } else {
        in->at++;
        self->brace_line = self->line;
        if (++self->depth > DEEPEST_RECORD)
            return refuse(self, "the JSON is nested deeper than 64 levels", problem);
    }
    return 0;
}

static int read_token(framer *self, cursor *in, pmk_problem *problem)
{
    char token = *in->at;
    int result = 0;
    if (token == ' ' || token == '\t') {
        in->at++;
        return 0;
    }
    if (token == '"') {
        read_string(self, in);
    } else if (token == ':' || token == ',') {
        self->members += token == ':';
        self->values += token == ',';
        in->at++;
    } else if (token == '{' || token == '}' || token == '[' || token == ']') {
        self->values += token == '{' || token == '[';
        result = read_bracket(self, in, problem);
    } else if (token == '-' || (token >= '0' && token <= '9')) {
        read_number(self, in);
    } else {
        read_word(self, in);
    }
    self->last_token = token;
    return result;
}

static bool is_digit_or_padding(char letter)
{
    return letter == ' ' || (letter >= '0' && letter <= '9');
}

/* A record of several lines has its first line's kind of time stamp on each of them. */
static void skip_prefix(const framer *self, cursor *in)
{
    if (self->prefix_length > (size_t)(in->end - in->at) ||
        strspn(self->prefix, " \t") >= self->prefix_length)
        return;
    for (size_t at = 0; at < self->prefix_length; at++) {
        if (in->at[at] != self->prefix[at] &&
            !(is_digit_or_padding(in->at[at]) && is_digit_or_padding(self->prefix[at])))
            return;
    }
    in->copied = in->at += self->prefix_length;
}

static bool find_object(framer *self, cursor *in)
{
    const char *brace = memchr(in->at, '{', (size_t)(in->end - in->at));
    if (brace == NULL)
        return false;
    size_t before = (size_t)(brace - in->line);
    self->prefix_length = before < LONGEST_PREFIX ? before : 0;
    memcpy(self->prefix, in->line, self->prefix_length);
    self->prefix[self->prefix_length] = '\0';
    in->at = brace + 1;
    if (in->end - brace > 8 && memcmp(brace, "{\0\"\0p\0m\0", 8) == 0)
        report_damage(self, self->line, "it is in UTF-16, and the start of the file is not");
    begin(self, in, self->line);
    return true;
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
    cursor in = {line, line, line + length, line};
    bool follows_damage = self->damaged_line != 0 && self->damaged_line + 1 >= number;
    self->line = number;
    if (self->depth > 0)
        skip_prefix(self, &in);
    else if (!follows_damage && is_tail(line, length))
        report_damage(self, number, headless);
    while (in.at != in.end && (self->depth > 0 || find_object(self, &in))) {
        if (in.at != in.end && read_token(self, &in, problem) != 0)
            return -1;
        if (self->depth > 0 && self->values > MOST_VALUES && (self->keys & VERSION_KEY) != 0)
            return refuse(self, "the record has more than 100,000 values; split it", problem);
        if (self->depth > 0 && self->values > MOST_VALUES)
            abandon(self);
    }
    if (self->depth == 0)
        return 0;
    gather(self, &in);
    buffer_add(&self->text, "\n", 1);
    if (self->text.length > LONGEST_RECORD + 1)
        return refuse(self, "the JSON that starts here is longer than 16 MiB", problem);
    return 0;
}

void framer_finish(framer *self, bool complete)
{
    if (complete && self->depth > 0)
        abandon(self);
    if (self->damaged > MOST_NOTES)
        note("%s: skipped %llu damaged records in all", self->name,
             (unsigned long long)self->damaged);
    record_parser_free(self->parser);
    buffer_free(&self->text);
}
