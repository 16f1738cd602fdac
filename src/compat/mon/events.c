/* From MON's four selectors to a set. */
#include "compat/mon/mon.h"

#include "core/set.h"
#include "drivers/ppc750.h"

enum {
    HIGHEST_THRESHOLD = 63,
    HOLD = 0,
    NO_EQUIVALENT = -1
};

static const struct {
    uint8_t highest, gap; /* `gap` has no enumerator */
} ranges[MON_COUNTERS] = {{MON_EVENT_1_DISPATCH_STALL, 0xFF},
                          {MON_EVENT_2_BR_RSLV_CORRECT, 0xFF},
                          {MON_EVENT_3_BPU_STALL_CYCLE, 14},
                          {MON_EVENT_4_BPU_FAIL, 7}};

/* Returns the index of the portable event that means the same. */
static int equivalent(unsigned counter, unsigned code)
{
    static const struct {
        uint8_t counter, code;
        uint32_t event;
    } rows[] = {{1, MON_EVENT_2_L1_INST_MISS, PMK_L1I_MISSES},
                {1, MON_EVENT_2_ITLB_MISS, PMK_ITLB_MISSES},
                {2, MON_EVENT_3_L1_DATA_MISS, PMK_L1D_MISSES},
                {2, MON_EVENT_3_DTLB_MISS, PMK_DTLB_MISSES},
                {3, MON_EVENT_4_BR_MISPREDICT, PMK_BRANCH_MISSES}};
    if (code == MON_EVENT_1_CYCLE || code == MON_EVENT_1_INST_CMPLT)
        return code == MON_EVENT_1_CYCLE ? PMK_PORTABLE_CYCLES : PMK_PORTABLE_INSTRUCTIONS;
    for (size_t row = 0; row < PMK_LENGTH(rows); row++) {
        if (rows[row].counter == counter && rows[row].code == code)
            return (int)(rows[row].event - PMK_CYCLES);
    }
    return NO_EQUIVALENT;
}

static bool is_750(const pmk_unit *unit)
{
#if PMK_HOSTED || defined(__powerpc__)
    return unit->type->driver == &pmk_ppc750_driver;
#else
    (void)unit; /* so that other images do not link its driver */
    return false;
#endif
}

static int request_on_750(pmk_request *request, unsigned counter, unsigned code,
                          const MON_Perf_Config *config)
{
    request->code = code;
    if (code == PPC750_BIT_TRANS)
        request->qualifiers[0] = PMK_INTO(PPC750_MMCR0_RTCSELECT, (uint32_t)config->rtc_select);
    if (counter == 0 && code == PPC750_L1_MISS_LATENT)
        request->qualifiers[0] = PMK_INTO(PPC750_MMCR0_THRESHOLD, config->threshold);
    return pmk_request_pin(request, counter + 1);
}

static int add_event(mon_events *events, unsigned counter, unsigned code,
                     const MON_Perf_Config *config)
{
    pmk_set *set = events->set;
    pmk_unit *unit = set->context->units;
    if (unit == NULL)
        return PMK_WHY(NO_EVENT);
    int portable = is_750(unit) ? NO_EQUIVALENT : equivalent(counter, code);
    /* Another core may have only one counter that fits, so selectors of one event share it. */
    for (size_t position = 0; portable != NO_EQUIVALENT && position < set->count; position++) {
        if (set->slots[position].portable == portable + 1) {
            events->position[counter] = (uint8_t)position;
            return 0;
        }
    }
    events->position[counter] = (uint8_t)set->count;
    pmk_slot *slot = pmk_set_append(set);
    if (slot == NULL)
        return PMK_E_STORAGE;
    slot->unit = unit;
    if (is_750(unit))
        return request_on_750(&slot->request, counter, code, config);
    slot->portable = (uint8_t)(portable + 1);
    return portable == NO_EQUIVALENT
               ? PMK_WHY(NO_EVENT)
               : pmk_request_portable(unit->type, (unsigned)portable, &slot->request);
}

unsigned pmk_mon_open_events(mon_events *events, pmk_context *context,
                             const MON_Perf_Config *config)
{
    const unsigned codes[MON_COUNTERS] = {config->event_1, config->event_2, config->event_3,
                                          config->event_4};
    if ((unsigned)config->rtc_select > MON_RTC_47 || config->threshold > HIGHEST_THRESHOLD)
        return MON_E_ARGUMENT;
    for (unsigned counter = 0; counter < MON_COUNTERS; counter++) {
        if (codes[counter] > ranges[counter].highest || codes[counter] == ranges[counter].gap)
            return MON_E_ARGUMENT;
        events->position[counter] = MON_NOT_COUNTED;
    }
    int error = pmk_set_make(&events->set, context, events->memory, sizeof events->memory);
    for (unsigned counter = 0; error == 0 && counter < MON_COUNTERS; counter++) {
        if (codes[counter] != HOLD)
            error = add_event(events, counter, codes[counter], config);
    }
    /* With HOLD on all four, the set stays empty and is never started: it only has a length. */
    if (error == 0 && events->set->count != 0)
        error = pmk_set_start(events->set);
    if (error != 0) {
        events->set = NULL;
        return pmk_mon_code(error);
    }
    PMK_EACH_SLOT (slot, events->set)
        error = error != 0 ? error : slot->dead;
    if (error != 0)
        pmk_mon_close_events(events);
    return pmk_mon_code(error);
}

void pmk_mon_close_events(mon_events *events)
{
    if (events->set != NULL && events->set->count != 0)
        (void)pmk_close(events->set);
    events->set = NULL;
}
