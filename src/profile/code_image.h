/* Whatever gives names to addresses: a firmware, a shared library, a kernel. */
#ifndef PMK_PROFILE_CODE_IMAGE_H
#define PMK_PROFILE_CODE_IMAGE_H

#include "image/symbolizer.h"
#include "profile/facts.h"

/* Its strings last until the image is next asked. */
typedef struct code_place {
    const char *function; /* null if no symbol covers the address */
    const char *home; /* what sets it apart from others of its name, such as its file; or null */
    const char *file; /* or null */
    unsigned line;
    bool is_part; /* which the compiler split off, and which the function itself goes on into */
} code_place;

enum {
    MOST_INLINED = 64
};

typedef struct code_image code_image;

struct code_image {
    const char *name; /* as rows show it; null where a profile has only this one */
    const char *path; /* of its file, or null */
    bool is_minor;    /* set before it is asked: so few samples fell in it that names will do */
    /* Gives the functions at an address, the innermost first: those that were inlined, and last the
     * one that holds them. Returns how many, which is 0 for an address outside the image. Whatever
     * keeps it from giving names or lines goes in a note. */
    size_t (*describe)(code_image *self, uint64_t address, code_place places[MOST_INLINED],
                       profile_facts *notes);
    void (*release)(code_image *self);
};

/* The image of an ELF file, which must outlast it. */
code_image *code_image_of_elf(const elf_file *elf, pmk_problem *problem);

/* For describe(). Gives one place with no function where the symbolizer has none. */
size_t describe_with(symbolizer *names, bool is_minor, uint64_t address,
                     code_place places[MOST_INLINED], profile_facts *notes);

#endif
