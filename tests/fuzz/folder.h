/* For fuzzers whose subject opens files by name. */
#ifndef PMK_TESTS_FUZZ_FOLDER_H
#define PMK_TESTS_FUZZ_FOLDER_H

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "util/util.h"

static char own_folder[] = "/tmp/pmukit-fuzz-XXXXXX";

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *place)
{
    (void)about, (void)type, (void)place;
    return remove(path);
}

static void remove_own_folder(void)
{
    (void)nftw(own_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* Writes the input to a file in a folder that stands for the machine's root, and returns its path.
 * Every call must give the same name. */
static const char *write_input(const char *name, const uint8_t *data, size_t size)
{
    static char *path;
    if (path == NULL) {
        if (mkdtemp(own_folder) == NULL || atexit(remove_own_folder) != 0 ||
            setenv("PMUKIT_SYSROOT", own_folder, 1) != 0)
            abort();
        path = format_string("%s/%s", own_folder, name);
        for (char *at = path + sizeof own_folder; *at != '\0'; at++) {
            char *parent = *at == '/' ? copy_text(path, (size_t)(at - path)) : NULL;
            if (parent != NULL && mkdir(parent, 0700) != 0)
                abort();
            free(parent);
        }
    }
    /* Some file systems write a truncated file to disk at once. */
    (void)remove(path);
    FILE *file = fopen(path, "we");
    if (file == NULL || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    return path;
}

#endif
