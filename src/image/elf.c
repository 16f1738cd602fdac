/* Reading an ELF file with libelf. */
#include "image/elf.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

static int by_address(const void *left, const void *right)
{
    const elf_symbol *one = left;
    const elf_symbol *other = right;
    if (one->address != other->address)
        return one->address < other->address ? -1 : 1;
    return strcmp(one->name, other->name);
}

#ifdef PMK_WITH_ELF

#include <errno.h>
#include <gelf.h>

#include "os/destination.h"
#include "os/file.h"

enum {
    LARGEST_ELF_FILE = 1 << 30 /* it is read whole */
};

static void name_machine(elf_file *elf, unsigned number)
{
    static const struct {
        unsigned number;
        enum elf_machine machine;
        const char *name;
    } known[] = {{EM_ARM, ELF_ARM, "32-bit Arm"},  {EM_AARCH64, ELF_AARCH64, "AArch64"},
                 {EM_RISCV, ELF_RISCV, "RISC-V"},  {EM_PPC, ELF_OTHER, "PowerPC"},
                 {EM_X86_64, ELF_OTHER, "x86-64"}, {EM_386, ELF_OTHER, "x86"}};
    elf->machine_name = "an unknown processor";
    for (size_t index = 0; index < sizeof known / sizeof *known; index++) {
        if (known[index].number == number) {
            elf->machine = known[index].machine;
            elf->machine_name = known[index].name;
        }
    }
}

static bool read_segments(elf_file *elf)
{
    size_t file_size;
    size_t count;
    char *image = elf_rawfile(elf->handle, &file_size);
    if (image == NULL || elf_getphdrnum(elf->handle, &count) != 0 || count > file_size)
        return false;
    elf->contents = (elf_bytes){(uint8_t *)image, file_size};
    elf->segments = allocate(count, sizeof *elf->segments);
    for (size_t index = 0; index < count; index++) {
        GElf_Phdr header;
        if (gelf_getphdr(elf->handle, (int)index, &header) == NULL)
            return false;
        if (header.p_type != PT_LOAD || header.p_filesz == 0)
            continue;
        if (header.p_offset > file_size || header.p_filesz > file_size - header.p_offset)
            return false;
        elf->segments[elf->segment_count++] =
            (elf_segment){header.p_vaddr, header.p_paddr, header.p_filesz,
                          (const uint8_t *)image + header.p_offset};
    }
    return true;
}

/* A segment that the linker put straight after another, with at most a page's gap. */
static bool continues(const GElf_Phdr *header, uint64_t end)
{
    return header->p_vaddr == header->p_paddr && header->p_vaddr - end <= 2 * header->p_align;
}

/* An image moves as a whole, but what it has in a separate memory, such as RAM, stays there. */
static void find_movable_part(elf_file *elf, uint64_t entry)
{
    GElf_Phdr header;
    bool has_entry = false;
    for (int index = 0; gelf_getphdr(elf->handle, index, &header) != NULL; index++) {
        if (header.p_type != PT_LOAD || header.p_memsz == 0)
            continue;
        if (elf->moved_end == 0 || !continues(&header, elf->moved_end)) {
            if (has_entry || (elf->moved_end != 0 && entry - header.p_vaddr >= header.p_memsz))
                continue;
            elf->moved_start = header.p_vaddr;
        }
        elf->moved_end = header.p_vaddr + header.p_memsz;
        has_entry |= entry - header.p_vaddr < header.p_memsz;
    }
}

/* The bytes from the symbol to the end of its section, or 0 if that holds no code. */
static uint32_t room_for_code(const elf_file *elf, const GElf_Sym *symbol, uint64_t address,
                              bool *is_in_code)
{
    GElf_Shdr header;
    *is_in_code = symbol->st_shndx < SHN_LORESERVE &&
                  gelf_getshdr(elf_getscn(elf->handle, symbol->st_shndx), &header) != NULL &&
                  (header.sh_flags & SHF_EXECINSTR) != 0;
    if (!*is_in_code || address - header.sh_addr >= header.sh_size)
        return 0;
    uint64_t room = header.sh_size - (address - header.sh_addr);
    return room < UINT32_MAX ? (uint32_t)room : UINT32_MAX;
}

static bool read_symbols(elf_file *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *table = elf_getdata(section, NULL);
    const char *file = NULL;
    if (table == NULL)
        return false;
    size_t count = table->d_size / gelf_fsize(elf->handle, ELF_T_SYM, 1, EV_CURRENT);
    elf->symbols = allocate(count, sizeof *elf->symbols);
    for (size_t index = 1; index < count; index++) {
        GElf_Sym symbol;
        if (gelf_getsym(table, (int)index, &symbol) == NULL)
            return false;
        const char *name = elf_strptr(elf->handle, header->sh_link, symbol.st_name);
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        if (name == NULL)
            return false;
        if (type == STT_FILE)
            file = name[0] != '\0' ? name : NULL;
        /* Names that start with $ only mark where code and data begin, and those with .L are the
         * assembler's own labels. */
        if (type > STT_FUNC || symbol.st_shndx == SHN_UNDEF || name[0] == '\0' || name[0] == '$' ||
            strncmp(name, ".L", 2) == 0)
            continue;
        bool thumb = elf->machine == ELF_ARM && type == STT_FUNC && (symbol.st_value & 1) != 0;
        bool is_in_code;
        uint32_t room = room_for_code(elf, &symbol, symbol.st_value - thumb, &is_in_code);
        elf->symbols[elf->symbol_count++] =
            (elf_symbol){.name = name,
                         .file = GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? file : NULL,
                         .address = symbol.st_value - thumb,
                         .size = symbol.st_size,
                         .room = room,
                         .is_code = type == STT_FUNC || (type == STT_NOTYPE && is_in_code),
                         .is_function = type == STT_FUNC,
                         .is_thumb = thumb,
                         .is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK};
    }
    qsort(elf->symbols, elf->symbol_count, sizeof *elf->symbols, by_address);
    return true;
}

static bool read_sections(elf_file *elf, const GElf_Ehdr *file_header, unsigned table_type)
{
    size_t count;
    /* libelf takes a section table beyond the end of the file for none at all. */
    if (elf_getshdrnum(elf->handle, &count) != 0 || count < file_header->e_shnum)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->handle, section)) != NULL;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == NULL)
            return false;
        if (header.sh_type == table_type) {
            elf->exports_only = table_type == SHT_DYNSYM;
            return read_symbols(elf, section, &header);
        }
    }
    return true;
}

static Elf_Scn *find_section(const elf_file *elf, const char *wanted)
{
    size_t names;
    if (elf_getshdrstrndx(elf->handle, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->handle, section)) != NULL;) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) != NULL && header.sh_type != SHT_NOBITS
                               ? elf_strptr(elf->handle, names, header.sh_name)
                               : NULL;
        if (name != NULL && strcmp(name, wanted) == 0)
            return section;
    }
    return NULL;
}

bool elf_has_section(const elf_file *elf, const char *name)
{
    return find_section(elf, name) != NULL;
}

elf_bytes elf_section(const elf_file *elf, const char *name)
{
    Elf_Data *data = elf_getdata(find_section(elf, name), NULL);
    return data != NULL && data->d_buf != NULL ? (elf_bytes){data->d_buf, data->d_size}
                                               : (elf_bytes){0};
}

static int read_file(elf_file *elf, const open_file *file, bool mapped, pmk_problem *problem)
{
    GElf_Ehdr header;
    if (!mapped && file->size > LARGEST_ELF_FILE)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s is over 1 GiB: give a copy made with strip --strip-debug", elf->path);
    elf_version(EV_CURRENT);
    /* Firmware is read, not mapped: the file may be rebuilt while it is in use here. */
    if (file->is_regular)
        elf->handle =
            elf_begin(file->descriptor, mapped ? ELF_C_READ_MMAP_PRIVATE : ELF_C_READ, NULL);
    if (elf->handle == NULL || gelf_getehdr(elf->handle, &header) == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s is not an ELF file: give the linker's output, not a .bin or .hex",
                        elf->path);
    if (header.e_type == ET_REL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s is an object file, with no addresses yet: give the linked firmware",
                        elf->path);
    name_machine(elf, header.e_machine);
    elf->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    elf->big_endian_code =
        elf->big_endian && elf->machine == ELF_ARM && (header.e_flags & EF_ARM_BE8) == 0;
    elf->wide = header.e_ident[EI_CLASS] == ELFCLASS64;
    if (!read_segments(elf) || !read_sections(elf, &header, SHT_SYMTAB) ||
        (mapped && elf->symbols == NULL && !read_sections(elf, &header, SHT_DYNSYM)))
        return pmk_fail(problem, PMK_BAD_INPUT, "%s is damaged or cut short: link or copy it again",
                        elf->path);
    elf->entry = header.e_entry & ~UINT64_C(1);
    find_movable_part(elf, header.e_entry);
    return 0;
}

static elf_file *open_elf(const char *path, bool mapped, pmk_problem *problem)
{
    open_file file;
    if (file_open(&file, path, FILE_READ) != 0) {
        pmk_describe(problem, PMK_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    protect_found_input(path);
    elf_file *elf = allocate(1, sizeof *elf);
    elf->path = path;
    errno = 0;
    int result = read_file(elf, &file, mapped, problem);
    if (result != 0 && errno == ENOMEM)
        out_of_memory();
    /* read_segments() had libelf read the whole file. */
    elf_cntl(elf->handle, ELF_C_FDDONE);
    file_close(&file);
    if (result == 0)
        return elf;
    elf_close(elf);
    return NULL;
}

void elf_close(elf_file *elf)
{
    if (elf == NULL)
        return;
    elf_end(elf->handle);
    free(elf->symbols);
    free(elf->segments);
    free(elf);
}

#else

static elf_file *open_elf(const char *path, bool mapped, pmk_problem *problem)
{
    (void)mapped;
    (void)can_read_elf(path, problem);
    return NULL;
}

void elf_close(elf_file *elf)
{
    free(elf);
}

bool elf_has_section(const elf_file *elf, const char *name)
{
    (void)elf, (void)name;
    return false;
}

elf_bytes elf_section(const elf_file *elf, const char *name)
{
    (void)elf, (void)name;
    return (elf_bytes){0};
}

#endif

elf_file *elf_map(const char *path, pmk_problem *problem)
{
    return open_elf(path, true, problem);
}

uint64_t elf_running_address(const elf_file *elf, uint64_t linked)
{
    return linked >= elf->moved_start && linked <= elf->moved_end ? linked + elf->offset : linked;
}

bool elf_linked_address(const elf_file *elf, uint64_t running, uint64_t *linked)
{
    *linked = running - elf->offset;
    if (elf_running_address(elf, *linked) != running)
        *linked = running;
    return elf_running_address(elf, *linked) == running;
}

static int move(elf_file *elf, const char *offset, pmk_problem *problem)
{
    bool down = offset[0] == '-';
    pmk_text digits = pmk_text_of(offset + (down || offset[0] == '+'));
    uint64_t highest = elf->wide ? UINT64_MAX : (uint64_t)UINT32_MAX + 1;
    uint64_t distance;
    /* Without its 0x, an address would be taken for decimal. */
    if (!(pmk_skip_prefix(&digits, "0x") || pmk_same_name(digits, "0")) ||
        !pmk_parse_unsigned(digits, 16, &distance) || distance % 2 != 0)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--elf-offset takes how far the image was moved, as an even number such as "
                        "0x70000 or -0x8000, not '%s'",
                        offset);
    if (distance > (down ? elf->moved_start : highest - elf->moved_end))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--elf-offset %s moves %s, which is linked at 0x%" PRIx64
                        ", beyond the address space: give where it runs minus where it is linked",
                        offset, elf->path, elf->moved_start);
    elf->offset = down ? -distance : distance;
    for (size_t index = 0; index < elf->segment_count; index++) {
        elf->segments[index].address = elf_running_address(elf, elf->segments[index].address);
        elf->segments[index].load_address += elf->offset;
    }
    for (size_t index = 0; index < elf->symbol_count; index++)
        elf->symbols[index].address = elf_running_address(elf, elf->symbols[index].address);
    if (elf->symbol_count > 0)
        qsort(elf->symbols, elf->symbol_count, sizeof *elf->symbols, by_address);
    return 0;
}

elf_file *elf_open_at(const char *path, const char *offset, pmk_problem *problem)
{
    elf_file *elf = open_elf(path, false, problem);
    if (elf == NULL || offset == NULL || move(elf, offset, problem) == 0)
        return elf;
    elf_close(elf);
    return NULL;
}

const elf_symbol *elf_find_symbol(const elf_file *elf, const char *name)
{
    for (size_t index = 0; index < elf->symbol_count; index++) {
        if (strcmp(elf->symbols[index].name, name) == 0)
            return &elf->symbols[index];
    }
    return NULL;
}

int elf_need_symbols(const elf_file *elf, pmk_problem *problem)
{
    if (elf->symbol_count > 0)
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "%s is stripped of its symbols: use the file from before strip", elf->path);
}

const elf_segment *elf_segment_at(const elf_file *elf, uint64_t address, uint64_t size)
{
    for (size_t index = 0; index < elf->segment_count; index++) {
        const elf_segment *segment = &elf->segments[index];
        if (address >= segment->address && size <= segment->size &&
            address - segment->address <= segment->size - size)
            return segment;
    }
    return NULL;
}

const uint8_t *elf_bytes_at(const elf_file *elf, uint64_t address, uint64_t size)
{
    const elf_segment *segment = elf_segment_at(elf, address, size);
    return segment != NULL ? segment->bytes + (address - segment->address) : NULL;
}
