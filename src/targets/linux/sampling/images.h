/* The code that a Linux machine runs, as images. A file's addresses are offsets into it. */
#ifndef PMK_TARGETS_LINUX_SAMPLING_IMAGES_H
#define PMK_TARGETS_LINUX_SAMPLING_IMAGES_H

#include "profile/code_image.h"

code_image *image_of_kernel(void);

/* The kernel's library, as it is mapped in this process, and is `size` bytes long in another. */
code_image *image_of_vdso(uint64_t size);

/* The file that a process knows as `path`, which is read now from `readable`. With a null
 * `readable` it names nothing, and says that the file is gone. */
code_image *image_of_file(const char *path, const char *readable);

/* Code that has no file, such as what a program has generated. */
code_image *image_without_symbols(const char *name);

#endif
