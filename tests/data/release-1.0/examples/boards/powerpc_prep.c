/* Console and exit for a PowerPC board with ISA ports at 0x80000000, such as QEMU's "40p". */
#include "board.h"

#define PORT(number) (*(volatile unsigned char *)(0x80000000U + (number)))
#define UART PORT(0x3F8)
#define POST_CODE PORT(0x80)

int board_write(void *user, const char *text, size_t length)
{
    (void)user;
    while (length-- > 0)
        UART = (unsigned char)*text++;
    return 0;
}

/* The board cannot be switched off, so it shows the status and stands still. */
void board_exit(int status)
{
    POST_CODE = (unsigned char)status;
    for (;;) {
    }
}
