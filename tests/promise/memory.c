/* Fills memory of exactly the sizes that the headers give, for each length of the list EVENTS and
 * several numbers of accounts. Prints the line of the first check that fails, or 000. */
#include <pmukit/collect.h>
#include <pmukit/live.h>
#include <pmukit/load.h>

#include "boards/board.h"

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return __LINE__;                                                                       \
    } while (0)
#define FENCE UINT64_C(0x5AA5C33C0FF06996)

enum {
    MOST_EVENTS = 8,
    MOST_ACCOUNTS = 7
};

static uint64_t pool[4096];
static uint64_t *fences[8];
static size_t used, fence_count;

/* Gives two arguments: that many words with a fence after them, and their size. */
#define MEMORY(words) take(words), (words) * sizeof *pool

static uint64_t *take(size_t words)
{
    uint64_t *start = pool + used;
    used += words + 1;
    for (size_t index = 0; index <= words; index++)
        ((volatile uint64_t *)start)[index] = FENCE;
    fences[fence_count++] = start + words;
    return start;
}

static uint64_t read_clock(void *user)
{
    static uint64_t ticks;
    (void)user;
    return ticks++;
}

static void on_done(pmk_set *set, uint64_t elapsed_us, void *user)
{
    (void)set, (void)elapsed_us, (void)user;
}

static int discard(void *user, const char *text, size_t length)
{
    (void)user, (void)text, (void)length;
    return 0;
}

/* A watched region, a task and an interrupt, in turn. */
static int use_account(pmk_set *set, size_t number)
{
    static const char *const names[MOST_ACCOUNTS] = {"a", "b", "c", "d", "e", "f", "g"};
    static const pmk_watch_options watch = {.size = sizeof watch, .budget = 1};
    pmk_region *region;
    pmk_task *task;
    if (number % 3 == 0) {
        CHECK(pmk_region_add(&region, set, names[number]) == 0);
        CHECK(pmk_region_watch(region, &watch) == 0);
        CHECK(pmk_begin(region) == 0 && pmk_end(region) == 0);
    } else if (number % 3 == 1) {
        CHECK(pmk_task_add(&task, set, names[number]) == 0 && pmk_task_switch(set, task) == 0);
    } else {
        CHECK(pmk_interrupt_add(&task, set, names[number]) == 0);
        CHECK(pmk_interrupt_enter(task) == 0 && pmk_interrupt_exit(task) == 0);
    }
    return 0;
}

static int use_set(pmk_context *context, const char *list, size_t events, size_t accounts)
{
    static const pmk_collect_options collect = {
        .size = sizeof collect, .time_us = 1000000, .on_done = on_done};
    size_t words = PMK_SET_WORDS(events, accounts) + (accounts + 2) / 3 * PMK_WATCH_WORDS(events);
    pmk_count counts[MOST_EVENTS];
    pmk_collection *collection = NULL;
    pmk_set *set;
    CHECK(pmk_open(&set, context, list, MEMORY(words)) == 0);
    if (context != NULL)
        CHECK(pmk_collect_start(&collection, set, &collect, MEMORY(PMK_COLLECT_WORDS)) == 0);
    for (size_t number = 0; number < accounts; number++) {
        int line = use_account(set, number);
        if (line != 0)
            return line;
    }
    PMK_LIVE(set, 256);
    CHECK(pmk_read(set, counts, events) == 0 && counts[0].status != PMK_UNAVAILABLE);
    CHECK(pmk_report_records(set, discard, NULL) == 0);
    CHECK(pmk_collect_cancel(collection) == 0 && pmk_close(set) == 0);
    return 0;
}

static int use_context(const char *list, size_t events, size_t accounts)
{
    static const pmk_config config = {
        .size = sizeof config, .clock = read_clock, .clock_hz = 1000000};
    static const pmk_load_options hooks = {.size = sizeof hooks, .source = PMK_LOAD_HOOKS};
    static uint32_t registers[0x400];
    pmk_context *context;
    pmk_load *load;
    CHECK(pmk_init(&context, &config, MEMORY(PMK_CONTEXT_WORDS(1))) == 0);
    CHECK(pmk_add_unit(context, pmk_dmc620(), "added", registers) > 0);
    CHECK(pmk_load_open(&load, context, &hooks, MEMORY(PMK_LOAD_WORDS)) == 0);
    CHECK(pmk_idle_enter(load) == 0 && pmk_idle_exit(load) == 0);
    int line = use_set(context, list, events, accounts);
    CHECK(pmk_load_close(load) == 0);
    return line;
}

static int try_sizes(const char *list, size_t events, size_t accounts)
{
    used = fence_count = 0;
    int line = use_set(NULL, list, events, accounts);
    line = line != 0 ? line : use_context(list, events, accounts);
    while (fence_count > 0)
        CHECK(*fences[--fence_count] == FENCE);
    return line;
}

int main(void)
{
    static char list[] = EVENTS ",";
    int line = 0;
    for (size_t at = 0, events = 0; list[at] != '\0'; at++) {
        if (list[at] != ',')
            continue;
        list[at] = '\0';
        events++;
        for (size_t accounts = 0; line == 0 && accounts <= MOST_ACCOUNTS; accounts++)
            line = try_sizes(list, events, accounts);
        list[at] = ',';
    }
    const char digits[] = {(char)('0' + line / 100), (char)('0' + line / 10 % 10),
                           (char)('0' + line % 10), '\n'};
    return board_write(NULL, digits, sizeof digits);
}
