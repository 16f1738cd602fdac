#include "events/describe.h"

short_text describe_counters(uint32_t counters)
{
    short_text result;
    pmk_buffer buffer;
    pmk_writer *writer = pmk_buffer_start(&buffer, result.text, sizeof result.text);
    for (unsigned first = 0, last; first < PMK_MAX_COUNTERS; first = last + 1) {
        last = first;
        if ((counters >> first & 1) == 0)
            continue;
        while (last + 1 < PMK_MAX_COUNTERS && (counters >> (last + 1) & 1) != 0)
            last++;
        pmk_write_string(writer, writer->written > 0 ? "," : "");
        pmk_write_digits(writer, first, 10);
        if (last > first) {
            pmk_write_char(writer, '-');
            pmk_write_digits(writer, last, 10);
        }
    }
    return result;
}

short_text describe_notation(const pmk_kind *kind, const pmk_request *request)
{
    short_text result;
    pmk_buffer buffer;
    pmk_writer *writer = pmk_buffer_start(&buffer, result.text, sizeof result.text);
    if (kind->write_notation != NULL)
        kind->write_notation(request, writer);
    return result;
}

static int refuse_access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    (void)unit, (void)reg, (void)write;
    *value = 0;
    return PMK_E_ACCESS;
}

const pmk_route offline_route = {.access = refuse_access};

pmk_unit offline_unit(const pmk_kind *kind)
{
    return (pmk_unit){.type = kind->type,
                      .route = &offline_route,
                      .counters = kind->type->counters,
                      .features = kind->type->features,
                      .wide = true,
                      .kind = kind,
                      .name = kind->name};
}

int plan_alone(const pmk_unit *unit, const pmk_request *request, uint32_t *counters)
{
    pmk_unit copy = *unit;
    pmk_context context = {.units = &copy};
    pmk_set set = {.context = &context, .count = 1};
    pmk_slot slot = {.unit = &copy, .set = &set, .request = *request};
    set.slots = &slot;
    copy.context = &context;
    copy.next = NULL;
    copy.route = &offline_route;
    int result = copy.type->driver->plan(&slot);
    /* A refusal may come before the driver has chosen. */
    uint32_t allowed = slot.allowed != 0 ? slot.allowed : UINT32_MAX;
    if (counters != NULL)
        *counters = allowed & copy.counters & (request->counters != 0 ? request->counters : ~0U);
    return result;
}

uint32_t usable_counters(const pmk_unit *unit, const pmk_request *request)
{
    pmk_unit unprobed = offline_unit(unit->kind);
    uint32_t counters = 0;
    (void)plan_alone(unit->counters != 0 ? unit : &unprobed, request, &counters);
    return counters;
}

const pmk_qualifier *find_qualifier(const pmk_kind *kind, pmk_text name)
{
    for (const pmk_qualifier *row = kind->qualifiers; row != NULL && row->name != NULL; row++) {
        if (pmk_same_name(name, row->name))
            return row;
    }
    return NULL;
}

bool is_first_spelling(const pmk_kind *kind, const pmk_qualifier *row)
{
    const pmk_qualifier *first = kind->qualifiers;
    while (first->word != row->word || first->shift != row->shift)
        first++;
    return first == row;
}
