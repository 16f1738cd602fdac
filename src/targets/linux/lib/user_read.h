/* Reading a counter without a system call, through the page that the kernel keeps for it. */
#ifndef PMK_TARGETS_LINUX_LIB_USER_READ_H
#define PMK_TARGETS_LINUX_LIB_USER_READ_H

#include <linux/perf_event.h>

#include "port/port.h"

#if defined(__aarch64__)

#define PMK_HAS_USER_READ 1
#define PMK_USER_COUNTERS 32U /* the last is the cycle counter */

/* A register's number is part of the instruction, so this jumps into a table of them. */
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define PMK_TABLE_SHIFT_ "4"
#define PMK_TABLE_ROW_(name) "hint 36\n mrs %0, " name "\n b 2f\n nop\n"
#else
#define PMK_TABLE_SHIFT_ "3"
#define PMK_TABLE_ROW_(name) "mrs %0, " name "\n b 2f\n"
#endif

PMK_INLINE uint64_t pmk_read_own_counter(uint32_t counter)
{
    uint64_t value;
    /* clang-format off */
    __asm__ volatile("adr %0, 1f\n add %0, %0, %w1, uxtw #" PMK_TABLE_SHIFT_ "\n br %0\n 1:\n"
                     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
                     PMK_TABLE_ROW_("pmevcntr\\n\\()_el0")
                     ".endr\n"
                     PMK_TABLE_ROW_("pmccntr_el0")
                     "2:"
                     : "=&r"(value) : "r"(counter));
    /* clang-format on */
    return value;
}

#elif defined(__x86_64__) || defined(__i386__)

#define PMK_HAS_USER_READ 1
#define PMK_USER_COUNTERS 0x7FFFFFFFU /* high bits select the fixed counters */

PMK_INLINE uint64_t pmk_read_own_counter(uint32_t counter)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
    return (uint64_t)high << 32 | low;
}

#else

#define PMK_HAS_USER_READ 0
#define PMK_USER_COUNTERS 32U

#endif

/* Only for the thread that the counter counts. False if the system call must be used: the counter
 * is not on the hardware or not readable, or has not been on it the whole time. */
PMK_INLINE bool pmk_user_read(const struct perf_event_mmap_page *page,
                              uint64_t (*read_counter)(uint32_t counter), uint64_t *value)
{
    uint32_t sequence;
    uint64_t total;
    do {
        sequence = page->lock;
        PMK_BARRIER();
        uint32_t counter = page->index - 1;
        if (PMK_UNLIKELY(counter >= PMK_USER_COUNTERS || !page->cap_user_rdpmc ||
                         page->time_enabled != page->time_running))
            return false;
        unsigned unused_bits = (0U - page->pmc_width) & 63;
        total = (uint64_t)page->offset +
                (uint64_t)((int64_t)(read_counter(counter) << unused_bits) >> unused_bits);
        PMK_BARRIER();
    } while (PMK_UNLIKELY(page->lock != sequence));
    *value = total;
    return true;
}

#endif
