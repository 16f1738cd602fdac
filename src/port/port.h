/* What the freestanding part needs from the compiler and the platform. */
#ifndef PMK_PORT_H
#define PMK_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A firmware build names its chip, as in -DPMUKIT_CHIP=cortex_r5. */
#ifdef PMUKIT_CHIP
#define PMK_HOSTED 0
#else
#define PMK_HOSTED 1
#endif

/* The lean build binds the chip's own unit, and sets of at most PMUKIT_LEAN events. */
#ifdef PMUKIT_LEAN
#define PMK_LEAN 1
#if PMK_HOSTED
#error "PMUKIT_LEAN is for firmware: name the chip too, with PMUKIT_CHIP"
#endif
#else
#define PMK_LEAN 0
#endif

/* The widest register that a route moves in one access. */
#if PMK_HOSTED || UINTPTR_MAX > 0xFFFFFFFFU
typedef uint64_t pmk_word;
#else
typedef uint32_t pmk_word;
#endif

#define PMK_JOIN_(a, b) a##b
#define PMK_JOIN(a, b) PMK_JOIN_(a, b)
#define PMK_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
/* The end of an array that may be null while empty: C does not allow adding 0 to null. */
#define PMK_END(array, count) ((count) == 0 ? (array) : (array) + (count))
#define PMK_BIT(n) ((uint32_t)1 << (n))
#define PMK_STATIC_ASSERT(name, condition) typedef char pmk_assert_##name[(condition) ? 1 : -1]

/* Whether the firmware's chip counts with SysTick. */
#define USES_SYSTICK_cortex_m0 1
#define USES_SYSTICK_cortex_m0plus 1
#define USES_SYSTICK_cortex_m23 1
#define USES_SYSTICK_cortex_m_systick 1
#if !PMK_HOSTED && PMK_JOIN(USES_SYSTICK_, PMUKIT_CHIP)
#define PMK_USES_SYSTICK 1
#else
#define PMK_USES_SYSTICK 0
#endif

/* Whether the firmware's chip counts with Espressif's own counter. */
#define USES_ESPRESSIF_esp32_c2 1
#define USES_ESPRESSIF_esp32_c3 1
#define USES_ESPRESSIF_esp32_c6 1
#define USES_ESPRESSIF_esp32_h2 1
#if !PMK_HOSTED && PMK_JOIN(USES_ESPRESSIF_, PMUKIT_CHIP)
#define PMK_USES_ESPRESSIF 1
#else
#define PMK_USES_ESPRESSIF 0
#endif

/* Another compiler supplies its own copy of gnu.h through this macro. */
#ifdef PMUKIT_COMPILER_HEADER
#include PMUKIT_COMPILER_HEADER
#else
#include "port/gnu.h"
#endif

#ifndef PMK_IN_ORDER
#define PMK_IN_ORDER(variable) ((void)0)
#endif

#ifndef PMK_PAIR
#define PMK_PAIR
#endif

/* A compiler header may leave this out. It goes before a short loop of a fixed length. */
#ifndef PMK_UNROLL
#define PMK_UNROLL
#endif

/* And this, which subtracts unsigned numbers and tells whether the result wrapped. */
#ifndef PMK_BORROWS
#define PMK_BORROWS(from, amount, difference) (*(difference) = (from) - (amount), (from) < (amount))
#endif

/* And this: the number of the highest bit that is set in a 32-bit word other than 0. */
#ifndef PMK_TOP_BIT
#define PMK_TOP_BIT pmk_top_bit
static inline unsigned pmk_top_bit(uint32_t word)
{
    unsigned bit = 0;
    for (unsigned shift = 16; shift != 0; shift /= 2) {
        if (word >> (bit + shift) != 0)
            bit += shift;
    }
    return bit;
}
#endif

/* A counter's value. Where the core's own counters all fit in 32 bits, so does this, and a wider
 * counter of an added unit is used by its low half. */
#if PMK_HOSTED || !defined(PMK_NARROW_COUNTERS)
typedef uint64_t pmk_raw;
#else
typedef uint32_t pmk_raw;
#endif

#endif
