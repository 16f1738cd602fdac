/* What to tell a user whose events were refused. */
#ifndef PMK_TARGETS_EVENT_ADVICE_H
#define PMK_TARGETS_EVENT_ADVICE_H

#include "events/catalogue.h"

/* These fill in the problem and return -1. */
int refuse_unknown_event(const pmk_context *context, const pmk_spec *spec, pmk_problem *problem);
int refuse_ambiguous_event(const pmk_context *context, const pmk_spec *spec, pmk_problem *problem);

/* Rewrites the problem of a slot that was refused for QUALIFIER or RANGE, if there is more to say.
 */
void advise_on_terms(const pmk_slot *slot, const pmk_spec *spec, int failure, pmk_problem *problem);

#endif
