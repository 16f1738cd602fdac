/* An ELF file's DWARF: lines and inlined functions. Each compilation unit is read when an address
 * first falls in it. Addresses here are those that the file was linked for. */
#ifndef PMK_IMAGE_DEBUG_INFO_H
#define PMK_IMAGE_DEBUG_INFO_H

#include "image/elf.h"

typedef struct source_frame {
    const char *function; /* demangled, and without a suffix such as ".constprop.0" */
    const char *file;     /* the whole path; null if it is not known */
    unsigned line;        /* 0 if not known. In an outer frame, that of the inlined call. */
    /* The name of the file that defines a static function, or GLOBAL_HOME; null if not known. */
    const char *home;
} source_frame;

#define GLOBAL_HOME "global"

enum {
    MOST_SOURCE_FRAMES = 256
};

typedef struct debug_info debug_info;

/* Gives null, and says why, if there is none that can be read. */
debug_info *debug_info_open(const elf_file *elf, pmk_problem *problem);
void debug_info_close(debug_info *self);

/* Fills in at least one frame, the innermost first, and returns their number. What is not known is
 * null, and functions are named as the file has them, mangled. */
size_t debug_info_frames(debug_info *self, uint64_t address, source_frame *frames);

/* Null unless damage was met so far. */
const pmk_problem *debug_info_damage(const debug_info *self);

#endif
