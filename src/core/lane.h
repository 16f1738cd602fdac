/* Lanes: the running counts that all accounting is differences of.
 *
 * Every reading of the counters, at an edge, in a hook or for a read, is held against the one
 * before it. A usual reading has moved forward, by no more than the promised gap allows, and is
 * merely kept. Any other goes to pmk_settle(), which decides what it means. */
#ifndef PMK_CORE_LANE_H
#define PMK_CORE_LANE_H

#include "core/unit.h"
#include "port/bound.h"

/* A counter as an edge reads it, or a difference of two such. */
#if PMK_LEAN
typedef uint32_t pmk_step;
#else
typedef pmk_word pmk_step;
#endif

#define PMK_STEP_IS_NARROW (PMK_LEAN || !(PMK_HOSTED || UINTPTR_MAX > 0xFFFFFFFFU))
#define PMK_HIGHEST_STEP ((pmk_step)-1)

/* The limit of a step where no gap is promised. One that is below its least still exceeds it. */
#define PMK_NO_LIMIT (PMK_HIGHEST_STEP - 1)

/* Added to a promised gap for the library's own instructions. */
#define PMK_GAP_ALLOWANCE 0x10000U

#define PMK_TO_BE_JUDGED 1

/* What a counter must move between two readings at opening, to be relied on always to move. */
#define PMK_CERTAIN_STEP 4U

/* What edges and hooks use of each lane lies in rows of the set instead: see pmk_set.last. */
struct pmk_lane {
    /* The lane's position, in steps of its counter since the set was opened, is this plus the last
     * reading. */
    uint64_t base;
#if !PMK_LEAN
    pmk_step edge;       /* what an empty pass counts */
    pmk_step limit;      /* a usual step is from `least` to `least + limit` */
    pmk_slot *slot;      /* null if it counts nothing of ours */
    uint32_t doubted_at; /* the set's epoch at the latest doubt */
    int8_t doubt;        /* that doubt's reason */
    int8_t wrap_doubt;   /* what a wrap brings, or PMK_TO_BE_JUDGED */
    uint8_t shift;       /* as in the slot, when the set was opened */
    int8_t taint;        /* a reason that holds for all accounts, until a reset */
    uint32_t checked;    /* the position when it was last held against the clock; its low half */
    uint64_t offset;     /* turns the position into what pmk_read() reports */
#endif
};

#endif
