/* The platform of a host without Linux's perf events: only units added by address. */
#include "core/context.h"

#ifndef PMK_WITH_LINUX

int pmk_platform_add_units(pmk_context *context)
{
    (void)context;
    return 0;
}

void pmk_platform_name_units(pmk_context *context)
{
    (void)context;
}

#endif
