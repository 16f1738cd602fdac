#include "util/names_index.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static size_t *slot_of(const names_index *in, const char *key)
{
    assert(in->count < in->slot_count);           /* so that the search ends */
    uint64_t hash = UINT64_C(0xCBF29CE484222325); /* FNV-1a */
    for (const char *at = key; *at != '\0'; at++)
        hash = (hash ^ (unsigned char)*at) * UINT64_C(0x100000001B3);
    for (size_t at = (size_t)(hash ^ hash >> 32);; at++) {
        size_t *slot = &in->slots[at & (in->slot_count - 1)];
        if (*slot == 0 || strcmp(in->keys[*slot - 1], key) == 0)
            return slot;
    }
}

size_t names_index_find(const names_index *in, const char *key)
{
    size_t found = in->count > 0 ? *slot_of(in, key) : 0;
    return found > 0 ? found - 1 : in->count;
}

size_t names_index_add(names_index *to, const char *key)
{
    if (to->count >= to->slot_count / 2) {
        free(to->slots);
        to->slot_count = to->count > 0 ? to->count * 4 : 16;
        to->slots = allocate(to->slot_count, sizeof *to->slots);
        to->keys = reallocate(to->keys, to->slot_count / 2, sizeof *to->keys);
        for (size_t index = 0; index < to->count; index++)
            *slot_of(to, to->keys[index]) = index + 1;
    }
    size_t *slot = slot_of(to, key);
    if (*slot == 0) {
        to->keys[to->count] = copy_string(key);
        *slot = ++to->count;
    }
    return *slot - 1;
}

void names_index_free(names_index *gone)
{
    for (size_t index = 0; index < gone->count; index++)
        free(gone->keys[index]);
    free(gone->keys);
    free(gone->slots);
    *gone = (names_index){0};
}
