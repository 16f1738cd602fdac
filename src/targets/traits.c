#include "targets/traits.h"

#include <fnmatch.h>

#include "drivers/arm_pmu.h"
#include "drivers/dwt.h"
#include "drivers/espressif.h"
#include "drivers/riscv.h"
#include "drivers/systick.h"
#include "results/reason.h"

/* In both tables, the first row that fits applies, and the last fits all. */
static const unit_traits units[] = {
    {&pmk_arm_driver, ARM_M_PROFILE, .in_core = true, .no_counter = WHY(NO_M_PROFILE_COUNTER)},
    {&pmk_arm_driver, 0, .in_core = true, .on_debug_bus = true},
    {&pmk_dwt_driver, 0, .in_core = true},
    {&pmk_systick_driver, 0, .in_core = true},
    {&pmk_espressif_driver, 0, .in_core = true},
    {&pmk_riscv_driver, 0, .in_core = true, .no_counter = WHY(NO_HART_COUNTER)},
    {0},
};

static const core_traits cores[] = {
    {"cortex-r[45]", .stops_in_halt = true, .no_mapped_pmu = true, .no_secure_state = true},
    {"cortex-r*", .no_secure_state = true},
    {"cortex-a8", .stops_in_halt = true},
    {"cortex-m[34]", .stops_in_halt = true},
    {.name = "*"},
};

const unit_traits *unit_traits_of(const pmk_unit_type *type)
{
    const unit_traits *row = units;
    while (row->driver != NULL &&
           (row->driver != type->driver || (row->features & ~type->features) != 0))
        row++;
    return row;
}

const core_traits *core_traits_of(const char *name)
{
    const core_traits *row = cores;
    while (fnmatch(row->name, name, 0) != 0)
        row++;
    return row;
}
