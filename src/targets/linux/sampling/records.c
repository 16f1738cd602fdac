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

void records_request(const sample_rate *rate, struct perf_event_attr *attributes)
{
    rate_request(rate, attributes);
    user_stack_request(attributes, !rate->changes);
    attributes->sample_type |= RING_SAMPLE_TYPE | PERF_SAMPLE_CALLCHAIN;
    /* Newer kernels deny their own frames to a user, even if only user mode is sampled. */
    attributes->exclude_callchain_kernel = attributes->exclude_kernel;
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
    struct perf_event_attr requested = {0};
    records_request(&self->rate, &requested);
    self->register_count = (size_t)__builtin_popcountll(requested.sample_regs_user);
    self->walker.processes = &self->processes;
    self->processes.stacks = into;
    self->kernel = NO_IMAGE;
    self->deepest = pmk_read_file(text, sizeof text, "/proc/sys/kernel/perf_event_max_stack")
                        ? strtoul(text, NULL, 10)
                        : USUAL_DEEPEST;
    self->clocks = allocate(ring_count, sizeof *self->clocks);
    self->frames = (frame_list){allocate(MOST_FRAMES, sizeof(uint64_t)),
                                allocate(MOST_FRAMES, sizeof(uint32_t)), 0, MOST_FRAMES};
}

void records_free(record_reader *gone)
{
    rate_free(&gone->rate);
    processes_free(&gone->processes);
    free(gone->clocks);
    free(gone->frames.addresses);
    free(gone->frames.images);
    user_walker_free(&gone->walker);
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

/* Returns where those words are, if the record has them all. */
static const uint64_t *next_words(ring_record *rest, uint64_t length)
{
    const uint64_t *words = rest->words;
    if (length > rest->word_count)
        return NULL;
    rest->words += length;
    rest->word_count -= (size_t)length;
    return words;
}

static void add_frame(frame_list *to, uint32_t image, uint64_t address)
{
    to->images[to->count] = image;
    to->addresses[to->count++] = address;
}

static void add_kernel_frame(record_reader *self, uint64_t address)
{
    if (self->kernel == NO_IMAGE)
        self->kernel = stacks_add_image(self->processes.stacks, image_of_kernel());
    add_frame(&self->frames, self->kernel, address - (self->frames.count > 0));
}

/* A chain has the kernel's frames and then the process's, each after a word that says which. This
 * adds the first, and leaves the second in `user`. */
static void take_chain(record_reader *self, ring_record *rest, user_sample *user)
{
    uint64_t length = next_word(rest);
    const uint64_t *chain = next_words(rest, length);
    uint64_t context = 0;
    for (size_t index = 0; chain != NULL && index < length && user->chain_length == 0; index++) {
        if (chain[index] >= PERF_CONTEXT_MAX) {
            context = chain[index];
        } else if (context == PERF_CONTEXT_KERNEL) {
            add_kernel_frame(self, chain[index]);
        } else if (context == PERF_CONTEXT_USER) {
            user->chain = chain + index;
            user->chain_length = (size_t)length - index;
        } else {
            add_frame(&self->frames, NO_IMAGE, 0);
        }
    }
}

/* The registers, after a word that says of which size they are; then the stack, between its room
 * and its size. A record has nothing more, so what was not requested reads as absent. */
static void take_registers_and_stack(const record_reader *self, ring_record *rest,
                                     user_sample *user)
{
    uint64_t kind = next_word(rest);
    const uint64_t *registers =
        next_words(rest, kind != PERF_SAMPLE_REGS_ABI_NONE ? self->register_count : 0);
    uint64_t room = next_word(rest);
    user->registers = kind == PERF_SAMPLE_REGS_ABI_64 ? registers : NULL;
    user->stack = next_words(rest, room / sizeof *user->stack);
    if (user->stack != NULL)
        user->stack_size = (size_t)pmk_earliest(room, next_word(rest)) & ~(sizeof *user->stack - 1);
}

static void take_stack(record_reader *self, ring_record rest, uint64_t weight)
{
    frame_list *frames = &self->frames;
    user_sample user = {.task = {rest.stamp.process, rest.stamp.thread}};
    stack_sample found = {.samples = 1, .weight = weight};
    unsigned mode = rest.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    frames->count = 0;
    take_chain(self, &rest, &user);
    take_registers_and_stack(self, &rest, &user);
    /* Some kernels walk no stacks. */
    if (user.chain_length == 0 && mode == PERF_RECORD_MISC_USER)
        user = (user_sample){user.task, &rest.address, 1, NULL, NULL, 0};
    else if (frames->count == 0 && mode == PERF_RECORD_MISC_KERNEL && user.chain_length == 0)
        add_kernel_frame(self, rest.address);
    bool too_deep = frames->count + user.chain_length >= self->deepest;
    bool is_whole =
        user.chain_length > 0 ? user_stack_walk(&self->walker, &user, frames) : !too_deep;
    if (frames->count == 0)
        add_frame(frames, NO_IMAGE, 0);
    self->too_deep += !is_whole && too_deep;
    self->broken += !is_whole && !too_deep;
    /* A clock also ticks in the idle task. */
    if (self->rate.is_clock && user.task.process == 0 && user.chain_length == 0) {
        found.row = ROW_ASLEEP;
    } else {
        found.addresses = frames->addresses;
        found.images = frames->images;
        found.depth = frames->count;
        found.cut_short = !is_whole;
        found.task = processes_name(&self->processes, user.task);
    }
    stacks_add(self->processes.stacks, &found);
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
    code_mapping added = {.start = next_word(&rest), .mapped_by_ns = rest.written_by_ns};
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
