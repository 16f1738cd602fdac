/* From a request back to its canonical name. */
#include "core/names.h"

#if !PMK_LEAN

static bool means_same(uint32_t code, uint32_t counters, const pmk_request *request)
{
    return code == request->code &&
           (counters == 0 || request->counters == 0 || (counters & request->counters) != 0);
}

const pmk_event_name *pmk_event_of(const pmk_kind *kind, const pmk_request *request)
{
    size_t position = 0;
    for (const pmk_event_name *row; (row = pmk_next_event(kind, &position)) != NULL;) {
        /* A row tied to certain counters says nothing of the same code elsewhere. */
        if (means_same(row->code, row->counters, request) &&
            (row->counters == 0 || request->counters != 0))
            return row;
    }
    return NULL;
}

const char *pmk_known_name(const pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    const pmk_portable_code *portable = unit->type->portable;
    if (slot->portable != 0)
        return pmk_portable_name(slot->portable - 1U);
    for (unsigned index = 0; portable != NULL && index < PMK_PORTABLE_COUNT; index++) {
        uint32_t counters = portable[index].counters;
        if (counters != 0 && portable[index].code == slot->request.code &&
            (counters == PMK_ANY_COUNTER || (counters & slot->request.counters) != 0))
            return pmk_portable_name(index);
    }
    const pmk_event_name *row = unit->kind ? pmk_event_of(unit->kind, &slot->request) : NULL;
    return row != NULL ? row->name : NULL;
}

static void write_term(pmk_writer *writer, const char *key, uint64_t value)
{
    pmk_write_char(writer, ',');
    pmk_write_string(writer, key);
    pmk_write_string(writer, value > 9 ? "=0x" : "=");
    pmk_write_digits(writer, value, 16);
}

static void write_qualifiers(pmk_writer *writer, const pmk_slot *slot)
{
    const pmk_request *request = &slot->request;
    for (unsigned index = 0; request->given >> index != 0; index++) {
        const pmk_qualifier *row = &slot->unit->kind->qualifiers[index];
        uint64_t value = request->qualifiers[row->word] >> row->shift & pmk_low_bits(row->width);
        if ((request->given >> index & 1) != 0)
            write_term(writer, row->name, value);
    }
}

void pmk_write_modes(pmk_writer *writer, unsigned modes)
{
    if (modes != 0)
        pmk_write_char(writer, ':');
    for (unsigned bit = 0; bit < 3; bit++) {
        if ((modes >> bit & 1) != 0)
            pmk_write_char(writer, "ukh"[bit]);
    }
}

void pmk_write_event_id(pmk_writer *writer, const pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    const pmk_request *request = &slot->request;
#if PMK_HOSTED
    if (unit->kind != NULL && unit->kind->write_id != NULL) {
        unit->kind->write_id(slot, writer);
        return;
    }
#endif
    if (slot->label != NULL && slot->dead == PMK_WHY(NO_EVENT)) {
        pmk_write_bytes(writer, slot->label, slot->label_length);
        return;
    }
    const char *name = pmk_known_name(slot);
    bool with_unit = unit != unit->context->units && unit->name != NULL;
    if (with_unit) {
        pmk_write_string(writer, unit->name);
        pmk_write_char(writer, '/');
    }
    if (name != NULL) {
        pmk_write_string(writer, name);
    } else {
        pmk_write_char(writer, 'r');
        pmk_write_digits(writer, request->code, 16);
    }
    if (!with_unit)
        pmk_write_modes(writer, request->modes);
    if (name == NULL && request->counters != 0) {
        unsigned counter = 0;
        while ((request->counters & PMK_BIT(counter)) == 0)
            counter++;
        write_term(writer, "counter", counter);
    }
    if (unit->kind != NULL)
        write_qualifiers(writer, slot);
    if (with_unit) {
        pmk_write_char(writer, '/');
        pmk_write_modes(writer, request->modes);
    }
}

#endif
