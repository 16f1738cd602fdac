/* The protocol buffer that pprof and many other viewers read. They take it without gzip too. */
#include <string.h>

#include "profile/write.h"

/* The numbers of the fields, from pprof's profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DURATION = 10,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,

    TYPE_NAME = 1,
    TYPE_UNIT = 2,

    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_TEXT = 2,

    ANY_ID = 1, /* of a mapping, a location or a function; from 1 up */
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7, /* and files, lines and inlined frames, in the next three */
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4
};

typedef struct encoder {
    const profile *of;
    names_index strings;
    buffer *to;
} encoder;

static void put_varint(buffer *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_repeat(to, (char)(value | 0x80), 1);
    buffer_repeat(to, (char)value, 1);
}

static void put_number(buffer *to, unsigned field, uint64_t value)
{
    put_varint(to, field << 3);
    put_varint(to, value);
}

static void put_bytes(buffer *to, unsigned field, const char *bytes, size_t length)
{
    put_varint(to, field << 3 | 2);
    put_varint(to, length);
    buffer_add(to, bytes, length);
}

/* Frees the message. */
static void put_message(buffer *to, unsigned field, buffer *message)
{
    put_bytes(to, field, message->text, message->length);
    buffer_free(message);
}

static void put_text(encoder *self, buffer *to, unsigned field, const char *text)
{
    buffer clean = {0};
    buffer_sanitized(&clean, text != NULL ? text : "");
    put_number(to, field, names_index_add(&self->strings, clean.text != NULL ? clean.text : ""));
    buffer_free(&clean);
}

static void put_type(encoder *self, const char *name, const char *unit)
{
    buffer type = {0};
    put_text(self, &type, TYPE_NAME, name);
    put_text(self, &type, TYPE_UNIT, unit != NULL && !strcmp(unit, "ns") ? "nanoseconds" : "count");
    put_message(self->to, PROFILE_SAMPLE_TYPE, &type);
}

/* A stack has two values: its calls or its samples, and then its weight. */
static void put_sample(encoder *self, uint32_t leaf)
{
    const tree_node *nodes = self->of->tree.nodes;
    buffer sample = {0};
    buffer inner = {0};
    uint32_t at = leaf;
    for (; at != TREE_TOP && nodes[at].kind == NODE_PLACE; at = nodes[at].parent)
        put_varint(&inner, nodes[at].value + 1);
    put_message(&sample, SAMPLE_LOCATIONS, &inner);
    put_varint(&inner, self->of->facts.exact ? nodes[leaf].own.calls : nodes[leaf].own.samples);
    put_varint(&inner, nodes[leaf].own.weight);
    put_message(&sample, SAMPLE_VALUES, &inner);
    if (at != TREE_TOP) {
        put_text(self, &inner, LABEL_KEY, "task");
        put_text(self, &inner, LABEL_TEXT, profile_text(self->of, (uint32_t)nodes[at].value));
        put_message(&sample, SAMPLE_LABEL, &inner);
    }
    put_message(self->to, PROFILE_SAMPLE, &sample);
}

/* Says that all is resolved, or pprof would look for the file. */
static uint64_t put_mapping(encoder *self, call_tree *known, uint32_t image)
{
    uint32_t before = known->count;
    uint32_t number = tree_child(known, TREE_TOP, 0, image);
    buffer mapping = {0};
    if (number < before)
        return number + 1;
    put_number(&mapping, ANY_ID, number + 1);
    put_text(self, &mapping, MAPPING_FILE, profile_text(self->of, image));
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field < MAPPING_HAS_FUNCTIONS + 4; field++)
        put_number(&mapping, field, true);
    put_message(self->to, PROFILE_MAPPING, &mapping);
    return number + 1;
}

/* There a file belongs to a function, and not to a line. */
static uint64_t put_function(encoder *self, call_tree *known, const profile_place *place)
{
    uint32_t before = known->count;
    uint32_t name = self->of->functions[place->function].name;
    uint32_t number = tree_child(known, TREE_TOP, name, place->file);
    buffer function = {0};
    if (number < before)
        return number + 1;
    put_number(&function, ANY_ID, number + 1);
    put_text(self, &function, FUNCTION_NAME, profile_text(self->of, name));
    put_text(self, &function, FUNCTION_FILE, profile_text(self->of, place->file));
    put_message(self->to, PROFILE_FUNCTION, &function);
    return number + 1;
}

static void put_locations(encoder *self)
{
    call_tree mappings = {0};
    call_tree functions = {0};
    for (size_t index = 0; index < self->of->place_keys.count; index++) {
        const profile_place *place = &self->of->places[index];
        buffer location = {0};
        buffer line = {0};
        put_number(&location, ANY_ID, index + 1);
        put_number(&location, LOCATION_MAPPING,
                   put_mapping(self, &mappings, self->of->functions[place->function].image));
        put_number(&line, LINE_FUNCTION, put_function(self, &functions, place));
        put_number(&line, LINE_NUMBER, place->line);
        put_message(&location, LOCATION_LINE, &line);
        put_message(self->to, PROFILE_LOCATION, &location);
    }
    tree_free(&mappings);
    tree_free(&functions);
}

static void put_comment(void *user, const char *sentence)
{
    encoder *self = user;
    put_text(self, self->to, PROFILE_COMMENT, sentence);
}

void write_profile_pprof(const profile *shown, const profile_view *view, buffer *to)
{
    const profile_facts *facts = &shown->facts;
    encoder self = {.of = shown, .to = to};
    (void)view;
    names_index_add(&self.strings, "");
    put_type(&self, facts->exact ? "calls" : "samples", NULL);
    put_type(&self, facts_event(facts), facts->unit);
    put_text(&self, to, PROFILE_DEFAULT_TYPE, facts_event(facts));
    put_number(to, PROFILE_DURATION, facts->elapsed_ns);
    for (uint32_t index = 0; index < shown->tree.count; index++) {
        const amount *own = &shown->tree.nodes[index].own;
        if (own->samples != 0 || own->calls != 0)
            put_sample(&self, index);
    }
    put_locations(&self);
    profile_remarks(shown, put_comment, &self);
    for (size_t index = 0; index < self.strings.count; index++)
        put_bytes(to, PROFILE_STRING, self.strings.keys[index], strlen(self.strings.keys[index]));
    names_index_free(&self.strings);
}
