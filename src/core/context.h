/* A context: one core's units, its sets and its clock. */
#ifndef PMK_CORE_CONTEXT_H
#define PMK_CORE_CONTEXT_H

#include "core/unit.h"

struct pmk_load;
struct pmk_load_stats;
struct pmk_writer;

/* The unused end of a caller's array. */
typedef struct PMK_PAIR pmk_arena {
    uint64_t *next;
    size_t words;
} pmk_arena;

/* Zeroes whole 32-bit words with no call to memset. */
void pmk_zero(void *block, size_t bytes);

/* Returns zeroed memory, or null. Successive blocks are adjacent. */
void *pmk_take(pmk_arena *arena, size_t bytes);

/* Copies an option structure that starts with its size, from any release, over zeroed memory. */
int pmk_copy_options(void *to, size_t size, const void *from);

/* Something that follows a context without the core knowing it, such as the load meter. Each
 * function is optional, and masks interrupts where it needs to. */
typedef struct pmk_follower pmk_follower;
struct pmk_follower {
    void (*on_interrupt)(pmk_follower *self, bool entering);
    void (*poll)(pmk_follower *self);
    void (*report)(pmk_follower *self, struct pmk_writer *writer, bool records);
    int (*read_load)(struct pmk_load *self, struct pmk_load_stats *stats);
    pmk_follower *next;
};

/* How a set uses the clock, without every image having to link that. */
typedef struct pmk_timing {
    uint64_t (*now)(pmk_context *context);
    /* For a set whose counters or promise changed; returns whether it is `clocked`. */
    bool (*tune)(pmk_set *set);
    /* Notes the time of the reading that is about to be taken. Call with interrupts masked. Only a
     * fold may unmask them before that reading, and it must then call check(). */
    void (*stamp)(pmk_set *set, bool is_fold);
    /* 0 if the counter can have made these steps since the set's last reading, and no lap more;
     * otherwise MAY_HAVE_WRAPPED or STATE_LOST. */
    int (*judge)(const pmk_slot *slot, pmk_raw steps, bool backwards);
    /* After a fold: holds what has been counted since the last against the time. */
    void (*check)(pmk_set *set);
} pmk_timing;

extern const pmk_timing pmk_clock_timing;

struct pmk_context {
    bool suspended;
    bool seized;                     /* a set is being opened or closed, or the power changed */
    const struct pmk_extras *extras; /* see set.h; null until something needs them */
    pmk_unit *units;
    pmk_set *sets;
    pmk_follower *followers;
    const char *chip;
    pmk_arena spare;
    const pmk_timing *timing; /* null in a context that can have no clock */
    unsigned cpu;             /* what config.cpu gave when the context was made */
#if PMK_HOSTED
    unsigned thread; /* 0 for the main thread; the others are numbered as they make contexts */
#endif
    pmk_config config;
    uint64_t ticks, last_tick; /* the clock, widened to 64 bits */
};

/* 0 if the context is tied to no core. */
static inline unsigned pmk_cpu_plus_one(const pmk_context *context)
{
    return context->config.cpu != NULL ? context->cpu + 1 : 0;
}

/* A context with no units, for a caller that brings its own routes. */
int pmk_context_make(pmk_context **context, const pmk_config *config, pmk_arena arena);

/* Appends a unit with no route yet; null if the context's memory is used up. */
pmk_unit *pmk_context_append(pmk_context *context, const pmk_unit_type *type);

/* pmk_init() with no configuration, for a set that makes its own context. */
int pmk_context_default(pmk_context **context, pmk_arena arena);

/* Claims and registers change with interrupts unmasked, so one call at a time may do that. Returns
 * 0, or PMK_E_BUSY if it has interrupted another. */
int pmk_context_seize(pmk_context *context);

static inline void pmk_context_release(pmk_context *context)
{
    PMK_BARRIER();
    context->seized = false;
}

/* Ticks of config.clock, or 0 without one. Call with interrupts masked. */
uint64_t pmk_context_now(pmk_context *context);

/* Supplied by the platform: the native units with their routes; then, apart so that they can stay
 * unlinked, their names; and the route of a unit added by address. */
int pmk_platform_add_units(pmk_context *context);
void pmk_platform_name_units(pmk_context *context);
extern const pmk_route pmk_native_memory_route;

#endif
