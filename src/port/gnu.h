/* Register access and interrupt masking for GCC and Clang: all of the library's assembly. */
#ifndef PMK_PORT_GNU_H
#define PMK_PORT_GNU_H

/* GCC would move 64-bit numbers through floating-point registers, which may be off, or unsaved in a
 * handler, and whose use gives a Cortex-M task a longer stack frame for good. */
#if !PMK_HOSTED && defined(__ARM_FP) && !defined(__clang__) && __GNUC__ >= 9
#pragma GCC target("general-regs-only")
#endif

#define PMK_NOINLINE __attribute__((noinline))
#define PMK_INLINE static inline __attribute__((always_inline))
#define PMK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PMK_BARRIER() __asm__ volatile("" ::: "memory")
/* Optional: keeps the optimiser from taking a variable apart, which lengthens a region's edge. */
#define PMK_OPAQUE(variable) __asm__("" : "+r"(variable))
/* Optional: has a variable worked out before any later load, which bounds the registers in use. */
#define PMK_IN_ORDER(variable) __asm__ volatile("" : "+r"(variable) : : "memory")
/* Optional, for a structure of two words: without it, GCC copies one with memcpy() on Armv6-M. */
#if defined(__thumb__) && !defined(__thumb2__)
#define PMK_PAIR __attribute__((aligned(8)))
#endif
#if defined(__clang__) || __GNUC__ >= 8
#define PMK_UNROLL _Pragma("GCC unroll 8")
#endif
#ifdef __thumb2__
/* Optional: fetches two adjacent 32-bit words with one instruction. */
typedef uint64_t __attribute__((may_alias, aligned(4))) pmk_word_pair;
#define PMK_LOAD_PAIR(first, second, words)                                                        \
    __asm__("ldrd %0, %1, %2" : "=r"(first), "=r"(second) : "o"(*(const pmk_word_pair *)(words)))
#endif
#define PMK_BORROWS(from, amount, difference) __builtin_sub_overflow(from, amount, difference)
#if PMK_HOSTED || defined(__ARM_FEATURE_CLZ)
#define PMK_TOP_BIT(word) (31U - (unsigned)__builtin_clz(word))
#endif
#define PMK_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

#ifdef PMUKIT_BASEPRI
#if !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M' || __ARM_ARCH_ISA_THUMB < 2
#error "PMUKIT_BASEPRI needs a Cortex-M that has BASEPRI, which the M0, M0+ and M23 lack"
/* A core need only have the top three bits, and a BASEPRI that reads as 0 masks nothing. */
#elif PMUKIT_BASEPRI < 0x20 || PMUKIT_BASEPRI > 0xFF
#error "PMUKIT_BASEPRI takes the register's value, 0x20 to 0xFF: level 5 of 16 is 0x50"
#endif
#endif

/* pmk_lock() masks interrupts and returns what pmk_unlock() needs to put them back.
 * PMK_DEVICE_BARRIER() orders accesses to a memory-mapped unit. */
#if PMK_HOSTED

PMK_INLINE uintptr_t pmk_lock(void)
{
    return 0;
}

PMK_INLINE void pmk_unlock(uintptr_t state)
{
    (void)state;
}

#define PMK_DEVICE_BARRIER() __sync_synchronize()

#elif defined(__aarch64__)

#define PMK_MRS(name, out) __asm__ volatile("mrs %0, " #name : "=r"(out))
#define PMK_MSR(name, in) __asm__ volatile("msr " #name ", %0" : : "r"((uint64_t)(in)) : "memory")
#define PMK_ISB() __asm__ volatile("isb" ::: "memory")
#define PMK_DEVICE_BARRIER() __asm__ volatile("dsb sy" ::: "memory")

PMK_INLINE uintptr_t pmk_lock(void)
{
    uintptr_t state;
    __asm__ volatile("mrs %0, daif\n\tmsr daifset, #3" : "=r"(state) : : "memory");
    return state;
}

PMK_INLINE void pmk_unlock(uintptr_t state)
{
    PMK_MSR(daif, state);
}

#elif defined(__arm__)

#if __ARM_ARCH_PROFILE == 'M' || (__ARM_ARCH_PROFILE != 'A' && __ARM_ARCH < 8)
#define PMK_NARROW_COUNTERS
#endif

#define PMK_MRC(cp, crn, crm, op2, out)                                                            \
    __asm__ volatile("mrc p" #cp ", 0, %0, c" #crn ", c" #crm ", " #op2 : "=r"(out))
#define PMK_MCR(cp, crn, crm, op2, in)                                                             \
    __asm__ volatile("mcr p" #cp ", 0, %0, c" #crn ", c" #crm ", " #op2 : : "r"(in) : "memory")
#if __ARM_ARCH >= 7 || __ARM_ARCH_PROFILE == 'M'
#define PMK_ISB() __asm__ volatile("isb" ::: "memory")
#define PMK_DEVICE_BARRIER() __asm__ volatile("dsb" ::: "memory")
#else
#define PMK_ISB() PMK_BARRIER()
#define PMK_DEVICE_BARRIER() PMK_BARRIER()
#endif

PMK_INLINE uintptr_t pmk_lock(void)
{
    uintptr_t state;
#ifdef PMUKIT_BASEPRI
    /* BASEPRI_MAX leaves alone a stricter mask of the caller's. */
    __asm__ volatile("mrs %0, basepri\n\tmsr basepri_max, %1"
                     : "=&r"(state)
                     : "r"(PMUKIT_BASEPRI)
                     : "memory");
#elif __ARM_ARCH_PROFILE == 'M'
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(state) : : "memory");
#elif __ARM_ARCH >= 6
    __asm__ volatile("mrs %0, cpsr\n\tcpsid if" : "=r"(state) : : "memory");
#else
    __asm__ volatile("mrs %0, cpsr" : "=r"(state));
    __asm__ volatile("msr cpsr_c, %0" : : "r"(state | 0xC0U) : "memory");
#endif
    return state;
}

PMK_INLINE void pmk_unlock(uintptr_t state)
{
#ifdef PMUKIT_BASEPRI
    __asm__ volatile("msr basepri, %0" : : "r"(state) : "memory");
#elif __ARM_ARCH_PROFILE == 'M'
    __asm__ volatile("msr primask, %0" : : "r"(state) : "memory");
#else
    __asm__ volatile("msr cpsr_c, %0" : : "r"(state) : "memory");
#endif
}

#elif defined(__riscv)

#define PMK_CSRR(number, out) __asm__ volatile("csrr %0, %1" : "=r"(out) : "i"(number))
#define PMK_CSRW(number, in) __asm__ volatile("csrw %0, %1" : : "i"(number), "r"(in) : "memory")
#define PMK_CSRS(number, bits) __asm__ volatile("csrs %0, %1" : : "i"(number), "r"(bits) : "memory")
#define PMK_CSRC(number, bits) __asm__ volatile("csrc %0, %1" : : "i"(number), "r"(bits) : "memory")
/* Exactly two instructions a pass; counts `passes` down to 0. */
#define PMK_SPIN(passes) __asm__ volatile("1: addi %0, %0, -1\n\tbnez %0, 1b" : "+r"(passes))
#define PMK_DEVICE_BARRIER() __asm__ volatile("fence io, io" ::: "memory")

PMK_INLINE uintptr_t pmk_lock(void)
{
    uintptr_t state;
    __asm__ volatile("csrrci %0, mstatus, 8" : "=r"(state) : : "memory");
    return state;
}

PMK_INLINE void pmk_unlock(uintptr_t state)
{
    __asm__ volatile("csrs mstatus, %0" : : "r"(state & 8U) : "memory");
}

#elif defined(__powerpc__)

#define PMK_MFSPR(number, out) __asm__ volatile("mfspr %0, %1" : "=r"(out) : "i"(number))
#define PMK_MTSPR(number, in) __asm__ volatile("mtspr %0, %1" : : "i"(number), "r"(in) : "memory")
/* Spelt as words, since assemblers take the mnemonics only with -me500. */
#define PMK_PMR_FIELD_(number) ((((number)&31) << 16) | (((number) >> 5) << 11))
#define PMK_MFPMR(number, out)                                                                     \
    __asm__ volatile(".long 0x7C00029C | (%0 << 21) | %1" : "=r"(out) : "i"(PMK_PMR_FIELD_(number)))
#define PMK_MTPMR(number, in)                                                                      \
    __asm__ volatile(".long 0x7C00039C | (%1 << 21) | %0"                                          \
                     :                                                                             \
                     : "i"(PMK_PMR_FIELD_(number)), "r"(in)                                        \
                     : "memory")
#define PMK_ISB() __asm__ volatile("isync" ::: "memory")
#define PMK_DEVICE_BARRIER() __asm__ volatile("sync" ::: "memory")

PMK_INLINE uintptr_t pmk_lock(void)
{
    uintptr_t state;
    __asm__ volatile("mfmsr %0" : "=r"(state));
    __asm__ volatile("mtmsr %0" : : "r"(state & ~0x8000U) : "memory");
    return state;
}

PMK_INLINE void pmk_unlock(uintptr_t state)
{
    __asm__ volatile("mtmsr %0" : : "r"(state) : "memory");
}

#else
#error "pmukit has no register access for this architecture: supply PMUKIT_COMPILER_HEADER"
#endif

#endif
