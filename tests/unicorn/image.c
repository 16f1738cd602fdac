#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "board.h"

static uint32_t find_symbol(Elf *elf, const char *wanted)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (gelf_getshdr(section, &header) == NULL || header.sh_type != SHT_SYMTAB)
            continue;
        for (int index = 0; gelf_getsym(elf_getdata(section, NULL), index, &symbol); index++) {
            /* A weak one is the start-up file's stand-in. */
            if (GELF_ST_BIND(symbol.st_info) == STB_GLOBAL &&
                strcmp(elf_strptr(elf, header.sh_link, symbol.st_name), wanted) == 0)
                return (uint32_t)symbol.st_value;
        }
    }
    return 0;
}

uint32_t load_image(const char *path, uint8_t *ram, size_t ram_size, uint32_t base,
                    uint32_t *handler)
{
    GElf_Ehdr header;
    GElf_Phdr segment;
    int file = open(path, O_RDONLY);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    if (gelf_getehdr(elf, &header) == NULL)
        stop_with("cannot read the ELF file", 0);
    for (int index = 0; gelf_getphdr(elf, index, &segment) != NULL; index++) {
        if (segment.p_type != PT_LOAD)
            continue;
        /* The file's own headers may be loaded too, just below the code. */
        uint64_t skipped = segment.p_paddr < base ? base - segment.p_paddr : 0;
        uint64_t at = segment.p_paddr + skipped - base;
        size_t size = segment.p_filesz - skipped;
        if (skipped > segment.p_filesz || at + size > ram_size ||
            pread(file, ram + at, size, (off_t)(segment.p_offset + skipped)) != (ssize_t)size)
            stop_with("a segment does not fit in RAM", segment.p_paddr);
    }
    *handler = find_symbol(elf, "irq_handler");
    elf_end(elf);
    close(file);
    return (uint32_t)header.e_entry;
}
