#include "models/xscale_model.h"

static void write_control(xscale_model *model, uint32_t value)
{
    strict_require((value & 0xF0000880U) == 0, "reserved bits written", value);
    if (value & 2)
        model->regs.pmn[0] = model->regs.pmn[1] = 0;
    if (value & 4)
        model->regs.ccnt = 0;
    model->regs.pmnc = (value & 0x0FFFF079U) | (model->regs.pmnc & ~value & 0x700);
}

void xscale_model_register(void *state, uint32_t crn, uint32_t *value, bool write)
{
    xscale_model *model = state;
    strict_require(crn <= 3, "no such coprocessor register", crn);
    if (crn != 0)
        strict_plain(crn == 1 ? &model->regs.ccnt : &model->regs.pmn[crn - 2], UINT32_MAX, value,
                     write);
    else if (write)
        write_control(model, *value);
    else
        *value = model->regs.pmnc | 0xF0000886U; /* these bits are undefined on read */
}

void xscale_model_event(xscale_model *model, unsigned code, uint64_t times)
{
    for (unsigned counter = 0; counter < 2 && (model->regs.pmnc & 1); counter++) {
        if (!model->dead_events && (model->regs.pmnc >> (12 + 8 * counter) & 255) == code &&
            strict_add(&model->regs.pmn[counter], times) != 0)
            model->regs.pmnc |= 0x100U << counter;
    }
}

void xscale_model_run(xscale_model *model, uint64_t cycles, uint64_t instructions)
{
    if (!(model->regs.pmnc & 1))
        return;
    if (model->regs.pmnc & 8) {
        model->undivided += cycles;
        cycles = model->undivided / 64;
        model->undivided %= 64;
    }
    if (strict_add(&model->regs.ccnt, cycles) != 0)
        model->regs.pmnc |= 0x400;
    xscale_model_event(model, 0x07, instructions);
}

bool xscale_model_interrupting(const xscale_model *model)
{
    return (model->regs.pmnc >> 8 & model->regs.pmnc >> 4 & 7) != 0;
}

void xscale_model_start(xscale_model *model)
{
    *model = (xscale_model){.regs = {0x00507008, {0xDEAD0001, 0xDEAD0002}, 0xFFFFFFF0},
                            .main_id = 0x69052003};
}

static void monitor_register(void *model, uint32_t number, uint32_t *value, bool write)
{
    strict_require(number % 128 == 0, "CRm and opc2 must be 0", number);
    xscale_model_register(model, number / 128, value, write);
}

static void identity_register(void *model, uint32_t number, uint32_t *value, bool write)
{
    strict_require(number == 0 && !write, "only the main ID is in CP15", number);
    *value = ((const xscale_model *)model)->main_id;
}

static int access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    if (PMK_REG_SPACE(reg) == PMK_SPACE_ARM)
        return strict_access(unit, reg, value, write, PMK_SPACE_ARM, identity_register);
    return strict_access(unit, reg, value, write, PMK_SPACE_CP14, monitor_register);
}

static void exercise(pmk_unit *unit)
{
    xscale_model_run(unit->link, 2, 1);
}

const pmk_route xscale_model_route = {.access = access, .exercise = exercise};
