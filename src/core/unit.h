/* The contract between the core, drivers and routes.
 *
 * Counters run freely from a set's open to its close; starting, stopping and zeroing are
 * arithmetic in the core. So a driver only programs, reads and restores. */
#ifndef PMK_CORE_UNIT_H
#define PMK_CORE_UNIT_H

#include "core/reason.h"

typedef struct pmk_unit pmk_unit;
typedef struct pmk_slot pmk_slot;
typedef struct pmk_lane pmk_lane;

/* ---- Registers: a space in the top byte, and a number within it ---- */

typedef uint32_t pmk_reg;

enum pmk_space {
    PMK_SPACE_ARM,  /* CP15 with opc1 = 0, or its AArch64 twin: see PMK_ARM_REG */
    PMK_SPACE_CP14, /* XScale; numbered like PMK_ARM_REG */
    PMK_SPACE_SPR,
    PMK_SPACE_PMR,
    PMK_SPACE_CSR,
    PMK_SPACE_LE32, /* 32 bits at an offset from the unit's base, little-endian */
    PMK_SPACE_BE32
};

#define PMK_REG(space, number) ((pmk_reg)(space) << 24 | (pmk_reg)(number))
#define PMK_REG_SPACE(reg) ((reg) >> 24)
#define PMK_REG_NUMBER(reg) ((reg)&0xFFFFFFU)
#define PMK_ARM_REG(crn, crm, op2) ((crn) << 7 | (crm) << 3 | (op2))

/* ---- Routes ---- */

/* Reads all of a set's live counters into values[], by lane, at the least cost. Returns nonzero
 * when differences of these values cannot be trusted until the drivers have been asked. */
typedef pmk_word (*pmk_snapshot)(pmk_set *set, pmk_word *values);

typedef struct pmk_route {
    /* Returns 0 or a negative code. The route's own state is in unit->link. */
    int (*access)(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write);
    /* Optional: makes the unit's core run at least one load, for known-answer checks. */
    void (*exercise)(pmk_unit *unit);
    /* Optional: used when the whole set is on this unit. */
    pmk_snapshot snapshot;
#if PMK_HOSTED
    /* Optional: at each fold, takes out of a slot's new events those that the route itself caused.
     * Returns 0, or why the rest is in doubt. */
    int (*discount)(pmk_slot *slot, uint64_t *events);
    /* Optional, both or neither: bracket a fold's accesses to the unit, for batching. */
    void (*begin_sample)(pmk_unit *unit);
    void (*end_sample)(pmk_unit *unit);
    /* Optional: picks the snapshot that suits the set, in place of `snapshot`. */
    pmk_snapshot (*choose_snapshot)(pmk_set *set);
    /* Optional: 0, or why the counters tell nothing of the code that calls an edge or a hook. */
    int (*check_caller)(pmk_slot *slot);
    bool dry_run; /* reaches no hardware, so known-answer checks are left out */
#endif
} pmk_route;

/* ---- What a user asked for ---- */

enum {
    PMK_MODE_USER = 1,
    PMK_MODE_KERNEL = 2,
    PMK_MODE_HYPERVISOR = 4
};

enum {
    PMK_PORTABLE_COUNT = 10,
    PMK_PORTABLE_CYCLES = 0,
    PMK_PORTABLE_INSTRUCTIONS = 1,
    PMK_QUALIFIER_WORDS = 3,
    PMK_MAX_COUNTERS = 32
};

typedef struct pmk_request {
    uint64_t qualifiers[PMK_QUALIFIER_WORDS]; /* laid out by the unit's qualifier table */
    uint32_t code;
    uint32_t counters; /* bit n: counter n will do; 0 leaves the choice to the driver */
    uint16_t given;    /* bit n: row n of the qualifier table was written out */
    uint8_t modes;     /* PMK_MODE_*; 0 for all */
    bool pinned;       /* the user chose the counter */
} pmk_request;

/* ---- One event on one counter ---- */

enum pmk_chain {
    PMK_CHAIN_NONE,
    PMK_CHAIN_ADJACENT, /* the low half on an even counter, the high half on the next */
    PMK_CHAIN_ANY       /* the high half on any counter in allowed_high */
};

enum pmk_wrap_flag {
    PMK_FLAG_NONE,  /* nothing tells of a wrap */
    PMK_FLAG_OWNED, /* a sticky flag, which status() reports once and clears */
    PMK_FLAG_PEEKED /* somebody else's flag: clear means no wrap, set means nothing */
};

/* Reads a counter that somebody else runs. Its slot is neither placed nor programmed. */
typedef struct pmk_foreign {
    /* Sets slot->raw. Returns 0, or STATE_LOST if the counter has been set up anew. */
    int (*read)(pmk_slot *slot);
    int health; /* what that returned last */
} pmk_foreign;

#if PMK_HOSTED
typedef size_t pmk_label_length;
#else
typedef uint16_t pmk_label_length;
#endif

struct pmk_slot {
    pmk_unit *unit;
    pmk_set *set;

    /* From placement. */
    uint8_t counter, counter_high;
    uint16_t lane;

    /* From the driver's plan(); program() may refine it. */
    uint8_t width;  /* bits, up to 64 */
    uint8_t shift;  /* one step of the counter is 2^shift events */
    uint8_t rate;   /* at most 2^rate steps per cycle */
    uint8_t flag;   /* enum pmk_wrap_flag */
    uint8_t chain;  /* enum pmk_chain */
    bool must_move; /* it counts whenever the unit runs, so a total of 0 means it is dead */
    bool unproven;  /* no known-answer check could run, so a total of 0 proves nothing */

    /* Kept by the core; each is 0 or a reason code. */
    int8_t dead;  /* cannot count */
    int8_t doubt; /* the total may be wrong */
    int8_t stale; /* the latest read failed; the next good one makes up for it */

    uint8_t portable; /* 1 + the portable event that a constant named, or 0 */
    bool programmed;
    bool wrapped;   /* a flag was taken from the hardware and not yet accounted for */
    bool ticks;     /* it moves between any two readings */
    bool went_back; /* the snapshot before a fold was below the reading before it */
    bool unguarded; /* nothing tells of a lap, or rules one out */
    bool promised;  /* the promised gap is short enough to rule out an unseen wrap */
#if PMK_HOSTED
    bool modes_unwritten; /* the label lacks request.modes: they are its group's, or were imposed */
    bool examined, counts_in_halt; /* for the route's discount() */
#endif
    pmk_label_length label_length;

    /* From plan(). */
    uint32_t allowed, allowed_high;
    uint32_t preferred;             /* tried first, such as a dedicated cycle counter */
    uint32_t setting, setting_mask; /* unit-wide bits, on which all its events must agree */

    const char *label; /* as typed, not terminated; null for a constant */
    pmk_raw top;       /* the counter's highest value */
    pmk_raw upper;     /* the part of its last reading that the lane has no room for */
    pmk_raw raw;       /* the counter, during a fold */
    pmk_word saved[6]; /* the driver's, from program() to restore() */

#if PMK_HOSTED
    uint64_t own_steps;   /* for the route's discount() */
    pmk_foreign *foreign; /* or null */
#endif
    pmk_request request;
};

/* ---- Drivers ----
 *
 * Drivers use pmk_get() and pmk_put() without checking: the first failure is kept in unit->fault,
 * later accesses are skipped, and the core looks after each call.
 *
 * The core masks interrupts around each call but probe() and plan(). A driver whose set-up is long
 * sets pmk_unit.masks_itself in probe(), and then masks only where it changes a shared register. */

/* How a counter is made to interrupt after so many events: a row in drivers/overflow.c. */
enum pmk_overflow {
    PMK_OVERFLOW_NONE,
    PMK_OVERFLOW_ARM,
    PMK_OVERFLOW_DMC620,
    PMK_OVERFLOW_QORIQ,
    PMK_OVERFLOW_RISCV,
    PMK_OVERFLOW_E500,
    PMK_OVERFLOW_PPC750,
    PMK_OVERFLOW_XSCALE,
    PMK_OVERFLOW_KINDS
};

typedef struct pmk_driver {
    /* Reads only. Checks identity or reserved bits, and sets unit->counters, busy and features.
     * Called at every open, so `busy` may include unit->claimed. */
    int (*probe)(pmk_unit *unit);
    /* No access. Checks slot->request against the unit and fills in the plan. */
    int (*plan)(pmk_slot *slot);
    /* Before the unit's first counter is programmed: saves, unlocks and enables. A reason that it
     * returns, or that program() does, makes the events unavailable. */
    int (*acquire)(pmk_unit *unit);
    /* Saves the counter's registers, runs known-answer checks and starts it. */
    int (*program)(pmk_slot *slot);
    uint64_t (*read)(pmk_slot *slot);
    /* After the reads. Sets in *wrapped which of `counters` have wrapped, clearing flags that are
     * owned. Returns STATE_LOST if they are no longer as programmed, or NO_ANSWER if a register
     * that is never zero read as zero. Any other reason puts only the latest step in doubt. */
    int (*status)(pmk_unit *unit, uint32_t counters, uint32_t *wrapped);
    /* Undo program() and acquire(), also after those returned a reason. */
    void (*restore)(pmk_slot *slot);
    void (*release)(pmk_unit *unit);
    uint8_t overflow; /* enum pmk_overflow */
} pmk_driver;

/* Codes only, with no strings, so that an image with constant events links no names. */
typedef struct pmk_portable_code {
    uint16_t code;
    uint16_t counters; /* PMK_ANY_COUNTER or a mask; 0 where the unit has no true equivalent */
} pmk_portable_code;

#define PMK_ANY_COUNTER 0xFFFFU

typedef struct pmk_unit_type {
    const pmk_driver *driver;
    const pmk_portable_code *portable; /* PMK_PORTABLE_COUNT rows, or null */
    uint32_t features;                 /* the driver's own bits */
    uint32_t identity;                 /* what probe() expects, in the driver's terms; 0 for any */
    uint32_t counters; /* the counters by the manual, for use where no register tells */
    uint32_t span;     /* bytes of memory-mapped registers; 0 for a core's own registers */
    uint32_t events;   /* bit n: it has event n, where no register tells; 0 if not known */
} pmk_unit_type;

struct pmk_unit {
    const pmk_unit_type *type;
    const pmk_route *route; /* null until the unit has an address */
    pmk_context *context;
    int fault;
    uint32_t counters; /* bit n: counter n exists */
    uint32_t busy;     /* running for somebody else */
    uint32_t claimed;  /* held by this context's sets */
    uint32_t features;
    uint32_t setting, setting_mask; /* agreed by the claimed counters */
    bool interrupts;                /* the overflow interrupt leads to pmk_poll() */
    bool wide;                      /* its system registers are 64 bits: AArch64, RV64 */
    bool acquired;
    bool masks_itself;
    int8_t refusal;    /* what acquire() returned */
    uint32_t state[9]; /* the driver's */
    pmk_word base;
    void *link;
    const pmk_kind *kind; /* names; null until something needs them */
    const char *name;
    pmk_unit *next;
};

pmk_word pmk_get(pmk_unit *unit, pmk_reg reg);
void pmk_put(pmk_unit *unit, pmk_reg reg, pmk_word value);

/* Clears and sets bits of a register that other code shares, with interrupts masked. */
void pmk_change(pmk_unit *unit, pmk_reg reg, pmk_word clear, pmk_word set);

/* Reads a 64-bit counter whose halves are not latched. */
uint64_t pmk_get_halves(pmk_unit *unit, pmk_reg high, pmk_reg low);

/* Joins reads of high, low and high again. After a carry, the new high half over a zero low half
 * is a value that the counter passed during the read. */
static inline uint64_t pmk_join_halves(uint32_t before, uint32_t low, uint32_t after)
{
    return (uint64_t)after << 32 | (before == after ? low : 0);
}

/* Returns false if the route cannot make the core run. */
bool pmk_exercise(pmk_unit *unit);

static inline uint64_t pmk_low_bits(unsigned width)
{
    return width >= 64 ? UINT64_MAX : ((uint64_t)1 << width) - 1;
}

#endif
