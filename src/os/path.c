#include "os/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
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

bool path_is_folder(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

int folder_list(const char *folder, const char *ending, string_list *paths)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0 && errno == ENOMEM)
        out_of_memory();
    if (count < 0)
        return -1;
    paths->items = reallocate(paths->items, paths->count + (size_t)count + 1, sizeof *paths->items);
    for (int index = 0; index < count; index++) {
        const char *name = entries[index]->d_name;
        if (*name != '.' && strlen(name) > strlen(ending) &&
            strcasecmp(name + strlen(name) - strlen(ending), ending) == 0)
            paths->items[paths->count++] = format_string("%s/%s", folder, name);
        free(entries[index]);
    }
    free(entries);
    return 0;
}

void folder_list_free(string_list *paths)
{
    for (size_t index = 0; index < paths->count; index++)
        free((char *)paths->items[index]);
    free(paths->items);
}

char *path_absolute(const char *path)
{
    char *found = realpath(path, NULL);
    if (found == NULL && errno == ENOMEM)
        out_of_memory();
    return found;
}

char *path_of_this_program(void)
{
    return path_absolute("/proc/self/exe");
}
