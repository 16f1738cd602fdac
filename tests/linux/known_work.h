/* Work whose counts are known. */
#ifndef TESTS_LINUX_KNOWN_WORK_H
#define TESTS_LINUX_KNOWN_WORK_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Causes exactly that many page faults, in user mode. */
static inline void touch_pages(size_t pages)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = (pages + 1) * page_size;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < pages; page++)
        ((volatile char *)memory)[page * page_size] = 1;
    munmap(memory, size);
}

/* On arm64, two instructions a round. At least one round. */
static inline __attribute__((always_inline)) void spin(unsigned long rounds)
{
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(rounds) : : "cc");
#else
    while (--rounds != 0)
        __asm__ volatile("");
#endif
}

#endif
