#include "targets/linux/lib/event.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>

void pmk_linux_event_free(pmk_linux_event *event)
{
    free(event->codes);
    event->codes = NULL;
    event->code_count = 0;
}

int pmk_linux_refuse(pmk_linux_refusal *refusal, int code, const char *format, ...)
{
    va_list arguments;
    assert(code < 0);
    va_start(arguments, format);
    vsnprintf(refusal->text, sizeof refusal->text, format, arguments);
    va_end(arguments);
    return refusal->code = code;
}

pmk_spec pmk_linux_plain_spec(const char *name)
{
    pmk_text text = pmk_text_of(name);
    return (pmk_spec){.whole = text, .unit = {name, 0}, .name = text, .terms = {name, 0}};
}
