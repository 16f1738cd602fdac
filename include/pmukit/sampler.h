/* The sampler: a profile from inside firmware, taken in a timer's or a counter's interrupt, for
 * `pmukit profile` and `pmukit report --elf`. The conventions are pmukit.h's. */
#ifndef PMUKIT_SAMPLER_H
#define PMUKIT_SAMPLER_H

#include "ring.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pmk_sampler pmk_sampler;

/* Once, before the interrupt is enabled:
 *
 *     static pmk_sampler *sampler;
 *     PMK_SAMPLER(&sampler, set, "cycles", 10000, 4096);
 *
 * With the task hooks on `set`, each sample has its task; `set` may be null. `event` names what the
 * period counts, or is null for plain time. `period` is the mean, from 1 to 2^30. `bytes` is a
 * constant, which is rounded down to a power of two; a sample takes 8, or 12 on a 64-bit core. The
 * command finds the ring by its name in the ELF file. */
#define PMK_SAMPLER(sampler, set, event, period, bytes)                                            \
    do {                                                                                           \
        static uint64_t pmk_sampler_area[PMK_RING_WORDS_(bytes, 3)] PMK_RING_PLACEMENT;            \
        (void)pmk_sampler_start(sampler, set, event, period, pmk_sampler_area,                     \
                                sizeof pmk_sampler_area);                                          \
    } while (0)

/* What PMK_SAMPLER() calls. It does nothing if *sampler is in that area already. */
PMK_API int pmk_sampler_start(pmk_sampler **sampler, pmk_set *set, const char *event,
                              uint32_t period, uint64_t *area, size_t bytes);

/* Takes a sample at `address`, where the core was interrupted. Returns the next period, for the
 * timer: it varies at random, so that no loop can keep in step with it. Returns 0 for a null
 * sampler. Call it from one handler only, and before any pmk_interrupt_enter(). [interrupt] */
PMK_API uint32_t pmk_sample(pmk_sampler *sampler, uintptr_t address);

/* Makes a counter the timer: that of the first event of `events`, which is a set opened for this.
 * Its unit must be in pmk_config.interrupt_units, and that interrupt's handler then calls
 * pmk_sample() in place of pmk_poll(). The event's name replaces the one given before, and its
 * total leaves out a part of the handler. Closing `events` ends the sampling. After pmk_resume(),
 * call this again. Fails with the event's own reason if that is unavailable. */
PMK_FULL_API int pmk_sampler_use_counter(pmk_sampler *sampler, pmk_set *events);

/* Writes the samples that it has not written before, as records. Sampling goes on meanwhile, and
 * samples that were overwritten are counted as lost. */
PMK_API int pmk_sampler_report_records(pmk_sampler *sampler, pmk_write write, void *user);

#if defined(__GNUC__) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
/* Defines a Cortex-M's handler, whose body is told where the core was interrupted:
 *
 *     PMK_SAMPLE_HANDLER(SysTick_Handler, address)
 *     {
 *         SysTick->LOAD = pmk_sample(sampler, address);
 *     }
 *
 * The address is on whichever stack was in use, which only the handler's first instructions know.
 */
#define PMK_SAMPLE_HANDLER(name, address)                                                          \
    PMK_C_ void name(void);                                                                        \
    PMK_C_ void name##_sampling(uintptr_t address) __attribute__((used));                          \
    __attribute__((naked)) void name(void)                                                         \
    {                                                                                              \
        __asm__ volatile(".syntax unified\n"                                                       \
                         "mov r0, lr\n"                                                            \
                         "lsls r0, r0, #29\n"                                                      \
                         "mov r0, sp\n"                                                            \
                         "bpl 1f\n"                                                                \
                         "mrs r0, psp\n"                                                           \
                         "1: ldr r0, [r0, #24]\n"                                                  \
                         "ldr r1, 2f\n"                                                            \
                         "bx r1\n"                                                                 \
                         ".balign 4\n"                                                             \
                         "2: .word " #name "_sampling\n");                                         \
    }                                                                                              \
    void name##_sampling(uintptr_t address)
#ifdef __cplusplus
#define PMK_C_ extern "C"
#else
#define PMK_C_
#endif
#endif

#ifdef __cplusplus
}
#endif

#endif
