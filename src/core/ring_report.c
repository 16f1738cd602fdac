/* Writing a ring to the log: the same memory that a probe would read, so that the host has one
 * reader for both. */
#include "core/record.h"
#include "core/ring.h"

enum {
    LINE_BYTES = 160, /* holds the whole of a pmk_ring */
    LONGEST_NAME = 255
};

PMK_STATIC_ASSERT(header_fits_a_line, sizeof(pmk_ring) <= LINE_BYTES);

typedef struct ring_writer {
    pmk_writer writer;
    pmk_ring *ring;
    uint32_t copy; /* tells the records of this report from those of any other */
    uint32_t part;
} ring_writer;

static void begin_part(ring_writer *self, const char *key, uint64_t place)
{
    pmk_writer *writer = &self->writer;
    pmk_record_begin(writer, PMK_RING_SCOPE,
                     self->ring->kind == PMK_RING_OF_TRACE ? "trace" : "samples");
    pmk_record_number(writer, "copy", self->copy);
    pmk_record_number(writer, "part", self->part++);
    pmk_record_number(writer, key, place);
    pmk_write_string(writer, ",\"bytes\":\"");
}

static void write_hex(ring_writer *self, const void *from, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (const volatile uint8_t *at = from; size > 0; size--) {
        unsigned byte = *at++;
        char pair[2];
        pair[0] = digits[byte >> 4];
        pair[1] = digits[byte & 15];
        pmk_write_bytes(&self->writer, pair, sizeof pair);
    }
}

/* The head is read after the bytes, and so shows whether they were being overwritten. */
static void end_part(ring_writer *self)
{
    pmk_write_string(&self->writer, "\"");
    PMK_BARRIER();
    pmk_record_number(&self->writer, "head", self->ring->head);
    pmk_record_end_checked(&self->writer);
}

static void write_memory(ring_writer *self, const void *from, size_t size)
{
    for (const char *at = from; size > 0 && at != NULL;) {
        size_t piece = size < LINE_BYTES ? size : LINE_BYTES;
        begin_part(self, "address", (uintptr_t)at);
        write_hex(self, at, piece);
        end_part(self);
        at += piece;
        size -= piece;
    }
}

static void write_name(ring_writer *self, const char *name)
{
    size_t length = name != NULL ? pmk_length_of(name) : 0;
    write_memory(self, name, (length < LONGEST_NAME ? length : LONGEST_NAME) + 1);
}

static void write_description(ring_writer *self)
{
    pmk_ring *ring = self->ring;
    const pmk_ring_event *events = pmk_ring_events(ring);
    pmk_region *const *first = pmk_halves_pointer(&ring->accounts);
    write_memory(self, events, ring->event_count * sizeof *events);
    for (size_t event = 0; event < ring->event_count; event++)
        write_memory(self, pmk_halves_pointer(&events[event].label), events[event].label_length);
#if !PMK_LEAN
    write_name(self, pmk_halves_pointer(&ring->chip));
    write_name(self, pmk_halves_pointer(&ring->build));
#endif
    write_memory(self, first, sizeof(void *));
    for (const pmk_region *each = first != NULL ? *first : NULL; each != NULL; each = each->next) {
        write_memory(self, each, sizeof *each);
        write_name(self, each->name);
        if (pmk_is_watched(each))
            write_memory(self, each->has.watcher, sizeof(pmk_watch_head));
    }
}

static void write_entries(ring_writer *self, uint32_t end)
{
    pmk_ring *ring = self->ring;
    uint32_t size = ring->entry_bytes;
    uint32_t intact = ring->mask + 1 - PMK_RING_MARGIN * size;
    uint32_t left = 0; /* the bytes from the next entry to `end` */
    uint32_t pace = 0; /* how far the head went during the last line */
    while (left < end - ring->logged && left + size <= intact)
        left += size;
    while (left != 0 && !self->writer.failed) {
        uint32_t position = end - left;
        PMK_BARRIER();
        uint32_t head = ring->head;
        /* A head that is catching up would spoil every line, so this keeps out of its reach. */
        if (head - position + 2 * pace > intact) {
            left -= size;
            continue;
        }
        begin_part(self, "position", position);
        do {
            write_hex(self, pmk_ring_entry(ring, end - left), size);
            left -= size;
        } while (left != 0 && end - left - position + size <= LINE_BYTES);
        end_part(self);
        pace = ring->head - head;
    }
}

int pmk_ring_report(pmk_ring *ring, pmk_write write, void *user)
{
    ring_writer self;
    uint32_t end = ring->head;
    if (write == NULL)
        return PMK_E_ARGUMENT;
    pmk_writer_start(&self.writer, write, user);
    self.ring = ring;
    self.part = 0;
    self.copy = ++ring->logs + end;
    if (ring->failure == 0)
        self.copy += pmk_ring_entry(ring, end - ring->entry_bytes)[1];
    write_memory(&self, ring, sizeof *ring);
    if (ring->failure == 0) {
        write_description(&self);
        write_entries(&self, end);
    }
    if (!self.writer.failed)
        ring->logged = end;
    write_memory(&self, ring, sizeof *ring);
    return self.writer.failed ? PMK_E_WRITE : 0;
}
