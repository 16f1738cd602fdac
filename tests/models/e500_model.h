/* The monitor of an e500v1 or e500v2 core. */
#ifndef TESTS_MODELS_E500_MODEL_H
#define TESTS_MODELS_E500_MODEL_H

#include "models/strict.h"

typedef struct e500_model {
    strict_bus bus;
    struct {
        uint32_t pmgc0, pmlca[4], pmlcb[4], pmc[4];
    } regs;
    uint32_t pvr;
    uint64_t time_base;
    bool user_mode, marked; /* MSR[PR] and MSR[PMM] */
    bool dead;              /* keeps what is written and never counts */
} e500_model;

#define E500_MODEL_V1 0x80200020U
#define E500_MODEL_V2 0x80211051U

/* Its exercise runs one instruction in two cycles. */
extern const pmk_route e500_model_route;

void e500_model_start(e500_model *model, uint32_t pvr);
void e500_model_register(void *model, uint32_t pmr, uint32_t *value, bool write);
void e500_model_event(e500_model *model, unsigned code, uint64_t times);
void e500_model_run(e500_model *model, uint64_t cycles, uint64_t instructions);
void e500_model_time_base(e500_model *model, uint64_t ticks);

/* One occurrence of a threshold event. */
void e500_model_lasting(e500_model *model, unsigned code, unsigned duration);

/* Returns whether the interrupt is due, and if so clears PMIE as taking it does. */
bool e500_model_take_interrupt(e500_model *model);

#endif
