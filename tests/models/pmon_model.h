/* The 80312's bus monitor. Where the sources leave a question open, it takes the answer that is
 * harder on a driver: counters cannot be written, mode 0 stops the time stamp, and overflow is
 * flagged only while the interrupt is on. */
#ifndef TESTS_MODELS_PMON_MODEL_H
#define TESTS_MODELS_PMON_MODEL_H

#include "models/strict.h"

typedef struct pmon_model {
    strict_bus bus;
    struct {
        uint32_t gtmr, esr, emisr;
    } regs;
    uint32_t counters[15];     /* GTSR, then PECR1 to PECR14 */
    unsigned ticks_per_access; /* of the time stamp; 1 at first */
    bool keeps_counts;         /* a write to ESR clears GTSR alone */
} pmon_model;

extern const pmk_route pmon_model_route;

void pmon_model_start(pmon_model *model);
void pmon_model_register(void *model, uint32_t offset, uint32_t *value, bool write);

/* Advances a counter, if the unit runs; 0 is the time stamp. */
void pmon_model_count(pmon_model *model, unsigned counter, uint64_t times);
bool pmon_model_interrupting(const pmon_model *model);

#endif
