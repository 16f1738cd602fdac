/* A file that is replaced whole or not at all; or a stream, which is written as it is. */
#ifndef PMK_OS_DESTINATION_H
#define PMK_OS_DESTINATION_H

#include "util/util.h"

typedef struct destination {
    FILE *stream;
    const char *name; /* for messages */
    char *path;       /* of a regular file, with links followed; else null */
    char *temporary;  /* written in place of `path`, and renamed to it on commit */
    bool opened;      /* the stream is ours to close */
    bool continued;   /* it is added to a file that was not empty */
} destination;

/* A null path is `fallback`, and "-" standard output. One file may be open at a time.
 * A protected input is refused. */
int destination_open(destination *made, const char *path, FILE *fallback, pmk_problem *problem);

/* The same, but a file is added to, and is made at once if it is missing. */
int destination_append(destination *made, const char *path, FILE *fallback, pmk_problem *problem);

/* Writes all of the bytes, even if a signal interrupts. If that fails, a file keeps none of them.
 */
int destination_write(destination *to, const char *bytes, size_t length, pmk_problem *problem);

/* Puts the file in its place now. It can still be added to. */
int destination_commit(destination *to, pmk_problem *problem);

/* Commits the file if `keep`, and otherwise removes the temporary one. */
int destination_close(destination *gone, bool keep, pmk_problem *problem);

/* Says that the command reads this file, so that no destination may be it, under any name. Fails
 * if the open one is. "-" is standard input. */
int protect_input(const char *path, pmk_problem *problem);

/* The same for a file that turns up during the work. It is destination_commit() that fails. */
void protect_found_input(const char *path);

/* As protect_input(), for each file that the text names: x, if=x, -fx or 'wc <x'. */
int protect_words(const char *text, pmk_problem *problem);

/* The same for a program that is to be run, the files among its arguments, and its input. */
int protect_command(char *const *arguments, pmk_problem *problem);

#endif
