/* The code that a Linux machine runs, as images. A file's addresses are offsets into it. */
#ifndef PMK_TARGETS_LINUX_SAMPLING_IMAGES_H
#define PMK_TARGETS_LINUX_SAMPLING_IMAGES_H

#include "image/frame_table.h"
#include "profile/code_image.h"

code_image *image_of_kernel(void);

/* The kernel's library, as it is mapped in this process, and is `size` bytes long in another. */
code_image *image_of_vdso(uint64_t size);

/* The file that a process knows as `path`, which is read now from `readable`. With a null
 * `readable` it names nothing, and says that the file is gone. */
code_image *image_of_file(const char *path, const char *readable);

/* Code that has no file, such as what a program has generated. */
code_image *image_without_symbols(const char *name);

/* Of any of these images: the symbol at an address, or null; with a number that tells it from the
 * image's other symbols, or 0. And the rule for finding the caller, where the image has one. */
const char *image_symbol(code_image *image, uint64_t address, uint64_t *number);
bool image_frame_rule(code_image *image, uint64_t address, frame_rule *rule);

/* Whether it is in the stubs through which other files' functions are called, which have no names.
 */
bool image_has_stub_at(code_image *image, uint64_t address);

#endif
