/* Opening a set from constants, with no names or parser. */
#include "core/set.h"

#if !PMK_LEAN

enum {
    CODE_MASK = 0xFFFFF,
    MODES_SHIFT = 21,
    COUNTER_SHIFT = 24,
    UNIT_SHIFT = 29
};

static int decode(pmk_slot *slot, uint32_t event)
{
    pmk_request *request = &slot->request;
    pmk_unit *unit = slot->set->context->units;
    uint32_t counter = event >> COUNTER_SHIFT & 31;
    for (uint32_t skip = event >> UNIT_SHIFT; skip > 0 && unit != NULL; skip--)
        unit = unit->next;
    if (unit == NULL)
        return PMK_WHY(NO_UNIT);
    slot->unit = unit;
    request->modes = event >> MODES_SHIFT & 7;
    request->code = event & CODE_MASK;
    if ((event & PMK_CYCLES) != 0) {
        if (request->code >= PMK_PORTABLE_COUNT)
            return PMK_E_EVENT;
        slot->portable = (uint8_t)(request->code + 1);
        slot->dead = (int8_t)pmk_request_portable(unit->type, request->code, request);
    }
    return counter != 0 ? pmk_request_pin(request, counter - 1) : 0;
}

static int open_codes(pmk_set *set, const uint32_t *events, size_t count)
{
    for (size_t index = 0; events != NULL && index < count; index++) {
        pmk_slot *slot = pmk_set_append(set);
        if (slot != NULL)
            pmk_set_fail(set, slot, decode(slot, events[index]));
    }
    return pmk_set_start(set);
}

/* Of the chips that are bound as a whole, only a Cortex-M has events that are not: the DWT's 8-bit
 * counters. pmukit.h calls the second function where it can see that there are none. */
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
int(pmk_open_codes)(pmk_set **set, pmk_context *context, const uint32_t *events, size_t count,
                    uint64_t *memory, size_t bytes)
{
    int error = pmk_set_make(set, context, memory, bytes);
    return error != 0 ? error : open_codes(*set, events, count);
}

int pmk_open_portable_(pmk_set **set, pmk_context *context, const uint32_t *events, size_t count,
                       uint64_t *memory, size_t bytes)
#else
int(pmk_open_codes)(pmk_set **set, pmk_context *context, const uint32_t *events, size_t count,
                    uint64_t *memory, size_t bytes)
#endif
{
    int error = pmk_set_make_plain(set, context, memory, bytes);
    return error != 0 ? error : open_codes(*set, events, count);
}

#endif
