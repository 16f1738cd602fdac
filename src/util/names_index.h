/* Numbers distinct keys in the order in which they first appear. Zeroed, it is empty. */
#ifndef PMK_UTIL_NAMES_INDEX_H
#define PMK_UTIL_NAMES_INDEX_H

#include "util/util.h"

typedef struct names_index {
    char **keys;
    size_t count;
    size_t *slots; /* a hash table of key numbers plus one */
    size_t slot_count;
} names_index;

/* The key's number, which is `count` if it is not there. */
size_t names_index_find(const names_index *in, const char *key);

/* The same, but a new key is added. */
size_t names_index_add(names_index *to, const char *key);
void names_index_free(names_index *gone);

#endif
