/* Writing a ring: what the trace and the sampler share. */
#ifndef PMK_CORE_RING_H
#define PMK_CORE_RING_H

#include "core/account.h"
#include "core/ring_area.h"
#include "core/watch.h"
#include "pmukit/ring.h"

/* A Cortex-M's stores reach memory long before a probe's next read does. */
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define PMK_RING_BARRIER() PMK_BARRIER()
#else
#define PMK_RING_BARRIER() PMK_DEVICE_BARRIER()
#endif

/* The smallest area: one that can tell the command that it is too small. */
#define PMK_RING_LEAST_BYTES sizeof(pmk_ring)

PMK_INLINE uint32_t *pmk_ring_entry(pmk_ring *ring, uint32_t position)
{
    return (uint32_t *)(void *)((char *)(ring + 1) + (position & ring->mask));
}

PMK_INLINE pmk_ring_event *pmk_ring_events(pmk_ring *ring)
{
    return (pmk_ring_event *)(void *)((char *)(ring + 1) + ring->mask + 1 + ring->entry_bytes);
}

PMK_INLINE void pmk_halves_put(pmk_halves *halves, uint64_t value)
{
    halves->low = (uint32_t)value;
    halves->high = (uint32_t)(value >> 32);
}

/* For halves that are 0 so far. */
PMK_INLINE void pmk_halves_point(pmk_halves *halves, const void *at)
{
    halves->low = (uint32_t)(uintptr_t)at;
    if (sizeof(uintptr_t) > 4)
        halves->high = (uint32_t)((uint64_t)(uintptr_t)at >> 32);
}

PMK_INLINE const void *pmk_halves_pointer(const pmk_halves *halves)
{
    return (const void *)(uintptr_t)((uint64_t)halves->high << 32 | halves->low);
}

/* Zeroes the area and sets it up, all but the magic number. `set` may be null. Sets `failure` if
 * the entries get less than `least` bytes. */
void pmk_ring_start(pmk_ring *ring, size_t bytes, const pmk_set *set, size_t least,
                    uint32_t entry_bytes, uint32_t events);

/* Names one of the set's events. */
PMK_INLINE void pmk_ring_describe(pmk_ring_event *into, const pmk_set *set, size_t event)
{
    into->traits = (uint8_t)PMK_DEAD(set, event);
#if PMK_LEAN
    into->code = set->events[event].code | set->events[event].is_portable * PMK_CYCLES;
#else
    const pmk_slot *slot = &set->slots[event];
    uint32_t code = slot->portable != 0 ? PMK_CYCLES - 1 + slot->portable : slot->request.code;
    for (const pmk_unit *unit = set->context->units; unit != slot->unit; unit = unit->next)
        code += PMK_UNIT(1);
    into->code = code | slot->request.modes * PMK_IN_USER;
    into->traits |= PMK_RING_PACK(0, set->lanes[slot->lane].shift, 0, 0);
    into->label_length = (uint32_t)slot->label_length;
    pmk_halves_point(&into->label, slot->label);
#endif
}

/* Lets the command find it. */
PMK_INLINE void pmk_ring_publish(pmk_ring *ring, uint32_t kind)
{
    ring->kind = kind;
    PMK_RING_BARRIER();
    ring->magic = PMK_RING_MAGIC;
}

/* Writes the ring's description and its entries from `logged` on as records. Returns 0 or a code.
 */
int pmk_ring_report(pmk_ring *ring, pmk_write write, void *user);

#endif
