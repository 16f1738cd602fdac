/* What every part of the command uses: messages, memory and strings. */
#ifndef PMK_UTIL_UTIL_H
#define PMK_UTIL_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "hosted/problem.h"
#include "port/port.h"

/* One line on standard error, after "pmukit: ", with '?' for control characters. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the problem as a note and returns its exit status. */
int complain(const pmk_problem *problem);

/* Writes text from users or firmware with '?' for control characters. */
void print_sanitized(FILE *stream, const char *text);

/* Out of memory these exit with status 3, through the atexit handlers that restore a target.
 * New memory from allocate() is zeroed. */
_Noreturn void out_of_memory(void);
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for one more item in an array that has only ever grown by this call. */
void *room_for_next(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *copy_text(const char *text, size_t length) __attribute__((returns_nonnull));
char *copy_string(const char *string); /* passes null through */
char *format_string(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

static inline uint64_t saturating_sum(uint64_t one, uint64_t other)
{
    return other > UINT64_MAX - one ? UINT64_MAX : one + other;
}

/* Null counts as empty. */
bool same_text(const char *one, const char *other);

typedef struct string_list {
    const char **items;
    size_t count;
} string_list;

/* Keeps the item by pointer. */
void string_list_add(string_list *list, const char *item);

/* The items joined by commas; the caller frees it. */
char *join_list(const string_list *list);

#endif
