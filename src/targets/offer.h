/* Which events the units of a target's context have: see counter_operations for each function. */
#ifndef PMK_TARGETS_OFFER_H
#define PMK_TARGETS_OFFER_H

#include "targets/meter.h"

void units_add_defaults(const target *on, const event_list *needed, event_list *into);
void units_offer(const target *on, event_visitor visit, void *user);
char *units_lack(target *on, const pmk_spec *event);

#endif
