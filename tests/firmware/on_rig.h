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

#define RIG_CYCLES_A_TICK 64

/* A context with that clock; or null in the lean build, which has none. */
static inline pmk_context *rig_context(uint64_t (*clock)(void *user))
{
    pmk_context *context = NULL;
#ifdef PMUKIT_LEAN
    (void)clock;
#else
    static uint64_t memory[PMK_CONTEXT_WORDS(0)];
    static pmk_config config = {
        .size = sizeof config, .clock_hz = 1000000, .cycles_hz = 1000000ULL * RIG_CYCLES_A_TICK};
    config.clock = clock;
    if (pmk_init(&context, &config, memory, sizeof memory) != 0)
        RIG(EXIT) = 1;
#endif
    return context;
}

int main(void);

void _start(void) /* NOLINT(bugprone-reserved-identifier): the linker script's entry */
{
    RIG(EXIT) = (uint32_t)main();
}

#endif
