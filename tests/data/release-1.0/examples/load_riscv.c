/* Load and a timed collection in firmware that sleeps, on QEMU's RISC-V "virt" board.
 * In each 10 ms the timer's handler works for 2 ms and the main loop for 1, so the load is 30%. */
#include <pmukit/collect.h>
#include <pmukit/load.h>

#include "boards/board.h"

#define MTIME (*(volatile uint32_t *)0x200BFF8) /* the low half */
#define MTIMECMP ((volatile uint32_t *)0x2004000)
#define TICKS_PER_MS 10000U

static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
static uint64_t set_memory[PMK_SET_WORDS(1, 0)];
static uint64_t load_memory[PMK_LOAD_WORDS];
static uint64_t collection_memory[PMK_COLLECT_WORDS];
static pmk_context *context;
static pmk_load *load;
static volatile unsigned periods;

static uint64_t read_clock(void *user)
{
    (void)user;
    return MTIME;
}

static void work(uint32_t ms)
{
    for (uint32_t start = MTIME; MTIME - start < ms * TICKS_PER_MS;)
        ;
}

__attribute__((interrupt("machine"), aligned(4))) static void on_timer(void)
{
    pmk_load_interrupt_enter(load);
    MTIMECMP[0] += 10 * TICKS_PER_MS;
    pmk_poll(context); /* stops the collection once its time is up */
    work(2);
    periods++;
    pmk_load_interrupt_exit(load);
}

/* Masked, WFI still wakes, and the handler runs only once the core counts as busy again. */
static void sleep_past(unsigned period)
{
    __asm__ volatile("csrci mstatus, 8" ::: "memory");
    pmk_idle_enter(load);
    if (periods == period)
        __asm__ volatile("wfi");
    pmk_idle_exit(load);
    __asm__ volatile("csrsi mstatus, 8" ::: "memory");
}

static void on_threshold(pmk_load *meter, unsigned value, int above, void *user)
{
    (void)meter;
    (void)value;
    if (above)
        board_write(user, "load is above 25%\n", 18);
}

static void on_collected(pmk_set *set, uint64_t elapsed_us, void *user)
{
    (void)elapsed_us;
    pmk_report(set, board_write, user);
}

int main(void)
{
    static const pmk_config config = {.size = sizeof config,
                                      .clock = read_clock,
                                      .clock_hz = UINT64_C(1000) * TICKS_PER_MS,
                                      .clock_bits = 32};
    static const pmk_load_options watch = {
        .size = sizeof watch, .window_ms = 100, .threshold = 2500, .on_threshold = on_threshold};
    static const pmk_collect_options collect = {
        .size = sizeof collect, .time_us = 150000, .on_done = on_collected};
    pmk_set *set;
    pmk_collection *collection;
    if (pmk_init(&context, &config, context_memory, sizeof context_memory) != 0 ||
        pmk_open(&set, context, "cycles", set_memory, sizeof set_memory) != 0 ||
        pmk_load_open(&load, context, &watch, load_memory, sizeof load_memory) != 0 ||
        pmk_collect_start(&collection, set, &collect, collection_memory, sizeof collection_memory))
        return 1;

    MTIMECMP[0] = MTIME + 7 * TICKS_PER_MS;
    MTIMECMP[1] = 0;
    __asm__ volatile("csrw mtvec, %0\n\tcsrs mie, %1" : : "r"(on_timer), "r"(0x80));
    for (unsigned period = 0; period < 50; period++) {
        sleep_past(period);
        work(1);
        pmk_load_poll(load, NULL);
        if (collection != NULL && pmk_collect_poll(collection, NULL) != 1)
            collection = NULL;
    }
    return pmk_report_records(set, board_write, NULL) != 0;
}
