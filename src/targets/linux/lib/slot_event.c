#include "targets/linux/lib/slot_event.h"

#include <inttypes.h>
#include <string.h>

#include "core/record.h"
#include "targets/linux/lib/resolve.h"

/* A part of the slot's label. */
typedef struct span {
    uint16_t offset, length;
} span;

/* Lives in pmk_request.qualifiers, since the caller's memory has no room for a whole event. */
typedef struct __attribute__((may_alias)) kept_event {
    const char *name; /* as in pmk_event_naming */
    union {
        struct {
            span unit, name, terms;
        } parts;
        char label[12]; /* of a raw constant */
    } as;
    uint8_t modifiers, written; /* as in pmk_spec */
    bool parsed : 1;            /* it came from pmk_open(), and has parts */
    bool unit_implied : 1;
    bool in_nanoseconds : 1;
    bool scaled : 1; /* sysfs gives it a unit or a scale */
} kept_event;

PMK_STATIC_ASSERT(event_fits, sizeof(kept_event) <= sizeof((pmk_request *)0)->qualifiers);

static span span_of(pmk_text part, pmk_text whole)
{
    return (span){(uint16_t)(part.length != 0 ? part.at - whole.at : 0), (uint16_t)part.length};
}

static pmk_text text_of(span part, const pmk_slot *slot)
{
    return (pmk_text){slot->label + part.offset, part.length};
}

static void keep_naming(kept_event *kept, const pmk_linux_event *event)
{
    kept->name = event->naming.name;
    kept->unit_implied = event->naming.unit_implied;
    kept->in_nanoseconds = event->class == PMK_LINUX_CLOCK || event->class == PMK_LINUX_TIME;
    kept->scaled = *event->naming.unit != '\0' || *event->naming.scale != '\0';
}

/* 0 if a thread's set can hold the event, or the reason why not. */
static int check_for_thread(const pmk_linux_event *event)
{
    if (event->whole_system)
        return PMK_WHY(WHOLE_SYSTEM);
    return event->class == PMK_LINUX_TIME ? PMK_WHY(NO_EVENT) : event->refusal.code;
}

int pmk_linux_slot_resolve(const pmk_spec *spec, pmk_request *request)
{
    kept_event *kept = (kept_event *)(void *)request->qualifiers;
    pmk_linux_machine machine = {0};
    pmk_linux_event event;
    pmk_problem ignored;
    if (spec->whole.length > UINT16_MAX)
        return PMK_WHY(SYNTAX);
    int error = pmk_linux_resolve(&machine, spec, &event, &ignored);
    kept->parsed = true;
    kept->as.parts.unit = span_of(event.naming.spec.unit, spec->whole);
    kept->as.parts.name = span_of(event.naming.spec.name, spec->whole);
    kept->as.parts.terms = span_of(event.naming.spec.terms, spec->whole);
    kept->modifiers = spec->modifiers;
    kept->written = spec->written;
    keep_naming(kept, &event);
    if (error == 0)
        error = check_for_thread(&event);
    pmk_linux_event_free(&event);
    pmk_linux_machine_free(&machine);
    return error;
}

pmk_spec pmk_linux_slot_spec(const pmk_slot *slot, char room[PMK_RAW_NAME_SIZE])
{
    const kept_event *kept = (const kept_event *)(const void *)slot->request.qualifiers;
    pmk_spec spec;
    if (kept->parsed) {
        spec = (pmk_spec){.whole = {slot->label, slot->label_length},
                          .unit = text_of(kept->as.parts.unit, slot),
                          .name = text_of(kept->as.parts.name, slot),
                          .terms = text_of(kept->as.parts.terms, slot),
                          .modifiers = kept->modifiers,
                          .written = kept->written};
    } else if (slot->portable != 0) {
        spec = pmk_linux_plain_spec(pmk_portable_name(slot->portable - 1U));
    } else {
        snprintf(room, PMK_RAW_NAME_SIZE, "r%" PRIx32, slot->request.code);
        spec = pmk_linux_plain_spec(room);
    }
    spec.modes = slot->request.modes;
    return spec;
}

/* Records call a raw constant by its number, and give the catalogue's name as its id. */
static void label_raw_constant(pmk_slot *slot, kept_event *kept, pmk_text name)
{
    pmk_buffer buffer;
    pmk_writer *writer = pmk_buffer_start(&buffer, kept->as.label, sizeof kept->as.label);
    pmk_write_bytes(writer, name.at, name.length);
    pmk_write_modes(writer, slot->request.modes);
    slot->label = kept->as.label;
    slot->label_length = strlen(kept->as.label);
}

void pmk_linux_slot_update(pmk_slot *slot, const pmk_linux_event *event)
{
    kept_event *kept = (kept_event *)(void *)slot->request.qualifiers;
    const pmk_spec *spec = &event->naming.spec;
    keep_naming(kept, event);
    slot->request.modes = spec->modes;
    slot->modes_unwritten = kept->parsed && pmk_unwritten_filters(spec) != 0;
    slot->unproven = event->code_count > 0 && event->codes->unproven;
    if (!kept->parsed && slot->portable == 0 && kept->name != NULL)
        label_raw_constant(slot, kept, spec->name);
}

void pmk_linux_slot_write_id(const pmk_slot *slot, pmk_writer *writer)
{
    const kept_event *kept = (const kept_event *)(const void *)slot->request.qualifiers;
    char room[PMK_RAW_NAME_SIZE];
    pmk_linux_write_id(writer, &(pmk_event_naming){.spec = pmk_linux_slot_spec(slot, room),
                                                   .name = kept->name,
                                                   .unit_implied = kept->unit_implied});
}

/* Few events have a unit or a scale in sysfs, so those are read again rather than kept. */
static void write_sysfs_unit(const pmk_slot *slot, pmk_writer *writer)
{
    char room[PMK_RAW_NAME_SIZE];
    pmk_spec spec = pmk_linux_slot_spec(slot, room);
    pmk_linux_machine machine = {0};
    pmk_linux_event event;
    pmk_problem ignored;
    bool found = pmk_linux_resolve(&machine, &spec, &event, &ignored) == 0;
    if (found && *event.naming.unit != '\0')
        pmk_json_string(writer, "unit", event.naming.unit);
    if (found && *event.naming.scale != '\0')
        pmk_json_literal(writer, "scale", event.naming.scale);
    pmk_linux_event_free(&event);
    pmk_linux_machine_free(&machine);
}

void pmk_linux_slot_write_unit(const pmk_slot *slot, pmk_writer *writer)
{
    const kept_event *kept = (const kept_event *)(const void *)slot->request.qualifiers;
    if (kept->in_nanoseconds)
        pmk_json_string(writer, "unit", "ns");
    else if (kept->scaled)
        write_sysfs_unit(slot, writer);
}

pmk_text pmk_linux_slot_label(const pmk_slot *slot)
{
    char room[PMK_RAW_NAME_SIZE];
    pmk_spec spec = pmk_linux_slot_spec(slot, room);
    return spec.terms.length != 0 ? pmk_spec_label(&spec)
                                  : (pmk_text){slot->label, slot->label_length};
}

const char *pmk_linux_slot_note(const pmk_slot *slot)
{
    char room[PMK_RAW_NAME_SIZE];
    pmk_spec spec = pmk_linux_slot_spec(slot, room);
    return pmk_note_on_count(&spec);
}
