/* A firmware's ELF file: what it is built for, its symbols and its bytes. */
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
    bool is_code; /* a function, or a label among instructions */
    bool is_function;
    bool is_thumb;
} elf_symbol;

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
    bool wide;           /* 64-bit addresses */
    elf_symbol *symbols; /* those defined, in order of address; none if it is stripped */
    size_t symbol_count;
    elf_segment *segments;
    size_t segment_count;
    void *handle; /* libelf's */
} elf_file;

/* Keeps `path` by pointer. elf_close() takes null. */
elf_file *elf_open(const char *path, pmk_problem *problem);
void elf_close(elf_file *elf);

/* The first symbol with exactly this name, or null. */
const elf_symbol *elf_find_symbol(const elf_file *elf, const char *name);

/* What the file puts at an address, or null unless it has all `size` bytes. */
const elf_segment *elf_segment_at(const elf_file *elf, uint64_t address, uint64_t size);
const uint8_t *elf_bytes_at(const elf_file *elf, uint64_t address, uint64_t size);

/* Fails if the file is stripped, with the remedy. */
int elf_need_symbols(const elf_file *elf, pmk_problem *problem);

#endif
