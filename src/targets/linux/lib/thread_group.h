/* A set that counts the thread that opened it, as one pinned group. Once open, it lives in its
 * slots alone, since the library keeps no memory of its own. */
#ifndef PMK_TARGETS_LINUX_LIB_THREAD_GROUP_H
#define PMK_TARGETS_LINUX_LIB_THREAD_GROUP_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "core/set.h"

/* Lives in pmk_slot.saved. */
typedef struct __attribute__((may_alias)) pmk_thread_counter {
    struct perf_event_mmap_page *page; /* null unless it may be read from user space */
    uint64_t owner;                    /* see pmk_counts_caller() */
    uint64_t value;                    /* from the last group read */
    int descriptor;
    pid_t process;
    bool tried;     /* its group has been opened, with or without it */
    int8_t refusal; /* why without */
    bool is_open;
    bool leads;

    /* The leader's. */
    int8_t doubt;     /* for the next fold to report */
    uint64_t lost_ns; /* enabled and not running */
} pmk_thread_counter;

PMK_STATIC_ASSERT(counter_fits, sizeof(pmk_thread_counter) <= sizeof((pmk_slot *)0)->saved);

static inline pmk_thread_counter *pmk_thread_counter_of(pmk_slot *slot)
{
    return (pmk_thread_counter *)(void *)slot->saved;
}

/* Unique to a thread that has opened a set, and 0 in any other. */
extern _Thread_local uint64_t pmk_thread_token __attribute__((tls_model("initial-exec")));

/* Points to a number for the process, in memory that the kernel zeroes in a child. That tells of
 * _Fork() and clone too, which run no fork handlers. */
extern const volatile uint64_t *pmk_process_token __attribute__((visibility("hidden")));

static inline bool pmk_counts_caller(const pmk_thread_counter *counter)
{
    return counter->owner == pmk_thread_token + *pmk_process_token;
}

/* Opens the live slots of `first`'s unit. One that cannot count gets a refusal, and is no failure.
 * Returns 0, or a refusal of the whole set. */
int pmk_thread_group_open(pmk_slot *first);

/* Reads the whole group with one system call, and keeps any doubt in the leader. */
void pmk_thread_group_read(pmk_slot *leader);

void pmk_thread_counter_close(pmk_slot *slot);

#endif
