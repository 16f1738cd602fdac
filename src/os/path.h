/* Questions about names in the file system. Links are followed. */
#ifndef PMK_OS_PATH_H
#define PMK_OS_PATH_H

#include "util/util.h"

enum path_kind {
    PATH_ABSENT,
    PATH_EMPTY_FILE,
    PATH_FILE,
    PATH_OTHER /* such as a folder or a device */
};

enum path_kind path_kind(const char *path);
bool path_is_folder(const char *path);

/* Appends the paths of a folder's entries whose names end so, in order and without the hidden ones.
 * Returns 0, or -1 with errno set. */
int folder_list(const char *folder, const char *ending, string_list *paths);
void folder_list_free(string_list *paths);

/* These give an absolute path for the caller to free, or null if the system does not tell. */
char *path_absolute(const char *path);
char *path_of_this_program(void);

#endif
