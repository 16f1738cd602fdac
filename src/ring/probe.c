#include "ring/probe.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/bytes.h"

enum {
    NAME_GRANULE = 32,
    FEWEST_ENTRIES = 8, /* in one read */
    RENEWAL_LAPS = PMK_RING_ABANDONED_LAPS / 8
};

static int read_memory(void *user, uint64_t address, void *bytes, size_t size, pmk_problem *problem)
{
    const ring_probe *self = user;
    return self->access(self->user, address, bytes, size, false, problem);
}

static int write_word(const ring_probe *self, size_t offset, uint32_t word, pmk_problem *problem)
{
    uint8_t bytes[4];
    number_to_bytes(bytes, sizeof bytes, self->view.big_endian, word);
    return self->access(self->user, self->address + offset, bytes, sizeof bytes, true, problem);
}

static int read_header(ring_probe *self, ring_view *into, pmk_problem *problem)
{
    uint8_t bytes[sizeof(pmk_ring)] = {0};
    size_t skipped = offsetof(pmk_ring, magic);
    if (read_memory(self, self->address + skipped, bytes + skipped, sizeof bytes - skipped,
                    problem))
        return -1;
    int result = ring_parse_header(into, bytes, self->cursor.sink.kind, problem);
    if (result == 0 && ring_area_size(&into->header) > self->size)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the target's ring is larger than the one in the ELF file: give the file "
                        "that the target runs");
    return result;
}

/* The words of the header that change, as they are now. */
typedef struct progress {
    bool is_same_run;
    uint32_t changes, head;
} progress;

/* The mark comes last, so if it is still there, all that was read before is of this run. */
static int read_progress(ring_probe *self, progress *now, pmk_problem *problem)
{
    uint8_t bytes[offsetof(pmk_ring, reader) + 4];
    size_t skipped = offsetof(pmk_ring, magic);
    if (read_memory(self, self->address + skipped, bytes + skipped, sizeof bytes - skipped,
                    problem))
        return -1;
#define WORD(name)                                                                                 \
    (uint32_t) number_from_bytes(bytes + offsetof(pmk_ring, name), 4, self->view.big_endian)
    *now = (progress){WORD(magic) == PMK_RING_MAGIC && WORD(reader) == self->mark, WORD(changes),
                      WORD(head)};
#undef WORD
    return 0;
}

static int confirm(void *user, pmk_problem *problem)
{
    progress now;
    if (read_progress(user, &now, problem) != 0)
        return -1;
    return now.is_same_run ? 0 : pmk_fail(problem, PMK_FAILED, "the firmware started again");
}

static int mark(ring_probe *self, pmk_problem *problem)
{
    self->may_be_marked = true;
    if (write_word(self, offsetof(pmk_ring, reader), self->mark, problem) != 0)
        return -1;
    int result = read_header(self, &self->view, problem);
    if (result < 0)
        return -1;
    if (result != 0 || self->view.header.reader != self->mark) {
        pmk_describe(problem, PMK_FAILED,
                     "the firmware's ring does not keep what is written to it: check that the "
                     "target is not being reset, and put the ring where no data cache covers it, "
                     "with PMK_RING_PLACEMENT");
        return RING_ABSENT;
    }
    self->is_marked = true;
    if (self->saw_start || self->skips_old)
        ring_skip_to(&self->cursor, &self->view.header,
                     self->saw_start ? 0 : self->view.header.head, GAP_OVERWRITTEN);
    return 0;
}

/* Shows that a streaming reader is still there. */
static int renew(ring_probe *self, pmk_problem *problem)
{
    const pmk_ring *header = &self->view.header;
    if ((self->mark & PMK_RING_STREAMING) == 0 ||
        (header->head - header->seen) / RENEWAL_LAPS <= header->mask)
        return 0;
    return write_word(self, offsetof(pmk_ring, seen), header->head, problem);
}

int ring_probe_look(ring_probe *self, pmk_problem *problem)
{
    self->view.memory = (ring_memory){read_memory, confirm, self, NAME_GRANULE};
    self->view.address = self->address;
    int result = read_header(self, &self->view, problem);
    if (result < 0)
        return -1;
    if (self->is_marked && (result != 0 || self->view.header.reader != self->mark)) {
        self->is_marked = self->cursor.has_tail = false;
        self->restarts++;
        self->saw_start = true;
        ring_gap_widen(&self->cursor.gap, GAP_RESTART, 0);
    }
    if (result == 0 && renew(self, problem) != 0)
        return -1;
    if (result == 0)
        return self->is_marked ? 0 : mark(self, problem);
    self->saw_start = true;
    pmk_describe(problem, PMK_FAILED,
                 "the firmware has not set up its ring at 0x%" PRIx64 ": check that it runs and "
                 "reaches %s, and that no data cache covers the ring",
                 self->address,
                 self->cursor.sink.kind == PMK_RING_OF_TRACE ? "PMK_TRACE" : "PMK_SAMPLER");
    return RING_ABSENT;
}

/* Entries lie side by side, up to the one that reaches the ring's end. */
static int read_entries(ring_probe *self, uint32_t position, uint8_t *bytes, uint32_t size,
                        pmk_problem *problem)
{
    const pmk_ring *header = &self->view.header;
    while (size > 0) {
        uint32_t side_by_side =
            (header->mask - (position & header->mask)) / header->entry_bytes + 1;
        uint32_t piece = side_by_side * header->entry_bytes;
        piece = piece < size ? piece : size;
        if (read_memory(self, ring_entry_address(&self->view, position), bytes, piece, problem))
            return -1;
        position += piece;
        bytes += piece;
        size -= piece;
    }
    return 0;
}

/* The newest entries last the longest, so those are what a probe that is behind reads. */
static uint32_t bytes_to_read(const ring_probe *self)
{
    const pmk_ring *header = &self->view.header;
    uint32_t entries = ring_intact_bytes(header) / header->entry_bytes;
    bool is_still = header->stop != PMK_RING_RUNS;
    uint32_t most = (entries >> (is_still ? 0 : self->halvings)) * header->entry_bytes;
    uint32_t waiting = header->head - self->cursor.tail;
    if (!self->cursor.has_tail || waiting % header->entry_bytes != 0)
        return most;
    return waiting < most ? waiting : most;
}

static void adapt(ring_probe *self, size_t read, size_t overwritten)
{
    if (overwritten > read / 2 && read / 2 >= FEWEST_ENTRIES)
        self->halvings++;
    else if (overwritten == 0 && self->halvings > 0)
        self->halvings--;
}

int ring_probe_drain(ring_probe *self, pmk_problem *problem)
{
    const pmk_ring *header = &self->view.header;
    uint32_t size = bytes_to_read(self);
    uint8_t *bytes = allocate(size + 1, 1);
    ring_copy copy = {.bytes = bytes, .position = header->head - size, .size = size};
    progress now = {0};
    long overwritten = 0;
    if (read_entries(self, copy.position, bytes, size, problem) != 0 ||
        read_progress(self, &now, problem) != 0)
        overwritten = -1;
    copy.later_head = now.head;
    if (now.is_same_run &&
        (ring_read_events(&self->view, problem) != 0 || read_progress(self, &now, problem) != 0))
        overwritten = -1;
    /* After a restart these are of no use, and the next look finds that out. */
    if (overwritten == 0 && now.is_same_run) {
        ring_choose_state(&self->view);
        copy.is_anchored = ring_is_frozen(header)
                               ? now.head == header->head
                               : now.changes == header->changes && now.changes % 2 == 0;
        pmk_problem later;
        overwritten = ring_deliver(&self->cursor, &self->view, &copy, problem);
        if (overwritten < 0 && read_progress(self, &now, &later) == 0 && !now.is_same_run)
            overwritten = 0;
    }
    free(bytes);
    if (overwritten < 0)
        return -1;
    adapt(self, size / header->entry_bytes, (size_t)overwritten);
    return 0;
}

/* The note is for later readers, who would join the entries on either side of it. It cannot go at
 * the head, where the firmware keeps writing. */
int ring_probe_thaw(ring_probe *self, pmk_problem *problem)
{
    const pmk_ring *header = &self->view.header;
    uint64_t last = ring_entry_address(&self->view, header->head - header->entry_bytes);
    if (write_word(self, (size_t)(last - self->address), PMK_TAG_OF_NOTE(PMK_NOTE_THAW), problem) !=
            0 ||
        write_word(self, offsetof(pmk_ring, stop), PMK_RING_RUNS, problem) != 0)
        return -1;
    ring_skip_to(&self->cursor, header, header->head, GAP_FROZEN);
    ring_gap_widen(&self->cursor.gap, GAP_FROZEN, 0);
    return 0;
}

int ring_probe_leave(ring_probe *self, pmk_problem *problem)
{
    progress now = {0};
    self->is_marked = false;
    if ((self->may_be_marked && read_progress(self, &now, problem) != 0) ||
        (now.is_same_run && write_word(self, offsetof(pmk_ring, reader), 0, problem) != 0))
        return -1;
    self->may_be_marked = false;
    return 0;
}
