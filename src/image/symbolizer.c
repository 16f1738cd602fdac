#include "image/symbolizer.h"

#include <stdlib.h>
#include <string.h>

#include "image/debug_file.h"
#include "image/demangle.h"
#include "image/ranges.h"
#include "util/names_index.h"

struct symbolizer {
    const elf_file *elf;
    const elf_file *described; /* has the symbols and debug information: `elf` or `debug_file` */
    elf_file *opened, *debug_file;
    char *path, *debug_path;
    function_table functions;
    names_index symbols; /* those that were demangled */
    char **names;        /* by the same numbers */
    bool is_go, has_read_debug_info;
    debug_info *debug;
    pmk_problem no_debug_info, stripped;
    source_frame frames[MOST_SOURCE_FRAMES];
};

static symbolizer *create(const elf_file *elf, const elf_file *described)
{
    symbolizer *self = allocate(1, sizeof *self);
    self->elf = elf;
    self->described = described;
    self->is_go = elf_has_section(elf, ".go.buildinfo");
    self->functions = function_table_of(described);
    return self;
}

symbolizer *symbolizer_of(const elf_file *elf)
{
    return create(elf, elf);
}

symbolizer *symbolizer_open(const char *path, const char *debug_folder, pmk_problem *problem)
{
    char *kept_path = copy_string(path);
    char *debug_path = NULL;
    elf_file *debug_file = NULL;
    elf_file *elf = elf_map(kept_path, problem);
    if (elf == NULL) {
        free(kept_path);
        return NULL;
    }
    if (!elf_has_section(elf, ".debug_info"))
        debug_file = debug_file_open(elf, debug_folder != NULL ? debug_folder : "/usr/lib/debug",
                                     &debug_path);
    symbolizer *self = create(elf, debug_file != NULL ? debug_file : elf);
    self->opened = elf;
    self->path = kept_path;
    self->debug_file = debug_file;
    self->debug_path = debug_path;
    return self;
}

void symbolizer_rename(symbolizer *self, const char *path)
{
    free(self->path);
    self->opened->path = self->path = copy_string(path);
}

void symbolizer_close(symbolizer *self)
{
    if (self == NULL)
        return;
    debug_info_close(self->debug);
    for (size_t index = 0; index < self->symbols.count; index++)
        free(self->names[index]);
    free(self->names);
    names_index_free(&self->symbols);
    free(self->functions.items);
    elf_close(self->debug_file);
    elf_close(self->opened);
    free(self->debug_path);
    free(self->path);
    free(self);
}

bool symbolizer_has_debug_file(const symbolizer *self)
{
    return self->debug_file != NULL;
}

const elf_file *symbolizer_elf(const symbolizer *self)
{
    return self->elf;
}

bool symbolizer_address_at_offset(const symbolizer *self, uint64_t file_offset, uint64_t *address)
{
    const elf_file *elf = self->elf;
    for (size_t index = 0; index < elf->segment_count; index++) {
        const elf_segment *segment = &elf->segments[index];
        uint64_t into = file_offset - (uint64_t)(segment->bytes - elf->contents.at);
        if (into < segment->size) {
            *address = segment->address + into;
            return true;
        }
    }
    return false;
}

const function_table *symbolizer_functions(const symbolizer *self)
{
    return &self->functions;
}

static char *name_of(const symbolizer *self, const char *symbol)
{
    /* Go's "main.cold" is a function of the package main, and no part of C's main(). */
    if (is_mangled(symbol) || !self->is_go)
        return source_name(symbol);
    /* Only the symbols, and not the debug information, mark Go's older calling convention. */
    const char *last = strrchr(symbol, '.');
    bool is_marked = last != NULL && strcmp(last, ".abi0") == 0;
    return copy_text(symbol, is_marked ? (size_t)(last - symbol) : strlen(symbol));
}

static const char *demangled(symbolizer *self, const char *symbol)
{
    size_t known = self->symbols.count;
    size_t number = names_index_add(&self->symbols, symbol);
    if (number == known) {
        self->names = room_for_next(self->names, known, sizeof *self->names);
        self->names[number] = name_of(self, symbol);
    }
    return self->names[number];
}

const char *symbolizer_name(symbolizer *self, const function_range *function)
{
    return demangled(self, function->symbol->name);
}

size_t symbolize(symbolizer *self, uint64_t address, const source_frame **frames)
{
    const function_range *function = function_at(&self->functions, address);
    size_t count = 1;
    uint64_t linked;
    if (!self->has_read_debug_info)
        self->debug = debug_info_open(self->described, &self->no_debug_info);
    self->has_read_debug_info = true;
    self->frames[0] = (source_frame){0};
    if (self->debug != NULL && elf_linked_address(self->elf, address, &linked))
        count = debug_info_frames(self->debug, linked, self->frames);
    if (function != NULL)
        self->frames[count - 1].function = function->symbol->name;
    if (self->frames[count - 1].function == NULL)
        count = 0;
    for (size_t index = 0; index < count; index++) {
        const char *symbol = self->frames[index].function;
        self->frames[index].function =
            symbol != NULL && symbol[0] != '\0' ? demangled(self, symbol) : "[unnamed]";
    }
    *frames = self->frames;
    return count;
}

const char *symbolizer_shortfall(symbolizer *self)
{
    if (self->described->exports_only) {
        pmk_describe(&self->stripped, PMK_BAD_INPUT,
                     "%s is stripped, so only the functions that it exports have names: install "
                     "its debug package, or run the file from before strip",
                     self->elf->path);
        return self->stripped.text;
    }
    if (elf_need_symbols(self->described, &self->stripped) != 0)
        return self->stripped.text;
    if (self->debug == NULL)
        return self->has_read_debug_info ? self->no_debug_info.text : NULL;
    const pmk_problem *damage = debug_info_damage(self->debug);
    return damage != NULL ? damage->text : NULL;
}
