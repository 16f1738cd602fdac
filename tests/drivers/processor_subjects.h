/* Arm, Cortex-M and RISC-V units behind one face, for the rules that all of them must keep. */
#ifndef TESTS_UNIT_PROCESSOR_SUBJECTS_H
#define TESTS_UNIT_PROCESSOR_SUBJECTS_H

#include "driver_check.h"
#include "models/arm_model.h"
#include "models/dwt_model.h"
#include "models/riscv_model.h"

static union {
    strict_bus bus;
    arm_model arm;
    dwt_model dwt;
    riscv_model riscv;
} model;

typedef struct subject subject;

typedef struct family {
    void (*start)(const subject *which); /* idle, with what an earlier user left behind */
    void (*run)(uint64_t cycles);        /* and as many of the subject's event */
    void (*start_own_clock)(void);       /* firmware sets the cycle counter running */
    void *registers;
    size_t register_bytes;
    unsigned *disturbances;
    bool *reads_zeros;
} family;

struct subject {
    const char *name;
    const family *family;
    const pmk_chip_names *chip; /* null for the kind that is added by address */
    const char *events;         /* cycles, and then the subject's event if it has one */
    const arm_model_core *core;
    unsigned variant; /* the Arm view; the RISC-V XLEN */
};

static void start_arm(const subject *which)
{
    arm_model *arm = &model.arm;
    arm_model_start(arm, which->core, which->variant);
    for (unsigned counter = 0; counter < which->core->counters; counter++) {
        arm->regs.types[counter] = 0x40 + counter;
        arm->regs.values[counter] = 0x8000 + counter;
    }
    arm->regs.types[31] = which->core->version >= 2 ? 0xC0000000 : 0;
    arm->regs.demcr = 1;
    if (which->variant != ARM_MODEL_M_PROFILE) {
        arm->regs.values[31] = which->core->version >= 3 ? 0x512345678 : 0x12345678;
        arm->regs.control = 0x18;
        arm->regs.enabled = arm->regs.interrupts = 0x80000005;
    }
    arm->regs.locked = arm->has_lock = which->variant == ARM_MODEL_MAPPED;
    pmk_unit *unit =
        bench_add(&bench, "core", which->chip ? which->chip->units[0].kind : pmk_arm_pmu(),
                  which->chip ? &arm_model_route : &arm_model_bus_route, arm);
    unit->wide = which->variant == ARM_MODEL_AARCH64;
}

static void run_arm(uint64_t cycles)
{
    arm_model_cycles(&model.arm, cycles);
    arm_model_event(&model.arm, 0x03, cycles);
}

static void start_arm_clock(void)
{
    model.arm.regs.control = model.arm.view != ARM_MODEL_M_PROFILE;
    model.arm.regs.enabled = 0x80000000;
    model.arm.regs.interrupts = 0;
    model.arm.regs.types[31] = model.arm.core.version >= 2 ? 0x08000000 : 0;
    model.arm.regs.demcr |= 1 << 24;
}

static void start_dwt(const subject *which)
{
    dwt_model_start(&model.dwt, 0x411FC272);
    model.dwt.regs.locked = model.dwt.has_lock = true;
    model.dwt.regs.demcr = 1;
    model.dwt.regs.control = 0x3FE;
    model.dwt.regs.counters[0] = 0x12345678;
    add_unit_of(which->chip, 0, &dwt_model_route, &model.dwt);
}

static void run_dwt(uint64_t cycles)
{
    dwt_model_count(&model.dwt, 0, cycles);
}

static void start_dwt_clock(void)
{
    model.dwt.regs.demcr |= 1 << 24;
    model.dwt.regs.control |= 1;
}

static void start_riscv(const subject *which)
{
    riscv_model *hart = &model.riscv;
    riscv_model_start(hart, which->variant, which->chip == &pmk_names_riscv_sscofpmf);
    hart->width = hart->sscofpmf ? 40 : 64;
    hart->regs.inhibit = UINT32_MAX;
    hart->regs.mie = hart->regs.mip = 0x80;
    for (unsigned counter = 0; counter < 7; counter++) {
        hart->regs.values[counter] = 0x512345678 + counter;
        hart->regs.events[counter] = 0x100 + counter;
    }
    bench.context->config.riscv_counters = hart->counters;
    add_unit_of(which->chip, 0, &riscv_model_route, hart)->wide = which->variant == 64;
}

static void run_riscv(uint64_t cycles)
{
    riscv_model_run(&model.riscv, cycles, 0);
    riscv_model_event(&model.riscv, 0x42, cycles);
}

static void start_riscv_clock(void)
{
    model.riscv.regs.inhibit &= ~UINT64_C(1);
}

#define FAMILY(id)                                                                                 \
    static const family id##_family = {start_##id,           run_##id,                             \
                                       start_##id##_clock,   &model.id.regs,                       \
                                       sizeof model.id.regs, &model.id.disturbances,               \
                                       &model.id.reads_zeros}
FAMILY(arm);
FAMILY(dwt);
FAMILY(riscv);

/* clang-format off */
static const subject subjects[] = {
    {"r4", &arm_family, &pmk_names_cortex_r4, "cycles,l1d-misses", &arm_model_r4, ARM_MODEL_AARCH32},
    {"r5", &arm_family, &pmk_names_cortex_r5, "cycles,l1d-misses", &arm_model_r5, ARM_MODEL_AARCH32},
    {"r7", &arm_family, &pmk_names_cortex_r7, "cycles,l1d-misses", &arm_model_r7, ARM_MODEL_AARCH32},
    {"r52", &arm_family, &pmk_names_cortex_r52, "cycles,l1d-misses,chain=1", &arm_model_r52, ARM_MODEL_AARCH32},
    {"a15", &arm_family, &pmk_names_cortex_a15, "cycles,l1d-misses", &arm_model_a15, ARM_MODEL_AARCH32},
    {"a53", &arm_family, &pmk_names_cortex_a53, "cycles,l1d-misses", &arm_model_a53, ARM_MODEL_AARCH64},
    {"unlisted_v2", &arm_family, &pmk_names_arm, "cycles,l1d-misses", &arm_model_a15, ARM_MODEL_AARCH32},
    {"mapped_v7", &arm_family, NULL, "cycles,l1d-misses", &arm_model_r7, ARM_MODEL_MAPPED},
    {"mapped_v3", &arm_family, NULL, "cycles,l1d-misses", &arm_model_r52, ARM_MODEL_MAPPED},
    {"m55", &arm_family, &pmk_names_cortex_m55, "cycles,l1d-misses", &arm_model_m55, ARM_MODEL_M_PROFILE},
    {"dwt", &dwt_family, &pmk_names_cortex_m7, "cycles", NULL, 0},
    {"rv32", &riscv_family, &pmk_names_riscv, "cycles,r42", NULL, 32},
    {"rv64", &riscv_family, &pmk_names_riscv, "cycles,r42", NULL, 64},
    {"rv32_sscofpmf", &riscv_family, &pmk_names_riscv_sscofpmf, "cycles,r42", NULL, 32},
    {"rv64_sscofpmf", &riscv_family, &pmk_names_riscv_sscofpmf, "cycles,r42", NULL, 64},
};
/* clang-format on */

#endif
