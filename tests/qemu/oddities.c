/* On a Cortex-M: what would make the number of stacks follow the length of the run, and stacks that
 * cannot be known. -DSCENE=NAME picks one. */
#include "qemu/port.h"

#include "boards/board.h"

#define SCENE_FUNCTION __attribute__((noipa, unused)) static void

static volatile unsigned sink;

__attribute__((noipa)) static unsigned fibonacci(unsigned of)
{
    unsigned sum = of;
    if (of >= 2) {
        sum = fibonacci(of - 1);  /* the first call */
        sum += fibonacci(of - 2); /* the second call */
    }
    sink++;
    return sum;
}

SCENE_FUNCTION recursion(void)
{
    sink = fibonacci(SIZE);
}

/* A threaded interpreter, whose operations jump to one another in a random order. */
typedef void operation(uint32_t noise, unsigned left);
static operation *const operations[16];

#define OPERATION(number)                                                                          \
    SCENE_FUNCTION operation_##number(uint32_t noise, unsigned left)                               \
    {                                                                                              \
        if (left > 1)                                                                              \
            operations[noise >> 28](noise * 1664525 + 1013904223, left - 1);                       \
    }
#define POINTER(number) operation_##number,
#define FOUR(what, group) what(group##0) what(group##1) what(group##2) what(group##3)
#define SIXTEEN(what) FOUR(what, a) FOUR(what, b) FOUR(what, c) FOUR(what, d)

SIXTEEN(OPERATION)
static operation *const operations[16] = {SIXTEEN(POINTER)};

SCENE_FUNCTION interpreter(void)
{
    operations[0](1, SIZE);
    sink++;
}

/* The jump is through a copy of the buffer, so nothing shows whose place that is. */
SCENE_FUNCTION copied_place(void)
{
    static jump_buffer place;
    static volatile jump_buffer copy;
    if (save_place(place) == 0) {
        for (unsigned index = 0; index < 16; index++)
            copy[index] = place[index];
        go_back((uintptr_t *)copy);
    }
    sink = fibonacci(1);
}

/* A function that only exists in RAM: BLX to its argument, between a push and a pop. */
SCENE_FUNCTION code_in_ram(void)
{
    static volatile uint16_t code[3];
    code[0] = 0xB510;
    code[1] = 0x4788;
    code[2] = 0xBD10;
    ((void (*)(unsigned, unsigned (*)(unsigned)))((uintptr_t)code + 1))(1, fibonacci);
    sink = fibonacci(0);
}

/* Asks for a reset, twice. RAM beyond the stack keeps its contents. */
SCENE_FUNCTION resets(void)
{
    extern uint32_t stack_top[];
    sink = fibonacci(1);
    if (WORD(stack_top)++ == 2)
        return;
    WORD(0xE000ED0C) = 0x05FA0004;
    for (;;)
        continue;
}

uintptr_t *schedule(uintptr_t *frame)
{
    return frame;
}

int main(void)
{
    SCENE();
    return 0;
}
