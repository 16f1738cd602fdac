/* Reading firmware's ring (core/ring_area.h): what a probe and a log have in common. Either finds
 * stretches of entries, and this passes on those that are intact, with what was lost between. */
#ifndef PMK_RING_RING_H
#define PMK_RING_RING_H

#include "core/ring_area.h"
#include "util/util.h"

enum {
    RING_ABSENT = 1 /* besides 0 and -1: no failure, but it is not there */
};

/* The firmware's memory. */
typedef struct ring_memory {
    /* Returns 0, -1 or RING_ABSENT. */
    int (*read)(void *user, uint64_t address, void *bytes, size_t size, pmk_problem *problem);
    /* Optional: fails if the firmware has started again since the entries were read. */
    int (*confirm)(void *user, pmk_problem *problem);
    void *user;
    size_t granule; /* all of an aligned piece of this size can be read, if any of it can */
} ring_memory;

/* A ring's description, in the host's byte order. */
typedef struct ring_view {
    ring_memory memory;
    uint64_t address;
    bool big_endian;
    pmk_ring header;
    pmk_ring_event *events;
} ring_view;

enum trace_gap {
    GAP_OVERWRITTEN, /* before they could be read */
    GAP_FROZEN,      /* the ring stood still */
    GAP_DAMAGED,     /* in the log, or in memory */
    GAP_RESTART      /* the firmware started again */
};

typedef struct ring_gap {
    bool is_open;
    bool is_uncounted; /* more than `lost` entries may be missing */
    enum trace_gap cause;
    uint64_t lost;
} ring_gap;

/* Entries that follow each other, in the host's byte order. */
typedef struct ring_run {
    const uint32_t *words;
    size_t count, stride; /* entries, and words in each */
    ring_gap gap;         /* in front of them */
    bool is_anchored;     /* the events' `state` is that after the last entry */
} ring_run;

typedef struct ring_sink {
    uint32_t kind; /* PMK_RING_OF_TRACE or PMK_RING_OF_SAMPLES */
    /* Returns 0, or -1 having taken nothing. A run may be only a gap. */
    int (*take)(void *user, const ring_view *ring, const ring_run *run, pmk_problem *problem);
    void *user;
} ring_sink;

/* How far a reader has come. Zeroed, with `sink` filled in, it has read nothing. */
typedef struct ring_cursor {
    ring_sink sink;
    bool has_tail;
    uint32_t tail; /* the position of the next entry */
    ring_gap gap;
} ring_cursor;

/* Entries as they were copied from the ring. */
typedef struct ring_copy {
    const uint8_t *bytes;
    uint32_t position, size;
    uint32_t later_head; /* read after them */
    bool is_anchored;
} ring_copy;

/* Takes a header's bytes into the view. Returns RING_ABSENT without the magic number, and fails if
 * the ring is of another version or kind, makes no sense, or says why it could not start. */
int ring_parse_header(ring_view *into, const uint8_t *bytes, uint32_t kind, pmk_problem *problem);

/* Reads the events that the header tells of. Returns as ring_memory.read does. */
int ring_read_events(ring_view *into, pmk_problem *problem);

/* Makes the events' `state` that at the head, also if the ring is frozen. */
void ring_choose_state(ring_view *of);
void ring_view_free(ring_view *gone);

bool ring_is_frozen(const pmk_ring *header);
uint64_t ring_area_size(const pmk_ring *header);
uint64_t ring_entry_address(const ring_view *ring, uint32_t position);
uint32_t ring_intact_bytes(const pmk_ring *header); /* behind the head; whole entries */
uint64_t ring_number(pmk_halves halves);

/* Sets *text to a copy of up to `longest` bytes. It is null for address 0, and where they are
 * absent. Returns 0 or -1. */
int ring_read_text(const ring_view *ring, uint64_t address, size_t longest, char **text,
                   pmk_problem *problem);

/* Sets each of *chip and *build that is null, as ring_read_text() does. */
int ring_read_origin(const ring_view *ring, char **chip, char **build, pmk_problem *problem);

/* Sets *name, as ring_read_text() does but never to null. */
int ring_event_name(const ring_view *ring, size_t event, char **name, pmk_problem *problem);

/* Adds to a gap; a `lost` of 0 is an unknown number. The gravest cause stays. */
void ring_gap_widen(ring_gap *gap, enum trace_gap cause, uint64_t lost);

/* The entries from the cursor up to `position` will never come. */
void ring_skip_to(ring_cursor *cursor, const pmk_ring *header, uint32_t position,
                  enum trace_gap cause);

/* Gives the sink the intact ones among the entries, and moves the cursor behind them. Returns how
 * many were overwritten, or -1. */
long ring_deliver(ring_cursor *cursor, const ring_view *ring, const ring_copy *copy,
                  pmk_problem *problem);

#endif
