/* Shared libraries that are loaded only when needed, so that they do not slow down every start. */
#ifndef PMK_OS_LIBRARY_H
#define PMK_OS_LIBRARY_H

/* Cast it to the function's own type. */
typedef void (*library_function)(void);

/* The function from the first of the libraries that has it, or null. The list ends with null. */
library_function load_function(const char *const *libraries, const char *name);

#endif
