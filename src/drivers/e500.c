#include "drivers/e500.h"

#include "core/context.h"

static const fsl_layout layout = {E500_PMGC0, E500_PMLCA(0),    E500_PMLCB(0), E500_PMC(0),
                                  1,          E500_FIRST_CARRY, E500_CYCLES,   0};

static int probe(pmk_unit *unit)
{
    uint32_t version = (uint32_t)pmk_get(unit, POWERPC_PVR) & POWERPC_PVR_VERSION;
    if (version != unit->type->identity && !((unit->type->features & E500_EITHER) &&
                                             (version == E500_PVR_V1 || version == E500_PVR_V2)))
        return PMK_WHY(IDENTITY);
    unit->features = version == E500_PVR_V2 ? E500_V2 : 0;
    unit->counters = E500_COUNTERS;
    pmk_fsl_probe(unit, &layout);
    return 0;
}

static int plan(pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    pmk_request *request = &slot->request;
    uint32_t code = request->code;
    uint32_t filters = powerpc_filters(request);
    bool has_threshold = code >= E500_FIRST_THRESHOLD_EVENT && code < E500_FIRST_CARRY;
    if (code == 0 || code > E500_TB_EDGES)
        return PMK_WHY(RANGE);
    if (request->modes & PMK_MODE_HYPERVISOR)
        return PMK_WHY(NO_FILTER);
    if (code == E500_TB_EDGES && !(unit->features & E500_V2))
        return PMK_WHY(NO_EVENT);
    slot->setting = (uint32_t)request->qualifiers[FSL_WORD_ASKS] & E500_PMGC0_TBSEL;
    slot->setting_mask = code == E500_TB_EDGES ? E500_PMGC0_TBSEL : 0;
    if ((request->qualifiers[FSL_WORD_B] != 0 && !has_threshold) ||
        (slot->setting & ~slot->setting_mask))
        return PMK_WHY(QUALIFIER);
    if (unit->busy != 0 && ((unit->state[FSL_PROBED_GLOBAL] ^ slot->setting) & slot->setting_mask))
        return PMK_E_BUSY;
    request->qualifiers[FSL_WORD_A] = filters;
    slot->allowed = has_threshold ? E500_THRESHOLD_COUNTERS : E500_COUNTERS;
    slot->allowed_high = E500_COUNTERS;
    pmk_fsl_plan_width(slot, true);
    slot->rate = code == E500_CYCLES ? 0 : 2;
    slot->must_move = filters == 0 && (code == E500_CYCLES || code == E500_INSTRUCTIONS);
    slot->unproven = unit->route->exercise == NULL && unit->context->config.emulated;
    return 0;
}

static int acquire(pmk_unit *unit)
{
    return pmk_fsl_acquire(unit, &layout);
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    /* TBEE is clear, as the change needs, unless somebody else's TBSEL stands anyway. */
    uint32_t global = slot->setting_mask != 0 ? (uint32_t)pmk_get(unit, E500_PMGC0) : 0;
    if ((global ^ slot->setting) & slot->setting_mask)
        pmk_put(unit, E500_PMGC0, (global & ~slot->setting_mask) | slot->setting);
    return pmk_fsl_program(slot, &layout);
}

static uint64_t read_counter(pmk_slot *slot)
{
    return pmk_fsl_read(slot, &layout);
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    return pmk_fsl_status(unit, &layout, counters, wrapped);
}

static void restore(pmk_slot *slot)
{
    (void)pmk_fsl_restore(slot, &layout);
}

static void release(pmk_unit *unit)
{
    pmk_fsl_release(unit, &layout);
}

const pmk_driver pmk_e500_driver = {probe,  plan,    acquire, program,          read_counter,
                                    status, restore, release, PMK_OVERFLOW_E500};
