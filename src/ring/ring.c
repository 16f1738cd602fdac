#include "ring/ring.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/names.h"
#include "util/buffer.h"
#include "util/bytes.h"

enum {
    MOST_EVENTS = 256,
    LARGEST_RING = 1 << 24,
    LONGEST_LABEL = 1024,
    LONGEST_ORIGIN = 255 /* a chip's or a build's name */
};

static void take_words(void *words, const uint8_t *bytes, size_t size, bool big_endian)
{
    for (size_t at = 0; at + 4 <= size; at += 4) {
        uint32_t word = (uint32_t)number_from_bytes(bytes + at, 4, big_endian);
        memcpy((char *)words + at, &word, sizeof word);
    }
}

static bool makes_sense(const pmk_ring *header)
{
    uint64_t room = (uint64_t)header->mask + 1;
    uint32_t pointer_bytes = PMK_RING_UNPACK(header->watch_layout, 3);
    uint32_t values = header->kind == PMK_RING_OF_TRACE ? header->event_count : pointer_bytes / 4;
    return (pointer_bytes == 4 || pointer_bytes == 8) && header->event_count <= MOST_EVENTS &&
           values > 0 && header->entry_bytes == 4 + 4 * values && room <= LARGEST_RING &&
           (room & header->mask) == 0 && room / header->entry_bytes > PMK_RING_MARGIN;
}

static int tell_failure(const pmk_ring *header, pmk_problem *problem)
{
    static const char *const causes[] = {
        [PMK_RING_SET_NOT_OPEN] = "its set is not open: pmk_report() says why",
        [PMK_RING_TOO_SMALL] = "the ring is too small: give it 4096 bytes or more",
        [PMK_RING_TOO_LATE] = "a region had begun a pass: put it straight after opening the set",
        [PMK_RING_NO_COUNTER] =
            "its counter cannot interrupt: see pmk_sampler_use_counter()'s result",
        [PMK_RING_BAD_PERIOD] = "its period is not from 1 to 2^30",
    };
    bool is_known = header->failure < PMK_LENGTH(causes);
    return pmk_fail(problem, PMK_BAD_INPUT, "the firmware's %s failed, as %s",
                    header->kind == PMK_RING_OF_TRACE ? "PMK_TRACE()" : "sampler",
                    is_known ? causes[header->failure] : "its ring says, with an unknown code");
}

int ring_parse_header(ring_view *into, const uint8_t *bytes, uint32_t kind, pmk_problem *problem)
{
    pmk_ring header;
    bool big_endian =
        number_from_bytes(bytes + offsetof(pmk_ring, magic), 4, true) == PMK_RING_MAGIC;
    take_words(&header, bytes, sizeof header, big_endian);
    if (header.magic != PMK_RING_MAGIC)
        return RING_ABSENT;
    if (header.version != PMK_RING_VERSION)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the firmware's ring is of version %" PRIu32 ", and this pmukit reads "
                        "version %u: use the pmukit that the firmware was built with",
                        header.version, PMK_RING_VERSION);
    if (header.kind == kind && header.failure != 0)
        return tell_failure(&header, problem);
    if (header.kind == kind && header.mask >= LARGEST_RING &&
        (header.mask & (header.mask + 1)) == 0)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the firmware's ring is over %d MiB, which is the most that is read: make "
                        "it smaller",
                        LARGEST_RING >> 20);
    if (header.kind != kind || !makes_sense(&header))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the firmware's ring is damaged: look for code that writes over it, and "
                        "put it where no data cache covers it, with PMK_RING_PLACEMENT");
    into->header = header;
    into->big_endian = big_endian;
    return 0;
}

static uint64_t events_offset(const pmk_ring *header)
{
    return sizeof *header + (uint64_t)header->mask + 1 + header->entry_bytes;
}

uint64_t ring_area_size(const pmk_ring *header)
{
    return events_offset(header) + header->event_count * sizeof(pmk_ring_event);
}

int ring_read_events(ring_view *into, pmk_problem *problem)
{
    size_t size = into->header.event_count * sizeof *into->events;
    uint8_t *bytes = allocate(size + 1, 1);
    int result = 0;
    if (size > 0)
        result = into->memory.read(into->memory.user, into->address + events_offset(&into->header),
                                   bytes, size, problem);
    into->events = reallocate(into->events, into->header.event_count + 1, sizeof *into->events);
    take_words(into->events, bytes, size, into->big_endian);
    free(bytes);
    return result;
}

void ring_choose_state(ring_view *of)
{
    for (size_t event = 0; ring_is_frozen(&of->header) && event < of->header.event_count; event++)
        memcpy(of->events[event].state, of->events[event].frozen_state, sizeof of->events->state);
}

void ring_view_free(ring_view *gone)
{
    free(gone->events);
    gone->events = NULL;
}

bool ring_is_frozen(const pmk_ring *header)
{
    return header->head == header->stop;
}

uint64_t ring_entry_address(const ring_view *ring, uint32_t position)
{
    return ring->address + sizeof ring->header + (position & ring->header.mask);
}

uint32_t ring_intact_bytes(const pmk_ring *header)
{
    return ((header->mask + 1) / header->entry_bytes - PMK_RING_MARGIN) * header->entry_bytes;
}

uint64_t ring_number(pmk_halves halves)
{
    return (uint64_t)halves.high << 32 | halves.low;
}

/* ---- Names ---- */

int ring_read_text(const ring_view *ring, uint64_t address, size_t longest, char **text,
                   pmk_problem *problem)
{
    size_t granule = ring->memory.granule;
    char *bytes = allocate(longest + granule + 1, 1);
    int result = address != 0 ? 0 : RING_ABSENT;
    for (size_t length = 0; result == 0 && length < longest && strlen(bytes) == length;) {
        size_t piece = granule - (size_t)((address + length) % granule);
        result =
            ring->memory.read(ring->memory.user, address + length, bytes + length, piece, problem);
        length += piece;
    }
    bytes[longest] = '\0';
    *text = result == 0 ? copy_string(bytes) : NULL;
    free(bytes);
    return result < 0 ? -1 : 0;
}

int ring_read_origin(const ring_view *ring, char **chip, char **build, pmk_problem *problem)
{
    const pmk_ring *header = &ring->header;
    if (*chip == NULL &&
        ring_read_text(ring, ring_number(header->chip), LONGEST_ORIGIN, chip, problem) != 0)
        return -1;
    /* A build spells the chip as a C name. */
    for (char *letter = *chip; letter != NULL && *letter != '\0'; letter++)
        *letter = pmk_name_letter(*letter);
    if (*build != NULL)
        return 0;
    return ring_read_text(ring, ring_number(header->build), LONGEST_ORIGIN, build, problem);
}

/* As the firmware's own records name an event that was given as a constant. */
static char *name_of_code(uint32_t code)
{
    static const uint32_t modes[] = {PMK_IN_USER, PMK_IN_KERNEL, PMK_IN_HYPERVISOR};
    uint32_t number = code % PMK_CYCLES;
    uint32_t unit = code / PMK_UNIT(1);
    buffer name = {0};
    const char *separator = unit != 0 ? "" : ":";
    if (unit != 0)
        buffer_print(&name, "unit%" PRIu32 "/", unit);
    if ((code & PMK_CYCLES) != 0 && number < PMK_PORTABLE_COUNT)
        buffer_put(&name, pmk_portable_name(number));
    else
        buffer_print(&name, "r%" PRIx32, number);
    buffer_put(&name, unit != 0 ? "/" : "");
    for (size_t mode = 0; mode < PMK_LENGTH(modes); mode++) {
        if ((code & modes[mode]) != 0) {
            buffer_print(&name, "%s%c", separator, "ukh"[mode]);
            separator = "";
        }
    }
    return buffer_take(&name);
}

int ring_event_name(const ring_view *ring, size_t event, char **name, pmk_problem *problem)
{
    assert(event < ring->header.event_count);
    const pmk_ring_event *described = &ring->events[event];
    size_t length = described->label_length <= LONGEST_LABEL ? described->label_length : 0;
    if (ring_read_text(ring, length > 0 ? ring_number(described->label) : 0, length, name, problem))
        return -1;
    if (*name == NULL)
        *name = name_of_code(described->code);
    return 0;
}

/* ---- Entries ---- */

void ring_gap_widen(ring_gap *gap, enum trace_gap cause, uint64_t lost)
{
    if (!gap->is_open || cause > gap->cause)
        gap->cause = cause;
    gap->is_open = true;
    gap->is_uncounted |= lost == 0;
    gap->lost += lost;
}

void ring_skip_to(ring_cursor *cursor, const pmk_ring *header, uint32_t position,
                  enum trace_gap cause)
{
    uint32_t distance = position - cursor->tail;
    bool is_whole = distance <= INT32_MAX && distance % header->entry_bytes == 0;
    if (cursor->has_tail && distance != 0)
        ring_gap_widen(&cursor->gap, is_whole ? cause : GAP_DAMAGED,
                       is_whole ? distance / header->entry_bytes : 0);
    cursor->has_tail = true;
    cursor->tail = position;
}

long ring_deliver(ring_cursor *cursor, const ring_view *ring, const ring_copy *copy,
                  pmk_problem *problem)
{
    const pmk_ring *header = &ring->header;
    uint32_t entry_bytes = header->entry_bytes;
    uint32_t age = copy->later_head - copy->position;
    uint32_t intact = ring_intact_bytes(header);
    assert(copy->size % entry_bytes == 0);
    uint32_t spoiled = age > intact ? age - intact : 0;
    if (spoiled > copy->size || age < copy->size || age % entry_bytes != 0)
        spoiled = copy->size;
    ring_skip_to(cursor, header, copy->position + spoiled, GAP_OVERWRITTEN);

    uint32_t size = copy->size - spoiled;
    uint32_t *words = allocate(size / 4 + 1, sizeof *words);
    ring_run run = {words, size / entry_bytes, entry_bytes / 4, cursor->gap, copy->is_anchored};
    if (size > 0)
        take_words(words, copy->bytes + spoiled, size, ring->big_endian);
    int result = cursor->sink.take(cursor->sink.user, ring, &run, problem);
    free(words);
    if (result != 0)
        return -1;
    cursor->tail += size;
    cursor->gap = (ring_gap){0};
    return (long)(spoiled / entry_bytes);
}
