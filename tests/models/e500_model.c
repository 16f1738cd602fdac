#include "models/e500_model.h"

#include <limits.h>

static unsigned event_on(const e500_model *model, unsigned counter)
{
    return model->regs.pmlca[counter] >> 16 & 127;
}

static void check_settings(const e500_model *model)
{
    for (unsigned counter = 0; counter < 4; counter++) {
        unsigned code = event_on(model, counter);
        strict_require(code <= (model->pvr >> 16 == 0x8020 ? 89U : 90U), "reserved event", code);
        strict_require(counter < 2 || code < 76 || code > 81, "needs a threshold counter", code);
        strict_require(code < 82 || code > 85 || !(model->regs.pmlca[code - 82] & 0x04000000U),
                       "CE is set on a counter that feeds a chain", code);
    }
}

void e500_model_register(void *state, uint32_t pmr, uint32_t *value, bool write)
{
    e500_model *model = state;
    uint32_t global = model->regs.pmgc0;
    if (pmr == 400) {
        strict_plain(&model->regs.pmgc0, model->pvr >> 16 == 0x8020 ? 0xE0000000U : 0xE0001900U,
                     value, write);
        strict_require(!(global & *value & 0x100) || !((global ^ *value) & 0x1800),
                       "TBSEL changed under TBEE", *value);
    } else if (pmr >= 16 && pmr <= 19) {
        strict_plain(&model->regs.pmc[pmr - 16], UINT32_MAX, value, write);
    } else if (pmr >= 144 && pmr <= 147) {
        strict_plain(&model->regs.pmlca[pmr - 144], 0xFC7F0000U, value, write);
    } else {
        strict_require(pmr >= 272 && pmr <= 275, "no such PMR", pmr);
        strict_plain(&model->regs.pmlcb[pmr - 272], pmr <= 273 ? 0x73F : 0, value, write);
    }
    check_settings(model);
}

static void count(e500_model *model, unsigned code, uint64_t times, unsigned duration)
{
    uint32_t freezing = 0x80000000U | (model->user_mode ? 0x20000000U : 0x40000000U) |
                        (model->marked ? 0x10000000U : 0x08000000U);
    for (unsigned counter = 0; counter < 4 && times != 0 && !model->dead; counter++) {
        uint32_t local = model->regs.pmlcb[counter];
        if ((model->regs.pmgc0 & 0x80000000U) || (model->regs.pmlca[counter] & freezing) ||
            event_on(model, counter) != code || duration <= (local & 63) << (local >> 8))
            continue;
        if ((model->regs.pmgc0 & 0x20000000U) && (model->regs.pmlca[counter] & 0x04000000U) &&
            strict_goes_negative(model->regs.pmc[counter], times))
            model->regs.pmgc0 |= 0x80000000U;
        count(model, 82 + counter, strict_add(&model->regs.pmc[counter], times), UINT_MAX);
    }
}

void e500_model_event(e500_model *model, unsigned code, uint64_t times)
{
    count(model, code, times, UINT_MAX);
}

void e500_model_lasting(e500_model *model, unsigned code, unsigned duration)
{
    count(model, code, 1, duration);
}

void e500_model_run(e500_model *model, uint64_t cycles, uint64_t instructions)
{
    e500_model_event(model, 1, cycles);
    e500_model_event(model, 2, instructions);
}

void e500_model_time_base(e500_model *model, uint64_t ticks)
{
    static const unsigned bits[] = {0, 8, 12, 16};
    e500_model_event(model, 90,
                     strict_time_base(&model->time_base, bits[model->regs.pmgc0 >> 11 & 3], ticks));
}

bool e500_model_take_interrupt(e500_model *model)
{
    for (unsigned counter = 0; counter < 4 && (model->regs.pmgc0 & 0x40000000U); counter++) {
        if ((model->regs.pmlca[counter] & 0x04000000U) && model->regs.pmc[counter] >> 31) {
            model->regs.pmgc0 &= ~0x40000000U;
            return true;
        }
    }
    return false;
}

void e500_model_start(e500_model *model, uint32_t pvr)
{
    *model = (e500_model){.pvr = pvr};
}

static void special_register(void *model, uint32_t spr, uint32_t *value, bool write)
{
    strict_require(spr == 287 && !write, "mfspr does not reach the monitor", spr);
    *value = ((const e500_model *)model)->pvr;
}

static int access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    if (PMK_REG_SPACE(reg) == PMK_SPACE_SPR)
        return strict_access(unit, reg, value, write, PMK_SPACE_SPR, special_register);
    return strict_access(unit, reg, value, write, PMK_SPACE_PMR, e500_model_register);
}

static void exercise(pmk_unit *unit)
{
    e500_model_run(unit->link, 2, 1);
}

const pmk_route e500_model_route = {.access = access, .exercise = exercise};
