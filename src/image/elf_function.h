/* Finding what the compiler made of the function that a user names. */
#ifndef PMK_IMAGE_ELF_FUNCTION_H
#define PMK_IMAGE_ELF_FUNCTION_H

#include "image/elf.h"

enum {
    MOST_COPIES = 16
};

/* A function, and the copies that the compiler specialised from it. */
typedef struct elf_function {
    elf_symbol entries[MOST_COPIES];
    size_t count;
} elf_function;

/* `wanted` is a symbol, a C++ or Rust name with or without its scope and parameters, or an address,
 * for which `elf` may be null. Prints a note about anything that would make the result mislead. */
int elf_find_function(const elf_file *elf, const char *wanted, elf_function *found,
                      pmk_problem *problem);

#endif
