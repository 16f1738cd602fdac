/* Whatever a target's memory holds, a trace's entries stay consistent; and so they do when that
 * memory comes in a log. The input is the memory, from 0x20000000 on, with the ring at its start.
 * For a log it is cut into records here, since no fuzzer would get past their check values. */
#include <stdlib.h>
#include <string.h>

#include "ring/log.h"
#include "ring/probe.h"
#include "ring/samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    BASE = 0x20000000,
    LINE = 64
};

typedef struct memory {
    uint8_t *bytes;
    size_t size;
} memory;

static int access_memory(void *user, uint64_t address, void *bytes, size_t size, bool write,
                         pmk_problem *problem)
{
    const memory *of = user;
    if (address - BASE > of->size || size > of->size - (address - BASE))
        return pmk_fail(problem, PMK_FAILED, "no such memory");
    memcpy(write ? of->bytes + (address - BASE) : bytes,
           write ? bytes : of->bytes + (address - BASE), size);
    return 0;
}

typedef struct checker {
    bool follows_entry;
    uint64_t count;
} checker;

static void check(void *user, const trace_set *set, const trace_entry *entry)
{
    checker *self = user;
    bool is_gap = entry->kind == TRACE_GAP;
    if (is_gap && !self->follows_entry)
        abort();
    self->follows_entry = !is_gap;
    if (is_gap)
        return;
    if (entry->account >= set->account_count || entry->running >= set->account_count ||
        set->accounts[entry->running].kind == TRACE_REGION || entry->counts[0] < self->count ||
        (set->accounts[entry->account].kind == TRACE_REGION) != (entry->kind <= TRACE_DROP))
        abort();
    self->count = entry->counts[0];
}

static void read_by_probe(ring_sink sink, const uint8_t *data, size_t size)
{
    memory copy = {memcpy(allocate(size + 1, 1), data, size), size};
    ring_probe probe = {access_memory, &copy, BASE, size, .cursor.sink = sink, .mark = 2};
    pmk_problem problem;
    for (unsigned round = 0; round < 3 && ring_probe_look(&probe, &problem) == 0; round++) {
        if (ring_probe_drain(&probe, &problem) != 0 || ring_probe_thaw(&probe, &problem) != 0)
            break;
        copy.bytes[offsetof(pmk_ring, head)] += copy.bytes[round];
    }
    ring_view_free(&probe.view);
    free(copy.bytes);
}

static int give_part(ring_log *log, record *line, uint64_t place, const uint8_t *bytes, size_t size)
{
    pmk_problem problem;
    buffer hex = {0};
    for (size_t at = 0; at < size; at++)
        buffer_add(&hex,
                   (char[]){"0123456789abcdef"[bytes[at] >> 4], "0123456789abcdef"[bytes[at] & 15]},
                   2);
    line->ring_part->place = place;
    line->ring_part->hex = buffer_take(&hex);
    int result = ring_log_take(log, line, &problem);
    free(line->ring_part->hex);
    line->ring_part->number++;
    return result;
}

/* The ring's own words, which a reader passes over, choose the lines that are missing. */
static void read_by_log(ring_sink sink, const uint8_t *data, size_t size)
{
    record_ring_part part = {0};
    record line = {.scope = (char[]){"ring"}, .ring_part = &part};
    ring_log *log = ring_log_new(sink);
    pmk_problem problem;
    pmk_ring header;
    int result = 0;
    line.name = sink.kind == PMK_RING_OF_TRACE ? (char[]){"trace"} : (char[]){"samples"};
    memcpy(&header, data, sizeof header);
    for (unsigned copy = 0; copy < 2 && result == 0; copy++) {
        part = (record_ring_part){.copy = copy, .head = header.head};
        result = give_part(log, &line, BASE, data, sizeof header);
        result |=
            give_part(log, &line, BASE + sizeof header, data + sizeof header, size - sizeof header);
        part.is_entries = true;
        for (size_t at = 0; at < header.head && sizeof header + at + LINE <= size; at += LINE) {
            if ((header.own[copy] >> at / LINE % 32 & 1) == 0)
                result |= give_part(log, &line, at, data + sizeof header + at, LINE);
        }
    }
    (void)ring_log_finish(log, NULL, &problem);
}

static void read_with(void (*read)(ring_sink sink, const uint8_t *data, size_t size),
                      const uint8_t *data, size_t size)
{
    static const elf_file elf = {.path = "fw.elf", .machine = ELF_ARM};
    checker state = {0};
    stack_table stacks = {0};
    sample_reader samples;
    trace_reader *reader = trace_reader_new((trace_sink){check, &state});
    read(trace_reader_sink(reader), data, size);
    trace_reader_free(reader);
    read(sample_reader_start(&samples, &stacks, &elf), data, size);
    sample_reader_free(&samples);
    stacks_free(&stacks);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > sizeof(pmk_ring)) {
        read_with(read_by_probe, data, size);
        read_with(read_by_log, data, size);
    }
    return 0;
}
