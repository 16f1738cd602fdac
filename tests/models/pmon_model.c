#include "models/pmon_model.h"

void pmon_model_count(pmon_model *model, unsigned counter, uint64_t times)
{
    if (!(model->regs.gtmr & 4) && model->regs.esr != 0 &&
        strict_add(&model->counters[counter], times) != 0 && (model->regs.gtmr & 1))
        model->regs.emisr |= 1U << counter;
}

void pmon_model_register(void *state, uint32_t offset, uint32_t *value, bool write)
{
    pmon_model *model = state;
    pmon_model_count(model, 0, model->ticks_per_access);
    if (offset == 0) {
        strict_plain(&model->regs.gtmr, 5, value, write);
    } else if (offset == 4) {
        strict_plain(&model->regs.esr, 7, value, write);
        for (unsigned counter = 0; write && counter < (model->keeps_counts ? 1U : 15U); counter++)
            model->counters[counter] = 0;
    } else if (offset == 8 && write) {
        strict_require(*value <= 0x7FFF, "reserved bits written", *value);
        model->regs.emisr &= ~*value;
    } else if (offset == 8) {
        *value = model->regs.emisr;
    } else {
        strict_require(offset % 4 == 0 && offset >= 0x10 && offset <= 0x48 && !write,
                       "reserved offset, or a write to a counter", offset);
        *value = model->counters[(offset - 0x10) / 4];
    }
}

bool pmon_model_interrupting(const pmon_model *model)
{
    return (model->regs.gtmr & 1) && model->regs.emisr != 0;
}

void pmon_model_start(pmon_model *model)
{
    *model = (pmon_model){.ticks_per_access = 1};
}

static int access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    return strict_access(unit, reg, value, write, PMK_SPACE_LE32, pmon_model_register);
}

const pmk_route pmon_model_route = {.access = access};
