/* The "board" of a hosted program: standard output. */
#include <stdio.h>
#include <stdlib.h>

#include "board.h"

int board_write(void *user, const char *text, size_t length)
{
    (void)user;
    return fwrite(text, 1, length, stdout) != length;
}

void board_exit(int status)
{
    exit(status);
}
