/* A little work, and then the end that ENDING gives. */
#include "boards/board.h"

#ifndef ENDING
#define ENDING return 0
#endif
#ifndef ROUNDS
#define ROUNDS 1000
#endif

/* Two instructions a round, and a return. */
__attribute__((noipa)) static void count_down(unsigned rounds)
{
    __asm__ volatile("1: subs %0, #1\n bne 1b" : "+l"(rounds) : : "cc");
}

int main(void)
{
    count_down(ROUNDS);
    board_write(0, "counted\n", 8);
    ENDING;
}
