/* Mapping a file or a device into memory. */
#ifndef PMK_OS_MAPPING_H
#define PMK_OS_MAPPING_H

#include "os/file.h"

uint64_t page_size(void);

/* Maps for reading and writing, from an offset that is a multiple of the page size. Returns null,
 * with errno set, on failure. */
void *map_file(const open_file *file, uint64_t offset, size_t size);
void unmap_file(void *pages, size_t size);

/* Calls `access`, and returns false if that touched a mapped address where nothing answers, such
 * as a device without power or a file that has shrunk. */
bool survive_bus_error(void (*access)(void *user), void *user);

#endif
