/* What is at an address of an ELF file: the function, those inlined into it, the file and the line.
 *
 * Addresses are those of the file's symbols, with --elf-offset added and without the Thumb bit. To
 * name a return address, ask for the byte before it. All text lasts until symbolizer_close(). */
#ifndef PMK_IMAGE_SYMBOLIZER_H
#define PMK_IMAGE_SYMBOLIZER_H

#include "image/debug_info.h"
#include "image/functions.h"

typedef struct symbolizer symbolizer;

/* For firmware. The file must outlast the symbolizer. */
symbolizer *symbolizer_of(const elf_file *elf);

/* For a program or shared library of this machine, which may keep its symbols and debug information
 * in a separate file. `debug_folder` is null for /usr/lib/debug. */
symbolizer *symbolizer_open(const char *path, const char *debug_folder, pmk_problem *problem);

/* What messages call a file that was opened under another path, such as one in /proc. */
void symbolizer_rename(symbolizer *self, const char *path);

/* Takes null. */
void symbolizer_close(symbolizer *self);

bool symbolizer_has_debug_file(const symbolizer *self);

/* The file that holds the code, as for frame_table_open(). */
const elf_file *symbolizer_elf(const symbolizer *self);

/* The address of a byte of the file, such as one that a process has mapped. */
bool symbolizer_address_at_offset(const symbolizer *self, uint64_t file_offset, uint64_t *address);

/* These need only the symbols, and do not read the debug information. */
const function_table *symbolizer_functions(const symbolizer *self);
const char *symbolizer_name(symbolizer *self, const function_range *function);

/* Gives the innermost inlined function first, and last the function that holds the code. Returns
 * their number, which is 0 if no function is there. The array lasts until the next call. */
size_t symbolize(symbolizer *self, uint64_t address, const source_frame **frames);

/* A sentence on what the answers so far have lacked, and the remedy; or null. It tells of stripped
 * symbols, and of debug information that is absent or damaged. */
const char *symbolizer_shortfall(symbolizer *self);

#endif
