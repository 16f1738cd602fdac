/* The functions that --function names, by name, address or pattern. */
#ifndef PMK_MEASURE_FUNCTION_LIST_H
#define PMK_MEASURE_FUNCTION_LIST_H

#include "image/elf_function.h"
#include "targets/run_control.h"

typedef struct listed_function {
    char *name;
    elf_function copies;
    breakpoint entries[MOST_COPIES];
} listed_function;

/* Zeroed, it is empty. */
typedef struct function_list {
    listed_function *items;
    size_t count;
} function_list;

/* Whether it is taken for a pattern, if no function has that name. */
bool function_is_pattern(const char *text);

/* Finds each once, and checks its code against the entered target's. Free the list either way. */
int function_list_find(function_list *list, target *on, const string_list *wanted,
                       pmk_problem *problem);
void function_list_free(function_list *list);

/* True also for a function whose size is not known. */
bool function_may_hold(const listed_function *function, uint64_t address);

#endif
