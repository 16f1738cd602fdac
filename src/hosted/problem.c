#include "hosted/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void pmk_describe(pmk_problem *problem, enum pmk_blame blame, const char *format, ...)
{
    /* Through a copy, so that the old sentence may be an argument. */
    char text[sizeof problem->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    problem->blame = blame;
    memcpy(problem->text, text, sizeof text);
}

void pmk_problem_append(pmk_problem *problem, const char *format, ...)
{
    size_t used = strlen(problem->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->text + used, sizeof problem->text - used, format, arguments);
    va_end(arguments);
}
