/* Which events collide, and how to share them out over several runs. */
#ifndef PMK_TARGETS_EVENT_SPLIT_H
#define PMK_TARGETS_EVENT_SPLIT_H

#include "events/catalogue.h"

/* For a set that failed with COLLISION or SETTING_CLASH; `unplanned` are its slots as they were
 * resolved. Names the events at fault, and lists that each fit. */
void explain_collision(const pmk_set *set, const pmk_slot *unplanned, pmk_problem *problem);

#endif
