/* The registers of a unit by name, with their fields. */
#ifndef PMK_REGISTERS_MAP_H
#define PMK_REGISTERS_MAP_H

#include "core/names.h"
#include "util/util.h"

enum field_kind {
    FIELD_NUMBER,
    FIELD_EVENT,   /* selects the event of the register's counter */
    FIELD_COUNTERS /* bit n stands for counter n */
};

/* A list ends with a null name. */
typedef struct field {
    const char *name;
    uint64_t mask;
    const char *help;
    enum field_kind kind;
    uint32_t counters; /* for an event, where one register serves several counters: its bit */
} field;

/* What a register's writes come down to when each is listed once. */
enum register_role {
    ROLE_SETTING,  /* the last value, in the place of the first */
    ROLE_COUNTER,  /* the same, and this holds the count */
    ROLE_GATE,     /* the last, after all others, as it starts the counters */
    ROLE_STOPS,    /* their bits together */
    ROLE_STARTS,   /* the same, once the rest is set up */
    ROLE_SHARED,   /* the bits that changed, since the rest belong to others */
    ROLE_SEQUENCE, /* every one */
    ROLE_KEY,      /* one, on condition that the lock is shut */
    ROLE_SELECTOR, /* those that the registers behind it need */
    ROLE_CHECK     /* none: it serves the driver's known-answer checks */
};

typedef struct register_row {
    char name[32], alias[32];
    pmk_reg reg;
    enum register_role role;
    const char *help;
    const char *when_zero; /* what writing 0 is for, if that needs saying */
    const field *fields;   /* null for a plain number */
    uint64_t present;      /* the bits that this unit has */
    uint64_t strobes;      /* bits that act when written as 1 and are not kept */
    uint64_t holds;        /* of a gate: bits that stop the counters while they are set up */
    uint32_t counters;     /* the bit of the counter that it belongs to, or 0 */
    bool is_windowed;      /* it belongs to whichever counter the selector names */
    bool is_fixed;         /* its counter always counts `code` */
    bool is_unread;   /* it cannot be read, or not on this core, or another row has its value */
    uint64_t neutral; /* bits of a setting that leave the count what its event's name says */
    uint32_t code;
} register_row;

typedef struct register_map {
    const pmk_unit *unit;
    const char *remark;   /* how the registers are reached, and what else must be known */
    uint32_t parked;      /* an event code that means none, other than 0; or 0 */
    bool has_chain_event; /* Arm's CHAIN, which no catalogue lists */
    uint32_t undecided;   /* counters that cannot be read unless the driver has set them up */
    uint32_t selectable;  /* the counters that the selector may name */
    /* Optional: whether the cycle counter runs for somebody else, where the driver shares it and so
     * never calls it busy. Returns its bit or 0, and sets *shift if one step is 2^shift cycles. */
    uint32_t (*running_cycles)(pmk_unit *unit, unsigned *shift);
    register_row *rows;
    size_t count;
} register_map;

/* The unit must have been probed. */
void register_map_make(register_map *made, const pmk_unit *unit);
void register_map_free(register_map *gone);
void register_maps_free(register_map *gone, size_t count); /* and the array */

const register_row *register_named(const register_map *in, pmk_text name);
const register_row *register_at(const register_map *in, pmk_reg reg);

/* The counters that a windowed register can stand for; 1 for any other register. */
uint32_t register_instances(const register_map *in, const register_row *row);

/* Reads the register and changes nothing. `selected` is the counter behind a windowed one. The unit
 * may be a copy of the map's; a failure is left in unit->fault. */
uint64_t register_read(pmk_unit *unit, const register_row *row, unsigned selected);

/* "PMR 144", "0xE0001004" or "offset 0x030". The caller frees it. */
char *register_place(const register_map *in, const register_row *row);

/* For the families' files. A '#' in the name stands for the counter's number; -1 is no counter.
 * The pointer lasts until the next call. */
register_row *map_add(register_map *to, const char *name, int counter, pmk_reg reg,
                      enum register_role role, const char *help, const field *fields);
register_row *map_add_fixed(register_map *to, const char *name, int counter, pmk_reg reg,
                            uint32_t code, const char *help);

void map_arm(register_map *to);
void map_dwt(register_map *to);
void map_riscv(register_map *to);
void map_ppc750(register_map *to);
void map_e500(register_map *to);
void map_qoriq(register_map *to);
void map_espressif(register_map *to);
void map_xscale(register_map *to);
void map_iop310_pmon(register_map *to);
void map_dmc620(register_map *to);

#define EACH_COUNTER_IN(counter, mask)                                                             \
    for (int(counter) = 0; (counter) < PMK_MAX_COUNTERS; (counter)++)                              \
        if (((mask) >> (counter)&1) != 0)

#endif
