/* A watchdog, as the Linux device's hooks see it. */
#ifndef PMK_CORE_WATCHDOG_H
#define PMK_CORE_WATCHDOG_H

#include "core/context.h"
#include "pmukit/watchdog.h"

struct pmk_watchdog {
    pmk_watchdog_options options; /* timeout_ms is the one in force */
    bool armed;
    int descriptor;
};

#ifdef PMK_WITH_LINUX
/* Fills in hooks that drive options.device. Its arm() sets `armed` if a failure leaves it so. */
void pmk_watchdog_use_device(pmk_watchdog *watchdog);
#endif

#endif
