/* Chips: named lists of units.
 *
 * A chip's codes (pmk_chip_*) refer to no string and its names (pmk_names_*) to all of its file's,
 * so the linker drops the strings from an image that opens events by constants. */
#ifndef PMK_CATALOGUE_CHIP_H
#define PMK_CATALOGUE_CHIP_H

#include "core/names.h"

enum {
    PMK_CHIP_UNITS = 3
};

/* Unused rows are zero. A memory-mapped unit with base 0 needs its address from the user. */
typedef struct pmk_chip {
    struct {
        const pmk_unit_type *type;
        uint32_t base;
    } units[PMK_CHIP_UNITS];
} pmk_chip;

typedef struct pmk_chip_names {
    const pmk_chip *chip;
    const char *name;
    struct {
        const char *name;
        const pmk_kind *kind;
    } units[PMK_CHIP_UNITS];
    PMK_HELP_FIELD
} pmk_chip_names;

#define CHIP(id)                                                                                   \
    extern const pmk_chip pmk_chip_##id;                                                           \
    extern const pmk_chip_names pmk_names_##id;
#include "catalogue/chips.def"
#undef CHIP

#if PMK_HOSTED
/* Every chip, and every kind that can be added by address; each ends with null. */
extern const pmk_chip_names *const pmk_chips[];
extern const pmk_kind *(*const pmk_mapped_kinds[])(void);
#endif

#endif
