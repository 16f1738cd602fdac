/* For LD_PRELOAD: raises signal number RAISE as soon as a temporary file exists. */
#include <signal.h>
#include <stdlib.h>

int mkstemp64(char *template)
{
    const char *number = getenv("RAISE");
    int descriptor = mkostemp64(template, 0);
    if (number != NULL)
        raise((int)strtol(number, NULL, 10));
    return descriptor;
}
