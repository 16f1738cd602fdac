/* The PowerPC 750's monitor. */
#ifndef TESTS_MODELS_PPC750_MODEL_H
#define TESTS_MODELS_PPC750_MODEL_H

#include "models/strict.h"

typedef struct ppc750_model {
    strict_bus bus;
    struct {
        uint32_t mmcr0, mmcr1, pmc[5]; /* pmc[1] to pmc[4] */
    } regs;
    uint32_t pvr;
    uint64_t time_base;
    bool user_mode, marked; /* MSR[PR] and MSR[PM] */
    bool dead;              /* keeps what is written and never counts, like QEMU's */
    bool interrupt;         /* signalled; whoever takes it clears this */
} ppc750_model;

#define PPC750_MODEL_ORIGINAL 0x00080202U
#define PPC750_MODEL_GX 0x70020102U

/* Its exercise runs one instruction in two cycles. */
extern const pmk_route ppc750_model_route;

void ppc750_model_start(ppc750_model *model, uint32_t pvr);
void ppc750_model_register(void *model, uint32_t spr, uint32_t *value, bool write);

/* An event of one counter's own set, or with counter 0 one of the codes common to all. */
void ppc750_model_event(ppc750_model *model, unsigned counter, unsigned code, uint64_t times);
void ppc750_model_run(ppc750_model *model, uint64_t cycles, uint64_t instructions);
void ppc750_model_load_miss(ppc750_model *model, unsigned latency);
void ppc750_model_time_base(ppc750_model *model, uint64_t ticks);

#endif
