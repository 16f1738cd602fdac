#include "profile/pairs.h"

#include <stdlib.h>

/* Adds the events that the set has of more than one program. */
static void find_ambiguous_events(const profile_set *in, names_index *ambiguous)
{
    const profile **firsts = allocate(in->count, sizeof(profile *));
    names_index events = {0};
    for (const profile *each = in->items; each != PMK_END(in->items, in->count); each++) {
        const profile **first = &firsts[names_index_add(&events, facts_event(&each->facts))];
        if (*first == NULL)
            *first = each;
        else if (!same_text((*first)->facts.name, each->facts.name))
            names_index_add(ambiguous, facts_event(&each->facts));
    }
    names_index_free(&events);
    free(firsts);
}

/* Builds are often in different folders, so a program's name matters only among several. */
static size_t pair_number(names_index *keys, const names_index *ambiguous, const profile_facts *of)
{
    bool by_name = names_index_find(ambiguous, facts_event(of)) < ambiguous->count;
    char *key = format_string("%s\n%s", facts_event(of), by_name && of->name ? of->name : "");
    size_t number = names_index_add(keys, key);
    free(key);
    return number;
}

static void add_run(run_list *to, const profile *run, comparison *warned)
{
    if (to->count > 0 && !profiles_are_alike(to->items[0], run)) {
        comparison_warn(warned,
                        copy_string("a file holds profiles of several builds; using the later"));
        to->count = 0;
    }
    to->items = room_for_next(to->items, to->count, sizeof(profile *));
    to->items[to->count++] = run;
}

size_t pairs_of(const profile_set *older, const profile_set *newer, comparison *warned,
                run_pair **pairs)
{
    const profile_set *sets[SIDES] = {older, newer};
    run_pair *made = *pairs = allocate(older->count + newer->count, sizeof *made);
    names_index ambiguous = {0};
    names_index keys = {0};
    find_ambiguous_events(older, &ambiguous);
    find_ambiguous_events(newer, &ambiguous);
    for (size_t which = SIDES; which-- > 0;) {
        for (size_t index = 0; index < sets[which]->count; index++) {
            const profile *run = &sets[which]->items[index];
            add_run(&made[pair_number(&keys, &ambiguous, &run->facts)].sides[which], run, warned);
        }
    }
    size_t length = keys.count;
    if (length == 2 && made[0].sides[OLD].count == 0 && made[1].sides[NEW].count == 0)
        comparison_warn(warned,
                        format_string("the old profile is of %s and the new one of %s, so nothing "
                                      "compares: take both in the same way",
                                      facts_event(&older->items->facts),
                                      facts_event(&newer->items->facts)));
    names_index_free(&ambiguous);
    names_index_free(&keys);
    return length;
}

void pairs_free(run_pair *pairs, size_t length)
{
    for (size_t index = 0; index < length; index++) {
        free(pairs[index].sides[OLD].items);
        free(pairs[index].sides[NEW].items);
    }
    free(pairs);
}

static bool has_lines(const profile *of)
{
    for (size_t index = 0; index < of->place_keys.count; index++) {
        if (of->places[index].file != 0)
            return true;
    }
    return false;
}

shared_facts shared_facts_of(const run_list *sides, size_t side_count)
{
    shared_facts all = {true, true, true, true, true, .exit = {0}};
    const profile *previous = NULL;
    for (size_t which = 0; which < side_count; which++) {
        for (size_t index = 0; index < sides[which].count; index++) {
            const profile *run = sides[which].items[index];
            const profile_facts *facts = &run->facts;
            bool counts_events = facts->weighted || facts->exact;
            all.whole &= facts->whole && counts_events;
            all.timed &= facts->weighted && facts->elapsed_ns != 0 && !facts->emulated;
            all.exact &= facts->exact;
            all.has_stacks &= facts->has_stacks;
            all.lines_alike &= previous == NULL || has_lines(previous) == has_lines(run);
            exit_status_merge(&all.exit, facts->exit);
            previous = run;
        }
    }
    return all;
}
