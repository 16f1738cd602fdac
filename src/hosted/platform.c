/* The platform of a host without Linux's perf events: only units added by address. */
#include "core/context.h"

#if 1 /* until the Linux platform lands */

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
