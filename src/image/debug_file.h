/* The separate file in which a Linux distribution or objcopy keeps a program's debug information.
 */
#ifndef PMK_IMAGE_DEBUG_FILE_H
#define PMK_IMAGE_DEBUG_FILE_H

#include "image/elf.h"

/* Looks by build id and then by .gnu_debuglink, on this machine only, for a file of the same build.
 * Gives null if there is none. The caller frees *path after closing the file. */
elf_file *debug_file_open(const elf_file *program, const char *debug_folder, char **path);

#endif
