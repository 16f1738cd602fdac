#include "image/debug_file.h"

#include <stdlib.h>
#include <string.h>

#include "os/path.h"
#include "util/buffer.h"
#include "util/bytes.h"

enum {
    NOTE_HEADER_SIZE = 16 /* three words, and "GNU" */
};

typedef struct search {
    elf_bytes build_id;
    uint32_t checksum; /* tells the build if there is no id */
    elf_file *found;
    char *path;
} search;

static elf_bytes build_id_of(const elf_file *elf)
{
    elf_bytes note = elf_section(elf, ".note.gnu.build-id");
    if (note.size <= NOTE_HEADER_SIZE)
        return (elf_bytes){0};
    return (elf_bytes){note.at + NOTE_HEADER_SIZE, note.size - NOTE_HEADER_SIZE};
}

static uint32_t crc32_of(elf_bytes bytes)
{
    uint32_t crc = UINT32_MAX;
    for (size_t index = 0; index < bytes.size; index++) {
        crc ^= bytes.at[index];
        for (unsigned bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ ((crc & 1) != 0 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

static bool is_same_build(const search *self, const elf_file *candidate)
{
    elf_bytes id = build_id_of(candidate);
    if (self->build_id.size == 0)
        return crc32_of(candidate->contents) == self->checksum;
    return id.size == self->build_id.size && memcmp(id.at, self->build_id.at, id.size) == 0;
}

/* Takes `path` over. */
static void try_path(search *self, char *path)
{
    pmk_problem ignored;
    elf_file *candidate = self->found == NULL ? elf_map(path, &ignored) : NULL;
    if (candidate != NULL && candidate->symbol_count > 0 && !candidate->exports_only &&
        is_same_build(self, candidate)) {
        self->found = candidate;
        self->path = path;
    } else {
        elf_close(candidate);
        free(path);
    }
}

static void try_build_id(search *self, const char *debug_folder)
{
    buffer path = {0};
    buffer_print(&path, "%s/.build-id/", debug_folder);
    for (size_t index = 0; index < self->build_id.size; index++)
        buffer_print(&path, index == 0 ? "%02x/" : "%02x", self->build_id.at[index]);
    buffer_put(&path, ".debug");
    try_path(self, buffer_take(&path));
}

/* The section holds a file's name, padding, and the file's checksum. */
static void try_link(search *self, const elf_file *program, const char *debug_folder)
{
    elf_bytes link = elf_section(program, ".gnu_debuglink");
    if (link.size <= 4 || memchr(link.at, '\0', link.size - 4) == NULL)
        return;
    const char *name = (const char *)link.at;
    char *folder = path_absolute(program->path);
    if (folder == NULL)
        return;
    *strrchr(folder, '/') = '\0';
    self->checksum = (uint32_t)number_from_bytes(link.at + link.size - 4, 4, program->big_endian);
    try_path(self, format_string("%s/%s", folder, name));
    try_path(self, format_string("%s/.debug/%s", folder, name));
    try_path(self, format_string("%s%s/%s", debug_folder, folder, name));
    free(folder);
}

elf_file *debug_file_open(const elf_file *program, const char *debug_folder, char **path)
{
    search self = {.build_id = build_id_of(program)};
    if (self.build_id.size > 0)
        try_build_id(&self, debug_folder);
    try_link(&self, program, debug_folder);
    *path = self.path;
    return self.found;
}
