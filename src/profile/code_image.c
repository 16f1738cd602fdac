#include "profile/code_image.h"

#include <stdlib.h>
#include <string.h>

#include "image/demangle.h"

/* For want of debug information. A compiler's copy, such as "fir.part.0", is local whatever its
 * original is, so it has none. */
static const char *home_of(const function_range *function)
{
    if (function == NULL || *symbol_suffix(function->symbol->name) == '.')
        return NULL;
    return function->symbol->file != NULL ? function->symbol->file : GLOBAL_HOME;
}

static bool is_part(const function_range *function)
{
    const char *suffix = function != NULL ? symbol_suffix(function->symbol->name) : "";
    return strstr(suffix, ".part.") != NULL || strstr(suffix, ".cold") != NULL;
}

size_t describe_with(symbolizer *names, bool is_minor, uint64_t address,
                     code_place places[MOST_INLINED], profile_facts *notes)
{
    const function_range *holder = function_at(symbolizer_functions(names), address);
    const source_frame *frames;
    size_t depth = 0;
    places[0] = (code_place){0};
    /* Every stack passes through the C library, whose debug file takes long to unpack. */
    if (!is_minor || !symbolizer_has_debug_file(names))
        depth = symbolize(names, address, &frames);
    else if (holder != NULL)
        places[0].function = symbolizer_name(names, holder);
    /* Rust's paths tell its functions apart, and one may be external in only some crates. */
    bool in_rust = holder != NULL && is_rust(holder->symbol->name);
    size_t skipped = depth > MOST_INLINED ? depth - MOST_INLINED : 0;
    for (size_t index = skipped; index < depth; index++)
        places[index - skipped] = (code_place){.function = frames[index].function,
                                               .home = in_rust ? NULL : frames[index].home,
                                               .file = frames[index].file,
                                               .line = frames[index].line};
    depth = depth > 0 ? depth - skipped : 1;
    if (places[depth - 1].home == NULL)
        places[depth - 1].home = home_of(holder);
    places[depth - 1].is_part = is_part(holder);
    const char *shortfall = is_minor ? NULL : symbolizer_shortfall(names);
    if (shortfall != NULL)
        facts_note(notes, "%s", shortfall);
    return depth;
}

typedef struct firmware_image {
    code_image base;
    const elf_file *elf;
    symbolizer *names;
} firmware_image;

static size_t describe(code_image *base, uint64_t address, code_place places[MOST_INLINED],
                       profile_facts *notes)
{
    const firmware_image *self = (firmware_image *)base;
    size_t depth = describe_with(self->names, false, address, places, notes);
    return places[0].function != NULL || elf_segment_at(self->elf, address, 1) != NULL ? depth : 0;
}

static void release(code_image *base)
{
    symbolizer_close(((firmware_image *)base)->names);
    free(base);
}

code_image *code_image_of_elf(const elf_file *elf, pmk_problem *problem)
{
    if (elf_need_symbols(elf, problem) != 0)
        return NULL;
    firmware_image *self = allocate(1, sizeof *self);
    self->base = (code_image){.path = elf->path, .describe = describe, .release = release};
    self->elf = elf;
    self->names = symbolizer_of(elf);
    return &self->base;
}
