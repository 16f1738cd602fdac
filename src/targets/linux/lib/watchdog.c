/* Linux's watchdog device. Opening it starts the timer. */
#include "core/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/watchdog.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MS_PER_SECOND = 1000
};

static int feed_device(void *user)
{
    const pmk_watchdog *watchdog = user;
    /* Every driver takes a write; not all take WDIOC_KEEPALIVE. */
    return write(watchdog->descriptor, "", 1) == 1 ? 0 : PMK_E_ACCESS;
}

static int disarm_device(void *user)
{
    const pmk_watchdog *watchdog = user;
    int option = WDIOS_DISABLECARD;
    /* Closing alone would not tell that the kernel refused to stop. */
    if (ioctl(watchdog->descriptor, WDIOC_SETOPTIONS, &option) != 0 && errno != ENOTTY &&
        errno != EOPNOTSUPP)
        return PMK_WHY(NO_WAY_OUT);
    if (write(watchdog->descriptor, "V", 1) != 1)
        return PMK_E_ACCESS;
    close(watchdog->descriptor);
    return 0;
}

static int open_device(pmk_watchdog *watchdog)
{
    struct watchdog_info info;
    watchdog->descriptor =
        open(watchdog->options.device, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (watchdog->descriptor < 0 && errno == EBUSY)
        return PMK_WHY(WATCHDOG_TAKEN);
    if (watchdog->descriptor < 0)
        return errno == EACCES || errno == EPERM ? PMK_WHY(WATCHDOG_DENIED) : PMK_WHY(NO_WATCHDOG);
    /* Nothing may be written to a file that is something else. */
    if (ioctl(watchdog->descriptor, WDIOC_GETSUPPORT, &info) == 0)
        return 0;
    close(watchdog->descriptor);
    return PMK_WHY(NO_WATCHDOG);
}

static int arm_device(void *user, uint32_t *timeout_ms)
{
    pmk_watchdog *watchdog = user;
    int seconds = (int)(*timeout_ms / MS_PER_SECOND + (*timeout_ms % MS_PER_SECOND != 0));
    int error = open_device(watchdog);
    if (error != 0)
        return error;
    if (seconds != 0 && ioctl(watchdog->descriptor, WDIOC_SETTIMEOUT, &seconds) != 0)
        error = PMK_WHY(WATCHDOG_TIMEOUT);
    if (ioctl(watchdog->descriptor, WDIOC_GETTIMEOUT, &seconds) != 0 && error != 0)
        seconds = 0;
    *timeout_ms = (uint32_t)seconds > UINT32_MAX / MS_PER_SECOND
                      ? UINT32_MAX
                      : (uint32_t)seconds * MS_PER_SECOND;
    if (error != 0 && disarm_device(watchdog) != 0)
        watchdog->armed = true;
    return error;
}

void pmk_watchdog_use_device(pmk_watchdog *watchdog)
{
    watchdog->options.arm = arm_device;
    watchdog->options.feed = feed_device;
    watchdog->options.disarm = disarm_device;
    watchdog->options.user = watchdog;
}
