/* What every part of the command uses: messages, memory, and being told to stop. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "hosted/clock.h"
#include "hosted/problem.h"
#include "port/port.h"

enum {
    EXIT_CHECK_FAILED = 1
};

/* One line on standard error, after "pmukit: ", with control characters made harmless. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the problem as a note and returns its exit status. */
int complain(const pmk_problem *problem);

/* Writes text from users or firmware so that it cannot steer a terminal. */
void print_harmless(FILE *stream, const char *text);

/* Out of memory these exit with status 3, through the atexit handlers that restore a target.
 * New memory from allocate() is zeroed. */
_Noreturn void out_of_memory(void);
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *copy_text(const char *text, size_t length) __attribute__((returns_nonnull));
char *copy_string(const char *string); /* passes null through */
char *format_string(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* From then on SIGINT, SIGTERM and SIGHUP only set stop_signal() and interrupt system calls, and
 * SIGPIPE only fails the write. Handlers, unlike ignored signals, do not pass to a child. */
void catch_stop_signals(void);
int stop_signal(void);

/* Sleeps until pmk_now_ns() reaches the deadline. Returns false if told to stop first. */
bool sleep_until(uint64_t deadline_ns);

#endif
