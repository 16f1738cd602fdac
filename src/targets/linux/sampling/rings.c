#include "targets/linux/sampling/rings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "os/lib/clock.h"
#include "os/mapping.h"

enum {
    USUAL_RING = 2 << 20,
    LARGEST_RING = 8 << 20,
    LARGE_RINGS_IN_ALL = 32 << 20,
    SMALLEST_RING = 16 << 10,
    BEFORE_SAMPLE_STAMP = 2 * sizeof(uint64_t), /* the header and the address */
    STAMP_WORDS = sizeof(ring_stamp) / sizeof(uint64_t),
    MOST_RECORD_WORDS = (UINT16_MAX + 1) / sizeof(uint64_t)
};

typedef struct ring {
    int cpu, fd;
    struct perf_event_mmap_page *control;
    uint64_t read_to; /* in bytes since the start */
} ring;

typedef struct ring_entry {
    uint64_t time_ns, position;
    size_t ring;
} ring_entry;

static ring *ring_of(const ring_set *self, int cpu)
{
    for (size_t index = 0; index < self->count; index++) {
        if (self->rings[index].cpu == cpu)
            return &self->rings[index];
    }
    return NULL;
}

static size_t mapped_size(const ring_set *self)
{
    return (size_t)page_size() + self->data_size;
}

static void unmap_all(ring_set *self)
{
    for (size_t index = 0; index < self->count; index++) {
        if (self->rings[index].control != NULL)
            munmap(self->rings[index].control, mapped_size(self));
        self->rings[index].control = NULL;
    }
}

/* Returns 0 or an errno value. */
static int map_all(ring_set *self)
{
    for (size_t index = 0; index < self->count; index++) {
        void *pages = mmap(NULL, mapped_size(self), PROT_READ | PROT_WRITE, MAP_SHARED,
                           self->rings[index].fd, 0);
        if (pages == MAP_FAILED) {
            int error = errno;
            unmap_all(self);
            return error;
        }
        self->rings[index].control = pages;
    }
    return 0;
}

int rings_open(ring_set *self, const pmk_linux_counter *counter, bool large, pmk_problem *problem)
{
    const pmk_linux_descriptor *end = counter->descriptors + counter->descriptor_count;
    int error;
    self->rings = allocate(counter->descriptor_count, sizeof *self->rings);
    self->waits = allocate(counter->descriptor_count, sizeof *self->waits);
    for (const pmk_linux_descriptor *each = counter->descriptors; each != end; each++) {
        if (ring_of(self, each->cpu) != NULL)
            continue;
        self->waits[self->count] = (struct pollfd){.fd = each->fd, .events = POLLIN};
        self->rings[self->count++] = (ring){.cpu = each->cpu, .fd = each->fd};
    }
    self->data_size = large ? LARGEST_RING : USUAL_RING;
    while (self->data_size > USUAL_RING && self->data_size * self->count > LARGE_RINGS_IN_ALL)
        self->data_size /= 2;
    /* A user may lock only so much memory, and other profilers may have some of it. */
    while ((error = map_all(self)) != 0 && self->data_size > SMALLEST_RING &&
           self->data_size > page_size())
        self->data_size /= 2;
    if (error != 0)
        return pmk_fail(problem, PMK_FAILED,
                        "cannot map the buffers for samples (%s): raise ulimit -l, or sysctl "
                        "kernel.perf_event_mlock_kb",
                        strerror(error));
    for (const pmk_linux_descriptor *each = counter->descriptors; each != end; each++) {
        int owner = ring_of(self, each->cpu)->fd;
        if (each->fd != owner && ioctl(each->fd, PERF_EVENT_IOC_SET_OUTPUT, owner) != 0)
            return pmk_fail(problem, PMK_FAILED, "cannot join the samples of task %ld: %s",
                            (long)each->task, strerror(errno));
    }
    return 0;
}

void rings_close(ring_set *self)
{
    unmap_all(self);
    free(self->rings);
    free(self->waits);
    free(self->entries);
    *self = (ring_set){0};
}

void rings_wait(ring_set *self, uint64_t deadline_ns)
{
    uint64_t now = pmk_now_ns();
    if (now >= deadline_ns)
        return;
    struct timespec left = pmk_timespec_of(deadline_ns - now);
    if (ppoll(self->waits, self->count, &left, NULL) <= 0)
        return;
    /* A descriptor whose task has ended would end every wait at once. */
    for (size_t index = 0; index < self->count; index++) {
        if ((self->waits[index].revents & ~POLLIN) != 0)
            self->waits[index].fd = -1;
    }
}

/* Only the low halves of the head and the tail are used. A 32-bit kernel's head wraps at 2^32, and
 * some 32-bit cores cannot load or store more at once. The kernel takes the tail modulo the size.
 */
static uint32_t *low_half(__u64 *position)
{
    return (uint32_t *)position + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

static uint64_t head_of(const ring *in)
{
    uint32_t low = __atomic_load_n(low_half(&in->control->data_head), __ATOMIC_ACQUIRE);
    return in->read_to + (uint32_t)(low - (uint32_t)in->read_to);
}

static void give_back(const ring *in)
{
    __atomic_store_n(low_half(&in->control->data_tail), (uint32_t)in->read_to, __ATOMIC_RELEASE);
}

/* Records are made of whole words, and may wrap around the ring's end between any two. */
static const uint64_t *word_at(const ring_set *self, const ring *in, uint64_t position)
{
    return (const uint64_t *)(const void *)((const char *)in->control + page_size() +
                                            (position & (self->data_size - 1)));
}

static struct perf_event_header header_at(const ring_set *self, const ring *in, uint64_t position)
{
    struct perf_event_header header;
    memcpy(&header, word_at(self, in, position), sizeof header);
    return header;
}

/* Lists a ring's new records up to a time. Returns the latest time among them. */
static uint64_t list_records(ring_set *self, size_t number, uint64_t until_ns)
{
    ring *in = &self->rings[number];
    uint64_t head = head_of(in);
    uint64_t latest_ns = 0;
    while (in->read_to < head) {
        struct perf_event_header header = header_at(self, in, in->read_to);
        if (header.size < BEFORE_SAMPLE_STAMP + sizeof(ring_stamp)) {
            in->read_to = header.size != 0 ? in->read_to + header.size : head;
            continue;
        }
        uint64_t stamp =
            in->read_to + (header.type == PERF_RECORD_SAMPLE ? BEFORE_SAMPLE_STAMP
                                                             : header.size - sizeof(ring_stamp));
        uint64_t time_ns = *word_at(self, in, stamp + offsetof(ring_stamp, time_ns));
        if (time_ns > until_ns)
            break;
        if (self->entry_count == self->entry_room) {
            self->entry_room = 2 * self->entry_room + 256;
            self->entries = reallocate(self->entries, self->entry_room, sizeof *self->entries);
        }
        self->entries[self->entry_count++] = (ring_entry){time_ns, in->read_to, number};
        latest_ns = time_ns > latest_ns ? time_ns : latest_ns;
        in->read_to += header.size;
    }
    return latest_ns;
}

static int by_time(const void *left, const void *right)
{
    const ring_entry *one = left;
    const ring_entry *other = right;
    if (one->time_ns != other->time_ns)
        return one->time_ns < other->time_ns ? -1 : 1;
    return (one->position > other->position) - (one->position < other->position);
}

static ring_record record_at(const ring_set *self, const ring_entry *entry, uint64_t *room)
{
    const ring *in = &self->rings[entry->ring];
    struct perf_event_header header = header_at(self, in, entry->position);
    const uint64_t *words = word_at(self, in, entry->position);
    size_t count = header.size / sizeof *words;
    if ((entry->position & (self->data_size - 1)) + header.size > self->data_size) {
        for (size_t index = 0; index < count; index++)
            room[index] = *word_at(self, in, entry->position + index * sizeof *words);
        words = room;
    }
    bool is_sample = header.type == PERF_RECORD_SAMPLE;
    ring_record found = {.type = header.type,
                         .misc = header.misc,
                         .ring = entry->ring,
                         .words = words + 1 + (is_sample ? 1 + STAMP_WORDS : 0),
                         .address = words[1],
                         .word_count = count - 1 - is_sample - STAMP_WORDS};
    memcpy(&found.stamp, is_sample ? words + 2 : words + count - STAMP_WORDS, sizeof found.stamp);
    return found;
}

void rings_drain(ring_set *self, void (*take)(void *user, const ring_record *found), void *user)
{
    static uint64_t room[MOST_RECORD_WORDS];
    uint64_t latest_ns = 0;
    self->entry_count = 0;
    for (size_t index = 0; index < self->count; index++) {
        uint64_t time_ns = list_records(self, index, UINT64_MAX);
        latest_ns = time_ns > latest_ns ? time_ns : latest_ns;
    }
    /* What led to those records may have reached a ring just after it was looked at. */
    for (size_t index = 0; index < self->count; index++)
        list_records(self, index, latest_ns);
    /* The stamps are of a clock that only the kernel can read, but the latest is past by now. */
    uint64_t now_ns = pmk_calendar_ns();
    if (self->entry_count > 0)
        qsort(self->entries, self->entry_count, sizeof *self->entries, by_time);
    for (size_t index = 0; index < self->entry_count; index++) {
        ring_record found = record_at(self, &self->entries[index], room);
        found.written_by_ns = now_ns - (latest_ns - self->entries[index].time_ns);
        take(user, &found);
    }
    for (size_t index = 0; index < self->count; index++)
        give_back(&self->rings[index]);
}
