/* The buffers, one for each CPU, in which the kernel leaves samples and news of processes. */
#ifndef PMK_TARGETS_LINUX_SAMPLING_RINGS_H
#define PMK_TARGETS_LINUX_SAMPLING_RINGS_H

#include <linux/perf_event.h>
#include <poll.h>

#include "targets/linux/lib/counters.h"
#include "util/util.h"

enum {
    RING_WAKEUP_BYTES = 128 << 10
};

/* A sample starts with its address and a stamp. With sample_id_all, other records end with one. */
#define RING_SAMPLE_TYPE                                                                           \
    (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_STREAM_ID)
typedef struct ring_stamp {
    uint32_t process, thread;
    uint64_t time_ns, stream;
} ring_stamp;

typedef struct ring_record {
    uint32_t type;
    uint16_t misc;
    size_t ring;
    ring_stamp stamp;
    uint64_t written_by_ns; /* no earlier than that stamp, and by the clock of files' times */
    uint64_t address;       /* of a sample */
    const uint64_t *words;  /* the rest of it */
    size_t word_count;
} ring_record;

/* Zeroed, it can be closed. */
typedef struct ring_set {
    struct ring *rings;
    struct pollfd *waits;
    size_t count, data_size;
    struct ring_entry *entries;
    size_t entry_count, entry_room;
} ring_set;

/* Sends the records of all the counter's descriptors to the rings of their CPUs. They should
 * be `large` where nothing limits the rate of samples. */
int rings_open(ring_set *self, const pmk_linux_counter *counter, bool large, pmk_problem *problem);
void rings_close(ring_set *self);

/* Returns when a ring has much to read, at the deadline, or on a signal. */
void rings_wait(ring_set *self, uint64_t deadline_ns);

/* Hands over the records in the order of their times, so that a mapping comes before its samples
 * whichever CPUs they were on. A record lasts only for the call. */
void rings_drain(ring_set *self, void (*take)(void *user, const ring_record *found), void *user);

#endif
