/* A watchdog, through a board's hooks or a Linux watchdog device. Nothing else in pmukit touches
 * one. The conventions are pmukit.h's. */
#ifndef PMUKIT_WATCHDOG_H
#define PMUKIT_WATCHDOG_H

#include "pmukit.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pmk_watchdog pmk_watchdog;

#define PMK_WATCHDOG_WORDS 16 /* the length of a uint64_t array for a watchdog */

/* Give either `device`, or `arm` and `feed`. Hooks return 0, or a negative code that reaches the
 * caller unchanged; any other result becomes PMK_E_ACCESS. */
typedef struct pmk_watchdog_options {
    size_t size;
    const char *device;                           /* such as "/dev/watchdog0"; it has no default */
    int (*arm)(void *user, uint32_t *timeout_ms); /* stores the timeout that it really set */
    int (*feed)(void *user);
    int (*disarm)(void *user); /* null if the hardware cannot be stopped */
    void *user;
    uint32_t timeout_ms; /* 0 keeps the hardware's; Linux rounds up to whole seconds */
} pmk_watchdog_options;

/* Starts the watchdog. `options` is copied. After a failure *watchdog is null, unless the device
 * started and could not be stopped again: then it must be fed. */
PMK_API int pmk_watchdog_arm(pmk_watchdog **watchdog, const pmk_watchdog_options *options,
                             uint64_t *memory, size_t bytes);

/* Restarts the timeout. [interrupt], if the board's hook is. */
PMK_API int pmk_watchdog_feed(pmk_watchdog *watchdog);

/* The timeout in force, or 0 if the hardware does not tell. [interrupt] */
PMK_API int pmk_watchdog_timeout(pmk_watchdog *watchdog, uint32_t *timeout_ms);

/* Stops the watchdog and ends the handle. After a failure it still runs, and must still be fed.
 * Takes null. */
PMK_API int pmk_watchdog_disarm(pmk_watchdog *watchdog);

#ifdef __cplusplus
}
#endif

#endif
