/* Code for the symbolizer to name: inlined calls, copies, and functions that the linker drops. */
#define KEPT __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

volatile unsigned sink;
void start(void) __asm__("_start");
unsigned dropped_long(unsigned value);
void dropped_twin(void);
int main(void);

INLINED unsigned innermost(unsigned value)
{
    sink = value;
    return value * sink + 3;
}

INLINED unsigned middle(unsigned value)
{
    for (unsigned round = 0; round < sink; round++)
        value += innermost(value ^ round);
    return value;
}

/* As long as start(). */
void dropped_twin(void)
{
    for (;;)
        sink = (unsigned)main();
}

__attribute__((section(".vectors"))) void start(void)
{
    for (;;)
        sink = (unsigned)main();
}

unsigned dropped_long(unsigned value)
{
    value = middle(value) + middle(value + 1) + middle(value + 2) + middle(value + 3);
    return middle(value) + middle(value + 1) + middle(value + 2) + middle(value + 3);
}

KEPT static unsigned specialised(unsigned value, unsigned always_seven)
{
    if (sink == 12345)
        __builtin_trap();
    return middle(value) * always_seven;
}

KEPT static unsigned recursive(unsigned depth)
{
    return depth == 0 ? innermost(depth) : recursive(depth - 1) ^ sink;
}

KEPT int main(void)
{
    sink = specialised(sink, 7);
    return (int)(recursive(sink) + middle(sink));
}
