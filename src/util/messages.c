/* Messages on standard error. */
#include <stdarg.h>

#include "util/unicode.h"
#include "util/util.h"

void print_sanitized(FILE *stream, const char *text)
{
    for (pmk_text rest = pmk_text_of(text); rest.length > 0;) {
        bool replace;
        pmk_text safe = next_safe_run(&rest, &replace);
        fwrite(safe.at, 1, safe.length, stream);
        fputs(replace ? "?" : "", stream);
    }
}

void note(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fputs("pmukit: ", stderr);
    print_sanitized(stderr, text);
    fputc('\n', stderr);
}

int complain(const pmk_problem *problem)
{
    note("%s", problem->text);
    return (int)problem->blame;
}
