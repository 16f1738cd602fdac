#include "offline/recorder.h"

#include <stdlib.h>

#include "core/names.h"
#include "drivers/arm_registers.h"
#include "drivers/coresight.h"
#include "drivers/dwt.h"
#include "drivers/e500.h"
#include "drivers/ppc750.h"
#include "drivers/riscv.h"
#include "drivers/xscale.h"
#include "util/util.h"

enum {
    LOCK_PRESENT = 1,
    LOCK_SHUT = 2,
    DEVTYPE_CORE_PMU = 0x16,
    PART_WITH_FILTERS = 0x9A7, /* the Cortex-A7's PMU */
    PART_WITHOUT_FILTERS = 0x9B7
};

struct recorder_cell {
    const pmk_unit *unit;
    pmk_reg reg;
    unsigned bank;
    uint64_t value;
};

/* The inverse of ARM_IDENTITY(), for MIDR and CPUID. */
static uint32_t arm_id(uint32_t identity)
{
    return (identity >> 12) << 24 | 0xF0000 | (identity & 0xFFF) << 4;
}

/* A mapped PMU is taken to be that of the chip's core if that is a known one, and else a PMUv3. */
static uint64_t mapped_arm_at_reset(const pmk_unit *unit, unsigned offset)
{
    const pmk_unit_type *core = unit->context->units->type;
    bool known = core->driver == unit->type->driver && (core->features & ARM_UNLISTED) == 0;
    uint32_t features = known ? core->features : ARM_V3;
    uint32_t counters = (known ? core : unit->type)->counters & ~ARM_CYCLE_BIT;
    uint32_t part = features & ARM_FILTERS ? PART_WITH_FILTERS : PART_WITHOUT_FILTERS;
    switch (offset) {
    case ARM_MAPPED_PMDEVTYPE:
        return DEVTYPE_CORE_PMU;
    case ARM_MAPPED_PMCFGR:
        return ARM_PMCFGR_CYCLES | (features & ARM_V3 ? 0x3F00U : 0x1F00U) |
               (unsigned)PMK_SHIFT_OF(counters + 1);
    case ARM_MAPPED_PIDR0:
        return part & 0xFF;
    case ARM_MAPPED_PIDR1:
        return part >> 8;
    default:
        return 0;
    }
}

static uint64_t arm_at_reset(const pmk_unit *unit, pmk_reg reg)
{
    const pmk_unit_type *type = unit->type;
    uint64_t admitted = unit->kind->family_mask != 0 ? unit->kind->family_mask : UINT64_MAX;
    if (reg == ARM_MIDR || reg == CORTEX_M_CPUID(CORTEX_M_PMU_BASE))
        return arm_id(type->identity);
    if (reg == ARM_ID_DFR0) /* PMUv3 in AArch64, and PMUv2 in AArch32 */
        return unit->wide ? 1U << 8 : 2U << 24;
    if (reg == ARM_PMCR)
        return (unsigned)PMK_SHIFT_OF((type->counters & ~ARM_CYCLE_BIT) + 1) << 11;
    if (reg == arm_locate(unit, ARM_PMCEID0))
        return (uint32_t)admitted;
    if (reg == arm_locate(unit, ARM_PMCEID1))
        return admitted >> 32;
    return type->span != 0 ? mapped_arm_at_reset(unit, PMK_REG_NUMBER(reg)) : 0;
}

static uint64_t dwt_at_reset(const pmk_unit *unit, pmk_reg reg)
{
    return reg == CORTEX_M_CPUID(CORTEX_M_DWT_BASE) ? arm_id(unit->type->identity) : 0;
}

/* For the units whose registers cannot be mistaken for each other's. */
static uint64_t others_at_reset(const pmk_unit *unit, pmk_reg reg)
{
    if (reg == POWERPC_PVR || reg == XSCALE_MAIN_ID)
        return unit->type->identity;
    return reg == RISCV_CSR(RISCV_MCOUNTINHIBIT) ? UINT32_MAX : 0;
}

/* How a family's registers behave, as far as its driver depends on it. */
typedef struct behaviour {
    const pmk_driver *driver; /* null in the last row, which is for all others */
    uint64_t (*at_reset)(const pmk_unit *unit, pmk_reg reg);
    bool has_arm_writes; /* set and clear registers, and flags that a write clears */
} behaviour;

static const behaviour *behaviour_of(const pmk_unit *unit)
{
    static const behaviour rows[] = {{&pmk_arm_driver, arm_at_reset, true},
                                     {&pmk_dwt_driver, dwt_at_reset, false},
                                     {NULL, others_at_reset, false}};
    const behaviour *row = rows;
    while (row->driver != NULL && row->driver != unit->type->driver)
        row++;
    return row;
}

/* Locks are shut and counters inhibited, so that the driver shows how to undo that. */
static uint64_t at_reset(const pmk_unit *unit, pmk_reg reg)
{
    return reg == CORESIGHT_LSR ? LOCK_PRESENT | LOCK_SHUT
                                : behaviour_of(unit)->at_reset(unit, reg);
}

/* What a register holds. The pointer lasts until the next call. */
static uint64_t *cell_of(recorder *self, const pmk_unit *unit, pmk_reg reg, unsigned bank)
{
    struct recorder_cell *cell = self->cells;
    for (size_t left = self->cell_count; left > 0; left--, cell++) {
        if (cell->unit == unit && cell->reg == reg && cell->bank == bank)
            return &cell->value;
    }
    self->cells = reallocate(self->cells, self->cell_count + 1, sizeof *self->cells);
    cell = &self->cells[self->cell_count++];
    *cell = (struct recorder_cell){unit, reg, bank, at_reset(unit, reg)};
    return &cell->value;
}

static void store_arm(recorder *self, const pmk_unit *unit, pmk_reg reg, unsigned bank,
                      uint64_t value)
{
    static const pmk_reg pairs[][2] = {{ARM_PMCNTENSET, ARM_PMCNTENCLR},
                                       {ARM_PMINTENSET, ARM_PMINTENCLR}};
    for (size_t pair = 0; pair < 2; pair++) {
        pmk_reg setter = arm_locate(unit, pairs[pair][0]);
        if (reg == setter || reg == arm_locate(unit, pairs[pair][1])) {
            uint64_t *bits = cell_of(self, unit, setter, 0);
            *bits = reg == setter ? *bits | value : *bits & ~value;
            return;
        }
    }
    if (reg == ARM_PMCR)
        value |= at_reset(unit, reg);
    if (reg != arm_locate(unit, ARM_PMOVSR))
        *cell_of(self, unit, reg, bank) = value;
}

static void store(recorder *self, const pmk_unit *unit, pmk_reg reg, unsigned bank, uint64_t value)
{
    if (reg == CORESIGHT_LAR)
        *cell_of(self, unit, CORESIGHT_LSR, 0) =
            LOCK_PRESENT | (value == CORESIGHT_KEY ? 0 : LOCK_SHUT);
    else if (behaviour_of(unit)->has_arm_writes)
        store_arm(self, unit, reg, bank, value);
    else
        *cell_of(self, unit, reg, 0) = reg == XSCALE_PMNC ? value & ~XSCALE_PMNC_FLAG : value;
}

static int access_register(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    recorder *self = unit->link;
    unsigned selected = (unsigned)*cell_of(self, unit, ARM_PMSELR, 0);
    unsigned bank = reg == ARM_PMXEVTYPER || reg == ARM_PMXEVCNTR ? selected : 0;
    uint64_t before = *cell_of(self, unit, reg, bank);
    if (write)
        store(self, unit, reg, bank, *value);
    else
        *value = before;
    self->accesses = reallocate(self->accesses, self->count + 1, sizeof *self->accesses);
    self->accesses[self->count++] = (recorded_access){unit, reg, write, *value, before, bank};
    return 0;
}

const pmk_route recorder_route = {.access = access_register, .dry_run = true};

void recorder_free(recorder *gone)
{
    free(gone->accesses);
    free(gone->cells);
    *gone = (recorder){0};
}
