/* The counters of a RISC-V hart. A CSR that it lacks is an illegal instruction. */
#ifndef TESTS_MODELS_RISCV_MODEL_H
#define TESTS_MODELS_RISCV_MODEL_H

#include "models/strict.h"

enum riscv_model_mode {
    RISCV_MODEL_M = 62, /* the bit of mhpmevent that leaves the mode out */
    RISCV_MODEL_S = 61,
    RISCV_MODEL_U = 60
};

typedef struct riscv_model {
    strict_bus bus;
    struct {
        uint64_t values[32], events[32];
        uint64_t inhibit, mie, mip;
    } regs;
    unsigned xlen, counters, width; /* the last two are the event counters' */
    uint64_t legal_events;          /* the bits of mhpmevent that keep what is written */
    uint32_t vendor;
    enum riscv_model_mode mode;
    bool sscofpmf, lacks_inhibit, stuck, reads_zeros;
    unsigned disturbances; /* times that the running mcycle was stopped or written */
} riscv_model;

extern const pmk_route riscv_model_route;

/* With four event counters of 64 bits. */
void riscv_model_start(riscv_model *model, unsigned xlen, bool sscofpmf);
void riscv_model_run(riscv_model *model, uint64_t cycles, uint64_t instructions);
void riscv_model_event(riscv_model *model, uint64_t code, uint64_t times);
bool riscv_model_interrupting(const riscv_model *model);

#endif
