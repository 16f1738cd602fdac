/* feed_watchdog DEVICE TIMEOUT_MS PAUSE_MS: feeds a Linux watchdog five times, and disarms it.
 * A pause longer than the timeout resets the machine. */
#include <pmukit/watchdog.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
    uint64_t memory[PMK_WATCHDOG_WORDS];
    pmk_watchdog *watchdog;
    uint32_t timeout_ms;
    if (argc != 4) {
        fputs("usage: feed_watchdog DEVICE TIMEOUT_MS PAUSE_MS\n", stderr);
        return 2;
    }
    long pause_ms = strtol(argv[3], NULL, 10);
    struct timespec pause = {pause_ms / 1000, pause_ms % 1000 * 1000000};
    pmk_watchdog_options options = {.size = sizeof options,
                                    .device = argv[1],
                                    .timeout_ms = (uint32_t)strtoul(argv[2], NULL, 10)};
    int error = pmk_watchdog_arm(&watchdog, &options, memory, sizeof memory);
    if (error == 0 && pmk_watchdog_timeout(watchdog, &timeout_ms) == 0) {
        printf("armed for %lu ms\n", (unsigned long)timeout_ms);
        fflush(stdout);
    }
    for (int round = 0; error == 0 && round < 5; round++) {
        nanosleep(&pause, NULL);
        error = pmk_watchdog_feed(watchdog);
    }
    if (error == 0)
        error = pmk_watchdog_disarm(watchdog);
    if (error != 0)
        fprintf(stderr, "%s: %s\n", argv[1], pmk_strerror(error));
    return error != 0;
}
