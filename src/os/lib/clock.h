/* The host's clocks. Times are of the monotonic one unless said otherwise. */
#ifndef PMK_OS_LIB_CLOCK_H
#define PMK_OS_LIB_CLOCK_H

#include <stdint.h>
#include <time.h>

#define PMK_NS_PER_SECOND UINT64_C(1000000000)
#define PMK_NS_PER_MS UINT64_C(1000000)

/* A time that never comes. */
#define PMK_NEVER UINT64_MAX

static inline uint64_t pmk_earliest(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static inline uint64_t pmk_time_after(uint64_t start_ns, uint64_t span_ns)
{
    return span_ns < PMK_NEVER - start_ns ? start_ns + span_ns : PMK_NEVER;
}

static inline uint64_t pmk_ns_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * PMK_NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static inline uint64_t pmk_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return pmk_ns_of(now);
}

/* Since 1970, as the times of files are. */
static inline uint64_t pmk_calendar_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return pmk_ns_of(now);
}

static inline struct timespec pmk_timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / PMK_NS_PER_SECOND), (long)(ns % PMK_NS_PER_SECOND)};
}

/* A signal may end it early. */
static inline void pmk_sleep_ns(uint64_t span_ns)
{
    struct timespec span = pmk_timespec_of(span_ns);
    nanosleep(&span, NULL);
}

/* For pmk_config.clock, at PMK_NS_PER_SECOND. */
static inline uint64_t pmk_host_clock(void *user)
{
    (void)user;
    return pmk_now_ns();
}

#endif
