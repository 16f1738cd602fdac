/* Nanoseconds for an empty region with four software events: pmukit's, two bare reads of a group,
 * and with -DWITH_PAPI, PAPI's. Prints the medians of batches that take turns. */
#include <linux/perf_event.h>
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    BATCHES = 41,
    PASSES = 250
};

static uint64_t memory[PMK_SET_WORDS(4, 1)];
static pmk_region *region;
static int group = -1;

static int with_pmukit(void)
{
    int began = pmk_begin(region);
    return began | pmk_end(region);
}

#ifdef WITH_PAPI
#include <papi.h>

static int with_papi(void)
{
    int error = PAPI_hl_region_begin("empty");
    if (error == PAPI_OK && (error = PAPI_hl_region_end("empty")) == PAPI_OK)
        return 0;
    fprintf(stderr, "%s\n", PAPI_strerror(error));
    exit(1);
}
#endif

static int with_reads(void)
{
    uint64_t words[5];
    ssize_t first = read(group, words, sizeof words);
    return (first < 0) | (read(group, words, sizeof words) < 0);
}

static void open_group(void)
{
    static const unsigned events[] = {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS,
                                      PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_CPU_MIGRATIONS};
    for (int index = 0; index < 4; index++) {
        struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                       .size = sizeof attr,
                                       .config = events[index],
                                       .read_format = PERF_FORMAT_GROUP};
        int counter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, group, 0);
        group = index == 0 ? counter : group;
    }
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int by_size(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

int main(void)
{
    static int (*const ways[])(void) = {
        with_pmukit,
        with_reads,
#ifdef WITH_PAPI
        with_papi,
#endif
    };
    enum {
        WAYS = sizeof ways / sizeof *ways
    };
    static double times[WAYS][BATCHES];
    pmk_set *set;
    uint64_t values[4];
    pmk_open(&set, NULL, "task-clock,page-faults,context-switches,cpu-migrations", memory,
             sizeof memory);
    int failed = pmk_region_add(&region, set, "empty") | pmk_peek(set, values, 4);
    open_group();
    for (int batch = 0; batch < BATCHES; batch++) {
        for (int way = 0; way < WAYS; way++) {
            double start = now_ns();
            for (int pass = 0; pass < PASSES; pass++)
                failed |= ways[way]();
            times[way][batch] = (now_ns() - start) / PASSES;
        }
    }
    for (int way = 0; way < WAYS; way++) {
        qsort(times[way], BATCHES, sizeof **times, by_size);
        printf("%.0f\n", times[way][BATCHES / 2]);
    }
    return failed != 0;
}
