/* A hash table from three words to an object. Nothing in the plugin is freed before QEMU ends. */
#ifndef PMK_PLUGIN_TABLE_H
#define PMK_PLUGIN_TABLE_H

#include <stddef.h>
#include <stdint.h>

typedef struct table_key {
    uint64_t first, second, third;
} table_key;

/* Zeroed, it is empty. */
typedef struct table {
    struct table_entry *entries;
    size_t count, room;
} table;

/* Zeroed memory. If there is none, QEMU is ended, as it would end itself. */
void *zeroed(size_t size) __attribute__((returns_nonnull));

/* Null if the key is absent. */
void *table_find(const table *in, table_key key);

/* Gives a key that is absent a zeroed object of that size, which never moves. */
void *table_add(table *to, table_key key, size_t size) __attribute__((returns_nonnull));

#endif
