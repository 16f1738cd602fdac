/* For firmware that runs on tests/unicorn/rig.c. It defines the entry, which calls main(). */
#ifndef TESTS_FIRMWARE_ON_RIG_H
#define TESTS_FIRMWARE_ON_RIG_H

#include <pmukit/pmukit.h>

#include "unicorn/rig.h"

#define RIG(name) (((volatile uint32_t *)RIG_BASE)[RIG_##name])

/* All that the core can count at once. */
#if __ARM_ARCH_PROFILE == 'M'
#define EVENTS 1
#define EVENT_CODES PMK_CYCLES
#else
#define EVENTS 4
#define EVENT_CODES PMK_CYCLES, PMK_INSTRUCTIONS, PMK_RAW(6), PMK_RAW(7)
#endif

static inline void rig_print(const char *string)
{
    RIG(PRINT_STRING) = (uintptr_t)string;
}

static inline int rig_write(void *user, const char *text, size_t length)
{
    (void)user;
    while (length-- > 0)
        RIG(PRINT_BYTE) = (unsigned char)*text++;
    return 0;
}

int main(void);

void _start(void)
{
    RIG(EXIT) = (uint32_t)main();
}

#endif
