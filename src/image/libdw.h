/* elfutils' libdw, which is loaded only by the commands that may read debug information. */
#ifndef PMK_IMAGE_LIBDW_H
#define PMK_IMAGE_LIBDW_H

#include <stdbool.h>

/* Null if it is ready; otherwise the remedy, such as "install libdw". If memory runs out during the
 * first call, the dynamic linker may end the process without running its exit handlers. */
const char *libdw_load(void);

#ifdef PMK_WITH_DW

#include <dwarf.h>
#include <elfutils/libdw.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(each) \
    each(begin_elf) each(new_oom_handler) each(end) each(errmsg) each(get_units) each(child) \
    each(siblingof) each(tag) each(ranges) each(haspc) each(srclang) each(attr) \
    each(attr_integrate) each(formstring) each(formudata) each(getsrcfiles) each(filesrc) \
    each(getcfi) each(getcfi_elf) each(cfi_end) each(next_cfi) each(cfi_addrframe) \
    each(frame_info) each(frame_cfa) each(frame_register)
/* clang-format on */

/* libdw.dwarf_tag() is dwarf_tag(), and so on. */
#define LIBDW_MEMBER(name) __typeof__(dwarf_##name) *dwarf_##name;
extern struct libdw_functions {
    LIBDW_FUNCTIONS(LIBDW_MEMBER)
} libdw;

/* dwarf_begin_elf(), for a file that then runs out of memory as the rest of the command does. */
Dwarf *libdw_begin(Elf *elf);

#endif
#endif
