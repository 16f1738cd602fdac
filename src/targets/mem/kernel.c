#include "targets/mem/kernel.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "os/mapping.h"
#include "os/path.h"

static const char *sysroot(void)
{
    const char *root = trusted_environment("PMUKIT_SYSROOT");
    return root != NULL ? root : "";
}

char *physical_memory_path(void)
{
    return format_string("%s/dev/mem", sysroot());
}

/* These free the path. */
static bool exists(char *path)
{
    bool found = file_exists(path);
    free(path);
    return found;
}

static FILE *open_text(char *path)
{
    FILE *file = fopen(path, "r");
    int error = errno;
    if (file == NULL && error == ENOMEM)
        out_of_memory();
    free(path);
    errno = error;
    return file;
}

static int refuse_owned(const pmk_unit *unit, const char *owner, pmk_problem *problem)
{
    return pmk_fail(problem, PMK_FAILED,
                    "0x%" PRIx64 " belongs to a kernel driver, as %s: check the address, or unbind "
                    "the driver%s",
                    unit->base, owner,
                    unit->kind->linux_pmu != NULL ? ", or drop --pmu to count through it" : "");
}

static int refuse_unchecked(const pmk_unit *unit, pmk_problem *problem)
{
    return pmk_fail(problem, PMK_FAILED, "cannot check that no driver owns 0x%" PRIx64 ": %s",
                    unit->base, strerror(errno));
}

/* The kernel names such a perf unit after its address. */
static int check_perf_units(const pmk_unit *unit, pmk_problem *problem)
{
    if (unit->kind->linux_pmu == NULL)
        return 0;
    char *name = format_string("%s_%" PRIx64, unit->kind->linux_pmu, unit->base >> 12);
    bool owned = exists(format_string("%s/sys/bus/event_source/devices/%s", sysroot(), name));
    int result = owned ? refuse_owned(unit, name, problem) : 0;
    free(name);
    return result;
}

/* Frees the path. A folder that is absent, or hidden from this user, has no entries. */
static void list_folder(char *path, string_list *entries)
{
    (void)folder_list(path, "", entries);
    free(path);
}

/* A device from a device tree is named after its address, and its driver may claim no range.
 * glob() would do this, but brings the whole name service into the static command. */
static int check_bound_device(const pmk_unit *unit, uint64_t address, pmk_problem *problem)
{
    string_list buses = {0};
    string_list devices = {0};
    char *prefix = format_string("%" PRIx64 ".", address);
    int result = 0;
    list_folder(format_string("%s/sys/bus", sysroot()), &buses);
    for (size_t index = 0; index < buses.count; index++)
        list_folder(format_string("%s/devices", buses.items[index]), &devices);
    for (size_t index = 0; index < devices.count && result == 0; index++) {
        const char *name = strrchr(devices.items[index], '/') + 1;
        if (strncmp(name, prefix, strlen(prefix)) == 0 &&
            exists(format_string("%s/driver", devices.items[index])))
            result = refuse_owned(unit, name, problem);
    }
    folder_list_free(&devices);
    folder_list_free(&buses);
    free(prefix);
    return result;
}

/* /proc/iomem also lists bus windows, and devices that no driver has taken. */
static bool names_an_owner(const char *name)
{
    const char *root = sysroot();
    if (pmk_same_name(pmk_text_of(name), "reserved") || strncmp(name, "PCI Bus ", 8) == 0 ||
        strncmp(name, "pnp ", 4) == 0)
        return false;
    return !exists(format_string("%s/sys/bus/platform/devices/%s", root, name)) ||
           exists(format_string("%s/sys/bus/platform/devices/%s/driver", root, name));
}

static int check_range(const pmk_unit *unit, char *line, pmk_problem *problem)
{
    char *rest;
    uint64_t first = strtoull(line, &rest, 16);
    uint64_t last = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
    /* Without privilege, every range reads as 0-0. */
    if (last == 0 || strncmp(rest, " : ", 3) != 0 || last < unit->base ||
        (first > unit->base && first - unit->base >= unit->type->span))
        return 0;
    char *name = rest + 3;
    name[strcspn(name, "\n")] = '\0';
    if (strncmp(name, "System RAM", 10) == 0)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "0x%" PRIx64 " is RAM, not the %s's registers: check the address",
                        unit->base, unit->kind->title);
    return names_an_owner(name) ? refuse_owned(unit, name, problem) : 0;
}

int check_unowned(const pmk_unit *unit, pmk_problem *problem)
{
    char line[512];
    if (check_perf_units(unit, problem) != 0 ||
        check_bound_device(unit, unit->base, problem) != 0 ||
        check_bound_device(unit, unit->base - unit->kind->block_offset, problem) != 0)
        return -1;
    FILE *ranges = open_text(format_string("%s/proc/iomem", sysroot()));
    int result = 0;
    if (ranges == NULL)
        return errno == ENOENT || errno == EACCES ? 0 : refuse_unchecked(unit, problem);
    while (result == 0 && fgets(line, sizeof line, ranges) != NULL)
        result = check_range(unit, line, problem);
    fclose(ranges);
    return result;
}

static bool read_map(const char *device, unsigned map, const char *what, uint64_t *value)
{
    char text[64];
    FILE *file =
        open_text(format_string("%s/sys/class/uio/%s/maps/map%u/%s", sysroot(), device, map, what));
    if (file == NULL)
        return false;
    bool has_text = fgets(text, sizeof text, file) != NULL;
    fclose(file);
    return has_text && pmk_parse_unsigned((pmk_text){text, strcspn(text, "\n")}, 0, value);
}

static bool find_map(const char *device, uint64_t address, pmk_unit *unit, mem_place *place)
{
    uint64_t first;
    uint64_t size;
    for (unsigned map = 0;
         read_map(device, map, "addr", &first) && read_map(device, map, "size", &size); map++) {
        if (address < first || size < unit->type->span || address - first > size - unit->type->span)
            continue;
        *place = (mem_place){map * page_size(), address - first + first % page_size()};
        unit->base = address;
        return true;
    }
    return false;
}

int find_in_uio(const char *path, pmk_unit *unit, mem_place *place, pmk_problem *problem)
{
    char *real = path_absolute(path);
    const char *device = real != NULL ? strrchr(real, '/') + 1 : "";
    uint64_t first;
    int result = 0;
    if (read_map(device, 0, "addr", &first)) {
        uint64_t page = first - first % page_size();
        result = 1;
        if (!find_map(device, unit->base, unit, place) &&
            (unit->base > UINT64_MAX - page || !find_map(device, page + unit->base, unit, place)))
            result =
                pmk_fail(problem, PMK_BAD_INPUT,
                         "no map of %s holds the %s at 0x%" PRIx64 ": see /sys/class/uio/%s/maps",
                         path, unit->kind->title, unit->base, device);
    }
    free(real);
    return result;
}
