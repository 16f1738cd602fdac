#include "os/progress.h"

#include <stdarg.h>
#include <unistd.h>

#include "util/util.h"

static bool showing;

bool progress_is_visible(void)
{
    return isatty(STDERR_FILENO);
}

void progress_show(const char *format, ...)
{
    char text[256];
    va_list arguments;
    if (!progress_is_visible())
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fputs("\r\033[K", stderr);
    print_sanitized(stderr, text);
    fflush(stderr);
    showing = *text != '\0';
}

void progress_clear(void)
{
    if (showing)
        progress_show("%s", "");
}
