#include "profile/profile.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "util/buffer.h"

typedef struct key {
    char text[40];
} key;

static key key_of(uint32_t first, uint32_t second, uint32_t third, bool flag)
{
    key made;
    snprintf(made.text, sizeof made.text, "%" PRIx32 ",%" PRIx32 ",%" PRIx32 "%s", first, second,
             third, flag ? "+" : "");
    return made;
}

/* Numbers the key, and returns the array with room for that number. */
static void *make_room(names_index *keys, key added, void *items, size_t size, uint32_t *number)
{
    size_t known = keys->count;
    *number = (uint32_t)names_index_add(keys, added.text);
    return *number == known ? room_for_next(items, known, size) : items;
}

void profile_start(profile *made, const profile_facts *facts)
{
    *made = (profile){0};
    facts_copy(&made->facts, facts);
    profile_add_text(made, "");
    /* As it will read back, since the check value covers it. */
    facts_set(&made->facts.event, profile_text(made, profile_add_text(made, facts->event)));
}

void profile_free(profile *gone)
{
    facts_free(&gone->facts);
    tree_free(&gone->tree);
    names_index_free(&gone->texts);
    names_index_free(&gone->function_keys);
    names_index_free(&gone->place_keys);
    names_index_free(&gone->line_keys);
    free(gone->functions);
    free(gone->places);
    free(gone->lines);
    *gone = (profile){0};
}

uint32_t profile_add_text(profile *to, const char *text)
{
    buffer clean = {0};
    if (text != NULL)
        buffer_sanitized(&clean, text);
    size_t number = names_index_add(&to->texts, clean.text != NULL ? clean.text : "");
    buffer_free(&clean);
    return (uint32_t)number;
}

uint32_t profile_add_function(profile *to, profile_function added)
{
    uint32_t number;
    assert(added.name != 0);
    to->functions =
        make_room(&to->function_keys, key_of(added.name, added.image, added.home, false),
                  to->functions, sizeof added, &number);
    to->functions[number] = added;
    return number;
}

uint32_t profile_add_place(profile *to, profile_place added)
{
    uint32_t number;
    assert(added.function < to->function_keys.count);
    to->places =
        make_room(&to->place_keys, key_of(added.function, added.file, added.line, added.inlined),
                  to->places, sizeof added, &number);
    to->places[number] = added;
    return number;
}

void profile_add_line(profile *to, source_line added)
{
    uint32_t number;
    to->lines = make_room(&to->line_keys, key_of(added.file, added.line, 0, false), to->lines,
                          sizeof added, &number);
    to->lines[number] = added;
}

void profile_add_amount(profile *to, uint32_t node, const amount *more)
{
    amount_add(&to->tree.nodes[node].own, more);
    amount_add(&to->total, more);
}

const char *profile_text(const profile *of, uint32_t text)
{
    assert(text < of->texts.count);
    return text != 0 ? of->texts.keys[text] : NULL;
}

const char *profile_line(const profile *of, uint32_t file, uint32_t line)
{
    size_t found = names_index_find(&of->line_keys, key_of(file, line, 0, false).text);
    return found < of->line_keys.count ? of->texts.keys[of->lines[found].text] : NULL;
}

const profile_place *profile_place_at(const profile *of, uint32_t node)
{
    const tree_node *at = &of->tree.nodes[node];
    return at->kind == NODE_PLACE ? &of->places[at->value] : NULL;
}

const char *profile_function_name(const profile *of, uint32_t function)
{
    return profile_text(of, of->functions[function].name);
}

bool is_inlined_at(const profile *of, uint32_t node)
{
    const profile_place *place = profile_place_at(of, node);
    uint32_t parent = of->tree.nodes[node].parent;
    return place != NULL && place->inlined && parent != TREE_TOP &&
           profile_place_at(of, parent) != NULL;
}

bool is_special_name(const char *name)
{
    return name != NULL && name[0] == '[';
}

static uint32_t copy_of_text(profile *into, const profile *from, uint64_t text)
{
    return profile_add_text(into, from->texts.keys[text]);
}

static uint32_t copy_of_place(profile *into, const profile *from, profile_place place)
{
    const profile_function *function = &from->functions[place.function];
    profile_function copy = {.name = copy_of_text(into, from, function->name)};
    copy.image = copy_of_text(into, from, function->image);
    copy.home = copy_of_text(into, from, function->home);
    place.function = profile_add_function(into, copy);
    place.file = copy_of_text(into, from, place.file);
    return profile_add_place(into, place);
}

static void merge_facts(profile_facts *into, const profile_facts *from)
{
    into->runs = (into->runs != 0 ? into->runs : 1) + (from->runs != 0 ? from->runs : 1);
    into->elapsed_ns =
        into->elapsed_ns && from->elapsed_ns ? into->elapsed_ns + from->elapsed_ns : 0;
    into->halted_ns += from->halted_ns;
    exit_status_merge(&into->exit, from->exit);
    into->whole &= from->whole;
    into->has_stacks &= from->has_stacks;
    if (into->doubt == NULL)
        facts_set(&into->doubt, from->doubt);
    for (size_t index = 0; index < from->notes.count; index++)
        facts_note(into, "%s", from->notes.items[index]);
}

void profile_merge(profile *into, const profile *from)
{
    uint32_t *places = allocate(from->place_keys.count, sizeof *places);
    uint32_t *nodes = allocate(from->tree.count, sizeof *nodes);
    merge_facts(&into->facts, &from->facts);
    for (size_t index = 0; index < from->place_keys.count; index++)
        places[index] = copy_of_place(into, from, from->places[index]);
    for (uint32_t index = 0; index < from->tree.count; index++) {
        const tree_node *node = &from->tree.nodes[index];
        nodes[index] = tree_child(
            &into->tree, node->parent != TREE_TOP ? nodes[node->parent] : TREE_TOP, node->kind,
            node->kind == NODE_PLACE ? places[node->value] : copy_of_text(into, from, node->value));
        profile_add_amount(into, nodes[index], &node->own);
    }
    for (size_t index = 0; index < from->line_keys.count; index++) {
        source_line line = from->lines[index];
        line.file = copy_of_text(into, from, line.file);
        line.text = copy_of_text(into, from, line.text);
        profile_add_line(into, line);
    }
    free(places);
    free(nodes);
}
