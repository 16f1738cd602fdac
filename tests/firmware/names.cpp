// Functions that an optimiser renames, copies, folds or inlines. Each loop tells them apart by its
// length: a call takes 2n + 1 instructions, and fewer than 20 more.
#include "firmware/known_loop.h"

#define KEPT __attribute__((noinline))

volatile int sink, three = 3;

namespace dsp
{
KEPT void filter(int)
{
    KNOWN_LOOP(100);
}

KEPT void filter(const char *)
{
    KNOWN_LOOP(200);
}

template <int Rounds> KEPT int scale(int value)
{
    KNOWN_LOOP(Rounds);
    return value + sink;
}

struct Motor {
    KEPT void turn() const
    {
        KNOWN_LOOP(400);
    }
    KEPT void operator()(int) const
    {
        KNOWN_LOOP(500);
    }
};
} // namespace dsp

extern "C" {
KEPT static void specialised(int way, int value)
{
    KNOWN_LOOP(600);
    sink = way * value;
}

static void inlined()
{
    sink = 1;
}

__attribute__((noipa)) void twin() noexcept
{
    KNOWN_LOOP(700);
}
void other_twin() noexcept __attribute__((alias("twin")));
}

int main()
{
    for (dsp::Motor motor;;) {
        dsp::filter(three);
        dsp::filter("text");
        sink = dsp::scale<300>(three);
        motor.turn();
        motor(three);
        specialised(7, three);
        inlined();
        twin();
        other_twin();
    }
}
