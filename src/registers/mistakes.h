/* Likely mistakes in a register's value, above all a value that was meant for another unit. */
#ifndef PMK_REGISTERS_MISTAKES_H
#define PMK_REGISTERS_MISTAKES_H

#include "registers/explain.h"
#include "registers/offline.h"

/* Adds a sentence for each likely mistake in the value. The caller frees them and the list. */
void find_mistakes(const offline_chip *chip, const explanation *of, string_list *warnings);

#endif
