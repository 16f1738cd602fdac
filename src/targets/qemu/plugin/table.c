#include "targets/qemu/plugin/table.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct table_entry {
    table_key key;
    void *object;
} table_entry;

void *zeroed(size_t size)
{
    void *memory = calloc(1, size);
    if (memory == NULL) {
        fputs("pmukit: the QEMU plugin is out of memory\n", stderr);
        abort();
    }
    return memory;
}

static table_entry *entry_for(const table *in, table_key key)
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = ((key.first * golden + key.second) * golden + key.third) * golden;
    for (size_t at = (size_t)(hash >> 32);; at++) {
        table_entry *entry = &in->entries[at & (in->room - 1)];
        if (entry->object == NULL ||
            (entry->key.first == key.first && entry->key.second == key.second &&
             entry->key.third == key.third))
            return entry;
    }
}

void *table_find(const table *in, table_key key)
{
    return in->room != 0 ? entry_for(in, key)->object : NULL;
}

static void grow(table *old)
{
    table grown = {.count = old->count, .room = old->room != 0 ? 2 * old->room : 256};
    grown.entries = zeroed(grown.room * sizeof *grown.entries);
    for (size_t index = 0; index < old->room; index++) {
        if (old->entries[index].object != NULL)
            *entry_for(&grown, old->entries[index].key) = old->entries[index];
    }
    free(old->entries);
    *old = grown;
}

void *table_add(table *to, table_key key, size_t size)
{
    void *object = zeroed(size);
    if (to->count >= to->room / 2)
        grow(to);
    *entry_for(to, key) = (table_entry){key, object};
    to->count++;
    return object;
}
