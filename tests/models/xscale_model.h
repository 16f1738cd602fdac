/* The 80200 core's monitor. */
#ifndef TESTS_MODELS_XSCALE_MODEL_H
#define TESTS_MODELS_XSCALE_MODEL_H

#include "models/strict.h"

typedef struct xscale_model {
    strict_bus bus;
    struct {
        uint32_t pmnc, pmn[2], ccnt;
    } regs;
    uint32_t main_id;
    uint64_t undivided; /* cycles that have yet to make a step of 64 */
    bool dead_events;   /* only CCNT counts, like QEMU's */
} xscale_model;

/* Its exercise runs one instruction in two cycles. */
extern const pmk_route xscale_model_route;

/* What reset leaves undefined is not zero. */
void xscale_model_start(xscale_model *model);
void xscale_model_register(void *model, uint32_t crn, uint32_t *value, bool write);
void xscale_model_event(xscale_model *model, unsigned code, uint64_t times);
void xscale_model_run(xscale_model *model, uint64_t cycles, uint64_t instructions);
bool xscale_model_interrupting(const xscale_model *model);

#endif
