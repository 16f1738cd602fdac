/* The route to a unit through OpenOCD.
 *
 * Drivers read one register at a time, but each sample reads much the same as the last. So the
 * route remembers a sample's reads, fetches them all at the start of the next, and answers from
 * that list for as long as the driver asks for them in the same order. */
#ifndef PMK_TARGETS_OPENOCD_ROUTE_H
#define PMK_TARGETS_OPENOCD_ROUTE_H

#include "core/unit.h"
#include "targets/openocd/transfer.h"

typedef struct ocd_reads {
    ocd_access each[OCD_MOST_WORDS];
    size_t count;
} ocd_reads;

/* What all units of a session share. */
typedef struct ocd_sampler {
    ocd_session *session;
    pmk_problem *fault; /* takes the cause of each PMK_E_ACCESS */
    unsigned round;     /* counts the samples */
    bool sampling;
    ocd_reads expected, made;
    enum {
        OCD_UNFETCHED,
        OCD_FETCHED,
        OCD_SPENT
    } batch;
    uint32_t values[OCD_MOST_WORDS];
    size_t next;
} ocd_sampler;

/* A unit's `link`. */
typedef struct ocd_unit {
    ocd_sampler *sampler;
    const ocd_bus *bus;            /* null for CP15 */
    bool may_count_in_halt;        /* it belongs to a core, and may count while that is halted */
    int selector;                  /* PMSELR, as far as the driver knows */
    unsigned round, halts, resets; /* at its last sample */
    int doubt;                     /* about the counts since the last good sample */
    bool discounted;
} ocd_unit;

extern const pmk_route ocd_route;

void ocd_unit_start(ocd_unit *link, ocd_sampler *sampler, const ocd_bus *bus,
                    bool may_count_in_halt);

/* Time may pass after this, so nothing fetched before it is used again. */
void ocd_end_round(ocd_sampler *sampler);

#endif
