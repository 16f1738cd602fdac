/* A compiler header in plain C99, as another toolchain would supply through PMUKIT_COMPILER_HEADER.
 * It lets a firmware build of the core run as a program. */
#ifndef TESTS_CROSS_COMPILER_H
#define TESTS_CROSS_COMPILER_H

#define PMK_NOINLINE
#define PMK_INLINE static inline
#define PMK_UNLIKELY(condition) (condition)
#define PMK_OPAQUE(variable) ((void)0)
#define PMK_BARRIER() ((void)0)
#define PMK_DEVICE_BARRIER() ((void)0)
#define PMK_BIG_ENDIAN 1

static inline uintptr_t pmk_lock(void)
{
    return 0;
}

static inline void pmk_unlock(uintptr_t state)
{
    (void)state;
}

#endif
