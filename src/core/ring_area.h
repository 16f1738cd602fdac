/* The ring in firmware's RAM that holds a trace or samples, as the command finds it.
 *
 * The area is a pmk_ring, then the entries, then a pmk_ring_event for each event. All of it is
 * 32-bit words in the core's byte order, which the magic number shows.
 *
 * The firmware never waits for a reader: it writes an entry over the oldest, and then moves `head`
 * on. A reader copies entries, reads `head` again, and keeps those that cannot have been reached.
 * The distance to what it had before says how many it has lost. */
#ifndef PMK_CORE_RING_AREA_H
#define PMK_CORE_RING_AREA_H

#include "port/port.h"

#define PMK_TRACE_SYMBOL "pmk_trace_area"
#define PMK_SAMPLER_SYMBOL "pmk_sampler_area"
#define PMK_CONSTANT_SYMBOL "pmk_sampler_no_task"
#define PMK_RING_SCOPE "ring" /* of the records that hold a ring in a log */
#define PMK_RING_MAGIC 0x726B6D70U
#define PMK_RING_VERSION 1U

/* The value of `stop` while the ring is not to freeze: no position is odd. */
#define PMK_RING_RUNS 1U

enum {
    PMK_RING_OF_TRACE = 1,
    PMK_RING_OF_SAMPLES,

    /* A reader keeps this many entries away from a full lap: one may be half written, and on some
     * cores the next can be seen before `head` is. */
    PMK_RING_MARGIN = 2,
    /* A reader whose `seen` is this many laps behind has gone, though it left its mark. */
    PMK_RING_ABANDONED_LAPS = 32,
    PMK_RING_AFTER_OVERRUN = 16, /* entries, before the ring freezes */
    PMK_RING_STREAMING = 1,      /* in `reader`: overruns do not freeze the ring */
    PMK_RING_EMULATED = 1,       /* in `flags` */
    PMK_RING_COUNTS_EVENT = 2, /* there too: the sampler's event has a code, and not just a name */
    PMK_RING_OWN_WORDS = 10
};

/* In pmk_ring.failure. */
enum {
    PMK_RING_SET_NOT_OPEN = 1,
    PMK_RING_TOO_SMALL,
    PMK_RING_TOO_LATE, /* a pass had begun */
    PMK_RING_NO_COUNTER,
    PMK_RING_BAD_PERIOD
};

/* A 64-bit number or an address. */
typedef struct pmk_halves {
    uint32_t low, high;
} pmk_halves;

/* Four numbers of a byte each, in one word. */
#define PMK_RING_PACK(a, b, c, d)                                                                  \
    ((uint32_t)(uint8_t)(a) | (uint32_t)(uint8_t)(b) << 8 | (uint32_t)(uint8_t)(c) << 16 |         \
     (uint32_t)(uint8_t)(d) << 24)
#define PMK_RING_UNPACK(word, index) ((word) >> 8 * (index)&0xFFU)

typedef struct pmk_ring {
    uint32_t own[PMK_RING_OWN_WORDS]; /* the firmware's, in a layout of its own */
    uint32_t magic, version;          /* these two stay where they are in all versions */
    uint32_t changes;                 /* of the events' `state`; odd during one */

    /* Positions count bytes from the first entry on, and wrap at 2^32. An entry lies at its
     * position & mask, in one piece: there is room for it to reach past the end. */
    uint32_t head; /* of the next entry */
    uint32_t stop; /* the head goes no further than this */
    uint32_t mask;
    uint32_t entry_bytes;

    uint32_t reader; /* the command's mark, whose loss tells it that the firmware started again */
    uint32_t kind, failure, event_count, flags;
    uint32_t logged, logs; /* up to where it has been written to the log, and how often */

    /* How to find names and budgets in the set's memory. The first holds the address of the first
     * account, or is 0. The others hold offsets, by PMK_RING_PACK(). */
    pmk_halves accounts;
    uint32_t account_layout; /* next, name, kind, watch */
    uint32_t watch_layout;   /* own_work (or 0); in a watch, budget and event; a pointer's size */
    uint32_t reasons; /* this release's codes for STATE_LOST, GAP_EXCEEDED and MAY_HAVE_WRAPPED */

    uint32_t period;     /* the sampler's mean */
    pmk_halves landmark; /* the address of pmk_sample(), to hold against the ELF file */
    pmk_halves clock_hz;
    pmk_halves chip, build; /* addresses of strings, or 0 */

    uint32_t seen; /* a recent head, which a streaming reader keeps writing */
    /* The low half of the address of PMK_CONSTANT_SYMBOL. Linkers put constants after the code, so
     * it moves when any function changes its size. */
    uint32_t late_landmark;
} pmk_ring;

/* Of pmk_ring_event.state. An event's steps are its base plus its word in an entry. */
enum {
    PMK_STATE_BASE_LOW,
    PMK_STATE_BASE_HIGH,
    PMK_STATE_DOUBT, /* the latest reason; one that holds for all counts; and a serial number */
    PMK_STATE_WORDS
};

typedef struct pmk_ring_event {
    uint32_t code;   /* as for pmk_open_codes(), without the counter */
    uint32_t traits; /* packed: whether it is dead; and n, if a step of its counter is 2^n events */
    uint32_t overhead;
    uint32_t label_length; /* 0 if it was not opened by name */
    pmk_halves label;
    uint32_t state[PMK_STATE_WORDS];
    uint32_t frozen_state[PMK_STATE_WORDS]; /* as of the head, while that is at the stop */
} pmk_ring_event;

/* An entry is a tag, which is never 0, and its values. An account is known by bits 15:3 of its
 * address. In a trace, the tag's upper half is the account that was running, and its lower half an
 * account with one of these kinds. There is a value for each event. */
enum pmk_entry_kind {
    PMK_ENTRY_HAND_OVER, /* the task or interrupt takes over */
    PMK_ENTRY_BEGIN,
    PMK_ENTRY_END,
    PMK_ENTRY_DROP,
    PMK_ENTRY_OVERRUN, /* of the pass whose end follows */
    /* The halves of what the pass whose end follows has counted, with its own overhead, where that
     * is not the difference between its edges. The second is left out if it is 0. */
    PMK_ENTRY_PASS_LOW,
    PMK_ENTRY_PASS_HIGH,
    PMK_ENTRY_NOTE /* with no account, but one of the following */
};

enum pmk_note {
    /* Up to PMK_STATE_WORDS: that word has changed. The values are that half of what was added to
     * the base; or the new doubt, where there is one. */
    PMK_NOTE_START = PMK_STATE_WORDS,
    PMK_NOTE_FREEZE,
    PMK_NOTE_THAW /* entries are missing here; a probe writes this tag over the last entry's */
};

#define PMK_TAG_KIND 7U
#define PMK_TAG_ACCOUNT 0xFFF8U
#define PMK_TAG_OF_NOTE(note) ((uint32_t)(note) << 3 | PMK_ENTRY_NOTE)

/* A sample's tag is the account that was running, or 0, with one of these. Its values are the
 * address, the low half first. */
#define PMK_TAG_SAMPLE 1U
#define PMK_TAG_LOST_SAMPLE 2U

#endif
