/* An ELF file: what it is built for, its symbols and its bytes. */
#ifndef PMK_IMAGE_ELF_H
#define PMK_IMAGE_ELF_H

#include "util/util.h"

enum elf_machine {
    ELF_OTHER,
    ELF_ARM,
    ELF_AARCH64,
    ELF_RISCV
};

typedef struct elf_symbol {
    const char *name;
    const char *file; /* the source file of a local symbol, or null */
    uint64_t address; /* without the Thumb bit */
    uint64_t size;
    uint32_t room; /* for code, the bytes from here to the end of its section */
    bool is_code;  /* a function, or a label among instructions */
    bool is_function;
    bool is_thumb;
    bool is_weak;
} elf_symbol;

typedef struct elf_bytes {
    uint8_t *at;
    size_t size;
} elf_bytes;

/* Bytes that the file puts in memory. */
typedef struct elf_segment {
    uint64_t address;
    uint64_t load_address; /* differs where start-up code copies it */
    uint64_t size;
    const uint8_t *bytes;
} elf_segment;

typedef struct elf_file {
    const char *path;
    enum elf_machine machine;
    const char *machine_name;
    bool big_endian;
    bool big_endian_code; /* on Arm's BE8, only data is */
    bool wide;            /* 64-bit addresses */
    uint64_t entry;       /* as linked, without the Thumb bit */
    elf_symbol *symbols;  /* those defined, in order of address; none if it is stripped */
    size_t symbol_count;
    bool exports_only; /* they come from the dynamic symbol table of a stripped file */
    elf_segment *segments;
    size_t segment_count;
    elf_bytes contents; /* the whole file */
    /* What was linked from moved_start to moved_end runs `offset` higher. Symbols and segments have
     * the addresses at which they run. */
    uint64_t offset, moved_start, moved_end;
    void *handle; /* libelf's */
} elf_file;

/* Inline, so that a build which cannot leaves out all that starts from an ELF file. */
static inline __attribute__((always_inline)) bool can_read_elf(const char *path,
                                                               pmk_problem *problem)
{
#ifdef PMK_WITH_ELF
    (void)path, (void)problem;
    return true;
#else
    pmk_describe(problem, PMK_BAD_INPUT,
                 "this pmukit cannot read %s: build it with libelf and -DPMUKIT_ELF=ON", path);
    return false;
#endif
}

/* Opens --elf at its --elf-offset, whose text may be null. Keeps `path` by pointer. elf_close()
 * takes null. */
elf_file *elf_open_at(const char *path, const char *offset, pmk_problem *problem);
void elf_close(elf_file *elf);

/* The same for a program of this machine, of which only a little may be needed: it is mapped, not
 * read, and a stripped one gives the symbols that it exports. */
elf_file *elf_map(const char *path, pmk_problem *problem);

/* Between the addresses in the file and those at which it runs. The second is false for an address
 * that the image was moved away from. */
uint64_t elf_running_address(const elf_file *elf, uint64_t linked);
bool elf_linked_address(const elf_file *elf, uint64_t running, uint64_t *linked);

/* A section's bytes, in this process's own copy; none if it is absent or damaged. */
elf_bytes elf_section(const elf_file *elf, const char *name);
bool elf_has_section(const elf_file *elf, const char *name);

/* The first symbol with exactly this name, or null. */
const elf_symbol *elf_find_symbol(const elf_file *elf, const char *name);

/* What the file puts at an address, or null unless it has all `size` bytes. */
const elf_segment *elf_segment_at(const elf_file *elf, uint64_t address, uint64_t size);
const uint8_t *elf_bytes_at(const elf_file *elf, uint64_t address, uint64_t size);

/* Fails if the file is stripped, with the remedy. */
int elf_need_symbols(const elf_file *elf, pmk_problem *problem);

#endif
