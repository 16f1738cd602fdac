/* What the strict register models share. They are written from the hardware's documents with
 * constants of their own, and end the program at an access that those forbid. */
#ifndef TESTS_MODELS_STRICT_H
#define TESTS_MODELS_STRICT_H

#include "core/unit.h"

/* The first member of each model. All zero is a bus that always works. */
typedef struct strict_bus {
    unsigned long accesses, writes;
    unsigned long fail_at; /* this access, counting from 1, fails and has no effect */
    bool ignores_writes;
    bool reads_ones;                   /* as a bus does where nothing answers */
    void (*before_access)(void *user); /* time passes, or somebody else acts */
    void *user;
} strict_bus;

/* One register of a model, by its number or offset. */
typedef void (*strict_register)(void *model, uint32_t number, uint32_t *value, bool write);

/* Counts an access, and returns false if it is to fail. For a model with 64-bit registers. */
bool strict_begin(strict_bus *bus, bool write);

/* A route's access to the model at unit->link, whose registers are all in `space`. */
int strict_access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write, enum pmk_space space,
                  strict_register access);

/* Ends the program with the complaint unless the access is allowed. */
void strict_require(bool allowed, const char *complaint, uint32_t detail);

/* A register that keeps what is written, and whose other bits must be written as 0. */
void strict_plain(uint32_t *kept, uint32_t bits, uint32_t *value, bool write);

/* Adds to a 32-bit counter and returns how often it wrapped. */
uint64_t strict_add(uint32_t *counter, uint64_t events);

/* Whether a counter's top bit is set at any time while it gains that much. */
bool strict_goes_negative(uint32_t counter, uint64_t events);

/* How often a bit of the time base rises while that advances; then advances it. */
uint64_t strict_time_base(uint64_t *time_base, unsigned bit, uint64_t ticks);

#endif
