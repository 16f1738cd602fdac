/* The device monitor of a PowerQUICC III or QorIQ P1 chip, with the MPC8540's carry events. */
#ifndef TESTS_MODELS_QORIQ_MODEL_H
#define TESTS_MODELS_QORIQ_MODEL_H

#include "models/strict.h"

typedef struct qoriq_model {
    strict_bus bus;
    struct {
        uint32_t pmgc0, pmlca[12], pmlcb[12];
        uint32_t pmc[12]; /* pmc[0] is PMC0's low word */
        uint32_t pmc0_high;
    } regs;
    unsigned counters;         /* those beyond read as 0, and ignore writes */
    unsigned ticks_per_access; /* of the platform clock; 1 at first */
    bool high_word_first;      /* the other reading of the sources on PMC0 */
    uint32_t triggered, ended; /* a bit per counter */
} qoriq_model;

extern const pmk_route qoriq_model_route;

void qoriq_model_start(qoriq_model *model, unsigned counters);
void qoriq_model_register(void *model, uint32_t offset, uint32_t *value, bool write);
void qoriq_model_clock(qoriq_model *model, uint64_t ticks);

/* The manual's Ref:number, and Ccounter:number. */
void qoriq_model_reference(qoriq_model *model, unsigned number, uint64_t times);
void qoriq_model_specific(qoriq_model *model, unsigned counter, unsigned number, uint64_t times);

bool qoriq_model_interrupting(const qoriq_model *model);

#endif
