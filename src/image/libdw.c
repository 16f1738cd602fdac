#include "image/libdw.h"

#include <stddef.h>

#ifdef PMK_WITH_DW

#include "os/library.h"

struct libdw_functions libdw;

#define BIND(name)                                                                                 \
    libdw.dwarf_##name = (__typeof__(libdw.dwarf_##name))load_function(files, "dwarf_" #name);     \
    if (libdw.dwarf_##name == NULL)                                                                \
        return false;

static bool bind_all(void)
{
    static const char *const files[] = {"libdw.so.1", NULL};
    LIBDW_FUNCTIONS(BIND)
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

#else

const char *libdw_load(void)
{
    return "build pmukit with libdw and -DPMUKIT_DW=ON";
}

#endif
