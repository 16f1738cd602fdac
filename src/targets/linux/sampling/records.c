#include "targets/linux/sampling/records.h"

#include <stdlib.h>
#include <string.h>

#include "os/lib/clock.h"
#include "targets/linux/sampling/images.h"

enum {
    USUAL_DEEPEST = 127,
    MOST_FRAMES = 8192 /* as many as a record can hold */
};

/* What tells how many samples a CPU would have taken while it was throttled. */
typedef struct ring_clock {
    uint64_t last_ns, gap_ns, throttled_ns;
} ring_clock;

void records_request(struct perf_event_attr *attributes)
{
    attributes->sample_type |= RING_SAMPLE_TYPE | PERF_SAMPLE_CALLCHAIN;
    attributes->sample_id_all = 1;
    attributes->mmap = attributes->mmap2 = 1;
    attributes->comm = attributes->comm_exec = 1;
    attributes->task = 1;
    attributes->watermark = 1;
    attributes->wakeup_watermark = RING_WAKEUP_BYTES;
}

void records_start(record_reader *self, stack_table *into, size_t ring_count)
{
    char text[32];
    self->processes.stacks = into;
    self->kernel = NO_IMAGE;
    self->deepest = pmk_read_file(text, sizeof text, "/proc/sys/kernel/perf_event_max_stack")
                        ? strtoul(text, NULL, 10)
                        : USUAL_DEEPEST;
    self->clocks = allocate(ring_count, sizeof *self->clocks);
    self->addresses = allocate(MOST_FRAMES, sizeof *self->addresses);
    self->images = allocate(MOST_FRAMES, sizeof *self->images);
}

void records_free(record_reader *gone)
{
    rate_free(&gone->rate);
    processes_free(&gone->processes);
    free(gone->clocks);
    free(gone->addresses);
    free(gone->images);
}

/* Takes words off the front of a record. Those that it lacks read as 0. */
static uint64_t next_word(ring_record *rest)
{
    if (rest->word_count == 0)
        return 0;
    rest->word_count--;
    return *rest->words++;
}

/* Two numbers of 32 bits, in the order of their addresses. */
static task_id next_pair(ring_record *rest)
{
    uint64_t word = next_word(rest);
    task_id pair;
    memcpy(&pair, &word, sizeof pair);
    return pair;
}

static const char *rest_as_text(const ring_record *rest)
{
    const char *text = (const char *)rest->words;
    return memchr(text, '\0', rest->word_count * sizeof *rest->words) != NULL ? text : "";
}

/* The stack of one sample, as it is put together. */
typedef struct walk {
    record_reader *reader;
    task_id task;
    stack_sample stack;
    size_t user_depth;
} walk;

static void add_frame(walk *self, uint32_t image, uint64_t address)
{
    self->reader->images[self->stack.depth] = image;
    self->reader->addresses[self->stack.depth++] = address;
}

static void add_kernel_frame(walk *self, uint64_t address)
{
    record_reader *reader = self->reader;
    if (reader->kernel == NO_IMAGE)
        reader->kernel = stacks_add_image(reader->processes.stacks, image_of_kernel());
    add_frame(self, reader->kernel, address);
}

/* Returns false for a return address that is none: the walk has run into code that keeps other
 * things in the frame pointer, as most C libraries do. */
static bool add_user_frame(walk *self, uint64_t address)
{
    bool is_first = self->user_depth == 0;
    address -= !is_first;
    uint32_t image = processes_locate(&self->reader->processes, self->task, &address, is_first);
    if (image == NO_IMAGE && !is_first)
        return false;
    add_frame(self, image, address);
    self->user_depth++;
    return true;
}

/* A chain has the kernel's frames and then the process's, each after a word that says which. */
static void add_chain(walk *self, const uint64_t *chain, size_t length)
{
    uint64_t context = 0;
    size_t frames = 0;
    for (size_t index = 0; index < length; index++) {
        uint64_t address = chain[index];
        if (address >= PERF_CONTEXT_MAX) {
            context = address;
            continue;
        }
        if (context == PERF_CONTEXT_KERNEL)
            add_kernel_frame(self, address - (frames > 0));
        else if (context != PERF_CONTEXT_USER)
            add_frame(self, NO_IMAGE, 0);
        else if (!add_user_frame(self, address))
            return;
        frames++;
    }
    self->stack.cut_short = frames >= self->reader->deepest;
}

static void take_stack(record_reader *self, ring_record rest, uint64_t weight)
{
    walk found = {.reader = self,
                  .task = {rest.stamp.process, rest.stamp.thread},
                  .stack = {self->addresses, self->images, .samples = 1, .weight = weight}};
    unsigned mode = rest.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    uint64_t claimed = next_word(&rest);
    size_t length = (size_t)pmk_earliest(claimed, rest.word_count);
    add_chain(&found, rest.words, length);
    if (found.stack.depth == 0 && mode == PERF_RECORD_MISC_KERNEL)
        add_kernel_frame(&found, rest.address);
    else if (found.stack.depth == 0 && mode == PERF_RECORD_MISC_USER)
        add_user_frame(&found, rest.address);
    else if (found.stack.depth == 0)
        add_frame(&found, NO_IMAGE, 0);
    self->user_samples += found.user_depth > 0;
    self->without_callers += found.user_depth == 1;
    found.stack.cut_short |= found.user_depth == 1;
    /* A clock also ticks in the idle task. */
    if (self->rate.is_clock && found.task.process == 0 && found.user_depth == 0)
        found.stack = (stack_sample){.row = ROW_ASLEEP, .samples = 1, .weight = weight};
    else
        found.stack.task = processes_name(&self->processes, found.task);
    stacks_add(self->processes.stacks, &found.stack);
}

static void take_sample(record_reader *self, ring_record rest)
{
    ring_clock *clock = &self->clocks[rest.ring];
    uint64_t reported = self->rate.is_reported ? next_word(&rest) : 0;
    uint64_t weight = rate_weigh(&self->rate, rest.stamp.stream, reported);
    clock->gap_ns = rest.stamp.time_ns - clock->last_ns;
    clock->last_ns = rest.stamp.time_ns;
    self->samples++;
    self->weight += weight;
    self->heaviest = weight > self->heaviest ? weight : self->heaviest;
    if (rate_keeps(&self->rate))
        take_stack(self, rest, weight * self->rate.keep_every);
}

/* The kernel holds samples back until its next tick at most; for longer, the task did not run. */
static void take_throttling(record_reader *self, const ring_record *found)
{
    ring_clock *clock = &self->clocks[found->ring];
    struct timespec tick;
    if (found->type == PERF_RECORD_UNTHROTTLE && clock->throttled_ns != 0 && clock->gap_ns != 0 &&
        clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0)
        self->throttled +=
            pmk_earliest(found->stamp.time_ns - clock->throttled_ns, (uint64_t)tick.tv_nsec) /
            clock->gap_ns;
    clock->throttled_ns = found->type == PERF_RECORD_THROTTLE ? found->stamp.time_ns : 0;
}

static void take_mapping(record_reader *self, ring_record rest)
{
    task_id task = next_pair(&rest);
    code_mapping added = {.start = next_word(&rest)};
    added.end = added.start + next_word(&rest);
    added.offset = next_word(&rest);
    next_word(&rest); /* the device */
    added.inode = next_word(&rest);
    next_word(&rest); /* the inode's generation */
    next_word(&rest); /* protection and flags */
    added.path = rest_as_text(&rest);
    processes_mapped(&self->processes, task, &added);
}

static void take_birth_or_death(record_reader *self, ring_record rest)
{
    /* The task's id comes first in each pair, and then its parent's. */
    task_id processes = next_pair(&rest);
    task_id threads = next_pair(&rest);
    task_id task = {processes.process, threads.process};
    if (rest.type == PERF_RECORD_FORK)
        processes_forked(&self->processes, (task_id){processes.thread, threads.thread}, task);
    else
        processes_exited(&self->processes, task);
}

static void take_name(record_reader *self, ring_record rest)
{
    task_id task = next_pair(&rest);
    processes_renamed(&self->processes, task, rest_as_text(&rest),
                      (rest.misc & PERF_RECORD_MISC_COMM_EXEC) != 0);
}

void records_take(void *reader, const ring_record *found)
{
    record_reader *self = reader;
    if (found->type == PERF_RECORD_SAMPLE)
        take_sample(self, *found);
    else if (found->type == PERF_RECORD_MMAP2)
        take_mapping(self, *found);
    else if (found->type == PERF_RECORD_COMM)
        take_name(self, *found);
    else if (found->type == PERF_RECORD_FORK || found->type == PERF_RECORD_EXIT)
        take_birth_or_death(self, *found);
    else if (found->type == PERF_RECORD_THROTTLE || found->type == PERF_RECORD_UNTHROTTLE)
        take_throttling(self, found);
    else if (found->type == PERF_RECORD_LOST && found->word_count >= 2)
        self->overflowed += found->words[1];
    else if (found->type == PERF_RECORD_LOST_SAMPLES && found->word_count >= 1)
        self->overflowed += found->words[0];
}
