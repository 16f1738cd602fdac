#include "targets/linux/sampling/symbol_list.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_FUNCTION = 1 << 20 /* for a symbol of unknown size */
};
#define NO_NAME SIZE_MAX

typedef struct listed_symbol {
    uint64_t start, size;
    size_t name; /* its place in `names` */
    size_t underscores;
} listed_symbol;

void symbol_list_add(symbol_list *to, uint64_t start, uint64_t size, const char *name)
{
    to->items = room_for_next(to->items, to->count, sizeof *to->items);
    listed_symbol *added = &to->items[to->count++];
    *added = (listed_symbol){start, size != 0 ? size : LONGEST_FUNCTION, NO_NAME, SIZE_MAX};
    to->sorted = to->count == 1 || (to->sorted && added[-1].start <= start);
    if (name == NULL)
        return;
    added->name = to->names.length;
    added->underscores = strspn(name, "_");
    buffer_add(&to->names, name, strlen(name) + 1);
}

static int by_start(const void *left, const void *right)
{
    const listed_symbol *one = left;
    const listed_symbol *other = right;
    if (one->start != other->start)
        return one->start < other->start ? -1 : 1;
    return (one->name > other->name) - (one->name < other->name);
}

const char *symbol_list_find(symbol_list *in, uint64_t address)
{
    size_t after = 0;
    if (!in->sorted && in->count > 0)
        qsort(in->items, in->count, sizeof *in->items, by_start);
    in->sorted = true;
    for (size_t end = in->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (in->items[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    if (after == 0)
        return NULL;
    /* Of several names for one address, the one that a programmer would use. */
    const listed_symbol *best = &in->items[--after];
    while (after > 0 && in->items[--after].start == best->start) {
        if (in->items[after].underscores <= best->underscores)
            best = &in->items[after];
    }
    return best->name != NO_NAME && address - best->start < best->size ? in->names.text + best->name
                                                                       : NULL;
}

void symbol_list_free(symbol_list *gone)
{
    free(gone->items);
    buffer_free(&gone->names);
    *gone = (symbol_list){0};
}

typedef struct file_bytes {
    const uint8_t *bytes;
    size_t size;
    ElfW(Ehdr) header;
} file_bytes;

/* Copies one entry of a table, if the file has it. */
static bool read_entry(const file_bytes *file, uint64_t table, uint64_t index, void *into,
                       size_t size)
{
    if (table > file->size || index >= (file->size - table) / size)
        return false;
    memcpy(into, file->bytes + table + index * size, size);
    return true;
}

static bool read_section(const file_bytes *file, uint64_t index, ElfW(Shdr) * into)
{
    return index < file->header.e_shnum &&
           read_entry(file, file->header.e_shoff, index, into, sizeof *into);
}

static void add_table(symbol_list *to, const file_bytes *file, const ElfW(Shdr) * table)
{
    ElfW(Shdr) names;
    ElfW(Shdr) home;
    ElfW(Sym) symbol;
    if (!read_section(file, table->sh_link, &names) || names.sh_offset > file->size ||
        names.sh_size == 0 || names.sh_size > file->size - names.sh_offset ||
        file->bytes[names.sh_offset + names.sh_size - 1] != '\0')
        return;
    for (size_t index = 1; index < table->sh_size / sizeof symbol &&
                           read_entry(file, table->sh_offset, index, &symbol, sizeof symbol);
         index++) {
        unsigned type = ELF64_ST_TYPE(symbol.st_info);
        uint64_t thumb = file->header.e_machine == EM_ARM ? symbol.st_value & 1 : 0;
        if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_size != 0 &&
            symbol.st_name < names.sh_size && read_section(file, symbol.st_shndx, &home) &&
            (home.sh_flags & SHF_EXECINSTR) != 0)
            symbol_list_add(to, symbol.st_value - thumb - home.sh_addr + home.sh_offset,
                            symbol.st_size,
                            (const char *)file->bytes + names.sh_offset + symbol.st_name);
    }
}

void symbol_list_add_elf(symbol_list *to, const uint8_t *bytes, size_t size)
{
    file_bytes file = {.bytes = bytes, .size = size};
    ElfW(Shdr) section;
    if (!read_entry(&file, 0, 0, &file.header, sizeof file.header) ||
        memcmp(file.header.e_ident, ELFMAG, SELFMAG) != 0 ||
        file.header.e_ehsize != sizeof file.header)
        return;
    for (size_t index = 0; read_section(&file, index, &section); index++) {
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
            add_table(to, &file, &section);
    }
}
