#include "events/arm_json.h"

#include <string.h>
#include <strings.h>

#ifdef PMK_WITH_JSON

#include <json-c/json.h>

#include "catalogue/arm.h"
#include "events/additions.h"
#include "util/json_file.h"

#define REFUSE(...) pmk_fail(problem, PMK_BAD_INPUT, __VA_ARGS__)

enum {
    CORTEX_A8 = 0x41C08,
    CORTEX_A9 = 0x41C09,
    CORTEX_R7 = 0x41C17,
    CORTEX_R8 = 0x41C18,
    INST_RETIRED = 0x08,
    CPU_CYCLES = 0x11,
    CHAIN = 0x1E,
    FIRST_OWN_EVENT = 0x40,
    LONGEST_HELP = 120
};

static unsigned line_at(const char *text, size_t offset)
{
    unsigned line = 1;
    for (size_t at = 0; at < offset; at++)
        line += text[at] == '\n';
    return line;
}

/* json-c keeps no positions, so this finds where an entry of the list of events starts. */
static unsigned line_of_event(const char *text, size_t wanted)
{
    unsigned depth = 0;
    bool in_events = false;
    for (const char *at = text; *at != '\0'; at++) {
        if (in_events && depth == 2 && strchr(" \n,", *at) == NULL && wanted == 0)
            return line_at(text, (size_t)(at - text));
        if (*at == '"') {
            in_events = depth == 1 ? strncasecmp(at, "\"events\"", 8) == 0 : in_events;
            for (at++; *at != '"' && *at != '\0'; at++)
                at += at[0] == '\\' && at[1] != '\0';
            at -= *at == '\0';
        }
        wanted -= in_events && depth == 2 && *at == ',';
        depth += (unsigned)(*at == '{' || *at == '[') - (unsigned)(*at == '}' || *at == ']');
    }
    return 1;
}

static json_object *member(json_object *object, const char *key)
{
    struct json_object_iterator at = json_object_iter_begin(object);
    struct json_object_iterator end = json_object_iter_end(object);
    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        if (strcasecmp(json_object_iter_peek_name(&at), key) == 0)
            return json_object_iter_peek_value(&at);
    }
    return NULL;
}

/* The member as text, whatever its type; empty if it is absent or null. */
static pmk_text text_of(json_object *object, const char *key)
{
    json_object *value = member(object, key);
    const char *string = value != NULL ? json_object_get_string(value) : "";
    /* A number's text is made when it is asked for. */
    if (string == NULL)
        out_of_memory();
    pmk_text text = pmk_text_of(string);
    for (; text.length > 0 && *text.at == ' '; text.length--)
        text.at++;
    while (text.length > 0 && text.at[text.length - 1] == ' ')
        text.length--;
    return text;
}

static bool number_of(pmk_text text, uint64_t *value)
{
    if (text.length > 2 && memcmp(text.at + text.length - 2, ".0", 2) == 0)
        text.length -= 2;
    return pmk_parse_unsigned(text, 10, value) || pmk_parse_unsigned(text, 0, value);
}

static pmk_text first_sentence(pmk_text text)
{
    size_t length = 0;
    while (length < text.length && length < LONGEST_HELP && text.at[length] != '\n' &&
           !(text.at[length] == '.' && (text.at[length + 1] < '0' || text.at[length + 1] > '9')))
        length++;
    return (pmk_text){text.at, length};
}

static int add_event(editable_kind *to, uint32_t part, json_object *event, pmk_problem *problem)
{
    uint64_t code = 0;
    char raw[16];
    if (!json_object_is_type(event, json_type_object))
        return REFUSE("an event must be an object with a code and a name");
    pmk_text name = text_of(event, "name");
    pmk_text number = text_of(event, "code");
    pmk_text help = first_sentence(text_of(event, "description"));
    /* Some only reach the trace bus, and cannot be counted. */
    if (number.length == 0)
        return 0;
    if (!number_of(number, &code) || code > 0xFFFF)
        return REFUSE("the code %.40s is not a number from 0 to 65535", number.at);
    if (code == CHAIN || (part == CORTEX_A9 && code == INST_RETIRED) ||
        pmk_same_name(help, "Reserved"))
        return 0;
    /* These files give the cores' own events the names of quite different ones. */
    if (code >= FIRST_OWN_EVENT && (part == CORTEX_R7 || part == CORTEX_R8 || part == CORTEX_A8))
        name.length = 0;
    pmk_request request = {.code = (uint32_t)code};
    if (name.length == 0) {
        if (pmk_event_of(&to->kind, &request) != NULL)
            return 0;
        snprintf(raw, sizeof raw, "r%x", (unsigned)code);
        name = pmk_text_of(raw);
    }
    return additions_add_event(to, name, &request, help, problem);
}

/* A new core has the portable events whose codes its file lists. Cycles are often left out. */
static void derive_portable(editable_chip *chip)
{
    const pmk_kind *kind = chip->names.units[0].kind;
    bool retires_branches = pmk_event_of(kind, &(pmk_request){.code = 0x21}) != NULL &&
                            pmk_event_of(kind, &(pmk_request){.code = 0x22}) != NULL;
    pmk_portable_code *codes =
        additions_keep(retires_branches ? pmk_armv8_2_portable : pmk_arm_portable,
                       PMK_PORTABLE_COUNT * sizeof *codes);
    for (pmk_portable_code *row = codes; row != PMK_END(codes, PMK_PORTABLE_COUNT); row++) {
        if (row->code != CPU_CYCLES && !pmk_event_of(kind, &(pmk_request){.code = row->code}))
            row->counters = 0;
    }
    additions_edit_type(chip, 0)->portable = codes;
}

static editable_chip *make_chip(json_object *root, uint32_t part, pmk_problem *problem)
{
    pmk_text title = text_of(root, "cpu");
    char name[LONGEST_NAME + 2] = "";
    pmk_text stated = text_of(root, "counters");
    uint64_t counters = 6;
    for (size_t at = 0; at < title.length && at <= LONGEST_NAME; at++)
        name[at] = (char)(title.at[at] == ' ' ? '-' : pmk_name_letter(title.at[at]));
    editable_chip *chip = NULL;
    if (stated.length > 0 && (!number_of(stated, &counters) || counters > ARM_CYCLE_COUNTER)) {
        pmk_describe(problem, PMK_BAD_INPUT, "\"counters\" takes a number from 0 to 31, not %.40s",
                     stated.at);
        return NULL;
    }
    if (is_valid_name(pmk_text_of(name)) && catalogue_find_chip(name, problem) == NULL)
        chip = additions_new_chip(pmk_text_of(name), &pmk_names_arm);
    if (chip == NULL) {
        pmk_describe(
            problem, PMK_BAD_INPUT,
            "cpuid 0x%x is a new core, so \"cpu\" must give it a new name, such as Cortex-A78",
            (unsigned)part);
        return NULL;
    }
    editable_kind *core = additions_edit_unit(chip, 0);
    core->event_count = 0;
    core->events[0] = (pmk_event_name){0};
    core->kind.name = chip->names.name;
    core->kind.title = chip->names.help = additions_keep_text(title);
    pmk_unit_type *type = additions_edit_type(chip, 0);
    type->identity = part;
    /* Every Armv7 core is labelled pmuv2, so there the ID registers must tell. */
    if (pmk_same_name(text_of(root, "pmu_architecture"), "pmuv3"))
        type->features = ARM_PMUV3;
    type->counters = ARM_CYCLE_BIT | (PMK_BIT(counters) - 1);
    return chip;
}

static int read_root(const char *text, json_object *root, unsigned *line, pmk_problem *problem)
{
    json_object *events = member(root, "events");
    pmk_text cpuid = text_of(root, "cpuid");
    pmk_text architecture = text_of(root, "architecture");
    uint64_t part = 0;
    if (!json_object_is_type(events, json_type_array))
        return REFUSE("not one of Arm's PMU files: it has no list of \"events\"");
    if (pmk_skip_prefix(&architecture, "armv6"))
        return REFUSE("an Armv6 core has another kind of counters, which pmukit cannot drive");
    if (cpuid.length > 0 && (!number_of(cpuid, &part) || part == 0 || part > 0xFFFFF))
        return REFUSE("the cpuid %.40s is not an implementer and part, such as 0x41c15", cpuid.at);
    /* A file of the architecture's own events has no cpuid, and goes to the chip `arm`. */
    const pmk_chip_names *known = catalogue_identify_arm((uint32_t)part);
    if (known != NULL && !unit_family_of(known->chip->units[0].type)->takes_arm_events)
        return REFUSE("the %s has no PMU that takes event codes", known->units[0].kind->title);
    editable_chip *chip =
        known ? additions_edit_chip(known) : make_chip(root, (uint32_t)part, problem);
    if (chip == NULL)
        return -1;
    editable_kind *core = additions_edit_unit(chip, 0);
    for (size_t index = 0; index < json_object_array_length(events); index++) {
        if (add_event(core, (uint32_t)part, json_object_array_get_idx(events, index), problem)) {
            *line = line_of_event(text, index);
            return -1;
        }
    }
    if (known == NULL)
        derive_portable(chip);
    return 0;
}

int read_arm_events(const char *text, unsigned *line, pmk_problem *problem)
{
    json_tokener *tokener = json_tokener_new();

    size_t length = strlen(text);
    json_object *root = json_parse_or_exit(tokener, text, length);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    int result;
    json_tokener_free(tokener);
    *line = line_at(text, end < length ? end : length);
    if (root == NULL) {
        result = REFUSE("broken JSON: %s", error == json_tokener_continue
                                               ? "the file ends too early"
                                               : json_tokener_error_desc(error));
    } else if (text[end + strspn(text + end, " \n")] != '\0') {
        result = REFUSE("broken JSON: more follows its end; give each file its own --events-file");
    } else {
        *line = 1;
        result = read_root(text, root, line, problem);
    }
    json_object_put(root);
    return result;
}

#else

int read_arm_events(const char *text, unsigned *line, pmk_problem *problem)
{
    (void)text;
    *line = 1;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "this pmukit cannot read JSON: build it with -DPMUKIT_JSON=ON");
}

#endif
