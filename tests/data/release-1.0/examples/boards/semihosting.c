/* Console and exit for Arm cores, through the debugger or emulator. */
#include <stdint.h>

#include "board.h"

enum {
    WRITE_STRING = 4,
    EXIT = sizeof(void *) == 8 ? 0x18 : 0x20,
    APPLICATION_EXIT = 0x20026
};

/* In the start-up file. */
void semihosting_call(uintptr_t operation, const void *argument);

int board_write(void *user, const char *text, size_t length)
{
    (void)user;
    while (length > 0) {
        volatile char piece[64];
        size_t used = 0;
        for (; length > 0 && used + 1 < sizeof piece; length--)
            piece[used++] = *text++;
        piece[used] = '\0';
        semihosting_call(WRITE_STRING, (const void *)piece);
    }
    return 0;
}

void board_exit(int status)
{
    uintptr_t block[2] = {APPLICATION_EXIT, (uintptr_t)status};
    for (;;)
        semihosting_call(EXIT, block);
}
