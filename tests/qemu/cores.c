/* Three RISC-V harts in the same code. A task then begins on hart 1 and goes on on hart 2. */
#include "qemu/port.h"

#include "boards/board.h"

#define FUNCTION __attribute__((noipa))

enum {
    ROUNDS = 3000
};

static volatile unsigned done[3];
static uintptr_t *volatile handed_over;
static uintptr_t *left_behind[3];
static uintptr_t task_stack[256] __attribute__((aligned(16)));

__asm__(".section .vectors, \"ax\"\n"
        ".global _start\n"
        "_start: csrr a0, mhartid\n"
        "    la sp, stack_top\n"
        "    slli t0, a0, 12\n"
        "    sub sp, sp, t0\n"
        "    call run_hart\n"
        ".text\n");

/* Five instructions, with a device access in the middle. */
__attribute__((naked, noipa)) static void step(void)
{
    __asm__("lui t0, 0x2000\n lw t1, 0(t0)\n addi t1, t1, 1\n addi t1, t1, 1\n ret");
}

static FUNCTION void work(unsigned rounds)
{
    while (rounds-- > 0)
        step();
    __asm__ volatile("");
}

static FUNCTION void migrate(void)
{
    static uintptr_t *own;
    swap_stacks((uintptr_t **)&handed_over, left_behind[1]);
    work(ROUNDS);
    swap_stacks(&own, left_behind[2]);
    __asm__ volatile("");
}

static FUNCTION void task(void)
{
    for (;;)
        migrate();
}

static FUNCTION void first_hart(void)
{
    work(ROUNDS);
    while (!done[1] || !done[2])
        continue;
    board_exit(0);
}

static FUNCTION void second_hart(void)
{
    work(2 * ROUNDS);
    task_stack[256 - SWAP_WORDS + SWAP_PC] = (uintptr_t)task;
    swap_stacks(&left_behind[1], task_stack + 256 - SWAP_WORDS);
    done[1] = 1;
}

static FUNCTION void third_hart(void)
{
    work(3 * ROUNDS);
    while (!done[1])
        continue;
    swap_stacks(&left_behind[2], handed_over);
    done[2] = 1;
}

uintptr_t *schedule(uintptr_t *frame)
{
    return frame;
}

__attribute__((used)) static void run_hart(unsigned number)
{
    (number == 0 ? first_hart : number == 1 ? second_hart : third_hart)();
    for (;;)
        __asm__ volatile("wfi");
}
