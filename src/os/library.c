#include "os/library.h"

#include <dlfcn.h>
#include <string.h>

library_function load_function(const char *const *libraries, const char *name)
{
    library_function found = NULL;
#ifdef PMK_STATIC_COMMAND
    (void)libraries, (void)name;
#else
    for (; found == NULL && *libraries != NULL; libraries++) {
        void *library = dlopen(*libraries, RTLD_LAZY);
        void *address = library != NULL ? dlsym(library, name) : NULL;
        memcpy(&found, &address, sizeof found);
    }
#endif
    return found;
}
