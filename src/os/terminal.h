/* The terminal on standard input and output, for a full-screen view. */
#ifndef PMK_OS_TERMINAL_H
#define PMK_OS_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether both standard streams are a terminal that can do more than print lines. */
bool tty_is_interactive(void);

/* The same of standard output alone. */
bool tty_can_draw(void);

/* The size of standard output's terminal, or 80 by 24 if it tells none. */
void tty_size(unsigned *columns, unsigned *lines);

/* Call before changing the terminal's modes. */
void tty_save_modes(void);

/* Until tty_unguard(), a deadly signal first restores the saved modes and writes `farewell`, and
 * what is written to standard error is held back, as it would tear the picture. */
void tty_guard(const char *farewell);
void tty_unguard(void);

/* Copies the next line that was held back; false if there is none. */
bool tty_take_note(char *text, size_t size);

enum tty_input {
    TTY_NOTHING,
    TTY_READY, /* or a signal came, such as for a change of size */
    TTY_HUNG_UP
};

enum tty_input tty_wait_for_input(uint64_t deadline_ns);

#endif
