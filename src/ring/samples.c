#include "ring/samples.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_LABEL = 255
};

/* Link-time optimisation may add to its name. */
static const elf_symbol *find_constant(const elf_file *elf)
{
    for (size_t index = 0; index < elf->symbol_count; index++) {
        if (strstr(elf->symbols[index].name, PMK_CONSTANT_SYMBOL) != NULL)
            return &elf->symbols[index];
    }
    return NULL;
}

static int check_late_landmark(const elf_file *elf, const pmk_ring *header, pmk_problem *problem)
{
    const elf_symbol *constant = find_constant(elf);
    /* A file that was stripped of local symbols cannot be checked. */
    if (constant != NULL ? (uint32_t)constant->address == header->late_landmark
                         : elf->symbol_count == 0 || elf_find_symbol(elf, "pmk_sample") != NULL)
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "the samples are not of %s, which %s: give the file that the target ran",
                    elf->path, constant != NULL ? "is another build" : "has no sampler");
}

/* A log does not say which build wrote it, but two addresses tell most builds apart. */
static int check_landmarks(const elf_file *elf, const pmk_ring *header, pmk_problem *problem)
{
    uint64_t address = ring_number(header->landmark) & ~(uint64_t)1;
    const elf_symbol *symbol = elf_find_symbol(elf, "pmk_sample");
    uint64_t linked = 0;
    if (symbol == NULL || symbol->address == address)
        return check_late_landmark(elf, header, problem);
    (void)elf_linked_address(elf, symbol->address, &linked);
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "the samples are not of %s, which has pmk_sample at 0x%" PRIx64
                    ", not 0x%" PRIx64 ": give the file that the target ran; or, if it ran from "
                    "another address, --elf-offset %s0x%" PRIx64,
                    elf->path, symbol->address, address, address < linked ? "-" : "",
                    address < linked ? linked - address : address - linked);
}

static int read_event(const ring_view *ring, char **event, pmk_problem *problem)
{
    const pmk_ring *header = &ring->header;
    *event = NULL;
    if (header->event_count == 0)
        return 0;
    if ((header->flags & PMK_RING_COUNTS_EVENT) != 0)
        return ring_event_name(ring, 0, event, problem);
    uint32_t length = ring->events->label_length;
    return ring_read_text(ring, length > 0 ? ring_number(ring->events->label) : 0,
                          length < LONGEST_LABEL ? length : LONGEST_LABEL, event, problem);
}

static int describe(sample_reader *self, const ring_view *ring, pmk_problem *problem)
{
    profile_facts *facts = &self->stacks->facts;
    char *event = NULL;
    if (check_landmarks(self->code.elf, &ring->header, problem) != 0 ||
        ring_read_origin(ring, &facts->chip, &facts->build, problem) != 0 ||
        read_event(ring, &event, problem) != 0)
        return -1;
    facts->emulated |= (ring->header.flags & PMK_RING_EMULATED) != 0;
    int result = 0;
    if (!self->is_described) {
        facts_set(&facts->event, event);
        facts->weighted = event != NULL;
        self->period = ring->header.period;
        self->is_described = true;
    } else if (self->period != ring->header.period ||
               (event != NULL && strcmp(event, facts_event(facts)) != 0)) {
        result = pmk_fail(problem, PMK_BAD_INPUT,
                          "the firmware started again with another event or period: profile each "
                          "run by itself");
    }
    free(event);
    return result;
}

static void add(sample_reader *self, stack_sample sample)
{
    sample.weight = self->stacks->facts.weighted ? sample.samples * self->period : 0;
    stacks_add(self->stacks, &sample);
}

static void add_gap(sample_reader *self, const ring_gap *gap)
{
    profile_facts *facts = &self->stacks->facts;
    if (gap->lost > 0)
        add(self, (stack_sample){.row = ROW_LOST, .samples = gap->lost});
    if (gap->cause == GAP_RESTART)
        facts_note(facts, "the firmware started again, and its last samples before that are "
                          "missing");
    else if (gap->cause == GAP_DAMAGED)
        facts_note(facts, "samples were lost to damaged or missing lines%s",
                   gap->is_uncounted ? ", and not all of those could be counted" : "");
    else
        facts_note(facts, "samples were overwritten before they were read: give PMK_SAMPLER more "
                          "bytes or a longer period");
}

/* Firmware with no tasks has only the account of the others. */
static const char *task_of(const sample_reader *self, uint32_t tag)
{
    size_t account = ring_accounts_find(&self->accounts, tag);
    return self->has_tasks && account != NO_ACCOUNT ? self->accounts.items[account].name : NULL;
}

static void add_entry(sample_reader *self, const uint32_t *entry, size_t stride)
{
    uint64_t address = (entry[1] | (stride > 2 ? (uint64_t)entry[2] << 32 : 0)) & ~(uint64_t)1;
    stack_sample sample = {.task = task_of(self, entry[0]), .samples = 1};
    if ((entry[0] & PMK_TAG_KIND) != PMK_TAG_SAMPLE) {
        sample.row = ROW_LOST;
    } else if (follows_wait(&self->code, address)) {
        sample.row = ROW_ASLEEP;
    } else {
        sample.addresses = &address;
        sample.depth = 1;
    }
    add(self, sample);
}

static int take_run(void *user, const ring_view *ring, const ring_run *run, pmk_problem *problem)
{
    sample_reader *self = user;
    bool has_restarted = run->gap.is_open && run->gap.cause == GAP_RESTART;
    /* Not before the first sample, as pmk_sampler_use_counter() names the event later than the
     * start. */
    if (run->count == 0 && !run->gap.is_open)
        return 0;
    if (((!self->is_described || has_restarted) && describe(self, ring, problem) != 0) ||
        ring_accounts_update(&self->accounts, ring, run, problem) != 0)
        return -1;
    size_t runners = 0;
    for (size_t index = 0; index < self->accounts.count; index++)
        runners += self->accounts.items[index].kind != TRACE_REGION;
    self->has_tasks = runners > 1;
    if (run->gap.is_open)
        add_gap(self, &run->gap);
    for (size_t index = 0; index < run->count; index++)
        add_entry(self, run->words + index * run->stride, run->stride);
    return 0;
}

ring_sink sample_reader_start(sample_reader *self, stack_table *stacks, const elf_file *elf)
{
    *self = (sample_reader){.stacks = stacks, .code = image_code_of(elf, false)};
    facts_set(&stacks->facts.way, SAMPLER_WAY);
    facts_set(&stacks->facts.way_title, SAMPLER_WAY_TITLE);
    facts_note(&stacks->facts, "code that masks the sampler's interrupt gets no samples: its share "
                               "goes to where it unmasks");
    return (ring_sink){PMK_RING_OF_SAMPLES, take_run, self};
}

void sample_reader_free(sample_reader *gone)
{
    image_code_free(&gone->code);
    ring_accounts_free(&gone->accounts);
}
