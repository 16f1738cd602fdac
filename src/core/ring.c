/* Setting a ring up. */
#include "core/ring.h"

PMK_STATIC_ASSERT(ring_fits,
                  sizeof(pmk_ring) + 4 + 4 + sizeof(pmk_ring_event) <= 8 * (size_t)(20 + 7));
PMK_STATIC_ASSERT(ring_events_fit, 4 + sizeof(pmk_ring_event) <= 8 * (size_t)7);
PMK_STATIC_ASSERT(entries_are_aligned, sizeof(pmk_ring) % 8 == 0);
PMK_STATIC_ASSERT(offsets_fit_a_byte, sizeof(pmk_region) < 256 && sizeof(pmk_watch_head) < 256);

#if PMK_LEAN
#define OWN_WORK_OFFSET 0
#else
#define OWN_WORK_OFFSET offsetof(pmk_region, own_work)
#endif

void pmk_ring_start(pmk_ring *ring, size_t bytes, const pmk_set *set, size_t least,
                    uint32_t entry_bytes, uint32_t events)
{
    size_t fixed = sizeof *ring + entry_bytes + events * sizeof(pmk_ring_event);
    uint32_t room = PMK_BIT(24);
    ring->magic = 0; /* first, for a probe that is reading what an earlier run left */
    pmk_zero(ring, bytes & ~(size_t)3);
    while (room != 0 && fixed + room > bytes)
        room /= 2;
    ring->version = PMK_RING_VERSION;
    ring->mask = room - 1;
    ring->entry_bytes = entry_bytes;
    ring->event_count = events;
    if (room < least)
        ring->failure = PMK_RING_TOO_SMALL;
    ring->account_layout = PMK_RING_PACK(offsetof(pmk_region, next), offsetof(pmk_region, name),
                                         offsetof(pmk_region, kind), offsetof(pmk_region, has));
    ring->watch_layout = PMK_RING_PACK(OWN_WORK_OFFSET, offsetof(pmk_watch_head, options.budget),
                                       offsetof(pmk_watch_head, options.event), sizeof(void *));
    if (set == NULL)
        return;
    pmk_halves_point(&ring->accounts, &set->accounts);
#if PMK_LEAN
    ring->flags = pmk_bound_is_emulated(&set->bound);
#else
    const pmk_context *context = set->context;
    ring->flags = context->config.emulated != 0;
    pmk_halves_put(&ring->clock_hz, context->config.cycles_hz);
    pmk_halves_point(&ring->chip, context->chip);
    pmk_halves_point(&ring->build, context->config.build);
#endif
}
