/* A Cortex-M's DWT, with the core's CPUID and DEMCR. */
#ifndef TESTS_MODELS_DWT_MODEL_H
#define TESTS_MODELS_DWT_MODEL_H

#include "models/strict.h"

typedef struct dwt_model {
    strict_bus bus;
    struct {
        uint32_t control, demcr, locked;
        uint32_t counters[6];
    } regs;
    uint32_t cpuid;
    uint32_t fixed_control; /* the read-only top byte: comparators, NOCYCCNT, NOPRFCNT */
    bool has_lock, lock_jammed;
    bool absent;            /* reads as zero and ignores writes, as on QEMU */
    bool readable_when_off; /* without TRCENA, reads are unknown: zero, or else what is there */
    bool reads_zeros;
    unsigned key_writes;
    unsigned disturbances; /* times that the running cycle counter was stopped or written */
} dwt_model;

extern const pmk_route dwt_model_route;

void dwt_model_start(dwt_model *model, uint32_t cpuid);
void dwt_model_count(dwt_model *model, unsigned counter, uint64_t times);

#endif
