#include "registers/map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/arm_registers.h"
#include "drivers/dmc620.h"
#include "drivers/dwt.h"
#include "drivers/e500.h"
#include "drivers/espressif.h"
#include "drivers/iop310_pmon.h"
#include "drivers/ppc750.h"
#include "drivers/qoriq.h"
#include "drivers/riscv.h"
#include "drivers/xscale.h"

void register_map_make(register_map *made, const pmk_unit *unit)
{
    static const struct {
        const pmk_driver *driver;
        void (*fill)(register_map *to);
    } families[] = {
        {&pmk_arm_driver, map_arm},       {&pmk_dwt_driver, map_dwt},
        {&pmk_riscv_driver, map_riscv},   {&pmk_ppc750_driver, map_ppc750},
        {&pmk_e500_driver, map_e500},     {&pmk_qoriq_driver, map_qoriq},
        {&pmk_xscale_driver, map_xscale}, {&pmk_iop310_pmon_driver, map_iop310_pmon},
        {&pmk_dmc620_driver, map_dmc620}, {&pmk_espressif_driver, map_espressif},
    };
    *made = (register_map){.unit = unit, .remark = ""};
    for (size_t index = 0; index < sizeof families / sizeof *families; index++) {
        if (families[index].driver == unit->type->driver)
            families[index].fill(made);
    }
}

void register_map_free(register_map *gone)
{
    free(gone->rows);
}

void register_maps_free(register_map *gone, size_t count)
{
    for (size_t index = 0; index < count; index++)
        register_map_free(&gone[index]);
    free(gone);
}

register_row *map_add(register_map *to, const char *name, int counter, pmk_reg reg,
                      enum register_role role, const char *help, const field *fields)
{
    int stem = (int)strcspn(name, "#");
    to->rows = reallocate(to->rows, to->count + 1, sizeof *to->rows);
    register_row *row = &to->rows[to->count++];
    *row = (register_row){.reg = reg, .role = role, .help = help, .fields = fields};
    row->present = UINT32_MAX;
    row->counters = counter >= 0 ? PMK_BIT(counter) : 0;
    row->is_unread = role == ROLE_KEY || role == ROLE_STOPS || role == ROLE_SELECTOR;
    row->when_zero = role == ROLE_COUNTER ? "zero the counter" : NULL;
    if (name[stem] == '#')
        snprintf(row->name, sizeof row->name, "%.*s%d%s", stem, name, counter, name + stem + 1);
    else
        snprintf(row->name, sizeof row->name, "%s", name);
    return row;
}

register_row *map_add_fixed(register_map *to, const char *name, int counter, pmk_reg reg,
                            uint32_t code, const char *help)
{
    register_row *row = map_add(to, name, counter, reg, ROLE_COUNTER, help, NULL);
    row->is_fixed = true;
    row->code = code;
    return row;
}

const register_row *register_named(const register_map *in, pmk_text name)
{
    for (size_t index = 0; name.length > 0 && index < in->count; index++) {
        if (pmk_same_name(name, in->rows[index].name) || pmk_same_name(name, in->rows[index].alias))
            return &in->rows[index];
    }
    return NULL;
}

const register_row *register_at(const register_map *in, pmk_reg reg)
{
    for (size_t index = 0; index < in->count; index++) {
        if (in->rows[index].reg == reg)
            return &in->rows[index];
    }
    return NULL;
}

uint32_t register_instances(const register_map *in, const register_row *row)
{
    if (!row->is_windowed)
        return 1;
    return in->selectable & ~(row->role == ROLE_COUNTER ? ARM_CYCLE_BIT : 0);
}

uint64_t register_read(pmk_unit *unit, const register_row *row, unsigned selected)
{
    pmk_word value =
        row->is_windowed ? pmk_arm_counter_get(unit, selected, row->reg) : pmk_get(unit, row->reg);
    return row->present > UINT32_MAX ? value : (uint32_t)value;
}

char *register_place(const register_map *in, const register_row *row)
{
    unsigned number = PMK_REG_NUMBER(row->reg);
    unsigned crn = number >> 7;
    unsigned crm = number >> 3 & 15;
    switch (PMK_REG_SPACE(row->reg)) {
    case PMK_SPACE_ARM:
        if (in->unit->wide)
            return format_string("S3_%d_C%u_C%u_%u",
                                 row->reg == ARM_PMINTENSET || row->reg == ARM_PMINTENCLR ? 0 : 3,
                                 crn, crm, number & 7);
        return format_string("p15, 0, c%u, c%u, %u", crn, crm, number & 7);
    case PMK_SPACE_CP14:
        return format_string("p14, 0, c%u, c%u, %u", crn, crm, number & 7);
    case PMK_SPACE_SPR:
        return format_string("SPR %u", number);
    case PMK_SPACE_PMR:
        return format_string("PMR %u", number);
    case PMK_SPACE_CSR:
        return format_string("CSR 0x%03X", number);
    default:
        return in->unit->base != 0 ? format_string("0x%08" PRIX64, in->unit->base + number)
                                   : format_string("offset 0x%03X", number);
    }
}
