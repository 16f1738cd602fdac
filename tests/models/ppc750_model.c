#include "models/ppc750_model.h"

static unsigned selector(const ppc750_model *model, unsigned counter)
{
    const unsigned codes[] = {0, model->regs.mmcr0 >> 6 & 127, model->regs.mmcr0 & 63,
                              model->regs.mmcr1 >> 27, model->regs.mmcr1 >> 22 & 31};
    return codes[counter];
}

static void signal_overflow(ppc750_model *model, unsigned counter, uint64_t events)
{
    uint32_t needed = 0x04000000U | (counter == 1 ? 0x8000U : 0x4000U);
    if ((model->regs.mmcr0 & needed) == needed &&
        strict_goes_negative(model->regs.pmc[counter], events)) {
        model->interrupt = true;
        model->regs.mmcr0 &= ~0x04000000U;
    }
}

static void check_settings(ppc750_model *model)
{
    static const unsigned last[] = {0, 12, 16, 17, 14};
    static const unsigned gap[] = {0, 99, 99, 14, 7};
    strict_require(!(model->regs.mmcr0 & 0x04000000U) || model->pvr >> 16 != 8,
                   "the interrupt is enabled on a part with the erratum", model->pvr);
    for (unsigned counter = 1; counter <= 4; counter++) {
        unsigned code = selector(model, counter);
        strict_require(code <= last[counter] && code != gap[counter], "reserved event", code);
        signal_overflow(model, counter, 0);
    }
}

void ppc750_model_register(void *state, uint32_t spr, uint32_t *value, bool write)
{
    ppc750_model *model = state;
    if (spr == 287 && !write)
        *value = model->pvr;
    else if (spr == 952)
        strict_plain(&model->regs.mmcr0, UINT32_MAX, value, write);
    else if (spr == 956)
        strict_plain(&model->regs.mmcr1, 0xFFC00000U, value, write);
    else if (spr == 953 || spr == 954)
        strict_plain(&model->regs.pmc[spr - 952], UINT32_MAX, value, write);
    else if (spr == 957 || spr == 958)
        strict_plain(&model->regs.pmc[spr - 954], UINT32_MAX, value, write);
    else
        strict_require(false, "no such SPR, or it is read-only", spr);
    if (write)
        check_settings(model);
}

void ppc750_model_event(ppc750_model *model, unsigned counter, unsigned code, uint64_t times)
{
    uint32_t freezing = 0x80000000U | (model->user_mode ? 0x20000000U : 0x40000000U) |
                        (model->marked ? 0x10000000U : 0x08000000U);
    if (model->dead || (model->regs.mmcr0 & freezing))
        return;
    for (unsigned each = 1; each <= 4; each++) {
        if ((counter == 0 || counter == each) && selector(model, each) == code) {
            signal_overflow(model, each, times);
            strict_add(&model->regs.pmc[each], times);
        }
    }
}

void ppc750_model_run(ppc750_model *model, uint64_t cycles, uint64_t instructions)
{
    ppc750_model_event(model, 0, 1, cycles);
    ppc750_model_event(model, 0, 2, instructions);
    ppc750_model_event(model, 0, 4, instructions);
}

void ppc750_model_load_miss(ppc750_model *model, unsigned latency)
{
    ppc750_model_event(model, 3, 5, 1);
    if (latency > (model->regs.mmcr0 >> 16 & 63))
        ppc750_model_event(model, 1, 10, 1);
}

void ppc750_model_time_base(ppc750_model *model, uint64_t ticks)
{
    static const unsigned bits[] = {0, 8, 12, 16};
    ppc750_model_event(
        model, 0, 3, strict_time_base(&model->time_base, bits[model->regs.mmcr0 >> 23 & 3], ticks));
}

void ppc750_model_start(ppc750_model *model, uint32_t pvr)
{
    *model = (ppc750_model){.pvr = pvr};
}

static int access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    return strict_access(unit, reg, value, write, PMK_SPACE_SPR, ppc750_model_register);
}

static void exercise(pmk_unit *unit)
{
    ppc750_model_run(unit->link, 2, 1);
}

const pmk_route ppc750_model_route = {.access = access, .exercise = exercise};
