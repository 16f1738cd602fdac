/* How to count some events by hand: what the real driver does, with each write listed once. */
#ifndef PMK_OFFLINE_RECIPE_H
#define PMK_OFFLINE_RECIPE_H

#include "offline/chip.h"
#include "registers/explain.h"
#include "targets/event_set.h"

enum step_action {
    STEP_WRITE,
    STEP_SET_BITS,
    STEP_CLEAR_BITS,
    STEP_UNLOCK /* a write, if the lock is shut */
};

typedef struct step {
    const register_map *map;
    const register_row *row;
    enum step_action action;
    unsigned selected; /* the counter behind a windowed register */
    uint64_t value;
} step;

typedef struct reading {
    char *event; /* as typed */
    const register_map *map;
    step low, high; /* only their registers; high.row is null if one register holds it all */
    unsigned low_bits, bits;
    unsigned shift; /* a step of the counter is 2^shift events */
} reading;

typedef struct recipe {
    offline_chip chip;
    step *steps; /* unit by unit */
    size_t step_count;
    reading *readings;
    size_t reading_count;
} recipe;

/* Empty `events` means the chip's defaults. It must not move; free it after a failure too. */
int recipe_make(recipe *made, const target_options *options, uint64_t bits, const char *events,
                pmk_problem *problem);
void recipe_free(recipe *gone);

bool recipe_uses(const recipe *of, const register_map *map);
void write_step_purpose(buffer *to, const step *of);

void write_recipe_text(const recipe *shown, buffer *to);
void write_recipe_json(const recipe *shown, buffer *to);

/* C89 in two parts: the opening comment, and the code for one register width. */
void write_snippet_heading(const recipe *shown, buffer *to);
void write_snippet(const recipe *shown, buffer *to);

#endif
