/* Functions that an optimiser inlines in some places, or splits in two. */
#ifndef INLINED_USES
#define INLINED_USES 500
#endif
#define FOUR(statement) statement, statement, statement, statement

static volatile int sink;

__attribute__((noinline)) static void store(int value)
{
    sink = value;
}

/* GCC moves the rare path into split.part.0, so that it can inline the test alone. */
void split(int value);
void split(int value)
{
    if (__builtin_expect(value & 3, 1))
        return;
    FOUR(FOUR(store(value)));
    FOUR(store(-value));
}

void unused(int value);
void unused(int value)
{
    split(value);
    split(sink);
    store(0);
}

__attribute__((always_inline)) static inline void mixed(int value)
{
    sink += value;
}

static void (*volatile const indirect[])(int) = {split, mixed};

int main(void)
{
    for (int round = 0; round < 100; round++) {
        indirect[0](round);
        indirect[1](round);
    }
    for (int round = 0; round < INLINED_USES; round++)
        mixed(round);
    return 0;
}
