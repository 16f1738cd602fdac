/* What an event needs and how it is written, found by asking its driver and touching no register.
 */
#ifndef PMK_EVENTS_DESCRIBE_H
#define PMK_EVENTS_DESCRIBE_H

#include "events/catalogue.h"

/* Returned by value, so that `describe_counters(mask).text` lasts to the end of the expression. */
typedef struct short_text {
    char text[96];
} short_text;

short_text describe_counters(uint32_t counters); /* "0-2,31" */
short_text describe_notation(const pmk_kind *kind,
                             const pmk_request *request); /* "Com:60", or "" */

/* The route of a unit that is only described, with no target behind it. Every access fails. */
extern const pmk_route offline_route;

/* A unit of that kind as the manual has it, in no context. */
pmk_unit offline_unit(const pmk_kind *kind);

/* Plans the request alone on a unit that was probed or is offline. Returns the driver's result,
 * and the counters that would do if `counters` is not null. */
int plan_alone(const pmk_unit *unit, const pmk_request *request, uint32_t *counters);
uint32_t usable_counters(const pmk_unit *unit, const pmk_request *request);

const pmk_qualifier *find_qualifier(const pmk_kind *kind, pmk_text name);
bool is_first_spelling(const pmk_kind *kind, const pmk_qualifier *row);

#endif
