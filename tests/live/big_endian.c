/* The firmware's side of the live area as a Linux program, with the area mapped onto a file, and a
 * stand-in for the engine. */
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>

#include <pmukit/live.h>

#include "core/figures.h"
#include "core/names.h"

static uint32_t pmk_live_area[1024] __attribute__((aligned(4096)));

int pmk_set_check(const pmk_set *set)
{
    return set->failure;
}

int pmk_fold(pmk_set *set)
{
    return set->failure;
}

void pmk_freeze(pmk_set *set, const pmk_count *reader)
{
    set->reader = reader;
}

const char *pmk_known_name(const pmk_slot *slot)
{
    (void)slot;
    return "cycles";
}

void pmk_capture(pmk_set *set, pmk_region *account, const pmk_count *reader)
{
    (void)set, (void)account, (void)reader;
}

void pmk_copy_captured(const pmk_set *set, size_t event, pmk_count *count)
{
    (void)set, (void)event;
    *count = (pmk_count){.samples = 1};
}

uint64_t pmk_frozen_total(const pmk_set *set, size_t event)
{
    (void)set, (void)event;
    return 0x0102030405;
}

int main(int count, char **arguments)
{
    const struct timespec pause = {0, 1000000};
    pmk_context context = {0};
    pmk_unit unit = {.context = &context};
    pmk_slot slot = {.unit = &unit};
    pmk_set set = {.context = &context, .slots = &slot, .count = 1};
    int file = count == 2 ? open(arguments[1], O_RDWR) : -1;
    if (file < 0 || mmap(pmk_live_area, sizeof pmk_live_area, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED)
        return 1;
    while (pmk_publish(&set, pmk_live_area, sizeof pmk_live_area) == 0)
        nanosleep(&pause, NULL);
    return 1;
}
