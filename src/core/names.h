/* The shape of the catalogue's name tables, and turning names into requests and back. */
#ifndef PMK_CORE_NAMES_H
#define PMK_CORE_NAMES_H

#include "core/set.h"
#include "core/syntax.h"
#include "core/writer.h"

/* Descriptions exist only in hosted builds. As the last field of a row: PMK_HELP("..."). */
#if PMK_HOSTED
#define PMK_HELP_FIELD const char *help;
#define PMK_HELP(text) text
#else
#define PMK_HELP_FIELD
#define PMK_HELP(text)
#endif

/* Tables end with a row whose name is null. A later row with the same code and counters as an
 * earlier one is another spelling of it. */
typedef struct pmk_event_name {
    const char *name;
    uint32_t code;
    uint32_t counters; /* as in pmk_request */
    PMK_HELP_FIELD
} pmk_event_name;

/* A field of pmk_request.qualifiers. A later row on the same field is another spelling. */
typedef struct pmk_qualifier {
    const char *name;
    uint8_t word, shift, width;
    PMK_HELP_FIELD
} pmk_qualifier;

typedef struct pmk_metric_name {
    const char *name;
    const char *formula;
    const char *group; /* what -M takes to get it with its kin */
    PMK_HELP_FIELD
} pmk_metric_name;

/* A unit type with its names. Every table is optional. */
struct pmk_kind {
    const pmk_unit_type *type;
    const char *name;  /* for --pmu and records: "dmc620" */
    const char *title; /* for sentences: "DMC-620" */
    const pmk_event_name *events;
    /* Events shared by a family. Those below 64 belong to this kind only if their bit is set in
     * family_mask; a mask of 0 takes them all. */
    const pmk_event_name *family_events;
    uint64_t family_mask;
    const pmk_qualifier *qualifiers;
    /* Reads what no table can hold, such as "C2:59" or a class prefix, after the tables failed.
     * Returns 0, PMK_E_EVENT if the name is not this unit's, or another reason. */
    int (*read_notation)(const pmk_kind *kind, pmk_text name, pmk_request *request);
#if PMK_HOSTED
    /* Replaces pmk_resolve() for a unit whose names are not in tables: the Linux kernel's. */
    int (*resolve)(const pmk_spec *spec, pmk_request *request);
    /* With resolve(): a slot's id, and the `unit` and `scale` members of its record, if any. */
    void (*write_id)(const pmk_slot *slot, pmk_writer *writer);
    void (*write_unit)(const pmk_slot *slot, pmk_writer *writer);
    /* With resolve(): what results call an event that was typed, and a remark on it or null. */
    pmk_text (*label)(const pmk_slot *slot);
    const char *(*note)(const pmk_slot *slot);
    /* The reverse of read_notation(); writes nothing if the event has no such form. */
    void (*write_notation)(const pmk_request *request, pmk_writer *writer);
    const pmk_metric_name *metrics;
    const char *linux_pmu; /* how the names of the kernel's units of this kind begin */
    /* A mapped unit's registers start at block_offset in a block aligned to block_size; 0 for a
     * block that is the registers' span. Users may give the address of either. */
    uint16_t block_size, block_offset;
#endif
};

/* Steps through a kind's own events and then its family's. Start with *position = 0. */
const pmk_event_name *pmk_next_event(const pmk_kind *kind, size_t *position);

/* Looks a name up in the tables alone; returns 0 or PMK_E_EVENT. */
int pmk_find_event(const pmk_kind *kind, pmk_text name, pmk_request *request);

/* The first row for the request's code and counters, or null. */
const pmk_event_name *pmk_event_of(const pmk_kind *kind, const pmk_request *request);

/* Portable names, in the order of PMK_CYCLES...; the index takes perf's spellings, or gives -1. */
const char *pmk_portable_name(unsigned index);
int pmk_portable_index(pmk_text name);

/* How well a spec fits a unit, from worst to best; of several units, the best fit wins. */
enum pmk_fit {
    PMK_FIT_NONE,
    PMK_FIT_ABSENT, /* a portable name that the unit has no equivalent of */
    PMK_FIT_NUMBER,
    PMK_FIT_NAME
};

/* Reads a spec as an event of one unit into a zeroed request. *error is 0, or what is wrong with
 * it on this unit. */
enum pmk_fit pmk_resolve(const pmk_unit *unit, const pmk_spec *spec, pmk_request *request,
                         int *error);

/* What results call the slot's event: its name=, or its text. Null for a constant. */
static inline pmk_text pmk_slot_label(const pmk_slot *slot)
{
    pmk_text typed = {slot->label, slot->label_length};
#if PMK_HOSTED
    if (typed.at != NULL && slot->unit->kind != NULL && slot->unit->kind->label != NULL)
        return slot->unit->kind->label(slot);
#endif
    return typed;
}

#if PMK_HOSTED
static inline const char *pmk_slot_note(const pmk_slot *slot)
{
    const pmk_kind *kind = slot->unit->kind;
    return kind != NULL && kind->note != NULL ? kind->note(slot) : NULL;
}
#endif

/* Gives the slot its label, unit and request. Returns 0 (the slot may be dead) or a refusal,
 * which is AMBIGUOUS if several units fit equally. */
int pmk_resolve_slot(pmk_slot *slot, const pmk_spec *spec);

/* The name in a slot's id, or null if it has only a code. */
const char *pmk_known_name(const pmk_slot *slot);

/* The canonical name with the qualifiers in effect: what records call `id`. */
void pmk_write_event_id(pmk_writer *writer, const pmk_slot *slot);
void pmk_write_modes(pmk_writer *writer, unsigned modes);

#endif
