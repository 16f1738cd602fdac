/* Names for code that has only symbols to offer: the kernel, and its library in every process. A
 * pmukit without libelf, such as the static one, names the functions of programs this way too. */
#ifndef PMK_TARGETS_LINUX_SAMPLING_SYMBOL_LIST_H
#define PMK_TARGETS_LINUX_SAMPLING_SYMBOL_LIST_H

#include "util/buffer.h"

/* Zeroed, it is empty. */
typedef struct symbol_list {
    struct listed_symbol *items;
    size_t count;
    bool sorted;
    buffer names;
} symbol_list;

/* With a size of 0 it reaches to the next symbol. A null name only ends the one before it. */
void symbol_list_add(symbol_list *to, uint64_t start, uint64_t size, const char *name);

/* Adds the functions of an ELF file of this machine's kind, at their offsets in the file. */
void symbol_list_add_elf(symbol_list *to, const uint8_t *bytes, size_t size);

/* Null if there is none. The name lasts until the next addition. */
const char *symbol_list_find(symbol_list *in, uint64_t address);
void symbol_list_free(symbol_list *gone);

#endif
