/* Arm's PMU: v1 to v3 as system registers, both memory-mapped layouts, and Armv8.1-M's. */
#ifndef TESTS_MODELS_ARM_MODEL_H
#define TESTS_MODELS_ARM_MODEL_H

#include "models/strict.h"

enum arm_model_view {
    ARM_MODEL_AARCH32,
    ARM_MODEL_AARCH64,
    ARM_MODEL_MAPPED,
    ARM_MODEL_M_PROFILE
};

typedef struct arm_model_core {
    uint32_t id; /* MIDR or CPUID */
    unsigned version, counters;
    uint64_t events; /* bit n: common event n counts */
    uint32_t mapped_part;
} arm_model_core;

extern const arm_model_core arm_model_r4, arm_model_r5, arm_model_r7, arm_model_r52, arm_model_a15,
    arm_model_a53, arm_model_m55;

typedef struct arm_model {
    strict_bus bus;
    arm_model_core core;
    enum arm_model_view view;
    struct {
        uint64_t values[32];
        uint32_t types[32];
        uint32_t control, enabled, interrupts, overflows, locked, demcr;
    } regs;
    uint32_t selector;
    unsigned level; /* the exception level that is running */

    bool has_lock, lock_jammed;
    bool prohibited;   /* no debug authentication: only cycles count */
    bool cycles_stuck; /* the cycle counter never moves */
    bool aarch64_only; /* PMCR.D stays 0 and PMCR.LC stays 1 */
    bool reads_zeros;

    unsigned key_writes;
    unsigned disturbances; /* times that the running cycle counter was stopped, zeroed or divided */
    unsigned prescale;
} arm_model;

/* The second cannot make the core run, as a probe on a bus cannot. */
extern const pmk_route arm_model_route, arm_model_bus_route;

void arm_model_start(arm_model *model, const arm_model_core *core, enum arm_model_view view);
void arm_model_event(arm_model *model, uint32_t code, uint64_t times);
void arm_model_cycles(arm_model *model, uint64_t cycles);
bool arm_model_interrupting(const arm_model *model);

#endif
