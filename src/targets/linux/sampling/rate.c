#include "targets/linux/sampling/rate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "os/lib/clock.h"
#include "util/random.h"

enum {
    USUAL_HZ = 4000,
    SHORTEST_CLOCK_NS = 10000, /* the kernel quietly takes this in place of less */
    LONGEST_THINNED_PERIOD = 16,
    SAMPLES_PER_PERIOD = 128 /* a change then drops under 1% of the events */
};
#define LONGEST_PERIOD (UINT64_C(1) << 44)

typedef struct rate_stream {
    uint64_t id, value, samples;
    int fd;
} rate_stream;

static bool is_prime(uint64_t number)
{
    for (uint64_t factor = 2; factor * factor <= number; factor += 1 + factor % 2) {
        if (number % factor == 0)
            return false;
    }
    return true;
}

static uint64_t highest_rate(void)
{
    char text[32];
    uint64_t rate = pmk_read_file(text, sizeof text, "/proc/sys/kernel/perf_event_max_sample_rate")
                        ? strtoull(text, NULL, 10)
                        : 0;
    return rate != 0 ? rate : PMK_NS_PER_SECOND / SHORTEST_CLOCK_NS;
}

/* From 2% to 8% above or below what was asked for. A period is a prime, so that it has no factor in
 * common with the length of a loop. */
static uint64_t near_asked(sample_rate *self)
{
    uint64_t bits = next_random(&self->random);
    uint64_t step = self->asked / 50 + bits / 2 % (self->asked * 3 / 50 + 1);
    uint64_t value = bits % 2 != 0 ? self->asked + step : self->asked - step;
    if (self->is_frequency)
        return value > self->highest ? self->asked - step : value;
    if (self->is_clock && value < SHORTEST_CLOCK_NS)
        value = self->asked + step;
    while (value == self->asked || !is_prime(value))
        value++;
    return value;
}

static int check(const sample_rate *rate, const sample_request *request, pmk_problem *problem)
{
    if (request->frequency_hz > rate->highest)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the kernel takes %" PRIu64 " samples a second at most: lower -F, or raise "
                        "sysctl kernel.perf_event_max_sample_rate",
                        rate->highest);
    if (rate->is_clock && rate->asked < SHORTEST_CLOCK_NS)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "a clock's period is in nanoseconds, from 10000 up: raise -c, or use -F "
                        "with 100kHz or less");
    if (rate->asked > LONGEST_PERIOD)
        return pmk_fail(problem, PMK_BAD_INPUT, "-c takes a period of %" PRIu64 " at most",
                        LONGEST_PERIOD);
    return 0;
}

int rate_choose(sample_rate *made, const pmk_linux_event *event, const sample_request *request,
                pmk_problem *problem)
{
    bool is_clock = event->class == PMK_LINUX_CLOCK;
    bool is_steady = is_clock || event->class == PMK_LINUX_HARDWARE;
    bool by_time = request->frequency_hz != 0 || (is_steady && request->period == 0);
    *made = (sample_rate){.is_frequency = by_time && !is_clock,
                          .is_clock = is_clock,
                          .highest = highest_rate(),
                          .keep_every = 1,
                          .random = pmk_now_ns()};
    uint64_t hertz = request->frequency_hz != 0 ? request->frequency_hz
                     : made->highest < USUAL_HZ ? made->highest
                                                : USUAL_HZ;
    made->asked = made->is_frequency     ? hertz
                  : by_time              ? PMK_NS_PER_SECOND / hertz
                  : request->period != 0 ? request->period
                                         : 1;
    if (check(made, request, problem) != 0)
        return -1;
    /* A short period has no random ones near it. */
    bool thinned = !made->is_frequency && made->asked <= LONGEST_THINNED_PERIOD;
    made->keep_every = thinned ? made->asked : 1;
    made->first = thinned ? 1 : near_asked(made);
    /* A software event takes a sample at once when its period is changed, and at every event when
     * it is asked to report a fixed one. */
    made->changes = is_steady && !thinned;
    made->is_reported = is_steady || thinned || made->is_frequency;
    return 0;
}

void rate_request(const sample_rate *of, struct perf_event_attr *attributes)
{
    attributes->freq = of->is_frequency;
    attributes->sample_period = of->first;
    attributes->sample_type |= of->is_reported ? PERF_SAMPLE_PERIOD : 0;
}

static int by_id(const void *left, const void *right)
{
    const rate_stream *one = left;
    const rate_stream *other = right;
    return (one->id > other->id) - (one->id < other->id);
}

void rate_follow(sample_rate *self, const pmk_linux_counter *counter)
{
    self->streams = allocate(counter->descriptor_count, sizeof *self->streams);
    for (size_t index = 0; self->changes && index < counter->descriptor_count; index++) {
        rate_stream *added = &self->streams[self->stream_count];
        *added = (rate_stream){.value = self->first, .fd = counter->descriptors[index].fd};
        self->stream_count += ioctl(added->fd, PERF_EVENT_IOC_ID, &added->id) == 0;
    }
    qsort(self->streams, self->stream_count, sizeof *self->streams, by_id);
}

void rate_free(sample_rate *gone)
{
    free(gone->streams);
}

/* A task that was started later has a stream of its own, and keeps the period that it inherited. */
uint64_t rate_weigh(sample_rate *self, uint64_t stream, uint64_t reported)
{
    rate_stream *own = bsearch(&(rate_stream){.id = stream}, self->streams, self->stream_count,
                               sizeof *self->streams, by_id);
    if (own != NULL)
        own->samples++;
    /* A clock goes on reporting the period that it was opened with. */
    if (own != NULL && self->is_clock)
        return own->value;
    return self->is_reported && reported != 0 ? reported : self->first;
}

bool rate_keeps(sample_rate *self)
{
    return self->keep_every == 1 || next_random(&self->random) % self->keep_every == 0;
}

void rate_vary(sample_rate *self)
{
    for (size_t index = 0; index < self->stream_count; index++) {
        rate_stream *each = &self->streams[index];
        if (each->samples < SAMPLES_PER_PERIOD)
            continue;
        uint64_t value = near_asked(self);
        each->samples = 0;
        if (ioctl(each->fd, PERF_EVENT_IOC_PERIOD, &value) != 0)
            continue;
        each->value = value;
        self->change_count++;
    }
}
