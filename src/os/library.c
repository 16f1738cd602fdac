#include "os/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "util/util.h"

library_function load_function(const char *const *libraries, const char *name)
{
    library_function found = NULL;
#ifdef PMK_STATIC_COMMAND
    (void)libraries, (void)name;
#else
    for (; found == NULL && *libraries != NULL; libraries++) {
        errno = 0;
        void *library = dlopen(*libraries, RTLD_LAZY);
        /* Or the user would be told to install what is there. */
        if (library == NULL && errno == ENOMEM)
            out_of_memory();
        void *address = library != NULL ? dlsym(library, name) : NULL;
        memcpy(&found, &address, sizeof found);
    }
#endif
    return found;
}
