#include "targets/rom_table.h"

#include <assert.h>

#include "port/port.h"

enum {
    DEVARCH = 0xFBC,
    DEVTYPE = 0xFCC,
    COMPONENT_ID = 0xFF0,
    TYPE_CORE_DEBUG = 0x15,
    TYPE_CORE_PMU = 0x16,
    ARCH_ROM_TABLE = 0x0AF7,
    ENTRIES_IN_CLASS_1 = 960,
    ENTRIES_IN_CLASS_9 = 512,
    /* Limits that only a table with a loop or full of noise meets. */
    MOST_DEPTH = 8,
    MOST_COMPONENTS = 1024,
    /* Known chips have the PMU up to 0x20000 above the debug block. */
    FARTHEST_PMU = 0x30000
};

typedef struct table {
    uint64_t address;
    unsigned next, entries;
} table;

typedef struct walk {
    rom_read read;
    void *user;
    rom_contents *contents;
    table path[MOST_DEPTH];
    size_t depth;
    uint64_t seen[MOST_COMPONENTS];
    size_t seen_count;
    uint64_t pmus[ROM_MOST_CORES];
    size_t pmu_count;
} walk;

int rom_class_at(rom_read read, void *user, uint64_t address)
{
    uint32_t id[4];
    int result = read(user, address + COMPONENT_ID, id, 4);
    if (result != 0)
        return result == ROM_FAULT ? ROM_UNREADABLE : ROM_LOST;
    if ((id[0] & 0xFF) != 0x0D || (id[1] & 0xF) != 0 || (id[2] & 0xFF) != 0x05 ||
        (id[3] & 0xFF) != 0xB1)
        return ROM_NO_COMPONENT;
    return (int)(id[1] >> 4 & 0xF);
}

static bool is_new(walk *self, uint64_t address)
{
    for (size_t index = 0; index < self->seen_count; index++) {
        if (self->seen[index] == address)
            return false;
    }
    if (self->seen_count == MOST_COMPONENTS)
        return false;
    self->seen[self->seen_count++] = address;
    return true;
}

static void descend(walk *self, uint64_t address, unsigned entries)
{
    if (self->depth < MOST_DEPTH)
        self->path[self->depth++] = (table){address, 0, entries};
}

/* Returns as rom_read does. */
static int visit(walk *self, uint64_t address)
{
    rom_contents *contents = self->contents;
    uint32_t word;
    if (!is_new(self, address))
        return 0;
    int class = rom_class_at(self->read, self->user, address);
    if (class == ROM_TABLE)
        descend(self, address, ENTRIES_IN_CLASS_1);
    if (class != ROM_CORESIGHT)
        return class == ROM_LOST ? -1 : class == ROM_UNREADABLE ? ROM_FAULT : 0;
    int result = self->read(self->user, address + DEVTYPE, &word, 1);
    if (result != 0)
        return result;
    word &= 0xFF;
    if (word == TYPE_CORE_DEBUG && contents->count < ROM_MOST_CORES) {
        contents->cores[contents->count++] = (rom_core){.debug = address, .has_debug = true};
    } else if (word == TYPE_CORE_PMU && self->pmu_count < ROM_MOST_CORES) {
        self->pmus[self->pmu_count++] = address;
    } else if (word == 0) {
        result = self->read(self->user, address + DEVARCH, &word, 1);
        if (result == 0 && (word & 0xFFFF) == ARCH_ROM_TABLE)
            descend(self, address, ENTRIES_IN_CLASS_9);
    }
    return result;
}

/* Takes the next entry of the innermost table. */
static int step(walk *self)
{
    table *current = &self->path[self->depth - 1];
    uint32_t entry = 0;
    int result = 0;
    if (current->next < current->entries)
        result = self->read(self->user, current->address + 4ULL * current->next++, &entry, 1);
    if (result != 0 || entry == 0) {
        self->depth--;
        return result;
    }
    if ((entry & 1) == 0)
        return 0;
    /* The offset is signed, and wraps within the table's 4 GiB. */
    uint32_t low = (uint32_t)current->address + (entry & ~0xFFFU);
    return visit(self, (current->address & ~(uint64_t)UINT32_MAX) | low);
}

/* A PMU belongs to the nearest debug block below it. */
static void assign(rom_contents *contents, uint64_t pmu)
{
    rom_core *owner = NULL;
    for (rom_core *core = contents->cores; core != PMK_END(contents->cores, contents->count);
         core++) {
        if (core->has_debug && core->debug < pmu && (owner == NULL || core->debug > owner->debug))
            owner = core;
    }
    if (owner == NULL || owner->has_pmu || pmu - owner->debug > FARTHEST_PMU) {
        if (contents->count == ROM_MOST_CORES)
            return;
        owner = &contents->cores[contents->count++];
    }
    owner->pmu = pmu;
    owner->has_pmu = true;
    contents->pmu_count++;
}

int rom_walk(rom_read read, void *user, uint64_t address, rom_contents *contents)
{
    walk self = {.read = read, .user = user, .contents = contents};
    *contents = (rom_contents){0};
    for (int result = visit(&self, address & ~(uint64_t)0xFFF);; result = step(&self)) {
        if (result < 0)
            return -1;
        contents->unreadable += result == ROM_FAULT;
        if (self.depth == 0)
            break;
    }
    for (size_t index = 0; index < self.pmu_count; index++)
        assign(contents, self.pmus[index]);
    return 0;
}

const rom_core *rom_choose_pmu(const rom_contents *contents, uint64_t position,
                               pmk_problem *problem)
{
    assert(contents->pmu_count > 0);
    for (size_t index = 0; index < contents->count; index++) {
        if (contents->cores[index].has_pmu && position-- == 0)
            return &contents->cores[index];
    }
    pmk_describe(problem, PMK_BAD_INPUT,
                 "the ROM table has PMUs 0 to %zu: give --core one of those",
                 contents->pmu_count - 1);
    return NULL;
}
