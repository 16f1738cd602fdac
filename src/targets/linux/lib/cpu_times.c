#include "targets/linux/lib/cpu_times.h"

#include <limits.h>
#include <string.h>

#include "core/load_history.h"
#include "core/text.h"

/* The columns after these are guests' time, which USER and NICE include already. */
enum column {
    USER,
    NICE,
    SYSTEM,
    IDLE,
    IO_WAIT,
    IRQ,
    SOFT_IRQ,
    STEAL,
    COLUMNS
};

FILE *pmk_cpu_times_open(void)
{
    return fopen("/proc/stat", "re");
}

static pmk_text next_word(const char **at)
{
    pmk_text word = {*at, strcspn(*at, " \n")};
    *at += word.length;
    *at += strspn(*at, " \n");
    return word;
}

int pmk_cpu_times_next(FILE *stat, pmk_cpu_times *times)
{
    char line[512];
    uint64_t number = 0;
    if (fgets(line, sizeof line, stat) == NULL)
        return ferror(stat) ? -1 : 0;
    const char *at = line;
    pmk_text name = next_word(&at);
    if (!pmk_skip_prefix(&name, "cpu"))
        return 0;
    if (strchr(line, '\n') == NULL ||
        (name.length != 0 && (!pmk_parse_unsigned(name, 10, &number) || number > INT_MAX)))
        return -1;
    *times = (pmk_cpu_times){.cpu = name.length != 0 ? (int)number : PMK_ALL_CPUS};
    /* Old kernels end the line at IDLE. */
    for (enum column column = USER; column < COLUMNS && (column <= IDLE || *at != '\0'); column++) {
        if (!pmk_parse_unsigned(next_word(&at), 10, &number))
            return -1;
        *(column == IDLE || column == IO_WAIT ? &times->idle : &times->busy) += number;
    }
    return 1;
}

/* The kernel's counts can step back a little, above all the time waiting for I/O. */
static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

bool pmk_cpu_times_load(const pmk_cpu_times *before, const pmk_cpu_times *after, unsigned *load)
{
    uint64_t busy = growth(before->busy, after->busy);
    uint64_t total = busy + growth(before->idle, after->idle);
    if (total != 0)
        *load = pmk_load_share(busy, total);
    return total != 0;
}
