#include "targets/gdb/description.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/text.h"

#ifdef PMK_WITH_EXPAT

#include <expat.h>

enum {
    HIGHEST_NUMBER = 0xFFFFF,
    LONGEST_FILE_NAME = 128
};

typedef struct reader {
    gdb_description *description;
    gdb_fetch fetch;
    void *user;
    pmk_problem *problem;
    size_t bytes, files, depth;
    int next_number;
    bool in_architecture, failed;
} reader;

static void read_file(reader *self, const char *name);

static void refuse(reader *self, const char *why)
{
    if (!self->failed)
        pmk_describe(self->problem, PMK_FAILED,
                     "cannot read the GDB server's target.xml (%s): try another release of it",
                     why);
    self->failed = true;
}

static const char *attribute(const XML_Char **attributes, const char *name)
{
    for (; *attributes != NULL; attributes += 2) {
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    }
    return NULL;
}

static bool is_number(const char *text, uint64_t *value)
{
    return text != NULL && pmk_parse_unsigned(pmk_text_of(text), 10, value) &&
           *value <= HIGHEST_NUMBER;
}

static void add_register(reader *self, const XML_Char **attributes)
{
    gdb_description *description = self->description;
    const char *name = attribute(attributes, "name");
    const char *given = attribute(attributes, "regnum");
    uint64_t number = (uint64_t)self->next_number;
    uint64_t bits;
    if (name == NULL || !is_number(attribute(attributes, "bitsize"), &bits) ||
        (given != NULL && !is_number(given, &number))) {
        refuse(self, "a register lacks its name, size or number");
    } else if (description->count == GDB_MOST_REGISTERS) {
        refuse(self, "too many registers");
    } else {
        gdb_register *added = &description->registers[description->count++];
        snprintf(added->name, sizeof added->name, "%s", name);
        added->number = (int)number;
        added->bits = (unsigned)bits;
        self->next_number = added->number + 1;
    }
}

static void XMLCALL on_start(void *user, const XML_Char *element, const XML_Char **attributes)
{
    reader *self = user;
    self->in_architecture = strcmp(element, "architecture") == 0;
    if (self->failed)
        return;
    if (strcmp(element, "reg") == 0)
        add_register(self, attributes);
    else if (strcmp(element, "xi:include") == 0)
        read_file(self, attribute(attributes, "href"));
}

static void XMLCALL on_end(void *user, const XML_Char *element)
{
    (void)element;
    ((reader *)user)->in_architecture = false;
}

static void XMLCALL on_text(void *user, const XML_Char *text, int length)
{
    reader *self = user;
    char *name = self->description->architecture;
    size_t used = strlen(name);
    for (int index = 0; self->in_architecture && index < length; index++) {
        if (!isspace((unsigned char)text[index]) &&
            used + 1 < sizeof self->description->architecture)
            name[used++] = text[index];
    }
}

static void feed(reader *self, XML_Parser parser, const char *name)
{
    size_t offset = 0;
    for (int more = 1; more > 0 && !self->failed;) {
        const char *piece;
        size_t size;
        more = self->fetch(self->user, name, offset, &piece, &size);
        if (more < 0) {
            self->failed = true;
            return;
        }
        offset += size;
        self->bytes += size;
        /* Copied, since an include within it fetches other pieces. */
        void *copy = XML_GetBuffer(parser, (int)size + 1);
        if (copy != NULL)
            memcpy(copy, piece, size);
        if (self->bytes > GDB_DESCRIPTION_BYTES || (more > 0 && size == 0))
            refuse(self, "it does not end");
        else if (copy == NULL || XML_ParseBuffer(parser, (int)size, more == 0) != XML_STATUS_OK)
            refuse(self, XML_ErrorString(XML_GetErrorCode(parser)));
    }
}

static void read_file(reader *self, const char *name)
{
    if (name == NULL || strlen(name) > LONGEST_FILE_NAME || strpbrk(name, "$#}*:") != NULL) {
        refuse(self, "an include has no usable name");
        return;
    }
    if (++self->files > GDB_DESCRIPTION_FILES || self->depth == GDB_DESCRIPTION_DEPTH) {
        refuse(self, "too many includes");
        return;
    }
    XML_Parser parser = XML_ParserCreate(NULL);
    if (parser == NULL) {
        refuse(self, "out of memory");
        return;
    }
    XML_SetUserData(parser, self);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    self->depth++;
    feed(self, parser, name);
    self->depth--;
    XML_ParserFree(parser);
}

int gdb_description_read(gdb_description *description, gdb_fetch fetch, void *user,
                         pmk_problem *problem)
{
    reader self = {.description = description, .fetch = fetch, .user = user, .problem = problem};
    read_file(&self, "target.xml");
    return self.failed ? -1 : 0;
}

#else

int gdb_description_read(gdb_description *description, gdb_fetch fetch, void *user,
                         pmk_problem *problem)
{
    (void)description;
    (void)fetch;
    (void)user;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "this pmukit has no gdb target: build it with expat and -DPMUKIT_EXPAT=ON");
}

#endif

const gdb_register *gdb_register_named(const gdb_description *description, const char *name)
{
    for (size_t index = 0; index < description->count; index++) {
        if (strcasecmp(description->registers[index].name, name) == 0)
            return &description->registers[index];
    }
    return NULL;
}

const gdb_register *gdb_register_numbered(const gdb_description *description, int number)
{
    for (size_t index = 0; index < description->count; index++) {
        if (description->registers[index].number == number)
            return &description->registers[index];
    }
    return NULL;
}
