#include "os/path.h"

#include <stdlib.h>
#include <sys/stat.h>

enum path_kind path_kind(const char *path)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return PATH_ABSENT;
    if (!S_ISREG(found.st_mode))
        return PATH_OTHER;
    return found.st_size == 0 ? PATH_EMPTY_FILE : PATH_FILE;
}

char *path_absolute(const char *path)
{
    return realpath(path, NULL);
}

char *path_of_this_program(void)
{
    return path_absolute("/proc/self/exe");
}
