/* The sampler, with a timer that the firmware sets itself. */
#include "core/sampler.h"

#include "core/text.h"

PMK_STATIC_ASSERT(sampler_fits, sizeof(pmk_sampler) <= 4 * (size_t)PMK_RING_OWN_WORDS);
PMK_STATIC_ASSERT(sampler_tail_fits,
                  sizeof(pmk_ring) + 12 + sizeof(pmk_ring_event) + PMK_SAMPLER_TAIL_BYTES <=
                      8 * (size_t)(20 + 7 * 3));

enum {
    FEWEST_BYTES = 128,
    LONGEST_PERIOD = 1 << 30
};

static pmk_region *const pmk_sampler_no_task = NULL;

uint32_t pmk_sample(pmk_sampler *sampler, uintptr_t address)
{
    if (sampler == NULL)
        return 0;
#if !PMK_LEAN
    if (sampler->on_overflow != NULL)
        return sampler->on_overflow(sampler, address);
#endif
    pmk_put_sample(sampler, PMK_TAG_SAMPLE, address);
    return pmk_next_period(sampler);
}

int pmk_sampler_start(pmk_sampler **sampler, pmk_set *set, const char *event, uint32_t period,
                      uint64_t *area, size_t bytes)
{
    pmk_sampler *made = (pmk_sampler *)(void *)area;
    pmk_ring *ring = pmk_ring_of_sampler(made);
    if (sampler == NULL || area == NULL || bytes < PMK_RING_LEAST_BYTES + PMK_SAMPLER_TAIL_BYTES)
        return PMK_E_ARGUMENT;
    if (*sampler == made)
        return 0;
    *sampler = NULL;
    int error = set != NULL ? pmk_set_check(set) : 0;
    bytes = bytes / 8 * 8 - PMK_SAMPLER_TAIL_BYTES;
    pmk_ring_start(ring, bytes, error == 0 ? set : NULL, FEWEST_BYTES, 4 + sizeof(uintptr_t), 1);
    if (error != 0) {
        ring->failure = PMK_RING_SET_NOT_OPEN;
    } else if (ring->failure != 0) {
        error = PMK_E_STORAGE;
    } else if (period - 1 >= LONGEST_PERIOD) {
        ring->failure = PMK_RING_BAD_PERIOD;
        error = PMK_E_ARGUMENT;
    } else {
        pmk_ring_event *described = pmk_ring_events(ring);
        described->label_length = event != NULL ? (uint32_t)pmk_length_of(event) : 0;
        pmk_halves_point(&described->label, event);
        pmk_halves_put(&ring->landmark, (uintptr_t)pmk_sample);
        ring->late_landmark = (uint32_t)(uintptr_t)&pmk_sampler_no_task;
        ring->period = period;
        ring->stop = PMK_RING_RUNS;
        made->running = set != NULL ? &set->charged : &pmk_sampler_no_task;
        made->tail = (char *)area + bytes;
        made->random = 0x9E3779B9U;
        /* With less than a whole period, samples of a loop of that length would fall near each
         * other, and its shares be further out than their margins say. */
        made->spread = (period - 1) | 1;
        made->shortest = period - made->spread / 2;
        PMK_BARRIER();
        *sampler = made;
    }
    pmk_ring_publish(ring, PMK_RING_OF_SAMPLES);
    return error;
}

int pmk_sampler_report_records(pmk_sampler *sampler, pmk_write write, void *user)
{
    return sampler != NULL ? pmk_ring_report(pmk_ring_of_sampler(sampler), write, user)
                           : PMK_E_ARGUMENT;
}
