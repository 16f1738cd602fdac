#include "targets/linux/lib/cpu_list.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

#include "targets/linux/lib/files.h"

enum {
    LONGEST_LIST = 4096
};

static bool next_number(const char **at, unsigned limit, unsigned *number)
{
    pmk_text digits = {*at, strspn(*at, "0123456789")};
    uint64_t value;
    if (!pmk_parse_unsigned(digits, 10, &value) || value >= limit)
        return false;
    *at += digits.length;
    *number = (unsigned)value;
    return true;
}

bool pmk_next_range(const char **list, unsigned limit, unsigned *first, unsigned *last)
{
    if (!next_number(list, limit, first))
        return false;
    *last = *first;
    if (**list == '-') {
        ++*list;
        if (!next_number(list, limit, last) || *last < *first)
            return false;
    }
    return **list == '\0' || (**list == ',' && *++*list != '\0');
}

static void add_range(pmk_cpu_list *cpus, unsigned first, unsigned last)
{
    for (unsigned cpu = first; cpu <= last && cpu < PMK_MOST_CPUS; cpu++)
        cpus->bits[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

bool pmk_cpu_list_parse(pmk_cpu_list *cpus, const char *text)
{
    *cpus = (pmk_cpu_list){{0}};
    for (unsigned first, last; *text != '\0'; add_range(cpus, first, last)) {
        if (!pmk_next_range(&text, PMK_MOST_CPUS, &first, &last))
            return false;
    }
    return true;
}

bool pmk_cpu_list_of_pmu(pmk_cpu_list *cpus, const char *pmu, const char *file)
{
    char text[LONGEST_LIST];
    return pmk_read_file(text, sizeof text, PMK_PMU_FOLDER "/%s/%s", pmu, file) &&
           pmk_cpu_list_parse(cpus, text);
}

void pmk_cpu_list_online(pmk_cpu_list *cpus)
{
    char text[LONGEST_LIST];
    if (pmk_read_file(text, sizeof text, "/sys/devices/system/cpu/online") &&
        pmk_cpu_list_parse(cpus, text))
        return;
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    *cpus = (pmk_cpu_list){{0}};
    add_range(cpus, 0, count > 0 ? (unsigned)count - 1 : 0);
}

void pmk_cpu_list_add(pmk_cpu_list *cpus, int cpu)
{
    assert(cpu >= 0 && cpu < PMK_MOST_CPUS);
    add_range(cpus, (unsigned)cpu, (unsigned)cpu);
}

bool pmk_cpu_list_has(const pmk_cpu_list *cpus, int cpu)
{
    return cpu >= 0 && cpu < PMK_MOST_CPUS && (cpus->bits[cpu / 64] >> cpu % 64 & 1) != 0;
}

int pmk_cpu_list_next(const pmk_cpu_list *cpus, int cpu)
{
    for (cpu++; cpu < PMK_MOST_CPUS; cpu = (cpu | 63) + 1) {
        uint64_t rest = cpus->bits[cpu / 64] >> cpu % 64;
        if (rest != 0)
            return cpu + __builtin_ctzll(rest);
    }
    return -1;
}
