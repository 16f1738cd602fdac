#include "models/plain_unit.h"

#include <string.h>

void plain_count(plain_unit *model, uint32_t event, uint64_t amount)
{
    uint64_t top = model->width == 64 ? UINT64_MAX : ((uint64_t)1 << model->width) - 1;
    for (unsigned counter = 0; counter < PLAIN_COUNTERS; counter++) {
        if ((model->enabled >> counter & 1) == 0 || model->events[counter] != event)
            continue;
        if (model->has_flags && amount > top - model->values[counter])
            model->flags |= 1U << counter;
        model->values[counter] = (model->values[counter] + amount) & top;
    }
}

void plain_run(plain_unit *model, uint64_t cycles)
{
    plain_count(model, 1, cycles);
    plain_count(model, 2, cycles);
}

void plain_power_off(plain_unit *model)
{
    memset(model->values, 0, sizeof model->values);
    model->enabled = model->flags = 0;
}

static plain_unit *reach(pmk_unit *unit)
{
    plain_unit *model = unit->link;
    model->reads++;
    if (model->before_read != NULL)
        model->before_read(model);
    plain_run(model, model->read_cost);
    if (model->unreachable)
        unit->fault = PMK_E_ACCESS;
    return model;
}

static int probe(pmk_unit *unit)
{
    unit->counters = (1U << PLAIN_COUNTERS) - 1;
    unit->busy = ((plain_unit *)unit->link)->enabled;
    return 0;
}

static int plan(pmk_slot *slot)
{
    const plain_unit *model = slot->unit->link;
    slot->allowed = UINT32_MAX;
    slot->width = (uint8_t)model->width;
    slot->flag = model->has_flags ? PMK_FLAG_OWNED : PMK_FLAG_NONE;
    slot->setting = (uint32_t)slot->request.qualifiers[0];
    slot->setting_mask = slot->request.given != 0 ? 0xFF : 0;
    return 0;
}

static int acquire(pmk_unit *unit)
{
    (void)unit;
    return 0;
}

static int program(pmk_slot *slot)
{
    plain_unit *model = slot->unit->link;
    model->events[slot->counter] = slot->request.code;
    model->values[slot->counter] = model->start;
    model->enabled |= 1U << slot->counter;
    return 0;
}

static uint64_t read_counter(pmk_slot *slot)
{
    const plain_unit *model = reach(slot->unit);
    return model->unreachable ? 0 : model->values[slot->counter];
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    plain_unit *model = reach(unit);
    *wrapped = model->unreachable ? 0 : model->flags & counters;
    model->flags &= ~*wrapped;
    return (model->enabled & counters) == counters ? 0 : PMK_WHY(STATE_LOST);
}

static void restore(pmk_slot *slot)
{
    ((plain_unit *)slot->unit->link)->enabled &= ~(1U << slot->counter);
}

static void release(pmk_unit *unit)
{
    (void)unit;
}

static pmk_word snapshot(pmk_set *set, pmk_word *values)
{
    pmk_unit *unit = set->context->units;
    PMK_EACH_SLOT (slot, set) {
        if (slot->dead == 0) {
            unit = slot->unit;
            values[slot - set->slots] = (pmk_word)read_counter(slot);
        }
    }
    const plain_unit *model = reach(unit);
    return (model->flags & set->flag_mask) | model->unreachable;
}

pmk_unit *plain_attach(test_bench *bench, const char *name, plain_unit *model)
{
    static const pmk_driver driver = {.probe = probe,
                                      .plan = plan,
                                      .acquire = acquire,
                                      .program = program,
                                      .read = read_counter,
                                      .status = status,
                                      .restore = restore,
                                      .release = release};
    static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {{1, PMK_ANY_COUNTER},
                                                                   {2, PMK_ANY_COUNTER}};
    static const pmk_qualifier qualifiers[] = {{.name = "mode", .width = 8}, {0}};
    static const pmk_event_name events[] = {
        {.name = "TICKS", .code = 1}, {.name = "FIRST_ONLY", .code = 7, .counters = 1}, {0}};
    static const pmk_unit_type type = {.driver = &driver, .portable = portable};
    static const pmk_kind kind = {.type = &type,
                                  .name = "plain",
                                  .title = "plain unit",
                                  .events = events,
                                  .qualifiers = qualifiers};
    static const pmk_route routes[] = {{.snapshot = NULL}, {.snapshot = snapshot}};
    return bench_add(bench, name, &kind, &routes[model->has_snapshot], model);
}
