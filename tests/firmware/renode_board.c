/* Console and exit for the boards of tests/support/renode.py. */
#include <stdint.h>

#include "boards/board.h"

#define UART_DATA (*(volatile uint32_t *)0x40000000U)

int board_write(void *user, const char *text, size_t length)
{
    (void)user;
    while (length-- > 0)
        UART_DATA = (unsigned char)*text++;
    return 0;
}

void board_exit(int status)
{
    if (status != 0)
        board_write(NULL, "failed ", 7);
    board_write(NULL, "exit\n", 5);
    for (;;)
        __asm__ volatile("wfi");
}
