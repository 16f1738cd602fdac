#include "targets/mem/route.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/names.h"
#include "os/mapping.h"

typedef struct mapping {
    mem_device *mem;
    const pmk_unit *unit;
    void *pages;
    size_t size;
    pmk_unit in_memory; /* the unit as the native route sees it */
    struct mapping *next;
} mapping;

struct mem_device {
    const char *path;
    open_file file;
    mapping *mappings;
    pmk_problem *fault;
};

typedef struct register_access {
    pmk_unit *unit;
    pmk_reg reg;
    pmk_word *value;
    bool write;
    int result;
} register_access;

static void access_natively(void *user)
{
    register_access *self = user;
    self->result = pmk_native_memory_route.access(self->unit, self->reg, self->value, self->write);
}

static int access_mapping(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    mapping *self = unit->link;
    register_access access = {&self->in_memory, reg, value, write, 0};
    if (PMK_REG_NUMBER(reg) < unit->type->span && survive_bus_error(access_natively, &access))
        return access.result;
    pmk_describe(self->mem->fault, PMK_FAILED,
                 "nothing answers at 0x%" PRIx64 " in %s: check the address, and the unit's power",
                 unit->base + PMK_REG_NUMBER(reg), self->mem->path);
    return PMK_E_ACCESS;
}

static const pmk_route route = {.access = access_mapping};

static int refuse_open(const char *path, int error, pmk_problem *problem)
{
    const char *remedy = "give /dev/mem, a UIO device or a file";
    if (error == EACCES || error == EPERM)
        remedy = "run as root on a kernel that is not locked down, or use a UIO device of yours";
    else if (error == ENOENT)
        remedy = "check the path; /dev/mem needs a kernel with CONFIG_DEVMEM";
    return pmk_fail(problem, error == EISDIR ? PMK_BAD_INPUT : PMK_FAILED,
                    "cannot open %s to read and write (%s): %s", path, strerror(error), remedy);
}

mem_device *mem_open(const char *path, pmk_problem *fault, pmk_problem *problem)
{
    mem_device *mem = allocate(1, sizeof *mem);
    *mem = (mem_device){.path = path, .fault = fault};
    if (file_open(&mem->file, path, FILE_REGISTERS) != 0)
        refuse_open(path, errno, problem);
    else if (mem->file.is_regular || mem->file.is_device)
        return mem;
    else
        pmk_describe(problem, PMK_BAD_INPUT,
                     "%s cannot hold registers: give /dev/mem, a UIO device or a file", path);
    mem_close(mem);
    return NULL;
}

bool mem_is_at(const mem_device *mem, const char *path)
{
    return file_is_at(&mem->file, path);
}

static int lock(const mem_device *mem, const pmk_unit *unit, pmk_problem *problem)
{
    long holder;
    for (const mapping *other = mem->mappings; other != NULL; other = other->next) {
        if (unit->base < other->unit->base + other->unit->type->span &&
            other->unit->base < unit->base + unit->type->span)
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "0x%" PRIx64 " is already the unit '%s': drop that --pmu", unit->base,
                            other->unit->name);
    }
    int result = file_lock(&mem->file, unit->base, unit->type->span, &holder);
    if (result == 0)
        return 0;
    if (result < 0)
        return pmk_fail(problem, PMK_FAILED, "cannot lock %s (%s): use a local file system",
                        mem->path, strerror(errno));
    pmk_describe(problem, PMK_FAILED, "the %s at 0x%" PRIx64 " is in use by another pmukit",
                 unit->kind->title, unit->base);
    if (holder != 0)
        pmk_problem_append(problem, ", process %ld", holder);
    pmk_problem_append(problem, ": wait for it, or end it");
    return -1;
}

int mem_map(mem_device *mem, pmk_unit *unit, mem_place place, pmk_problem *problem)
{
    uint64_t size = place.within + unit->type->span;
    bool too_high = unit->base > INT64_MAX - size || size > SIZE_MAX / 2;
    if (too_high || (mem->file.is_regular && place.start + size > mem->file.size))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s ends before the %s's registers at 0x%" PRIx64 " do: check the address",
                        mem->path, unit->kind->title, unit->base);
    if (lock(mem, unit, problem) != 0)
        return -1;
    void *pages = map_file(&mem->file, place.start, (size_t)size);
    if (pages == NULL)
        return pmk_fail(problem, PMK_FAILED,
                        "cannot map 0x%" PRIx64 " of %s (%s): check the address; /dev/mem may "
                        "withhold RAM, and what a driver owns",
                        unit->base, mem->path, strerror(errno));
    mapping *made = allocate(1, sizeof *made);
    *made = (mapping){
        mem, unit, pages, (size_t)size, {.base = (uintptr_t)pages + place.within}, mem->mappings};
    mem->mappings = made;
    unit->route = &route;
    unit->link = made;
    return 0;
}

void mem_close(mem_device *mem)
{
    if (mem == NULL)
        return;
    while (mem->mappings != NULL) {
        mapping *gone = mem->mappings;
        mem->mappings = gone->next;
        unmap_file(gone->pages, gone->size);
        free(gone);
    }
    file_close(&mem->file);
    free(mem);
}
