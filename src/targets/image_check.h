/* Whether a target runs the firmware that an ELF file describes. */
#ifndef PMK_TARGETS_IMAGE_CHECK_H
#define PMK_TARGETS_IMAGE_CHECK_H

#include "image/elf.h"
#include "targets/target.h"

/* Compare the file with the memory of an entered target, and fail with PMK_BAD_INPUT where they
 * differ: one stretch of code, or the starts of a few functions from all over the image. */
int elf_check_code(const elf_file *elf, target *on, uint64_t address, uint64_t size,
                   pmk_problem *problem);
int elf_check_target(const elf_file *elf, target *on, pmk_problem *problem);

/* The last, for a target with run control. While the core is outside the image, a bootloader may
 * have yet to copy it, so the core is let run for 5 s or --timeout. It is left halted. If it
 * runs the image from another address, the problem gives the offset. */
int elf_await_target(const elf_file *elf, target *on, pmk_problem *problem);

#endif
