#include "models/qoriq_model.h"

static bool runs(const qoriq_model *model, unsigned counter)
{
    bool waits = (model->regs.pmlcb[counter] >> 18 & 3) != 0 && !(model->triggered >> counter & 1);
    return !((model->regs.pmgc0 | model->regs.pmlca[counter]) >> 31) && !waits &&
           !(model->ended >> counter & 1);
}

static void trigger(qoriq_model *model, unsigned source, bool overflowed)
{
    for (unsigned counter = 0; counter < model->counters; counter++) {
        uint32_t local = model->regs.pmlcb[counter];
        unsigned on = local >> 18 & 3;
        unsigned off = local >> 16 & 3;
        if ((local >> 26 & 15) == source && (on == 1 || (on == 2 && overflowed)))
            model->triggered |= 1U << counter;
        if ((local >> 20 & 15) == source && (off == 1 || (off == 2 && overflowed)))
            model->ended |= 1U << counter;
    }
}

static void count(qoriq_model *model, unsigned counter, unsigned field, uint64_t times)
{
    if (times == 0 || !runs(model, counter) || (model->regs.pmlca[counter] >> 16 & 127) != field)
        return;
    trigger(model, counter, strict_goes_negative(model->regs.pmc[counter], times));
    uint64_t carries = strict_add(&model->regs.pmc[counter], times);
    if (counter <= 8)
        qoriq_model_reference(model, counter + 1, carries);
}

void qoriq_model_reference(qoriq_model *model, unsigned number, uint64_t times)
{
    for (unsigned counter = 1; counter < model->counters; counter++)
        count(model, counter, number, times);
}

void qoriq_model_specific(qoriq_model *model, unsigned counter, unsigned number, uint64_t times)
{
    count(model, counter, number + 64, times);
}

void qoriq_model_clock(qoriq_model *model, uint64_t ticks)
{
    if (ticks == 0 || !runs(model, 0))
        return;
    model->regs.pmc0_high += (uint32_t)strict_add(&model->regs.pmc[0], ticks);
    trigger(model, 0, model->regs.pmc0_high >> 31);
}

static void check_sources(const qoriq_model *model)
{
    for (unsigned counter = 0; counter < model->counters; counter++) {
        uint32_t local = model->regs.pmlcb[counter];
        unsigned event = model->regs.pmlca[counter] >> 16 & 127;
        uint32_t sources = (local >> 18 & 3 ? 1U << (local >> 26 & 15) : 0) |
                           (local >> 16 & 3 ? 1U << (local >> 20 & 15) : 0) |
                           (event >= 1 && event <= 9 ? 1U << (event - 1) : 0);
        strict_require((local >> 18 & 3) != 3 && (local >> 16 & 3) != 3, "reserved trigger", local);
        for (unsigned source = 0; source < model->counters; source++)
            strict_require(!(sources >> source & 1) || !(model->regs.pmlca[source] & 0x04000000U),
                           "CE is set on a counter that feeds a chain or a trigger", source);
    }
}

static void counter_register(qoriq_model *model, uint32_t offset, uint32_t *value, bool write)
{
    unsigned counter = offset / 16 - 1;
    if (counter >= model->counters) {
        *value = write ? *value : 0;
    } else if (offset % 16 == 0) {
        strict_plain(&model->regs.pmlca[counter], counter ? 0x847FFFFFU : 0x84000000U, value,
                     write);
    } else if (offset % 16 == 4) {
        strict_plain(&model->regs.pmlcb[counter], counter ? 0x3CFF073FU : 0x3CFF0000U, value,
                     write);
        model->triggered &= ~((unsigned)write << counter);
        model->ended &= ~((unsigned)write << counter);
    } else if (offset == (model->high_word_first ? 0x18U : 0x1CU)) {
        strict_plain(&model->regs.pmc0_high, UINT32_MAX, value, write);
    } else {
        strict_require(counter == 0 || offset % 16 == 8, "reserved offset", offset);
        strict_plain(&model->regs.pmc[counter], UINT32_MAX, value, write);
    }
}

void qoriq_model_register(void *state, uint32_t offset, uint32_t *value, bool write)
{
    qoriq_model *model = state;
    strict_require(offset % 4 == 0 && offset < 0xD0 && (offset == 0 || offset >= 0x10),
                   "reserved offset", offset);
    qoriq_model_clock(model, model->ticks_per_access);
    if (offset == 0)
        strict_plain(&model->regs.pmgc0, 0xE0000000U, value, write);
    else
        counter_register(model, offset, value, write);
    if (write)
        check_sources(model);
}

bool qoriq_model_interrupting(const qoriq_model *model)
{
    for (unsigned counter = 1; counter < model->counters; counter++) {
        if ((model->regs.pmlca[counter] & 0x04000000U) && model->regs.pmc[counter] >> 31)
            return (model->regs.pmgc0 & 0x40000000U) != 0;
    }
    return false;
}

void qoriq_model_start(qoriq_model *model, unsigned counters)
{
    *model = (qoriq_model){.counters = counters, .ticks_per_access = 1};
}

static int access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    return strict_access(unit, reg, value, write, PMK_SPACE_BE32, qoriq_model_register);
}

const pmk_route qoriq_model_route = {.access = access};
