#include "os/mapping.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static sigjmp_buf *volatile recovery;
static struct sigaction earlier;
static size_t mappings;

static void on_bus_error(int number)
{
    if (recovery != NULL)
        siglongjmp(*recovery, 1);
    sigaction(number, &earlier, NULL);
    raise(number);
}

uint64_t page_size(void)
{
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

void *map_file(const open_file *file, uint64_t offset, size_t size)
{
    struct sigaction action = {.sa_handler = on_bus_error, .sa_flags = SA_NODEFER};
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor, (off_t)offset);
    if (pages == MAP_FAILED)
        return NULL;
    if (mappings++ == 0)
        sigaction(SIGBUS, &action, &earlier);
    return pages;
}

void unmap_file(void *pages, size_t size)
{
    munmap(pages, size);
    if (--mappings == 0)
        sigaction(SIGBUS, &earlier, NULL);
}

bool survive_bus_error(void (*access)(void *user), void *user)
{
    sigjmp_buf here;
    if (sigsetjmp(here, 0) != 0) {
        recovery = NULL;
        return false;
    }
    recovery = &here;
    access(user);
    recovery = NULL;
    return true;
}
