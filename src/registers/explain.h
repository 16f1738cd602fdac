/* What a register's value means. */
#ifndef PMK_REGISTERS_EXPLAIN_H
#define PMK_REGISTERS_EXPLAIN_H

#include "registers/map.h"
#include "util/buffer.h"

/* An event, as far as the catalogue knows it. */
typedef struct event_meaning {
    uint32_t code;
    bool is_none;
    const pmk_event_name *row; /* or null */
    const char *portable;      /* or null */
    char notation[32];         /* the manual's, or empty */
} event_meaning;

typedef struct field_value {
    const field *of;
    uint64_t mask, value;
    event_meaning event; /* for FIELD_EVENT */
} field_value;

enum {
    MOST_FIELDS = 16
};

typedef struct explanation {
    const register_map *map;
    const register_row *row;
    unsigned selected; /* the counter behind a windowed register */
    uint64_t value;
    uint64_t reserved; /* bits that are set and belong to no field */
    field_value fields[MOST_FIELDS];
    size_t field_count;
    event_meaning fixed; /* if the row is_fixed */
} explanation;

/* What a code means on any of those counters. */
event_meaning meaning_of(const register_map *map, uint32_t code, uint32_t counters);

void explain(explanation *made, const register_map *map, const register_row *row, unsigned selected,
             uint64_t value);

/* "instructions, Ref:2": each name that it has. */
void write_event_names(buffer *to, const event_meaning *event);
void write_counter_list(buffer *to, const field_value *bits);

/* The fields that are not 0, each with what it means. */
void write_fields(buffer *to, const explanation *of);

/* A few words on what writing the value does. */
void write_purpose(buffer *to, const explanation *of);

/* "0x00020000", with 16 digits where it needs more than 8. */
void write_hex(buffer *to, uint64_t value);

#endif
