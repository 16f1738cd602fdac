#include "events/perf_json.h"

#ifdef PMK_WITH_JSON

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/additions.h"
#include "os/destination.h"
#include "os/path.h"
#include "util/buffer.h"
#include "util/json_file.h"

enum {
    LEVELS_TO_ARCHITECTURE = 2, /* arch/riscv/VENDOR/CORE */
    MOST_PERF_EVENTS = 20000
};

/* Keys that hold an event's code, and their terms. The first that an entry has is taken. */
static const char *const code_keys[][2] = {
    {"ConfigCode", "config"}, {"EventidCode", "eventid"}, {"EventCode", "event"}};

/* Keys whose values go to the terms of those names. */
static const char *const term_keys[][2] = {
    {"CounterMask", "cmask"},       {"Invert", "inv"},        {"EdgeDetect", "edge"},
    {"AnyThread", "any"},           {"PortMask", "ch_mask"},  {"FCMask", "fc_mask"},
    {"NodeType", "type"},           {"RdWrMask", "rdwrmask"}, {"EnAllCores", "enallcores"},
    {"EnAllSlices", "enallslices"}, {"SliceId", "sliceid"},   {"ThreadMask", "threadmask"},
};

/* The term that takes MSRValue, by MSRIndex. */
static const struct {
    uint64_t index;
    const char *term;
} registers[] = {
    {0x1A6, "offcore_rsp"}, {0x1A7, "offcore_rsp"}, {0x3F6, "ldlat"}, {0x3F7, "frontend"}};

/* Intel's files give the events of fixed counters codes that the kernel does not take. */
static const char *const fixed_events[][2] = {
    {"INST_RETIRED.ANY", "event=0xc0"},
    {"CPU_CLK_UNHALTED.REF", "event=0x0,umask=0x3"},
    {"CPU_CLK_UNHALTED.THREAD", "event=0x3c"},
    {"CPU_CLK_UNHALTED.CORE", "event=0x3c"},
    {"CPU_CLK_UNHALTED.THREAD_ANY", "event=0x3c,any=1"},
};

/* Values of Unit that are not the kernel's name for it. */
static const char *const unit_names[][2] = {
    {"", "core"},          {"CBO", "cbox"},         {"SBO", "sbox"},         {"QPI LL", "qpi"},
    {"UPI LL", "upi"},     {"iMPH-U", "arb"},       {"L3PMC", "amd_l3"},     {"DFPMC", "amd_df"},
    {"UMCPMC", "amd_umc"}, {"CPU-M-CF", "cpum_cf"}, {"CPU-M-SF", "cpum_sf"},
};

typedef struct reader {
    const char *path;      /* of the file being read */
    json_object *standard; /* the architecture's entries by name, once one is asked for */
    size_t added, unresolved;
    bool noted_meaning;
    pmk_problem *problem;
} reader;

/* An entry, and the architecture's that it builds on, or null. */
typedef struct entry {
    json_object *own, *base;
    const char *name;
} entry;

static const char *look_up(const char *const rows[][2], size_t row_count, const char *key,
                           const char *otherwise)
{
    for (size_t row = 0; row < row_count; row++) {
        if (strcasecmp(rows[row][0], key) == 0)
            return rows[row][1];
    }
    return otherwise;
}

/* Empty if it is absent or null. */
static const char *text_in(json_object *object, const char *key)
{
    json_object *value = NULL;
    if (object == NULL || !json_object_object_get_ex(object, key, &value) || value == NULL)
        return "";
    const char *text = json_object_get_string(value);
    if (text == NULL)
        out_of_memory();
    return text + strspn(text, " ");
}

static const char *text_of(const entry *from, const char *key)
{
    const char *text = text_in(from->own, key);
    return *text != '\0' ? text : text_in(from->base, key);
}

/* 0 if it is absent. Of a list such as "0xB7, 0xBB", the first will do. */
static int number_of(const reader *self, const entry *from, const char *key, uint64_t *value)
{
    const char *text = text_of(from, key);
    pmk_text first = {text, strcspn(text, ",")};
    while (first.length > 0 && text[first.length - 1] == ' ')
        first.length--;
    bool is_hexadecimal = pmk_skip_prefix(&first, "0x");
    *value = 0;
    if (*text == '\0' || pmk_parse_unsigned(first, is_hexadecimal ? 16 : 10, value))
        return 0;
    return pmk_fail(self->problem, PMK_BAD_INPUT,
                    "%s: event %.80s: its %s is '%.40s', and must be a number such as 0x3c",
                    self->path, from->name, key, text);
}

static void add_term(buffer *terms, const char *term, uint64_t value)
{
    if (value != 0 || terms->length == 0)
        buffer_print(terms, "%s%s=0x%" PRIx64, terms->length > 0 ? "," : "", term, value);
}

/* Adds a field that has its upper bits under a key of their own. */
static int add_split_term(const reader *self, const entry *from, const char *term,
                          const char *low_key, const char *high_key, buffer *terms)
{
    uint64_t low;
    uint64_t high;
    if (number_of(self, from, low_key, &low) != 0 || number_of(self, from, high_key, &high) != 0)
        return -1;
    add_term(terms, term, low | high << 8);
    return 0;
}

static int add_register(const reader *self, const entry *from, buffer *terms)
{
    uint64_t index;
    uint64_t value;
    if (number_of(self, from, "MSRIndex", &index) != 0 ||
        number_of(self, from, "MSRValue", &value) != 0)
        return -1;
    const char *term = "config1";
    for (size_t row = 0; row < PMK_LENGTH(registers); row++)
        term = registers[row].index == index ? registers[row].term : term;
    add_term(terms, term, index != 0 ? value : 0);
    return 0;
}

/* Its row of code_keys, or the last if it has no code. */
static const char *const *code_key_of(const entry *from)
{
    size_t row = 0;
    while (row + 1 < PMK_LENGTH(code_keys) && *text_of(from, code_keys[row][0]) == '\0')
        row++;
    return code_keys[row];
}

static bool has_code(const entry *from)
{
    return *text_of(from, code_key_of(from)[0]) != '\0';
}

static int find_terms(const reader *self, const entry *from, buffer *terms)
{
    const char *fixed = look_up(fixed_events, PMK_LENGTH(fixed_events), from->name, NULL);
    const char *const *code = code_key_of(from);
    uint64_t value;
    if (fixed != NULL) {
        buffer_put(terms, fixed);
        return 0;
    }
    /* x86 files leave out a code of 0. */
    if (!has_code(from) && !*text_of(from, "UMask") && !*text_of(from, "Unit"))
        return pmk_fail(self->problem, PMK_BAD_INPUT, "%s: event %.80s has no EventCode",
                        self->path, from->name);
    if (add_split_term(self, from, code[1], code[0], "ExtSel", terms) != 0 ||
        add_split_term(self, from, "umask", "UMask", "UMaskExt", terms) != 0)
        return -1;
    for (size_t row = 0; row < PMK_LENGTH(term_keys); row++) {
        if (number_of(self, from, term_keys[row][0], &value) != 0)
            return -1;
        add_term(terms, term_keys[row][1], value);
    }
    if (strchr(text_of(from, "Filter"), '=') != NULL)
        buffer_print(terms, ",%s", text_of(from, "Filter"));
    return add_register(self, from, terms);
}

/* A hart keeps a name's first meaning, so say when the files of two cores disagree. */
static void note_other_meaning(reader *self, const kernel_event *event)
{
    for (const kernel_event *other = catalogue_overrides.kernel_events;
         other != NULL && !self->noted_meaning; other = other->next) {
        self->noted_meaning = strcmp(other->unit, event->unit) == 0 &&
                              pmk_same_name(pmk_text_of(event->name), other->name) &&
                              strcmp(other->terms, event->terms) != 0;
        if (self->noted_meaning)
            note("%s: %s is %s here, and was %s before: give only one core's files", self->path,
                 event->name, event->terms, other->terms);
    }
}

/* No register tells whose hart it is, so a plain code goes to the chips that stand for any. Where
 * the name cannot be had, as when it is a built-in one, it keeps its meaning. */
static void add_to_harts(reader *self, const kernel_event *event)
{
    static const char *const harts[] = {"riscv", "riscv-sscofpmf"};
    pmk_text number = pmk_text_of(event->terms);
    uint64_t code;
    pmk_problem ignored;
    if (strcmp(event->unit, "core") != 0 || !pmk_skip_prefix(&number, "event=") ||
        !pmk_parse_unsigned(number, 0, &code) || code == 0 || code > UINT32_MAX)
        return;
    for (size_t index = 0; index < PMK_LENGTH(harts); index++) {
        editable_chip *chip = additions_edit_chip(catalogue_find_chip(harts[index], &ignored));
        if (additions_add_event(additions_edit_unit(chip, 0), pmk_text_of(event->name),
                                &(pmk_request){.code = (uint32_t)code}, pmk_text_of(event->help),
                                &ignored) != 0)
            note_other_meaning(self, event);
    }
}

/* The caller frees it. */
static char *key_of(const char *name)
{
    char *key = copy_string(name);
    for (char *at = key; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    return key;
}

/* The first of a name holds. */
static void add_standard(json_object *into, json_object *each)
{
    char *key = key_of(text_in(each, *text_in(each, "EventName") ? "EventName" : "MetricName"));
    if (*key != '\0' && *text_in(each, "ArchStdEvent") == '\0' && json_member(into, key) == NULL &&
        json_object_object_add(into, key, json_object_get(each)) != 0)
        out_of_memory();
    free(key);
}

static void add_lists_in(const char *folder, json_object *into)
{
    string_list files = {0};
    pmk_problem ignored;
    (void)folder_list(folder, ".json", &files);
    for (size_t index = 0; index < files.count; index++) {
        json_object *list = json_file_read(files.items[index], &ignored);
        for (size_t at = 0; at < json_length(list); at++)
            add_standard(into, json_item(list, at));
        json_object_put(list);
    }
    folder_list_free(&files);
}

/* The entry that ArchStdEvent names, from the file's folder or those above it; or null. */
static json_object *find_standard(reader *self, const char *name)
{
    if (self->standard == NULL) {
        const char *slash = strrchr(self->path, '/');
        buffer folder = {0};
        buffer_print(&folder, "%.*s.", slash != NULL ? (int)(slash + 1 - self->path) : 0,
                     self->path);
        if ((self->standard = json_object_new_object()) == NULL)
            out_of_memory();
        for (int level = 0; level <= LEVELS_TO_ARCHITECTURE; level++, buffer_put(&folder, "/.."))
            add_lists_in(folder.text, self->standard);
        buffer_free(&folder);
    }
    char *key = key_of(name);
    json_object *found = json_member(self->standard, key);
    free(key);
    return found;
}

static int read_entry(reader *self, json_object *object)
{
    entry from = {.own = object};
    const char *standard = text_in(object, "ArchStdEvent");
    if (*standard != '\0' && (from.base = find_standard(self, standard)) == NULL) {
        self->unresolved++;
        return 0;
    }
    from.name = text_of(&from, "EventName");
    if (*from.name == '\0' && has_code(&from))
        return pmk_fail(self->problem, PMK_BAD_INPUT, "%s: an event has a code and no EventName",
                        self->path);
    /* A metric, or a description of the counters. */
    if (*from.name == '\0')
        return 0;
    buffer terms = {0};
    int result = find_terms(self, &from, &terms);
    const char *unit = text_of(&from, "Unit");
    const char *brief = text_of(&from, "BriefDescription");
    kernel_event event = {.name = from.name,
                          .unit = look_up(unit_names, PMK_LENGTH(unit_names), unit, unit),
                          .terms = terms.text,
                          .help = *brief != '\0' ? brief : text_of(&from, "PublicDescription")};
    if (result == 0) {
        additions_add_kernel_event(&event);
        add_to_harts(self, &event);
        self->added++;
    }
    buffer_free(&terms);
    return result;
}

/* Takes the list over. Anything but a list has no events. */
static int read_list(reader *self, json_object *list)
{
    int result = list != NULL ? 0 : -1;
    size_t length = json_length(list);
    if (self->added + length > MOST_PERF_EVENTS)
        result =
            pmk_fail(self->problem, PMK_BAD_INPUT,
                     "%s: with this file there are over 20,000 entries: give the folder of one "
                     "core, or fewer of its files",
                     self->path);
    for (size_t index = 0; result == 0 && index < length; index++) {
        json_object *each = json_object_array_get_idx(list, index);
        result = json_object_is_type(each, json_type_object)
                     ? read_entry(self, each)
                     : pmk_fail(self->problem, PMK_BAD_INPUT,
                                "%s: entry %zu is not an object with an EventName and an EventCode",
                                self->path, index + 1);
    }
    json_object_put(list);
    return result;
}

static int finish(reader *self, const char *path, int result)
{
    json_object_put(self->standard);
    if (result == 0 && self->unresolved > 0)
        note("%s: %zu of its entries are left out, since they name an ArchStdEvent that no file "
             "defines: put the architecture's JSON files in its folder, or one or two above",
             path, self->unresolved);
    if (result == 0 && self->added == 0)
        return pmk_fail(self->problem, PMK_BAD_INPUT,
                        "%s has none of perf's events, and its metrics are not read: give the "
                        "folder of one core, such as arch/riscv/VENDOR/CORE, or a file in it",
                        path);
    return result;
}

int read_perf_events(const char *path, const char *bytes, size_t size, pmk_problem *problem)
{
    reader self = {.path = path, .problem = problem};
    return finish(&self, path, read_list(&self, json_file_parse(path, bytes, size, problem)));
}

int read_perf_folder(const char *folder, pmk_problem *problem)
{
    reader self = {.problem = problem};
    string_list files = {0};
    int result = folder_list(folder, ".json", &files);
    if (result != 0)
        pmk_describe(problem, PMK_BAD_INPUT, "cannot read the folder %s: %s", folder,
                     strerror(errno));
    for (size_t index = 0; result == 0 && index < files.count; index++) {
        self.path = files.items[index];
        if ((result = protect_input(self.path, problem)) == 0)
            result = read_list(&self, json_file_read(self.path, problem));
    }
    folder_list_free(&files);
    return finish(&self, folder, result);
}

#else

int read_perf_events(const char *path, const char *bytes, size_t size, pmk_problem *problem)
{
    (void)bytes, (void)size;
    return read_perf_folder(path, problem);
}

int read_perf_folder(const char *folder, pmk_problem *problem)
{
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "%s: this pmukit cannot read JSON: build it with -DPMUKIT_JSON=ON", folder);
}

#endif
