/* Likely mistakes in a register's value, above all a value that was meant for another unit. */
#ifndef PMK_REGISTERS_MISTAKES_H
#define PMK_REGISTERS_MISTAKES_H

#include "registers/explain.h"

/* Adds a sentence for each likely mistake in the value, given the maps of all the chip's units. The
 * caller frees them and the list. */
void find_mistakes(const register_map *maps, size_t map_count, const explanation *of,
                   string_list *warnings);

#endif
