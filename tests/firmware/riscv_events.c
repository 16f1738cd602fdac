/* QEMU's RISC-V counters: a known loop, known TLB misses, and the registers afterwards. */
#include <pmukit/pmukit.h>

#include "boards/board.h"
#include "firmware/known_loop.h"

#ifndef EVENTS
#define EVENTS "cycles"
#define INHIBIT 0UL
#endif

enum {
    PAGE = 4096,
    PAGES_READ = 40,
    PAGES_WRITTEN = 20
};

static uint64_t memory[PMK_SET_WORDS(8, 2)];
static volatile char pages[(PAGES_READ + PAGES_WRITTEN + 2) * PAGE] __attribute__((aligned(PAGE)));

__attribute__((noinline)) static void spin(pmk_region *loop)
{
    pmk_begin(loop);
    KNOWN_LOOP(1000);
    pmk_end(loop);
    __asm__ volatile("");
}

/* Each page is touched for the first time, so each misses once. */
static void touch(pmk_region *region)
{
    pmk_begin(region);
    for (int page = 0; page < PAGES_READ; page++)
        (void)pages[(1 + page) * PAGE];
    for (int page = 0; page < PAGES_WRITTEN; page++)
        pages[(1 + PAGES_READ + page) * PAGE] = 1;
    pmk_end(region);
}

int main(void)
{
    pmk_set *set = NULL;
    pmk_region *loop = NULL;
    pmk_region *tlb = NULL;
    unsigned long found = 0;
    unsigned long left = 0;
    unsigned long event = 0;
    __asm__ volatile("csrw mcountinhibit, %1\n csrr %0, mcountinhibit"
                     : "=r"(found)
                     : "r"(INHIBIT));
    int failed = pmk_open(&set, NULL, EVENTS, memory, sizeof memory) ||
                 pmk_longest_gap(set, 100000000) || pmk_region_add(&loop, set, "loop") ||
                 pmk_region_add(&tlb, set, "tlb");
    if (!failed) {
        __asm__ volatile("sfence.vma" ::: "memory");
        /* Brings back the library's own pages, wherever they fall. */
        failed = pmk_begin(tlb) || pmk_end(tlb) || pmk_reset(set);
        spin(loop);
        touch(tlb);
    }
    (void)(failed ? pmk_report : pmk_report_records)(set, board_write, NULL);
    failed |= pmk_close(set);
    __asm__ volatile("csrr %0, mcountinhibit\n csrr %1, mhpmevent3" : "=r"(left), "=r"(event));
    return failed ? 1 : left != found || event != 0 ? 2 : 0;
}
