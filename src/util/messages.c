/* Messages on standard error. */
#include <stdarg.h>

#include "core/record.h"
#include "util/util.h"

void print_harmless(FILE *stream, const char *text)
{
    for (pmk_text rest = pmk_text_of(text); rest.length > 0;) {
        const unsigned char *bytes = (const unsigned char *)rest.at;
        size_t length = pmk_utf8_length(rest);
        bool c1_control = length == 2 && bytes[0] == 0xC2 && bytes[1] < 0xA0;
        if (length == 0 || bytes[0] < ' ' || bytes[0] == 0x7F || c1_control)
            fputc('?', stream);
        else
            fwrite(bytes, 1, length, stream);
        length += length == 0;
        rest.at += length;
        rest.length -= length;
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
    print_harmless(stderr, text);
    fputc('\n', stderr);
}

int complain(const pmk_problem *problem)
{
    note("%s", problem->text);
    return (int)problem->blame;
}
