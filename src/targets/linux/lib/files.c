#include "targets/linux/lib/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local unsigned shortages;

unsigned pmk_file_shortages(void)
{
    return shortages;
}

bool pmk_note_shortage_unless(bool worked)
{
    shortages += !worked && (errno == ENOMEM || errno == EMFILE || errno == ENFILE);
    return worked;
}

static const char *sysroot(void)
{
    const char *root = secure_getenv("PMUKIT_SYSROOT");
    return root != NULL ? root : "";
}

bool pmk_has_sysroot(void)
{
    return *sysroot() != '\0';
}

/* A path that is too long becomes empty, which names nothing. */
__attribute__((format(printf, 2, 0))) static void make_path(char path[PATH_MAX], const char *format,
                                                            va_list arguments)
{
    size_t used = (size_t)snprintf(path, PATH_MAX, "%s", sysroot());
    if (used >= PATH_MAX ||
        (size_t)vsnprintf(path + used, PATH_MAX - used, format, arguments) >= PATH_MAX - used)
        *path = '\0';
}

#define MAKE_PATH(path, format)                                                                    \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        make_path(path, format, arguments);                                                        \
        va_end(arguments);                                                                         \
    } while (0)

FILE *pmk_open_file(const char *format, ...)
{
    char path[PATH_MAX];
    MAKE_PATH(path, format);
    FILE *file = fopen(path, "re");
    return pmk_note_shortage_unless(file != NULL) ? file : NULL;
}

bool pmk_read_file(char *text, size_t size, const char *format, ...)
{
    char path[PATH_MAX];
    MAKE_PATH(path, format);
    *text = '\0';
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (!pmk_note_shortage_unless(file >= 0))
        return false;
    ssize_t length = read(file, text, size);
    int error = length < 0 ? errno : EFBIG;
    close(file);
    if (length < 0 || (size_t)length == size) {
        *text = '\0';
        errno = error;
        return false;
    }
    text[length - (length > 0 && text[length - 1] == '\n')] = '\0';
    return true;
}

bool pmk_stat_file(struct stat *found, const char *format, ...)
{
    char path[PATH_MAX];
    MAKE_PATH(path, format);
    return stat(path, found) == 0;
}

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **one, const struct dirent **other)
{
    return strcmp((*one)->d_name, (*other)->d_name);
}

bool pmk_folder_open(pmk_folder *folder, const char *format, ...)
{
    char path[PATH_MAX];
    MAKE_PATH(path, format);
    folder->entries = NULL;
    int count = scandir(path, &folder->entries, is_shown, by_name);
    folder->count = count > 0 ? (size_t)count : 0;
    return pmk_note_shortage_unless(count >= 0);
}

void pmk_folder_close(pmk_folder *folder)
{
    for (size_t index = 0; index < folder->count; index++)
        free(folder->entries[index]);
    free(folder->entries);
}

bool pmk_find_file(char found[PMK_FILE_NAME_SIZE], pmk_text name, const char *format, ...)
{
    char path[PATH_MAX];
    MAKE_PATH(path, format);
    DIR *folder = opendir(path);
    *found = '\0';
    if (!pmk_note_shortage_unless(folder != NULL))
        return false;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (!is_shown(entry) || !pmk_same_name(name, entry->d_name))
            continue;
        snprintf(found, PMK_FILE_NAME_SIZE, "%s", entry->d_name);
        if (memcmp(found, name.at, name.length) == 0)
            break;
    }
    closedir(folder);
    return *found != '\0';
}
