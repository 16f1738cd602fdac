/* Console and exit for QEMU's RISC-V "virt" board. */
#include <stdint.h>

#include "board.h"

#define UART (*(volatile char *)0x10000000)
#define FINISHER (*(volatile uint32_t *)0x100000)

int board_write(void *user, const char *text, size_t length)
{
    (void)user;
    while (length-- > 0)
        UART = *text++;
    return 0;
}

void board_exit(int status)
{
    for (;;)
        FINISHER = status == 0 ? 0x5555 : (uint32_t)status << 16 | 0x3333;
}
