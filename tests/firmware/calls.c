/* Functions of known lengths, called for ever and checked. Setting `finish` ends the program, with
 * status 0 only if no debugger has disturbed it. Macros choose the circumstances:
 *   USER_MODE   the calls are made unprivileged
 *   OWN_CYCLES  the firmware runs the cycle counter, divided, and event counter 0 by itself
 *   SLEEPY      each round waits for a timer interrupt (QEMU's virt board)
 *   TICKING     SysTick interrupts a Cortex-M, which with PROCESS_STACK runs on that stack */
#include <stdint.h>

#include "boards/board.h"
#ifdef SLEEPY
#include "firmware/virt.h"
#endif

#define KEPT __attribute__((noinline, used))

#define BEGIN(name) ".section .text." #name ",\"ax\"\n.balign 4\n.global " #name "\n" TYPE(name)
#define END(name) ".size " #name ", . - " #name "\n"
#define TYPE(name) ".type " #name ", %function\n" #name ":\n"

/* clang-format off */
#if defined(__aarch64__)
#define LOAD(count) "mov x1, #" #count "\n"
#define COUNT_DOWN(reg) "1: subs x" #reg ", x" #reg ", #1\n b.ne 1b\n"
#define ADD_ONE "add x0, x0, #1\n"
#define RETURN "ret\n"
#define JUMP(name) "b " #name "\n"
#define LEAVE_IF_ZERO "subs x0, x0, #1\n b.mi 2f\n"
#define CALL(name) "sub sp, sp, #16\n str x30, [sp]\n bl " #name "\n ldr x30, [sp]\n add sp, sp, #16\n"
#elif defined(__arm__)
#define LOAD(count) "movw r1, #" #count "\n"
#define COUNT_DOWN(reg) "1: subs r" #reg ", #1\n bne 1b\n"
#define ADD_ONE "adds r0, #1\n"
#define RETURN "bx lr\n"
#define JUMP(name) "b " #name "\n"
#define LEAVE_IF_ZERO "subs r0, #1\n bmi 2f\n"
#define CALL(name) "sub sp, #8\n str lr, [sp]\n bl " #name "\n ldr lr, [sp]\n add sp, #8\n"
__asm__(".syntax unified");
#else
#define LOAD(count) "li a1, " #count "\n"
#define COUNT_DOWN(reg) "1: addi a" #reg ", a" #reg ", -1\n bnez a" #reg ", 1b\n"
#define ADD_ONE "addi a0, a0, 1\n"
#define RETURN "ret\n"
#define JUMP(name) "j " #name "\n"
#define LEAVE_IF_ZERO "addi a0, a0, -1\n bltz a0, 2f\n"
#if __riscv_xlen == 64
#define CALL(name) "addi sp, sp, -16\n sd ra, (sp)\n jal " #name "\n ld ra, (sp)\n addi sp, sp, 16\n"
#else
#define CALL(name) "addi sp, sp, -16\n sw ra, (sp)\n jal " #name "\n lw ra, (sp)\n addi sp, sp, 16\n"
#endif
#endif

__asm__(
    /* 2001 instructions; and 2002 with the jump to it. */
    BEGIN(work) LOAD(999) COUNT_DOWN(1) ADD_ONE RETURN END(work)
    BEGIN(tail_call) JUMP(work) END(tail_call)
    /* 2n + 1, in a loop that goes back to the entry itself. */
    BEGIN(count_down) COUNT_DOWN(0) RETURN END(count_down)
    /* 8n + 3, directly or by way of another. */
    BEGIN(recurse) LEAVE_IF_ZERO CALL(recurse) "2:" RETURN END(recurse)
    BEGIN(ping) LEAVE_IF_ZERO CALL(pong) "2:" RETURN END(ping)
    BEGIN(pong) LEAVE_IF_ZERO CALL(ping) "2:" RETURN END(pong)
#ifdef TICKING
    /* 203. */
    BEGIN(systick_handler) LOAD(100) COUNT_DOWN(1) ADD_ONE RETURN END(systick_handler)
#endif
    ".text\n");
/* clang-format on */

uintptr_t work(uintptr_t value);
uintptr_t tail_call(uintptr_t value);
void count_down(uintptr_t rounds);
void recurse(uintptr_t depth);
void ping(uintptr_t depth);

volatile uint32_t finish, rounds_done;
volatile uint32_t long_rounds, reset_at_round; /* set by tests */
volatile uint32_t speak; /* 1 prints in each round, and 2 once before ending */
static void *escape_to[5];

KEPT static void escape(void)
{
    __builtin_longjmp(escape_to, 1);
}

/* Every other call does not return. */
KEPT static void may_escape(uint32_t round)
{
    work(0);
    if (round % 2 != 0)
        escape();
}

KEPT static void try_to_escape(uint32_t round)
{
    if (__builtin_setjmp(escape_to) == 0) {
        may_escape(round);
        __asm__ volatile("nop"); /* or longjmp would land where a return does */
    }
}

KEPT static void never_called(void)
{
    finish = 1;
}

#if defined(__arm__) && __ARM_ARCH_PROFILE != 'M'
#define WRITE_PMU(crm, op2, value)                                                                 \
    __asm__ volatile("mcr p15, 0, %0, c9, c" #crm ", " #op2 : : "r"(value))

KEPT __attribute__((interrupt("IRQ"))) static void trap_handler(void)
{
    finish = 1;
}
#else
#define WRITE_PMU(crm, op2, value) ((void)0)
#define trap_handler never_called
#endif

KEPT static void may_reset(uint32_t round)
{
    work(0);
    if (reset_at_round != 0 && round == reset_at_round)
        WRITE_PMU(12, 0, 6);
}

KEPT static void finish_now(void)
{
#if defined(USER_MODE)
    /* Semihosting is for privileged code: tests look at `finish` instead. */
    for (finish = 2;;)
        continue;
#endif
    board_exit(0);
}

static void call_for_ever(void)
{
    for (uint32_t round = 0; finish == 0; rounds_done = ++round) {
        if (work(round) != round + 1 || tail_call(round) != round + 1)
            board_exit(1);
        count_down(long_rounds != 0 ? long_rounds : 100 * (round % 3 + 1));
        recurse(10);
        ping(10);
        try_to_escape(round);
        may_reset(round);
        if (speak != 0)
            board_write(0, "hello\n", 6);
        if (speak == 2)
            never_called();
        if (speak == 3)
            trap_handler();
#ifdef SLEEPY
        virt_timer_in(100000);
        __asm__ volatile("wfi");
#endif
    }
    finish_now();
}

int main(void)
{
#ifdef __ARM_BIG_ENDIAN
    __asm__ volatile("setend be");
#endif
#ifdef OWN_CYCLES
    WRITE_PMU(12, 5, 0);
    WRITE_PMU(13, 1, 8);
    WRITE_PMU(12, 5, 2);
    WRITE_PMU(12, 1, 0x80000001U);
    WRITE_PMU(12, 0, 9);
#endif
#ifdef SLEEPY
    virt_enable(TIMER_INTERRUPT);
#endif
#ifdef TICKING
    volatile uint32_t *systick = (volatile uint32_t *)0xE000E010;
    systick[1] = 20000;
    systick[0] = 7;
#endif
#ifdef PROCESS_STACK
    __asm__ volatile("sub r0, sp, #0x4000\n msr psp, r0\n movs r0, #2\n msr control, r0\n isb"
                     :
                     :
                     : "r0");
#endif
#if defined(USER_MODE) && defined(__aarch64__)
    __asm__ volatile("sub x0, sp, #0x4000\n msr sp_el0, x0\n msr spsr_el1, xzr\n"
                     "msr elr_el1, %0\n eret"
                     :
                     : "r"(call_for_ever)
                     : "x0");
#elif defined(USER_MODE)
    __asm__ volatile("cps #0x10");
#endif
    call_for_ever();
    return 1;
}
