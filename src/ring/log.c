/* Each report is a copy of the firmware's memory in numbered parts: the ring's header, what its
 * names point at, the entries, and the header again. */
#include "ring/log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/buffer.h"

enum {
    MOST_BLOCKS = 1 << 15,
    LARGEST_COPY = 32 << 20 /* twice the largest ring */
};

typedef struct block {
    uint64_t place; /* an address, or for entries a position */
    uint32_t head;
    uint8_t *bytes;
    size_t size;
} block;

typedef struct block_list {
    block *items;
    size_t count;
} block_list;

struct ring_log {
    ring_cursor cursor;
    ring_view view;

    /* The copy that is being read. */
    bool is_open;
    uint64_t copy, part;
    block_list memory, entries;
    size_t size;
    char *place; /* its file and line */

    /* The last whole description stands in for lines that a later one lacks. */
    block_list earlier;
    uint32_t logs; /* in the last header that was used, or 0 */
    size_t copies, used, whole;
};

static void free_blocks(block_list *list)
{
    for (size_t index = 0; index < list->count; index++)
        free(list->items[index].bytes);
    free(list->items);
    *list = (block_list){0};
}

static const block *block_at(const block_list *in, uint64_t address)
{
    for (const block *each = in->items; each != PMK_END(in->items, in->count); each++) {
        if (address - each->place < each->size)
            return each;
    }
    return NULL;
}

static int read_memory(void *user, uint64_t address, void *bytes, size_t size, pmk_problem *problem)
{
    const ring_log *self = user;
    (void)problem;
    for (uint8_t *to = bytes; size > 0;) {
        const block *found = block_at(&self->memory, address);
        if (found == NULL && (found = block_at(&self->earlier, address)) == NULL)
            return RING_ABSENT;
        size_t offset = (size_t)(address - found->place);
        size_t piece = found->size - offset < size ? found->size - offset : size;
        memcpy(to, found->bytes + offset, piece);
        to += piece;
        address += piece;
        size -= piece;
    }
    return 0;
}

ring_log *ring_log_new(ring_sink sink)
{
    ring_log *self = allocate(1, sizeof *self);
    self->cursor.sink = sink;
    self->view.memory = (ring_memory){.read = read_memory, .user = self, .granule = 1};
    return self;
}

ring_log *ring_log_of_trace(trace_reader *reader)
{
    return ring_log_new(trace_reader_sink(reader));
}

static bool is_ring_called(const record *found, const char *name)
{
    return record_is_of_ring(found) && found->name != NULL && strcmp(found->name, name) == 0;
}

bool record_is_of_trace_ring(const record *found)
{
    return is_ring_called(found, "trace");
}

bool record_is_of_sample_ring(const record *found)
{
    return is_ring_called(found, "samples");
}

/* ---- Decoding one copy ---- */

/* Returns RING_ABSENT unless the block is a header. */
static int take_header(ring_log *self, const block *from, pmk_problem *problem)
{
    if (from->size != sizeof(pmk_ring))
        return RING_ABSENT;
    int result = ring_parse_header(&self->view, from->bytes, self->cursor.sink.kind, problem);
    if (result == 0)
        self->view.address = from->place;
    return result;
}

/* Finds the copy's place after the one before. Only a copy that follows straight on is sure to be
 * of the same run of the firmware. */
static void follow_on(ring_log *self, bool has_start)
{
    const pmk_ring *header = &self->view.header;
    ring_cursor *cursor = &self->cursor;
    if (self->used > 0 && header->logs != self->logs + 1) {
        free_blocks(&self->earlier);
        if (header->logs <= self->logs || header->logged < cursor->tail) {
            ring_gap_widen(&cursor->gap, GAP_RESTART, 0);
            cursor->has_tail = false;
        }
    }
    if (!cursor->has_tail && header->logs == 1)
        ring_skip_to(cursor, header, 0, GAP_DAMAGED);
    if (has_start)
        ring_skip_to(cursor, header, header->logged, GAP_DAMAGED);
    self->logs = header->logs;
}

/* Joins the lines from *next on that follow each other and were not being overwritten. */
static int deliver_run(ring_log *self, size_t *next, bool is_whole, pmk_problem *problem)
{
    const pmk_ring *header = &self->view.header;
    const block *lines = self->entries.items;
    ring_copy copy = {.position = (uint32_t)lines[*next].place, .later_head = lines[*next].head};
    buffer bytes = {0};
    for (; *next < self->entries.count; ++*next) {
        const block *line = &lines[*next];
        if (bytes.length > 0 && (line->place != (uint32_t)(copy.position + bytes.length) ||
                                 line->head != copy.later_head || bytes.length > header->mask))
            break;
        buffer_add(&bytes, (const char *)line->bytes,
                   line->size - line->size % header->entry_bytes);
    }
    copy.bytes = (const uint8_t *)bytes.text;
    copy.size = (uint32_t)bytes.length;
    copy.is_anchored = ring_is_frozen(header) && copy.position + copy.size == header->head;
    ring_skip_to(&self->cursor, header, copy.position, is_whole ? GAP_OVERWRITTEN : GAP_DAMAGED);
    long result = ring_deliver(&self->cursor, &self->view, &copy, problem);
    buffer_free(&bytes);
    return result < 0 ? -1 : 0;
}

static int deliver_copy(ring_log *self, bool has_end, uint32_t end, pmk_problem *problem)
{
    bool is_whole = self->memory.count + self->entries.count == self->part + 1;
    ring_choose_state(&self->view);
    for (size_t next = 0; next < self->entries.count;) {
        if (deliver_run(self, &next, is_whole, problem) != 0)
            return -1;
    }
    if (has_end)
        ring_skip_to(&self->cursor, &self->view.header, end,
                     is_whole ? GAP_OVERWRITTEN : GAP_DAMAGED);
    ring_copy none = {.position = self->cursor.tail, .later_head = self->cursor.tail};
    if (self->cursor.has_tail && ring_deliver(&self->cursor, &self->view, &none, problem) < 0)
        return -1;
    /* The firmware's own note of that may be overwritten before the next copy. */
    if (self->view.header.kind == PMK_RING_OF_TRACE)
        ring_gap_widen(&self->cursor.gap, GAP_FROZEN, 0);
    self->used++;
    if (is_whole && has_end) {
        self->whole++;
        free_blocks(&self->earlier);
        self->earlier = self->memory;
        self->memory = (block_list){0};
    }
    return 0;
}

static int decode_copy(ring_log *self, pmk_problem *problem)
{
    if (self->memory.count == 0)
        return 0;
    const block *first = self->memory.items;
    const block *last = first + self->memory.count - 1;
    int at_end = last != first ? take_header(self, last, problem) : RING_ABSENT;
    uint32_t end = self->view.header.logged;
    int at_start = at_end >= 0 ? take_header(self, first, problem) : -1;
    if (at_start < 0)
        return -1;
    if (at_start != 0 && at_end != 0)
        return 0;
    follow_on(self, at_start == 0);
    return ring_read_events(&self->view, problem) == 0
               ? deliver_copy(self, at_end == 0, end, problem)
               : 0;
}

static int close_copy(ring_log *self, pmk_problem *problem)
{
    pmk_problem why;
    int result = self->is_open ? decode_copy(self, &why) : 0;
    if (result != 0)
        pmk_describe(problem, PMK_BAD_INPUT, "%s: %s", self->place, why.text);
    free_blocks(&self->memory);
    free_blocks(&self->entries);
    self->is_open = false;
    return result;
}

/* ---- Records ---- */

static bool parse_hex(const char *hex, block *into)
{
    static const char digits[] = "0123456789abcdef";
    size_t length = strlen(hex);
    if (length == 0 || length % 2 != 0 || strspn(hex, digits) != length)
        return false;
    into->size = length / 2;
    into->bytes = allocate(into->size, 1);
    for (size_t at = 0; at < length; at++)
        into->bytes[at / 2] =
            (uint8_t)(into->bytes[at / 2] << 4 | (strchr(digits, hex[at]) - digits));
    return true;
}

int ring_log_take(ring_log *self, const record *found, pmk_problem *problem)
{
    const record_ring_part *part = found->ring_part;
    bool is_own = self->cursor.sink.kind == PMK_RING_OF_TRACE ? record_is_of_trace_ring(found)
                                                              : record_is_of_sample_ring(found);
    if (!is_own || part == NULL)
        return 0;
    bool is_same_copy = self->is_open && part->copy == self->copy;
    if (is_same_copy && part->number == self->part)
        return 0; /* a line that came twice */
    if (!is_same_copy || part->number < self->part) {
        if (close_copy(self, problem) != 0)
            return -1;
        free(self->place);
        self->place =
            format_string("%s:%" PRIu64, found->file != NULL ? found->file : "", found->line);
        self->is_open = true;
        self->copy = part->copy;
        self->size = 0;
        self->copies++;
    }
    self->part = part->number;
    if ((self->size += strlen(part->hex) / 2 + sizeof(block)) > LARGEST_COPY)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s: this report of the firmware's ring is over %d MiB, which no ring "
                        "takes: capture the log again",
                        self->place, LARGEST_COPY >> 20);
    block_list *list = part->is_entries ? &self->entries : &self->memory;
    block next = {.place = part->place, .head = (uint32_t)part->head};
    if ((part->is_entries || list->count < MOST_BLOCKS) && parse_hex(part->hex, &next)) {
        list->items = room_for_next(list->items, list->count, sizeof next);
        list->items[list->count++] = next;
    }
    return 0;
}

int ring_log_finish(ring_log *self, size_t *incomplete, pmk_problem *problem)
{
    int result = close_copy(self, problem);
    if (incomplete != NULL)
        *incomplete = self->copies - self->whole;
    if (result == 0 && self->copies > 0 && self->used == 0)
        result = pmk_fail(problem, PMK_BAD_INPUT,
                          "%s: the lines that describe the firmware's ring are missing or "
                          "damaged: capture the log again",
                          self->place);
    free_blocks(&self->earlier);
    ring_view_free(&self->view);
    free(self->place);
    free(self);
    return result;
}
