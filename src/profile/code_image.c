#include "profile/code_image.h"

#include <stdlib.h>

#include "image/demangle.h"

typedef struct elf_image {
    code_image base;
    const elf_file *elf;
    char *name;
} elf_image;

static size_t describe(code_image *base, uint64_t address, code_place places[MOST_INLINED],
                       profile_facts *notes)
{
    elf_image *self = (elf_image *)base;
    const elf_file *elf = self->elf;
    (void)notes;
    places[0] = (code_place){0};
    for (size_t index = 0; index < elf->symbol_count; index++) {
        const elf_symbol *symbol = &elf->symbols[index];
        if (symbol->is_code && address - symbol->address < symbol->size) {
            free(self->name);
            places[0].function = self->name = source_name(symbol->name);
            return 1;
        }
    }
    return elf_segment_at(elf, address, 1) != NULL;
}

static void release(code_image *base)
{
    free(((elf_image *)base)->name);
    free(base);
}

code_image *code_image_of_elf(const elf_file *elf, pmk_problem *problem)
{
    if (elf_need_symbols(elf, problem) != 0)
        return NULL;
    elf_image *self = allocate(1, sizeof *self);
    self->base = (code_image){.path = elf->path, .describe = describe, .release = release};
    self->elf = elf;
    return &self->base;
}
