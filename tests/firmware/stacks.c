/* Goes through every kind of frame that a compiler makes, and through a trap: once, or FOREVER. */
#include <stdarg.h>

#define KEPT __attribute__((noinline, used))
/* Keeps a value, and the code that makes it, from being optimised away. */
#define USE(value) __asm__ volatile("" : "+r"(value) : : "memory")

volatile int sink = 2;
int dropped(int value);
void finish(void);

KEPT static int leaf(int value)
{
    USE(value);
    return value + sink;
}

/* Its frame table would hide those of the functions that lie near address 0. */
int dropped(int value)
{
    volatile int room[40];
#pragma GCC unroll 40
    for (int index = 0; index < 40; index++)
        room[index] = leaf(value + index) + leaf(sink) * leaf(index);
    return room[sink];
}

KEPT static int leaf_with_frame(int value)
{
    volatile int room[3] = {value};
    return room[sink] + room[0];
}

static int (*volatile pointer)(int) = leaf_with_frame;

KEPT static int many_registers(int value)
{
    int kept[] = {sink, sink, sink, sink, sink, sink, sink};
    value = leaf(value);
    return value * kept[0] + kept[1] * kept[2] + kept[3] * kept[4] + kept[5] * kept[6];
}

KEPT static int tail_call(int value)
{
    return many_registers(leaf(value) + value);
}

KEPT static int tail_call_by_pointer(int value)
{
    return pointer(leaf(value) + value);
}

KEPT static int recursive(int depth)
{
    if (depth == 0)
        return sink;
    int result = recursive(depth - 1);
    USE(result);
    return result + pointer(depth);
}

KEPT static int growing_frame(int size)
{
    volatile char *room = __builtin_alloca((unsigned)size * 16);
    room[0] = 1;
    return tail_call(size) + room[0];
}

KEPT static int large_frame(int value)
{
    volatile char room[5000];
    room[value] = 1;
    return growing_frame(value) + room[value];
}

KEPT static int variadic(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    int result = leaf(va_arg(arguments, int));
    result += va_arg(arguments, int);
    va_end(arguments);
    return result;
}

KEPT static int choice(int value)
{
    switch (value) {
    case 0:
        return leaf(7) + 1;
    case 1:
        return leaf(sink) * sink;
    case 2:
        return recursive(value) - 3;
    case 3:
        return sink ^ 5;
    case 4:
        return pointer(sink) | 9;
    case 5:
        return leaf(1) & leaf(2);
    default:
        return 0;
    }
}

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
void svc_handler(void);

void svc_handler(void)
{
    sink += tail_call(sink) & 0;
    __asm__ volatile("");
}

#define TRAP() __asm__ volatile("svc 0" : : : "memory")

#elif defined(__arm__)
__attribute__((interrupt("SWI"))) void svc_handler(void);

void svc_handler(void)
{
    sink += leaf(sink) & 0;
}

#define TRAP() __asm__ volatile("svc 0" : : : "memory", "lr", "r0", "r1", "r2", "r3", "ip")

#elif defined(__riscv)
KEPT static void skip_instruction(void)
{
    __asm__ volatile("csrr t0, mepc\n addi t0, t0, 4\n csrw mepc, t0" : : : "t0");
}

__attribute__((interrupt, aligned(4))) KEPT static void svc_handler(void)
{
    skip_instruction();
}

#define TRAP() __asm__ volatile("csrw mtvec, %0\n ecall" : : "r"(svc_handler) : "memory")

#else
/* A handler whose frame table describes the trap, once it has saved the interrupted address. */
__asm__(".section .text.svc_handler, \"ax\"\n.balign 2048\ntrap_vectors: .skip 0x200\n"
        ".type svc_handler, %function\nsvc_handler:\n"
        "stp x0, x30, [sp, -32]!\n mrs x0, elr_el1\n str x0, [sp, 16]\n"
        ".cfi_startproc\n.cfi_signal_frame\n.cfi_return_column 32\n.cfi_def_cfa sp, 32\n"
        ".cfi_offset 32, -16\n.cfi_offset x30, -24\n bl leaf\n ldp x0, x30, [sp], 32\n"
        ".cfi_endproc\n eret\n.size svc_handler, . - svc_handler\n.text");

#define TRAP()                                                                                     \
    __asm__ volatile("adr x1, trap_vectors\n msr vbar_el1, x1\n isb\n svc 0"                       \
                     :                                                                             \
                     :                                                                             \
                     : "memory", "x1", "x2", "x8", "x9")
#endif

/* On a Cortex-M, one of these two traps finds the stack out of alignment. */
KEPT static void trap_in_leaf(void)
{
    TRAP();
    sink += 0;
}

KEPT static void trap_with_one_register_saved(void)
{
    TRAP();
#ifdef __arm__
    __asm__ volatile("" : : : "r4");
#endif
}

#if defined(__ARM_FP) && defined(FLOATS)
KEPT static int floats(int value)
{
    volatile float input = (float)value;
    float kept = input * 3;
    trap_in_leaf();
    return (int)(kept + (float)leaf(value));
}
#endif

KEPT void finish(void)
{
    for (;;)
        sink += 0;
}

static inline __attribute__((always_inline)) void go_round(void)
{
    int total = large_frame(sink) + tail_call_by_pointer(sink) + variadic(2, sink, sink);
    total += choice(sink) + choice(sink + 1);
#ifndef NO_TRAPS
    trap_in_leaf();
    trap_with_one_register_saved();
#endif
#if defined(__ARM_FP) && defined(FLOATS)
    *(volatile unsigned *)0xE000ED88 = 0xF00000; /* CPACR */
    __asm__ volatile("isb");
    total += floats(sink);
#endif
    sink = total;
}

int main(void)
{
    go_round();
#ifdef FOREVER
    for (;;) {
        sink = 2;
        go_round();
    }
#endif
    finish();
    return 0;
}
