/* What writing and reading a saved profile share, and sets of profiles. */
#include "profile/saved.h"

#include <stdlib.h>
#include <string.h>

bool record_is_of_profile(const record *found)
{
    return strcmp(found->scope, "profile") == 0 || strcmp(found->scope, "share") == 0;
}

void profile_set_add(profile_set *into, profile *moved)
{
    into->items = room_for_next(into->items, into->count, sizeof *into->items);
    into->items[into->count++] = *moved;
    *moved = (profile){0};
}

bool profiles_are_alike(const profile *one, const profile *other)
{
    const profile_facts *left = &one->facts;
    const profile_facts *right = &other->facts;
    return same_text(left->name, right->name) && same_text(left->event, right->event) &&
           same_text(left->way, right->way) && same_text(left->chip, right->chip) &&
           same_text(left->build, right->build) && left->emulated == right->emulated &&
           left->exact == right->exact && left->weighted == right->weighted;
}

static bool can_be_added(const profile *one, const profile *other)
{
    amount sum = one->total;
    amount_add(&sum, &other->total);
    return sum.weight <= INT64_MAX && sum.calls <= INT64_MAX;
}

void profile_set_pool(profile_set *of)
{
    size_t kept = 0;
    for (size_t index = 0; index < of->count; index++) {
        profile *each = &of->items[index];
        profile *like = of->items;
        while (like != of->items + kept &&
               !(profiles_are_alike(like, each) && can_be_added(like, each)))
            like++;
        if (like == of->items + kept) {
            of->items[kept++] = *each;
            continue;
        }
        profile_merge(like, each);
        profile_free(each);
    }
    of->count = kept;
}

const char *profile_is_too_large_for(const profile *of)
{
    size_t functions = of->function_keys.count;
    if (functions > MOST_SAVED_FUNCTIONS ||
        functions + of->place_keys.count + of->line_keys.count + of->tree.count > MOST_SAVED_ITEMS)
        return "report and diff";
    return functions > MOST_COMPARED_FUNCTIONS ? "diff" : NULL;
}

/* FNV-1a. */
static void mix_byte(uint32_t *value, unsigned byte)
{
    *value = (*value ^ byte) * UINT32_C(0x01000193);
}

static void mix_number(uint32_t *value, uint64_t number)
{
    for (unsigned shift = 0; shift < 64; shift += 8)
        mix_byte(value, (unsigned)(number >> shift) & 0xFF);
}

static void mix_text(uint32_t *value, const char *text)
{
    for (; text != NULL && *text != '\0'; text++)
        mix_byte(value, (unsigned char)*text);
    mix_byte(value, 0);
}

static void mix_tables(uint32_t *value, const profile *of)
{
    for (size_t index = 0; index < of->function_keys.count; index++) {
        mix_text(value, profile_text(of, of->functions[index].name));
        mix_text(value, profile_text(of, of->functions[index].image));
        mix_text(value, profile_text(of, of->functions[index].home));
    }
    for (size_t index = 0; index < of->place_keys.count; index++) {
        mix_number(value, of->places[index].function);
        mix_text(value, profile_text(of, of->places[index].file));
        mix_number(value, of->places[index].line);
        mix_number(value, of->places[index].inlined);
    }
    for (size_t index = 0; index < of->line_keys.count; index++) {
        mix_text(value, profile_text(of, of->lines[index].file));
        mix_number(value, of->lines[index].line);
        mix_text(value, profile_text(of, of->lines[index].text));
    }
}

uint32_t profile_check_value(const profile *of)
{
    const profile_facts *facts = &of->facts;
    const uint64_t numbers[] = {facts->exact,      facts->has_stacks, facts->weighted,
                                facts->whole,      facts->emulated,   facts->doubt != NULL,
                                facts->elapsed_ns, facts->runs};
    uint32_t value = UINT32_C(0x811C9DC5);
    mix_text(&value, facts_event(facts));
    for (size_t index = 0; index < PMK_LENGTH(numbers); index++)
        mix_number(&value, numbers[index]);
    mix_tables(&value, of);
    for (uint32_t index = 0; index < of->tree.count; index++) {
        const tree_node *node = &of->tree.nodes[index];
        mix_number(&value, node->parent != TREE_TOP ? node->parent + 1 : 0);
        if (node->kind == NODE_TASK)
            mix_text(&value, profile_text(of, (uint32_t)node->value));
        else
            mix_number(&value, node->value);
        mix_number(&value, node->own.samples);
        mix_number(&value, node->own.weight);
        mix_number(&value, node->own.calls);
    }
    return value;
}
