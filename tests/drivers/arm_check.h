/* For tests of the Arm driver: puts a core of the model behind a unit. */
#ifndef TESTS_UNIT_ARM_CHECK_H
#define TESTS_UNIT_ARM_CHECK_H

#include "driver_check.h"
#include "models/arm_model.h"

#define LAP (UINT64_C(1) << 32)
#define CYCLE_BIT 0x80000000U

static arm_model model;

/* Without a clock, so that only flags and interrupts tell of wraps. */
static inline pmk_unit *attach(const pmk_kind *kind, const arm_model_core *core,
                               enum arm_model_view view)
{
    bench_start(&bench, NULL);
    arm_model_start(&model, core, view);
    pmk_unit *unit =
        bench_add(&bench, "core", kind,
                  view == ARM_MODEL_MAPPED ? &arm_model_bus_route : &arm_model_route, &model);
    unit->wide = view == ARM_MODEL_AARCH64;
    return unit;
}

#define ATTACH(core, view)                                                                         \
    attach(pmk_names_cortex_##core.units[0].kind, &arm_model_##core, ARM_MODEL_##view)
#define ATTACH_UNLISTED(core, view)                                                                \
    attach(pmk_names_arm.units[0].kind, &arm_model_##core, ARM_MODEL_##view)
#define ATTACH_MAPPED(core) attach(pmk_arm_pmu(), &arm_model_##core, ARM_MODEL_MAPPED)

#endif
