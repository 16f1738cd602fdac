/* Questions about names in the file system. Links are followed. */
#ifndef PMK_OS_PATH_H
#define PMK_OS_PATH_H

enum path_kind {
    PATH_ABSENT,
    PATH_EMPTY_FILE,
    PATH_FILE,
    PATH_OTHER /* such as a folder or a device */
};

enum path_kind path_kind(const char *path);

/* These give an absolute path for the caller to free, or null if the system does not tell. */
char *path_absolute(const char *path);
char *path_of_this_program(void);

#endif
