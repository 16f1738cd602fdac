#include "image/libdw.h"

#include <stddef.h>

#ifdef PMK_WITH_DW

#include <errno.h>

#include "os/library.h"
#include "util/util.h"

struct libdw_functions libdw;

#define BIND(name)                                                                                 \
    libdw.dwarf_##name = (__typeof__(libdw.dwarf_##name))load_function(files, "dwarf_" #name);     \
    if (libdw.dwarf_##name == NULL)                                                                \
        return false;

static bool bind_all(void)
{
    static const char *const files[] = {"libdw.so.1", NULL};
    LIBDW_FUNCTIONS(BIND)
    /* The dynamic linker allocates libdw's thread-local data at its first use, which is this. */
    (void)libdw.dwarf_errmsg(0);
    return true;
}

const char *libdw_load(void)
{
    static bool tried;
    static bool ready;
    ready = tried ? ready : bind_all();
    tried = true;
    return ready ? NULL : "install elfutils' libdw (the package libdw1 or elfutils-libs)";
}

Dwarf *libdw_begin(Elf *elf)
{
    errno = 0;
    Dwarf *dwarf = libdw.dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (dwarf == NULL && errno == ENOMEM)
        out_of_memory();
    /* Its own handler exits with status 1, which here means a broken limit. */
    if (dwarf != NULL)
        (void)libdw.dwarf_new_oom_handler(dwarf, (Dwarf_OOM)out_of_memory);
    return dwarf;
}

#else

const char *libdw_load(void)
{
    return "build pmukit with libdw and -DPMUKIT_DW=ON";
}

#endif
