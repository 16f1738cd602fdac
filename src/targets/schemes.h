/* From --target to the way of reaching it. */
#ifndef PMK_TARGETS_SCHEMES_H
#define PMK_TARGETS_SCHEMES_H

#include "targets/target.h"

/* The scheme that the options name. Null, with the problem, if there is none or if they hold
 * something that it does not take. Reaches no target. */
const target_scheme *target_find_scheme(const target_options *options, pmk_problem *problem);

/* Whether the options name the machine that pmukit runs on, and its kernel. */
bool target_is_linux(const target_options *options);

/* What follows the scheme's name and its colon; it may be empty. */
const char *target_address(const target_options *options);

/* Opens --target: see target_open_with(). */
target *target_open(const target_options *options, pmk_problem *problem);

#endif
