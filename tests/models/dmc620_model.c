#include "models/dmc620_model.h"

void dmc620_model_event(dmc620_model *model, enum dmc620_domain domain, unsigned code,
                        uint64_t times)
{
    for (unsigned counter = 0; counter < 10; counter++) {
        uint32_t control = model->regs.counters[counter].control;
        if (counter / 8 == domain && (control & 1) && (control >> 2 & 31) == code &&
            strict_add(&model->regs.counters[counter].value, times) != 0)
            model->regs.overflow[domain] |= 1U << counter % 8;
    }
}

static void counter_register(dmc620_model *model, unsigned counter, uint32_t offset,
                             uint32_t *value, bool write)
{
    uint32_t *control = &model->regs.counters[counter].control;
    if (offset == 0x10) {
        strict_plain(control, 0x1FF, value, write);
        strict_require(!(*control & 1) || (*control >> 2 & 31) <= (counter < 8 ? 0x19U : 2U),
                       "the counter's clock domain has no such event", *control);
        return;
    }
    strict_require(offset < 0x10 || offset == 0x20, "reserved or snapshot register", offset);
    strict_require(!write || !(*control & 1), "written while the counter runs", offset);
    strict_plain(offset == 0x20 ? &model->regs.counters[counter].value
                 : offset < 8   ? &model->regs.counters[counter].mask[offset / 4]
                                : &model->regs.counters[counter].match[offset / 4 - 2],
                 UINT32_MAX, value, write);
}

void dmc620_model_register(void *state, uint32_t offset, uint32_t *value, bool write)
{
    dmc620_model *model = state;
    strict_require(offset % 4 == 0 && offset >= 8 && offset < 0x1A0, "outside the PMU", offset);
    dmc620_model_event(model, DMC620_MODEL_CLKDIV2, 0, model->ticks_per_access);
    dmc620_model_event(model, DMC620_MODEL_CLK, 0, 2 * (uint64_t)model->ticks_per_access);
    if (offset < 0x10)
        strict_plain(&model->regs.overflow[offset / 4 - 2], offset == 8 ? 0xFF : 3, value, write);
    else
        counter_register(model, (offset - 0x10) / 0x28, (offset - 0x10) % 0x28, value, write);
}

bool dmc620_model_interrupting(const dmc620_model *model)
{
    return (model->regs.overflow[0] | model->regs.overflow[1]) != 0;
}

void dmc620_model_start(dmc620_model *model)
{
    *model = (dmc620_model){.ticks_per_access = 1};
}

static int access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    return strict_access(unit, reg, value, write, PMK_SPACE_LE32, dmc620_model_register);
}

const pmk_route dmc620_model_route = {.access = access};
