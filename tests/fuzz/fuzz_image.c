/* ELF files: their symbols, lines, inlined functions, frame tables and code. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "image/symbolizer.h"
#include "image/unwind.h"
#include "targets/linux/sampling/symbol_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    MOST_FUNCTIONS = 16,
    MOST_BYTES = 24
};

/* Every register holds the address in hand, and the file's own bytes stand in for the stack. */
typedef struct made_up_core {
    uint64_t address;
    const uint8_t *data;
    size_t size;
} made_up_core;

static bool read_register(void *user, unsigned number, uint64_t *value)
{
    const made_up_core *core = user;
    *value = number == REGISTER_PC ? core->address : core->address & ~UINT64_C(7);
    return true;
}

static bool read_memory(void *user, uint64_t address, uint8_t *bytes, size_t size)
{
    const made_up_core *core = user;
    for (size_t index = 0; index < size; index++)
        bytes[index] = core->data[(address + index) % core->size];
    return true;
}

static void explore(const elf_file *elf, made_up_core *core)
{
    symbolizer *names = symbolizer_of(elf);
    unwinder *stacks = unwinder_open(elf, elf->machine == ELF_ARM && core->size % 2 == 0);
    const function_table *table = symbolizer_functions(names);
    const source_frame *frames;
    call_stack stack;
    for (size_t index = 0; index < table->count && index < MOST_FUNCTIONS; index++) {
        const function_range *each = &table->items[index];
        if (each->start >= each->end || (index > 0 && each[-1].end > each->start))
            abort();
        for (uint64_t into = 0; into < MOST_BYTES && into < each->end - each->start; into += 2) {
            core->address = each->start + into;
            size_t count = symbolize(names, core->address, &frames);
            if (count == 0 || strlen(frames[0].function) == SIZE_MAX)
                abort();
            unwind(stacks, &(halted_core){read_register, read_memory, core}, &stack);
        }
    }
    (void)symbolizer_shortfall(names);
    unwinder_close(stacks);
    symbolizer_close(names);
}

/* As a build without libelf does. */
static void list_symbols(const uint8_t *data, size_t size)
{
    symbol_list symbols = {0};
    symbol_list_add_elf(&symbols, data, size);
    for (uint64_t offset = 0; offset < size; offset += 256) {
        const char *name = symbol_list_find(&symbols, offset);
        if (name != NULL && strlen(name) >= size)
            abort();
    }
    symbol_list_free(&symbols);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pmk_problem problem;
    int file = memfd_create("input", 0);
    char *path = format_string("/proc/self/fd/%d", file);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    elf_file *elf = elf_open_at(path, size % 3 == 0 ? "0x100" : NULL, &problem);
    if (elf != NULL)
        explore(elf, &(made_up_core){0, data, size});
    elf_close(elf);
    list_symbols(data, size);
    free(path);
    close(file);
    return 0;
}
