#include "targets/linux/lib/reading.h"

#include <assert.h>
#include <string.h>

#include "os/lib/clock.h"
#include "targets/linux/lib/kernel.h"

#define CLOCK_SLACK_NS (20 * PMK_NS_PER_MS)

void pmk_linux_counters_check_cpus(pmk_linux_counters *self)
{
    pmk_cpu_list now;
    if (self->scope.kind != PMK_SCOPE_CPUS)
        return;
    pmk_cpu_list_online(&now);
    if (memcmp(&now, &self->online, sizeof now) == 0)
        return;
    for (int cpu = 0; cpu < PMK_MOST_CPUS; cpu++) {
        bool online = pmk_cpu_list_has(&now, cpu);
        if (online == pmk_cpu_list_has(&self->scope.cpus, cpu) || (online && !self->on_all_cpus))
            continue;
        for (size_t index = 0; index < self->count; index++) {
            /* The kernel moves a system unit's counters to another CPU. */
            if (!self->items[index].event.whole_system)
                pmk_linux_counter_note_loss(
                    &self->items[index], online ? PMK_LOSS_CPU_ONLINE : PMK_LOSS_CPU_OFFLINE, cpu);
        }
    }
    self->online = now;
}

static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

static void read_descriptor(pmk_linux_counter *counter, pmk_linux_descriptor *each)
{
    uint64_t words[3];
    uint64_t passed_ns = each->on_ns + (each->on_since_ns ? pmk_now_ns() - each->on_since_ns : 0);
    each->change = (pmk_linux_values){0};
    ssize_t length = pmk_kernel_read(each->fd, words, PMK_LENGTH(words));
    if (length != (ssize_t)sizeof words) {
        bool evicted = length == 0 && counter->pinned;
        pmk_linux_counter_note_loss(counter, evicted ? PMK_LOSS_EVICTED : PMK_LOSS_UNREADABLE, 0);
        return;
    }
    if (words[0] < each->total.count)
        pmk_linux_counter_note_loss(counter, PMK_LOSS_BACKWARDS, 0);
    each->change = (pmk_linux_values){growth(each->total.count, words[0]),
                                      growth(each->total.enabled_ns, words[1]),
                                      growth(each->total.running_ns, words[2])};
    each->total = (pmk_linux_values){words[0], words[1], words[2]};
    counter->has_counted |= words[0] != 0;
    /* A cgroup's enabled time runs only while one of its tasks does. */
    if (each->cpu < 0 || counter->cgroup >= 0)
        return;
    /* A CPU's counters stop for good when it goes offline. If it is back by now, the only sign is
     * that their enabled time lags behind the clock. */
    if (!counter->event.whole_system &&
        each->change.enabled_ns + passed_ns / 16 + CLOCK_SLACK_NS < passed_ns)
        pmk_linux_counter_note_loss(counter, PMK_LOSS_CPU_OFFLINE, each->cpu);
    each->on_ns = 0;
    each->on_since_ns = each->on_since_ns != 0 ? pmk_now_ns() : 0;
}

void pmk_linux_counter_read(pmk_linux_counter *counter)
{
    for (size_t index = 0; index < counter->descriptor_count; index++)
        read_descriptor(counter, &counter->descriptors[index]);
}

/* A sum in the making. */
typedef struct partial_sum {
    pmk_linux_sum sum;
    uint64_t *parts;
    uint64_t unseen_ns; /* enabled on tasks or CPUs where the event never got a counter */
} partial_sum;

static uint64_t scale_up(uint64_t value, uint64_t whole, uint64_t part, pmk_linux_sum *sum)
{
    assert(part > 0);
    long double scaled = (long double)value * (long double)whole / (long double)part + 0.5L;
    sum->overflowed |= scaled >= 0x1p64L;
    return scaled < 0x1p64L ? (uint64_t)scaled : 0;
}

static void add_value(pmk_linux_sum *sum, uint64_t value)
{
    sum->value += value;
    sum->overflowed |= sum->value < value;
}

/* Adds descriptors that share their time: a task's, one for each kind of core; or one on a CPU. */
static void add_place(const pmk_linux_event *event, const pmk_linux_descriptor *first, size_t count,
                      partial_sum *to)
{
    uint64_t enabled = UINT64_MAX;
    uint64_t running = 0;
    for (size_t index = 0; index < count; index++) {
        enabled = pmk_earliest(enabled, first[index].change.enabled_ns);
        running += first[index].change.running_ns;
    }
    /* Kinds of core are read one after another, so their times never add up exactly. */
    bool multiplexed = running + (count > 1 ? enabled / 1024 : 0) < enabled;
    /* Time on a core that lacks the event says nothing of how often it would have happened. */
    bool scalable = first->task <= 0 || (!event->some_cores && event->refusal.code == 0);
    for (size_t index = 0; index < count; index++) {
        uint64_t value = first[index].change.count;
        if (multiplexed && scalable && running > 0)
            value = scale_up(value, enabled, running, &to->sum);
        add_value(&to->sum, value);
        if (to->parts != NULL)
            to->parts[first[index].code] += value;
    }
    to->sum.enabled_ns += enabled;
    to->sum.running_ns += multiplexed ? running : enabled;
    to->sum.multiplexed |= multiplexed;
    to->unseen_ns += running == 0 && scalable ? enabled : 0;
}

/* Takes the places that never got a counter to be like the others. */
static void make_up_for_unseen(partial_sum *to, size_t part_count)
{
    pmk_linux_sum *sum = &to->sum;
    uint64_t whole = sum->value;
    uint64_t *parts = to->parts != NULL ? to->parts : &whole;
    sum->value = 0;
    for (size_t code = 0; code < (to->parts != NULL ? part_count : 1); code++) {
        parts[code] = scale_up(parts[code], sum->enabled_ns, sum->enabled_ns - to->unseen_ns, sum);
        add_value(sum, parts[code]);
    }
}

pmk_linux_sum pmk_linux_counter_sum(const pmk_linux_counter *counter, uint64_t *parts)
{
    partial_sum total = {.parts = parts};
    if (parts != NULL)
        memset(parts, 0, counter->event.code_count * sizeof *parts);
    for (size_t at = 0, count; at < counter->descriptor_count; at += count) {
        const pmk_linux_descriptor *first = &counter->descriptors[at];
        for (count = 1; at + count < counter->descriptor_count && first->task > 0 &&
                        first[count].task == first->task;)
            count++;
        add_place(&counter->event, first, count, &total);
    }
    if (total.unseen_ns > 0 && total.unseen_ns < total.sum.enabled_ns)
        make_up_for_unseen(&total, counter->event.code_count);
    return total.sum;
}
