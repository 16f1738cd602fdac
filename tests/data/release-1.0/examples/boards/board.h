/* What the examples need from a board. On yours, board_write() is the UART. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A pmk_write that sends text to the console. */
int board_write(void *user, const char *text, size_t length);

/* Ends the program, as returning from main() does. */
void board_exit(int status);

#ifdef __cplusplus
}
#endif

#endif
