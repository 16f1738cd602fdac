#include "targets/foreign.h"

#include <stdlib.h>
#include <string.h>

#include "core/set.h"
#include "registers/running.h"

#define PREFIX "firmware"

enum {
    USUAL_WIDTH = 32,
    HIGHEST_RATE = 3 /* as a power of two: steps in a cycle */
};

typedef struct foreign_reader {
    pmk_foreign base;
    register_map map;
    running_counter found;
} foreign_reader;

/* Gives the slot what the driver knows of such a counter, as if pmukit had programmed it. */
static void describe(pmk_slot *slot, pmk_unit *unit, const running_counter *counter)
{
    pmk_request request = {.code = counter->event.code, .counters = PMK_BIT(counter->number)};
    pmk_slot planned = {.unit = unit, .set = &(pmk_set){0}, .request = request};
    (void)unit->type->driver->plan(&planned);
    bool halved = planned.chain != PMK_CHAIN_NONE && !counter->chained;
    slot->request = request;
    slot->chain = halved ? PMK_CHAIN_NONE : planned.chain;
    slot->counter = (uint8_t)counter->number;
    slot->counter_high = (uint8_t)(counter->number + (slot->chain != PMK_CHAIN_NONE));
    slot->width = planned.width == 0 ? USUAL_WIDTH : planned.width >> halved;
    slot->rate = planned.width == 0 ? HIGHEST_RATE : planned.rate;
    slot->shift = (uint8_t)counter->shift;
    slot->must_move = planned.must_move && *counter->settings == '\0';
    slot->unproven = planned.unproven;
    /* The overflow flags are the firmware's to clear, so only the clock can rule out a wrap. */
    slot->flag = PMK_FLAG_NONE;
}

static char *spell(const pmk_unit *unit, const running_counter *counter)
{
    const event_meaning *event = &counter->event;
    bool is_first = unit == unit->context->units;
    char code[16];
    snprintf(code, sizeof code, "r%x", (unsigned)event->code);
    return format_string(PREFIX "%s%s/%s,counter=%u/", is_first ? "" : "-",
                         is_first ? "" : unit->name,
                         event->portable != NULL ? event->portable
                         : event->row != NULL    ? event->row->name
                                                 : code,
                         counter->number);
}

static void add_found(firmware_counters *to, pmk_unit *unit, const running_counter *counter)
{
    pmk_slot slot;
    bool is_plain = *counter->settings == '\0';
    describe(&slot, unit, counter);
    to->items = reallocate(to->items, to->count + 1, sizeof *to->items);
    to->items[to->count++] =
        (firmware_counter){.event = spell(unit, counter),
                           .settings = is_plain ? NULL : copy_string(counter->settings),
                           .is_narrow = slot.width < USUAL_WIDTH,
                           .is_shared = counter->is_shareable && is_plain && counter->shift == 0};
}

/* Probes the unit unless a set has done so. Returns 0 or a reason code. */
static int make_map(register_map *made, pmk_unit *unit)
{
    unit->fault = 0;
    int error = unit->route == NULL  ? PMK_WHY(NO_ADDRESS)
                : unit->claimed == 0 ? unit->type->driver->probe(unit)
                                     : 0;
    if (unit->fault != 0 || error != 0)
        return unit->fault != 0 ? unit->fault : error;
    register_map_make(made, unit);
    return 0;
}

static int survey_unit(firmware_counters *found, pmk_unit *unit)
{
    register_map map;
    running_counter counter;
    if (make_map(&map, unit) != 0)
        return unit->fault;
    pmk_unit copy = *unit;
    uint32_t running = running_counters(&map, &copy);
    EACH_COUNTER_IN (number, running & ~(unit->claimed & copy.busy)) {
        if (running_counter_read(&counter, &map, &copy, (unsigned)number, running))
            add_found(found, unit, &counter);
    }
    register_map_free(&map);
    return copy.fault;
}

int foreign_survey(firmware_counters *found, target *on, pmk_problem *problem)
{
    *found = (firmware_counters){0};
    for (pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next) {
        if (survey_unit(found, unit) != 0) {
            firmware_counters_free(found);
            return pmk_fail(problem, PMK_FAILED, "%s", on->fault.text);
        }
    }
    return 0;
}

void firmware_counters_free(firmware_counters *gone)
{
    for (size_t index = 0; index < gone->count; index++) {
        free(gone->items[index].event);
        free(gone->items[index].settings);
    }
    free(gone->items);
    *gone = (firmware_counters){0};
}

pmk_unit *foreign_unit_of(const target *on, const pmk_spec *event)
{
    pmk_text name = event->unit;
    pmk_unit *named = NULL;
    if (!pmk_skip_prefix(&name, PREFIX) || (name.length > 0 && !pmk_skip_prefix(&name, "-")))
        return NULL;
    for (pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next) {
        if (pmk_same_name(event->unit, unit->name)) /* the user has called a unit that */
            return NULL;
        if (named == NULL && (name.length == 0 || pmk_same_name(name, unit->name)))
            named = unit;
    }
    return named;
}

static bool is_alike(const running_counter *one, const running_counter *other)
{
    return one->event.code == other->event.code && one->shift == other->shift &&
           one->chained == other->chained && strcmp(one->settings, other->settings) == 0;
}

/* The count first, since the set-up that vouches for it must not be the older of the two. */
static int read_foreign(pmk_slot *slot)
{
    const foreign_reader *self = (const foreign_reader *)slot->foreign;
    pmk_unit copy = *slot->unit;
    pmk_slot reader = *slot;
    running_counter now;
    reader.unit = &copy;
    slot->raw = (pmk_raw)copy.type->driver->read(&reader);
    uint32_t running = running_counters(&self->map, &copy);
    bool unchanged = (running & PMK_BIT(slot->counter)) != 0 &&
                     running_counter_read(&now, &self->map, &copy, slot->counter, running) &&
                     is_alike(&now, &self->found);
    slot->unit->fault = copy.fault;
    return unchanged ? 0 : PMK_WHY(STATE_LOST);
}

/* Finds the first running counter that fits the request. */
static bool find_counter(foreign_reader *self, pmk_unit *copy, const pmk_request *request)
{
    uint32_t running = running_counters(&self->map, copy);
    EACH_COUNTER_IN (number, running & (request->counters != 0 ? request->counters : running)) {
        if (running_counter_read(&self->found, &self->map, copy, (unsigned)number, running) &&
            self->found.event.code == request->code)
            return true;
    }
    return false;
}

int foreign_resolve_slot(pmk_slot *slot, pmk_unit *unit, const pmk_spec *event)
{
    pmk_spec bare = *event;
    int error = 0;
    bare.unit.length = 0;
    slot->unit = unit;
    slot->label = event->whole.at;
    slot->label_length = event->whole.length;
    foreign_reader *self = allocate(1, sizeof *self);
    self->base.read = read_foreign;
    slot->foreign = &self->base;
    if (pmk_resolve(unit, &bare, &slot->request, &error) == PMK_FIT_NONE)
        return PMK_E_EVENT;
    if (error == 0 && (slot->request.modes != 0 || slot->request.given != 0))
        return PMK_E_ARGUMENT;
    if (error == 0 && (error = make_map(&self->map, unit)) == 0) {
        pmk_unit copy = *unit;
        if (find_counter(self, &copy, &slot->request))
            describe(slot, unit, &self->found);
        else
            error = PMK_WHY(NO_COUNTER);
        error = copy.fault != 0 ? copy.fault : error;
    }
    if (!pmk_means_unavailable(error))
        return error;
    slot->dead = (int8_t)error;
    return 0;
}

const char *foreign_settings(const pmk_slot *slot)
{
    const foreign_reader *self = (const foreign_reader *)slot->foreign;
    return self != NULL && slot->dead == 0 && *self->found.settings ? self->found.settings : NULL;
}

void foreign_release(pmk_slot *slot)
{
    foreign_reader *self = (foreign_reader *)slot->foreign;
    if (self != NULL)
        register_map_free(&self->map);
    free(self);
}
