/* What the simulated Cortex-M runs for ever, on each of its cores. Lengths in instructions:
 *   work 2001     light 101, medium 301, heavy 601 (all called by stage)
 *   per_core 201 on core 0 and 401 on core 1     conditional 9, with two IT blocks
 *   systick_handler 203 (207 with TASKS)     irq0_handler 53
 * `rounds` counts each core's rounds, and `errors` the results that were wrong.
 * IRQ 0 is enabled, above SysTick. Macros choose the rest:
 *   TICKING  SysTick interrupts every TICK_PERIOD cycles
 *   SLEEPY   each round ends in WFI (give TICKING too, or an interrupt)
 *   TASKS    SVC starts task_a and task_b, unprivileged and on PSP; each tick swaps them by PendSV
 *   FLOATS   the FPU is in use, so frames are extended (needs -mfloat-abi=softfp) */
#include <stdint.h>

#include "firmware/cortex_m.h"

#ifndef TICK_PERIOD
#define TICK_PERIOD 10007
#endif
#define CORE (*(volatile uint32_t *)0xD0000000U)
#define NVIC_ISER (*(volatile uint32_t *)0xE000E100U)
#define KEPT __attribute__((noinline, used))

/* clang-format off */
#define FUNCTION(name, body) \
    ".section .text." #name ",\"ax\"\n.balign 4\n.global " #name "\n.type " #name ", %function\n" \
    #name ":\n.cfi_startproc\n" body "\n.cfi_endproc\n.size " #name ", . - " #name "\n"
/* 2 * rounds + 3 instructions, which add one to the argument. */
#define LOOP(rounds) "movw r1, #" #rounds "\n1: subs r1, #1\n bne 1b\n adds r0, #1\n bx lr"
#ifdef TASKS
#define PEND_SWITCH "movw r0, #0xED04\n movt r0, #0xE000\n mov r1, #1 << 28\n str r1, [r0]\n"
#else
#define PEND_SWITCH
#endif
#ifdef FLOATS
#define IF_EXTENDED(instruction) "tst lr, #16\n it eq\n" instruction "\n"
#else
#define IF_EXTENDED(instruction)
#endif
#define RESTORE_TASK \
    "ldmia r0!, {r4-r11, lr}\n" IF_EXTENDED("vldmiaeq r0!, {s16-s31}") "msr psp, r0\n bx lr"

__asm__(
    ".syntax unified\n.cfi_sections .debug_frame\n"
    FUNCTION(work, LOOP(999))
    FUNCTION(light, LOOP(49))
    FUNCTION(medium, LOOP(149))
    FUNCTION(heavy, LOOP(299))
    FUNCTION(per_core, "subs r1, r0, #1\n1: subs r1, #1\n bne 1b\n nop\n bx lr")
    /* Gives 3 for an odd number and 12 for an even one. */
    FUNCTION(conditional, "lsls r1, r0, #31\n itte ne\n movne r0, #1\n addne r0, #2\n"
                          "moveq r0, #4\n nop\n it eq\n addeq r0, #8\n bx lr")
    FUNCTION(systick_handler, PEND_SWITCH LOOP(100))
    FUNCTION(irq0_handler, LOOP(25))
#ifdef TASKS
    FUNCTION(svc_handler, "movs r1, #1\n msr control, r1\n" RESTORE_TASK)
    FUNCTION(pendsv_handler,
             "mrs r0, psp\n" IF_EXTENDED("vstmdbeq r0!, {s16-s31}") "stmdb r0!, {r4-r11, lr}\n"
             "movw r1, #:lower16:waiting_task\n movt r1, #:upper16:waiting_task\n"
             "ldr r2, [r1]\n str r0, [r1]\n mov r0, r2\n" RESTORE_TASK)
#endif
    ".text\n");
/* clang-format on */

uint32_t work(uint32_t value);
uint32_t light(uint32_t value);
uint32_t medium(uint32_t value);
uint32_t heavy(uint32_t value);
uint32_t conditional(uint32_t value);
void per_core(uint32_t rounds);
void main1(void);

volatile uint32_t rounds[2], errors;

KEPT static void stage(uint32_t value)
{
    uint32_t result = light(value);
    result = medium(result);
    result = heavy(result);
    if (result != value + 3)
        errors++;
}

KEPT static void one_round(uint32_t value)
{
#ifdef FLOATS
    volatile float input = (float)(value % 1000);
    float twice = input * 2;
#endif
    if (work(value) != value + 1 || conditional(value) != (value % 2 != 0 ? 3 : 12))
        errors++;
    stage(value);
    per_core(100 * (CORE + 1));
#ifdef FLOATS
    if (twice != input + input)
        errors++;
#endif
    rounds[CORE]++;
#ifdef SLEEPY
    __asm__ volatile("wfi");
#endif
}

KEPT static void task_a(void)
{
    for (uint32_t value = 0;; value++)
        one_round(value);
}

#ifdef TASKS
enum {
    STACK_WORDS = 256
};

uint32_t *waiting_task;
static uint32_t stacks[2][STACK_WORDS] __attribute__((aligned(8)));

KEPT static void task_b(void)
{
    for (uint32_t value = 0;; value++)
        stage(value);
}

/* As pendsv_handler leaves a task: r4 to r11, EXC_RETURN, and the exception's frame. */
static uint32_t *new_task(uint32_t *stack, void (*entry)(void))
{
    uint32_t *frame = stack + STACK_WORDS - 8;
    frame[-1] = 0xFFFFFFFD;
    frame[6] = (uint32_t)entry & ~1U;
    frame[7] = 1U << 24;
    return frame - 9;
}

static void start_tasks(void)
{
    waiting_task = new_task(stacks[1], task_b);
    register uint32_t *first __asm__("r0") = new_task(stacks[0], task_a);
    __asm__ volatile("svc 0" : : "r"(first) : "memory");
}
#endif

static void enable_interrupts(void)
{
    SHPR3 = 0xC0F00000; /* SysTick, and PendSV below it */
    NVIC_ISER = 1;
#if defined(TICKING) || defined(TASKS)
    start_systick(TICK_PERIOD, CORE_CLOCK | TICKINT);
#endif
}

int main(void)
{
    enable_interrupts();
#ifdef TASKS
    start_tasks();
#endif
    task_a();
    return 1;
}

void main1(void)
{
#ifndef TASKS
    enable_interrupts();
#endif
    task_a();
}
