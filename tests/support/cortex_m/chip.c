/* The cores and the memories that they share. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "chip.h"

enum {
    TURN = 500 /* cycles that one core runs before the other */
};

static void *allocate(size_t size)
{
    void *bytes = calloc(1, size);
    must(bytes == NULL ? UC_ERR_NOMEM : UC_ERR_OK);
    return bytes;
}

static uint64_t read_core_number(uc_engine *engine, uint64_t offset, unsigned size, void *user)
{
    (void)engine, (void)offset, (void)size;
    return ((core *)user)->number;
}

chip *chip_open(unsigned cores, int model)
{
    assert(cores <= MAX_CORES);
    chip *self = allocate(sizeof *self);
    for (; self->core_count < cores; self->core_count++) {
        core *each = &self->cores[self->core_count];
        *each = (core){.chip = self, .number = self->core_count};
        core_open(each, model);
        /* Firmware learns which core it is on where an RP2040's does. */
        must(uc_mmio_map(each->engine, 0xD0000000, 0x1000, read_core_number, each, NULL, NULL));
    }
    return self;
}

void chip_close(chip *self)
{
    for (unsigned number = 0; number < self->core_count; number++) {
        uc_close(self->cores[number].engine);
        free(self->cores[number].words);
        for (unsigned index = 0; index < self->memory_count; index++)
            free(self->memories[index].executions[number]);
    }
    for (unsigned index = 0; index < self->memory_count; index++)
        free(self->memories[index].bytes);
    free(self);
}

void chip_add_memory(chip *self, uint32_t base, uint32_t size, bool is_flash)
{
    assert(self->memory_count < MAX_MEMORIES);
    memory *added = &self->memories[self->memory_count++];
    *added = (memory){.base = base, .size = size, .is_flash = is_flash, .bytes = allocate(size)};
    for (unsigned number = 0; number < self->core_count; number++) {
        added->executions[number] = allocate(size / 2 * sizeof(uint32_t));
        must(uc_mem_map_ptr(self->cores[number].engine, base, size,
                            is_flash ? UC_PROT_READ | UC_PROT_EXEC : UC_PROT_ALL, added->bytes));
    }
}

memory *find_memory(chip *self, uint32_t address, uint32_t size)
{
    for (memory *each = self->memories; each < self->memories + self->memory_count; each++) {
        if (size <= each->size && address - each->base <= each->size - size)
            return each;
    }
    return NULL;
}

bool load_word(chip *self, uint32_t address, uint32_t *value)
{
    const memory *found = find_memory(self, address, 4);
    if (found != NULL)
        memcpy(value, found->bytes + (address - found->base), 4);
    return found != NULL;
}

bool chip_load(chip *self, uint32_t address, const uint8_t *bytes, uint32_t size)
{
    memory *found = find_memory(self, address, size);
    if (found == NULL)
        return false;
    memcpy(found->bytes + (address - found->base), bytes, size);
    for (unsigned number = 0; address < 0x40000000 && number < self->core_count; number++)
        must(uc_ctl_remove_cache(self->cores[number].engine, (uint64_t)address,
                                 (uint64_t)address + size));
    return true;
}

void chip_boot(chip *self, uint32_t vectors)
{
    self->boot_vectors = vectors;
    chip_reset(self);
}

void chip_reset(chip *self)
{
    self->reset_requested = false;
    for (unsigned number = 0; number < self->core_count; number++)
        core_reset(&self->cores[number]);
}

void chip_run(chip *self, uint64_t cycles)
{
    for (uint64_t turn; cycles > 0; cycles -= turn) {
        turn = cycles < TURN ? cycles : TURN;
        for (unsigned number = 0; number < self->core_count; number++)
            core_run(&self->cores[number], turn);
        if (self->reset_requested)
            chip_reset(self);
    }
}

core *chip_core(chip *self, unsigned number)
{
    return &self->cores[number];
}

static bool is_private(uint32_t address)
{
    return address - 0xE0000000 < PRIVATE_BUS_SIZE;
}

int64_t chip_read(core *self, uint32_t address)
{
    uint32_t value = 0;
    if (is_private(address))
        return private_bus_read(self, address % PRIVATE_BUS_SIZE);
    return load_word(self->chip, address, &value) ? (int64_t)value : -1;
}

bool chip_write(core *self, uint32_t address, uint32_t value, uint32_t lanes)
{
    uint32_t word = 0;
    if (is_private(address)) {
        private_bus_write(self, address % PRIVATE_BUS_SIZE, value, lanes);
        if (self->chip->reset_requested)
            chip_reset(self->chip);
        return true;
    }
    if (!load_word(self->chip, address, &word))
        return false;
    word = (word & ~lanes) | (value & lanes);
    /* Flash ignores a plain write, with no fault. */
    return find_memory(self->chip, address, 4)->is_flash ||
           chip_load(self->chip, address, (const uint8_t *)&word, 4);
}

uint64_t core_executions(core *self, uint32_t start, uint32_t end)
{
    const memory *code = find_memory(self->chip, start, end - start);
    uint64_t total = 0;
    for (uint32_t address = start; code != NULL && address < end; address += 2)
        total += code->executions[self->number][(address - code->base) / 2];
    return total;
}

uint32_t *core_words(core *self)
{
    return self->words;
}
