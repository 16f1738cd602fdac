/* Three preempted tasks that share all their code, and go through every kind of call and return.
 * Task N does N * ROUNDS rounds. The timer strikes about every PERIOD instructions. */
#include "qemu/port.h"

#include "boards/board.h"

#define FUNCTION __attribute__((noipa))

#ifndef FIBONACCI
#define FIBONACCI 5
#endif

enum {
    ROUNDS = 6,
    TASKS = 4, /* main is the first */
    STACK_WORDS = 256
};

typedef struct task {
    uintptr_t stack[STACK_WORDS], helper_stack[STACK_WORDS];
    uintptr_t *frame, *own, *helper;
    jump_buffer place;
    volatile int finished;
} __attribute__((aligned(16))) task;

/* Tests set it with QEMU's loader device, so that one build serves for several runs. */
extern uint32_t stack_top[];
#define PERIOD WORD(stack_top)

static task tasks[TASKS];
static task *current = tasks;
static volatile unsigned sink;

static FUNCTION void leaf(void)
{
    sink++;
}

static FUNCTION unsigned fibonacci(unsigned of)
{
    unsigned sum = of;
    if (of >= 2) {
        sum = fibonacci(of - 1);
        sum += fibonacci(of - 2);
    }
    sink++; /* keeps the second call from becoming a loop */
    return sum;
}

static FUNCTION void tail_caller(void)
{
    sink++;
    leaf();
}

static FUNCTION void call_through(void (*pointer)(void))
{
    pointer();
    sink++;
}

static FUNCTION void jump_through(void (*pointer)(void))
{
    pointer();
}

static void pong(unsigned left);

static FUNCTION void ping(unsigned left)
{
    pong(left);
}

static FUNCTION void pong(unsigned left)
{
    if (left > 1)
        ping(left - 1);
}

static FUNCTION void choose(unsigned which)
{
    switch (which) {
    case 0:
        sink += 3;
        break;
    case 1:
        sink ^= 5;
        break;
    case 2:
        sink <<= 1;
        break;
    case 3:
        sink = 7;
        break;
    case 4:
        sink--;
        break;
    default:
        sink |= 8;
    }
    leaf();
    sink++;
}

static FUNCTION void touch_device(void)
{
    sink += DEVICE;
    sink += DEVICE;
}

/* The jump is from the innermost call to the second, so only the saved place tells which. */
static FUNCTION void descend(task *own, unsigned depth)
{
    if (depth == 4)
        go_back(own->place);
    if (depth != 2 || save_place(own->place) == 0)
        descend(own, depth + 1);
    leaf();
    sink++;
}

static FUNCTION void yield(uintptr_t **from, uintptr_t *to)
{
    swap_stacks(from, to);
    leaf();
    sink++;
}

static FUNCTION void helper(void)
{
    for (task *own = current;;)
        yield(&own->helper, own->own);
}

static FUNCTION void round_of(task *own)
{
    fibonacci(FIBONACCI);
    call_through(tail_caller);
    jump_through(leaf);
    ping(10);
    for (unsigned which = 0; which < 6; which++)
        choose(which);
    touch_device();
    faulty(BAD_ADDRESS);
    descend(own, 1);
    yield(&own->own, own->helper);
    sink++;
}

static FUNCTION void work(task *own, unsigned rounds)
{
    while (rounds-- > 0)
        round_of(own);
    own->finished = 1;
}

#define TASK(name, number)                                                                         \
    static FUNCTION void name(void)                                                                \
    {                                                                                              \
        work(&tasks[number], (number)*ROUNDS);                                                     \
        for (;;)                                                                                   \
            continue;                                                                              \
    }

TASK(first_task, 1)
TASK(second_task, 2)
TASK(third_task, 3)

/* The period varies, so that the timer strikes everywhere. */
static void restart_timer(void)
{
    static uint32_t noise;
    noise = (noise + PERIOD) * 1664525 + 1013904223;
    set_timer(PERIOD / TICK_INSTRUCTIONS + (noise >> 30));
    for (unsigned delay = noise >> 8 & 15; delay > 0; delay--)
        __asm__ volatile("");
}

uintptr_t *schedule(uintptr_t *frame)
{
    current->frame = frame;
    do
        current = current + 1 != tasks + TASKS ? current + 1 : tasks;
    while (current->finished);
    call_through(leaf);
    restart_timer();
    return current->frame;
}

static void create(task *made, void (*entry)(void))
{
    made->frame = made->stack + STACK_WORDS - FRAME_WORDS;
    made->frame[FRAME_PC] = (uintptr_t)entry & ~(uintptr_t)1;
    made->frame[FRAME_STATUS] = FIRST_STATUS;
    made->helper = made->helper_stack + STACK_WORDS - SWAP_WORDS;
    made->helper[SWAP_PC] = (uintptr_t)helper;
}

static FUNCTION void rest(void)
{
}

static FUNCTION void rest_through(void (*pointer)(void))
{
    pointer();
}

/* The first interrupt comes here, where it is hardest to tell from a call or a return. */
static FUNCTION void wait_for_tasks(void (*pointer)(void (*)(void)))
{
    for (task *each = tasks + 1; each != tasks + TASKS; each += each->finished)
        pointer(rest);
}

int main(void)
{
    create(&tasks[1], first_task);
    create(&tasks[2], second_task);
    create(&tasks[3], third_task);
    restart_timer();
    enable_interrupts();
    wait_for_tasks(rest_through);
    set_timer(1000000);
    return 0;
}
