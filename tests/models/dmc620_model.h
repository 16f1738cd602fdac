/* The DMC-620's PMU. How its filter compares is not public, so the model counts regardless. */
#ifndef TESTS_MODELS_DMC620_MODEL_H
#define TESTS_MODELS_DMC620_MODEL_H

#include "models/strict.h"

typedef struct dmc620_model {
    strict_bus bus;
    struct {
        uint32_t overflow[2]; /* clkdiv2, clk */
        struct {
            uint32_t mask[2], match[2], control, value;
        } counters[10];
    } regs;
    unsigned ticks_per_access; /* of clkdiv2, and twice that of clk; 1 at first */
} dmc620_model;

enum dmc620_domain {
    DMC620_MODEL_CLKDIV2,
    DMC620_MODEL_CLK
};

extern const pmk_route dmc620_model_route;

void dmc620_model_start(dmc620_model *model);
void dmc620_model_register(void *model, uint32_t offset, uint32_t *value, bool write);
void dmc620_model_event(dmc620_model *model, enum dmc620_domain domain, unsigned code,
                        uint64_t times);
bool dmc620_model_interrupting(const dmc620_model *model);

#endif
