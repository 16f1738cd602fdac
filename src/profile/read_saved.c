/* Reading a profile from records. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/saved.h"

typedef struct unfinished_profile {
    profile made;
    char *place;    /* the file and line of its head */
    size_t program; /* numbers its program and event in a set for comparing; else 0 */
    uint64_t parts, parts_read;
    amount claimed;
    bool has_sum;
    uint64_t sum;
    const char *fault; /* the first, as the rest of a sentence */
} unfinished_profile;

static void drop_unfinished(profile_set *of)
{
    if (of->reading == NULL)
        return;
    profile_free(&of->reading->made);
    free(of->reading->place);
    free(of->reading);
    of->reading = NULL;
}

void profile_set_free(profile_set *gone)
{
    drop_unfinished(gone);
    for (size_t index = 0; index < gone->count; index++)
        profile_free(&gone->items[index]);
    free(gone->items);
    names_index_free(&gone->functions);
    names_index_free(&gone->programs);
    *gone = (profile_set){0};
}

#define ADVICE "; no share of it can be trusted, so copy or take it again"

int profile_set_end_file(profile_set *into, pmk_problem *problem)
{
    const unfinished_profile *self = into->reading;
    if (self == NULL)
        return 0;
    pmk_describe(problem, PMK_BAD_INPUT,
                 "%s: the profile that starts here is cut off or damaged: part %" PRIu64
                 " of %" PRIu64 " is missing" ADVICE,
                 self->place, self->parts_read + 1, self->parts);
    drop_unfinished(into);
    return -1;
}

#ifdef PMK_WITH_JSON

#include <json-c/json.h>

#include "util/json_file.h"

static void find_fault(unfinished_profile *self, const char *fault)
{
    if (self->fault == NULL)
        self->fault = fault;
}

/* A whole number below `end`. */
static uint64_t number(unfinished_profile *self, json_object *value, uint64_t end)
{
    uint64_t found = 0;
    if (json_whole(value, &found) && found < end)
        return found;
    find_fault(self, "a number is missing or out of range");
    return 0;
}

static uint64_t size_or_zero(unfinished_profile *self, json_object *value)
{
    return value != NULL ? number(self, value, INT64_MAX) : 0;
}

static uint32_t text(unfinished_profile *self, json_object *value)
{
    if (json_text(value) == NULL)
        find_fault(self, "a name is missing");
    return profile_add_text(&self->made, json_text(value));
}

/* Others refer to an item by its position, so one that repeats another would misplace the rest. */
static void check_is_new(unfinished_profile *self, size_t position, size_t length_before)
{
    if (position != length_before)
        find_fault(self, "an item is repeated");
}

static void read_function(unfinished_profile *self, json_object *fields)
{
    size_t before = self->made.function_keys.count;
    profile_function found = {.name = text(self, json_item(fields, 0))};
    found.image = text(self, json_item(fields, 1));
    found.home = text(self, json_item(fields, 2));
    if (found.name == 0)
        find_fault(self, "a name is missing");
    else
        check_is_new(self, profile_add_function(&self->made, found), before);
}

static void read_place(unfinished_profile *self, json_object *fields)
{
    size_t before = self->made.place_keys.count;
    profile_place found = {
        .function = (uint32_t)number(self, json_item(fields, 0), self->made.function_keys.count),
        .file = text(self, json_item(fields, 1)),
        .line = (uint32_t)number(self, json_item(fields, 2), UINT32_MAX + UINT64_C(1)),
        .inlined = json_flag(json_item(fields, 3))};
    if (self->fault == NULL)
        check_is_new(self, profile_add_place(&self->made, found), before);
}

static void read_line(unfinished_profile *self, json_object *fields)
{
    source_line found = {.file = text(self, json_item(fields, 0))};
    found.line = (uint32_t)number(self, json_item(fields, 1), UINT32_MAX + UINT64_C(1));
    found.text = text(self, json_item(fields, 2));
    profile_add_line(&self->made, found);
}

static void read_frame(unfinished_profile *self, json_object *fields)
{
    profile *into = &self->made;
    uint32_t before = into->tree.count;
    uint32_t parent =
        json_item(fields, 0) ? (uint32_t)number(self, json_item(fields, 0), before) : TREE_TOP;
    bool is_task = json_text(json_item(fields, 1)) != NULL;
    uint64_t value = is_task ? text(self, json_item(fields, 1))
                             : number(self, json_item(fields, 1), into->place_keys.count);
    amount own = {size_or_zero(self, json_item(fields, 2)),
                  size_or_zero(self, json_item(fields, 3)),
                  size_or_zero(self, json_item(fields, 4))};
    if (is_task && (parent != TREE_TOP || own.samples != 0 || own.calls != 0))
        find_fault(self, "a task is in the place of a function");
    if (own.weight < own.samples || (own.samples == 0 && own.weight != 0))
        find_fault(self, "a stack's events do not go with its samples");
    if (self->fault != NULL)
        return;
    uint32_t node = tree_child(&into->tree, parent, is_task ? NODE_TASK : NODE_PLACE, value);
    check_is_new(self, node, before);
    profile_add_amount(into, node, &own);
}

static void number_program(profile_set *in)
{
    const profile_facts *facts = &in->reading->made.facts;
    char *key = format_string("%s\n%s", facts_event(facts), facts->name != NULL ? facts->name : "");
    in->reading->program = names_index_add(&in->programs, key);
    free(key);
}

static void count_functions(profile_set *in, size_t first)
{
    const profile *of = &in->reading->made;
    for (size_t index = first; index < of->function_keys.count; index++) {
        const profile_function *each = &of->functions[index];
        char *const *texts = of->texts.keys;
        char *key = format_string("%zu\n%s\n%s\n%s", in->reading->program, texts[each->name],
                                  texts[each->image], texts[each->home]);
        names_index_add(&in->functions, key);
        free(key);
    }
}

static const char *limit_passed(const profile_set *of)
{
    if (of->count >= MOST_SAVED_PROFILES)
        return "10,000 profiles";
    if (of->for_comparing && of->functions.count > MOST_COMPARED_FUNCTIONS)
        return "100,000 different functions in profiles, the most that diff compares";
    if (of->functions.count > MOST_SAVED_FUNCTIONS)
        return "250,000 different functions in profiles";
    if (of->items_read > MOST_SAVED_ITEMS)
        return "4,000,000 frames, lines and functions in profiles";
    return NULL;
}

static int check_limits(profile_set *of, pmk_problem *problem)
{
    const char *excess = limit_passed(of);
    if (excess == NULL)
        return 0;
    pmk_describe(problem, PMK_BAD_INPUT,
                 "%s: with the profile that starts here, the input has more than %s: give fewer or "
                 "smaller ones",
                 of->reading->place, excess);
    drop_unfinished(of);
    return -1;
}

static void read_part(profile_set *into, json_object *part)
{
    unfinished_profile *self = into->reading;
    size_t functions = self->made.function_keys.count;
    static const struct {
        const char *key;
        void (*read)(unfinished_profile *self, json_object *fields);
    } lists[] = {{"functions", read_function},
                 {"places", read_place},
                 {"source", read_line},
                 {"frames", read_frame}};
    for (size_t which = 0; which < PMK_LENGTH(lists); which++) {
        json_object *list = json_member(part, lists[which].key);
        for (size_t index = 0; self->fault == NULL && index < json_length(list); index++)
            lists[which].read(self, json_item(list, index));
        into->items_read += json_length(list);
    }
    count_functions(into, functions);
    self->parts_read++;
}

static void read_head(unfinished_profile *self, const record *found, json_object *head)
{
    const count *all = found->count_count == 1 ? found->counts : &(count){.event = ""};
    profile_facts facts = {.event = all->event,
                           .exact = json_flag(json_member(head, "exact")),
                           .has_stacks = json_flag(json_member(head, "has_stacks")),
                           .weighted = json_flag(json_member(head, "weighted")),
                           .whole = json_flag(json_member(head, "whole")),
                           .name = found->name,
                           .chip = found->chip,
                           .build = found->build,
                           .emulated = found->emulated,
                           .elapsed_ns = found->elapsed_ns,
                           .halted_ns = found->halted_ns,
                           .exit = found->exit,
                           .runs = found->runs};
    json_object *notes = json_member(head, "notes");
    profile_start(&self->made, &facts);
    profile_facts *made = &self->made.facts;
    facts_set(&made->unit, facts.weighted || facts.exact ? all->unit : NULL);
    facts_set(&made->way, json_text(json_member(head, "way")));
    facts_set(&made->way_title, json_text(json_member(head, "way_title")));
    if (all->numbers.status > PMK_ESTIMATED)
        facts_set(&made->doubt, all->numbers.reason != 0 ? reason_sentence(count_reason(all))
                                                         : "it was saved as suspect");
    for (size_t index = 0; index < json_length(notes); index++) {
        if (json_text(json_item(notes, index)) != NULL)
            facts_note(made, "%s", json_text(json_item(notes, index)));
    }
    self->claimed =
        (amount){number(self, json_member(head, "samples"), INT64_MAX), all->numbers.value, 0};
    self->parts = number(self, json_member(head, "parts"), INT64_MAX);
    self->has_sum = json_member(head, "sum") != NULL;
    self->sum = size_or_zero(self, json_member(head, "sum"));
    if (self->claimed.samples == 0 || self->claimed.weight >= INT64_MAX || found->runs > UINT32_MAX)
        find_fault(self, "its totals are missing or out of range");
}

static int finish(profile_set *into, pmk_problem *problem)
{
    unfinished_profile *self = into->reading;
    const amount *total = &self->made.total;
    if (total->samples != self->claimed.samples || total->weight != self->claimed.weight ||
        total->calls >= INT64_MAX)
        find_fault(self, "its stacks do not add up to its totals");
    if (self->fault == NULL && self->has_sum && self->sum != profile_check_value(&self->made))
        find_fault(self, "its \"sum\" does not match what it says (after editing a profile on "
                         "purpose, remove that key)");
    int result = 0;
    if (self->fault == NULL)
        profile_set_add(into, &self->made);
    else
        result = pmk_fail(problem, PMK_BAD_INPUT,
                          "%s: the profile that starts here is damaged: %s" ADVICE, self->place,
                          self->fault);
    drop_unfinished(into);
    return result;
}

static int take(profile_set *into, const record *found, json_object *detail, pmk_problem *problem)
{
    json_object *part = json_member(detail, "part");
    char *place = format_string("%s:%" PRIu64, found->file != NULL ? found->file : "", found->line);
    bool follows = part != NULL && into->reading != NULL &&
                   json_object_get_uint64(part) == into->reading->parts_read + 1;
    int result = follows ? 0 : profile_set_end_file(into, problem);
    if (result == 0 && follows) {
        read_part(into, detail);
    } else if (result == 0 && part != NULL) {
        result = pmk_fail(problem, PMK_BAD_INPUT,
                          "%s: this is part of a profile whose start is missing or damaged" ADVICE,
                          place);
    } else if (result == 0) {
        into->reading = allocate(1, sizeof *into->reading);
        into->reading->place = copy_string(place);
        read_head(into->reading, found, detail);
        if (into->for_comparing)
            number_program(into);
    }
    free(place);
    if (result != 0 || check_limits(into, problem) != 0)
        return -1;
    if (into->reading->fault == NULL && into->reading->parts_read < into->reading->parts)
        return 0;
    return finish(into, problem);
}

int profile_set_take(profile_set *into, const record *found, pmk_problem *problem)
{
    /* The rows are there for scripts. They follow from the stacks. */
    if (strcmp(found->scope, "profile") != 0)
        return 0;
    json_object *parsed = json_parse_detail(found->profile);
    int result = take(into, found, parsed, problem);
    json_object_put(parsed);
    return result;
}

#else

/* Without json-c, no record is ever read. */
int profile_set_take(profile_set *into, const record *found, pmk_problem *problem)
{
    (void)into, (void)found;
    return pmk_fail(problem, PMK_BAD_INPUT, "this pmukit was built without json-c");
}

#endif

typedef struct sorter {
    profile_set *profiles;
    record_handler handle;
    damage_handler on_damage;
    void *user;
} sorter;

static int sort_record(void *user, record *found, pmk_problem *problem)
{
    const sorter *self = user;
    return record_is_of_profile(found) ? profile_set_take(self->profiles, found, problem)
                                       : self->handle(self->user, found, problem);
}

static void pass_on_damage(void *user, const damage *found)
{
    const sorter *self = user;
    self->on_damage(self->user, found);
}

int profile_set_read_file(profile_set *into, const char *path, record_handler handle,
                          damage_handler on_damage, void *user, pmk_problem *problem)
{
    sorter self = {into, handle, on_damage, user};
    if (read_record_file(path, sort_record, pass_on_damage, &self, problem) != 0)
        return -1;
    return profile_set_end_file(into, problem);
}
