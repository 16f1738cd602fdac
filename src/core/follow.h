/* What the followers of a context share: its list, and its clock's units. */
#ifndef PMK_CORE_FOLLOW_H
#define PMK_CORE_FOLLOW_H

#include "core/context.h"

#define PMK_US_PER_SECOND 1000000U

/* Zeroes `size` bytes of the caller's array for a structure that starts with a pmk_follower.
 * Returns 0, or why it cannot follow this context. */
int pmk_follower_make(pmk_context *context, size_t size, uint64_t *memory, size_t bytes);

/* Call these with interrupts masked. */
void pmk_follow(pmk_context *context, pmk_follower *follower);
void pmk_unfollow(pmk_context *context, const pmk_follower *follower);

/* value * to / from, where to * from fits 64 bits. */
uint64_t pmk_rescale(uint64_t value, uint64_t from, uint64_t to, bool round_up);

#endif
