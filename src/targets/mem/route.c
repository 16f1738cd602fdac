#include "targets/mem/route.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/names.h"

typedef struct mapping {
    pmk_mem *mem;
    const pmk_unit *unit;
    void *pages;
    size_t size;
    pmk_unit in_memory; /* the unit as the native route sees it */
    struct mapping *next;
} mapping;

struct pmk_mem {
    const char *path;
    int file;
    struct stat status;
    mapping *mappings;
    pmk_problem *fault;
    struct sigaction found_action;
};

/* An address where nothing answers, like a file that has shrunk, raises SIGBUS. */
static sigjmp_buf *volatile way_out;

static void on_bus_error(int number)
{
    if (way_out != NULL)
        siglongjmp(*way_out, 1);
    signal(number, SIG_DFL);
    raise(number);
}

static int access_mapping(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    mapping *self = unit->link;
    sigjmp_buf here;
    if (PMK_REG_NUMBER(reg) < unit->type->span && sigsetjmp(here, 0) == 0) {
        way_out = &here;
        int result = pmk_native_memory_route.access(&self->in_memory, reg, value, write);
        way_out = NULL;
        return result;
    }
    way_out = NULL;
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

pmk_mem *pmk_mem_open(const char *path, pmk_problem *fault, pmk_problem *problem)
{
    struct sigaction action = {.sa_handler = on_bus_error, .sa_flags = SA_NODEFER};
    pmk_mem *mem = calloc(1, sizeof *mem);
    /* O_SYNC makes a mapping of /dev/mem uncached. */
    int file = mem != NULL ? open(path, O_RDWR | O_SYNC | O_CLOEXEC | O_NOCTTY) : -1;
    if (file < 0 || fstat(file, &mem->status) != 0) {
        refuse_open(path, errno, problem);
    } else if (!S_ISREG(mem->status.st_mode) && !S_ISCHR(mem->status.st_mode)) {
        pmk_describe(problem, PMK_BAD_INPUT,
                     "%s cannot hold registers: give /dev/mem, a UIO device or a file", path);
    } else {
        mem->path = path;
        mem->file = file;
        mem->fault = fault;
        sigaction(SIGBUS, &action, &mem->found_action);
        return mem;
    }
    if (file >= 0)
        close(file);
    free(mem);
    return NULL;
}

bool pmk_mem_is(const pmk_mem *mem, const char *path)
{
    struct stat other;
    if (stat(path, &other) != 0)
        return false;
    if (S_ISCHR(other.st_mode))
        return S_ISCHR(mem->status.st_mode) && other.st_rdev == mem->status.st_rdev;
    return other.st_dev == mem->status.st_dev && other.st_ino == mem->status.st_ino;
}

/* The kernel drops the lock when the process ends, however it ends. */
static int lock(const pmk_mem *mem, const pmk_unit *unit, pmk_problem *problem)
{
    struct flock range = {.l_type = F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)unit->base,
                          .l_len = unit->type->span};
    for (const mapping *other = mem->mappings; other != NULL; other = other->next) {
        if (unit->base < other->unit->base + other->unit->type->span &&
            other->unit->base < unit->base + unit->type->span)
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "0x%" PRIx64 " is already the unit '%s': drop that --pmu", unit->base,
                            other->unit->name);
    }
    if (fcntl(mem->file, F_SETLK, &range) == 0)
        return 0;
    if (errno != EACCES && errno != EAGAIN)
        return pmk_fail(problem, PMK_FAILED, "cannot lock %s (%s): use a local file system",
                        mem->path, strerror(errno));
    pmk_describe(problem, PMK_FAILED, "the %s at 0x%" PRIx64 " is in use by another pmukit",
                 unit->kind->title, unit->base);
    if (fcntl(mem->file, F_GETLK, &range) == 0 && range.l_type != F_UNLCK && range.l_pid > 0)
        pmk_problem_append(problem, ", process %ld", (long)range.l_pid);
    pmk_problem_append(problem, ": wait for it, or end it");
    return -1;
}

int pmk_mem_map(pmk_mem *mem, pmk_unit *unit, pmk_mem_place place, pmk_problem *problem)
{
    uint64_t size = place.within + unit->type->span;
    bool too_high = unit->base > INT64_MAX - size || size > SIZE_MAX / 2;
    if (too_high ||
        (S_ISREG(mem->status.st_mode) && place.start + size > (uint64_t)mem->status.st_size))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s ends before the %s's registers at 0x%" PRIx64 " do: check the address",
                        mem->path, unit->kind->title, unit->base);
    if (lock(mem, unit, problem) != 0)
        return -1;
    mapping *made = calloc(1, sizeof *made);
    void *pages = made == NULL ? MAP_FAILED
                               : mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED,
                                      mem->file, (off_t)place.start);
    if (pages == MAP_FAILED) {
        pmk_describe(problem, PMK_FAILED,
                     "cannot map 0x%" PRIx64 " of %s (%s): check the address; /dev/mem may "
                     "withhold RAM, and what a driver owns",
                     unit->base, mem->path, strerror(errno));
        free(made);
        return -1;
    }
    *made = (mapping){
        mem, unit, pages, (size_t)size, {.base = (uintptr_t)pages + place.within}, mem->mappings};
    mem->mappings = made;
    unit->route = &route;
    unit->link = made;
    return 0;
}

void pmk_mem_close(pmk_mem *mem)
{
    if (mem == NULL)
        return;
    while (mem->mappings != NULL) {
        mapping *gone = mem->mappings;
        mem->mappings = gone->next;
        munmap(gone->pages, gone->size);
        free(gone);
    }
    sigaction(SIGBUS, &mem->found_action, NULL);
    close(mem->file);
    free(mem);
}
