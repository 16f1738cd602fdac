#include "models/dwt_model.h"

enum {
    TRCENA = 1 << 24,
    NOPRFCNT = 1 << 24,
    NOCYCCNT = 1 << 25
};

static const uint32_t enables[6] = {1, 1 << 17, 1 << 18, 1 << 19, 1 << 20, 1 << 21};

void dwt_model_start(dwt_model *model, uint32_t cpuid)
{
    *model = (dwt_model){.cpuid = cpuid, .fixed_control = 0x40000000};
}

static bool is_counting(const dwt_model *model, unsigned counter)
{
    return (model->regs.demcr & TRCENA) && (model->regs.control & enables[counter]);
}

void dwt_model_count(dwt_model *model, unsigned counter, uint64_t times)
{
    uint32_t *value = &model->regs.counters[counter];
    if (is_counting(model, counter))
        *value = (uint32_t)(*value + times) & (counter == 0 ? UINT32_MAX : 0xFF);
}

static void write_control(dwt_model *model, uint32_t value)
{
    for (unsigned counter = 0; counter < 6; counter++) {
        bool starts = (value & ~model->regs.control & enables[counter]) != 0;
        strict_require(!starts || !(model->fixed_control & (counter == 0 ? NOCYCCNT : NOPRFCNT)),
                       "no such counter", counter);
        if (starts && counter > 0)
            model->regs.counters[counter] = 0;
    }
    strict_require(((value ^ model->regs.control) & 0xC11FFE) == 0, "trace controls changed",
                   value);
    model->regs.control = value & 0xFFFFFF;
}

static void access_register(void *self, uint32_t offset, uint32_t *value, bool write)
{
    dwt_model *model = self;
    bool ran = is_counting(model, 0);
    if (offset == 0xE000ED00 - 0xE0001000 && !write) {
        *value = model->cpuid;
    } else if (offset == 0xE000EDFC - 0xE0001000 && !model->absent) {
        strict_require(!write || ((*value ^ model->regs.demcr) & ~(uint32_t)TRCENA) == 0,
                       "the debugger's bits of DEMCR changed", *value);
        strict_plain(&model->regs.demcr, UINT32_MAX, value, write);
    } else if ((!(model->regs.demcr & TRCENA) && (write || !model->readable_when_off)) ||
               (write && model->regs.locked && offset != 0xFB0)) {
        *value = 0;
    } else if (offset == 0xFB0 && write) {
        strict_require(model->has_lock, "there is no lock", *value);
        model->key_writes += *value == 0xC5ACCE55;
        model->regs.locked = *value != 0xC5ACCE55 || model->lock_jammed;
    } else if (offset == 0xFB4 && !write) {
        *value = model->has_lock | model->regs.locked << 1;
    } else if (offset == 0) {
        if (write)
            write_control(model, *value);
        *value = model->fixed_control | model->regs.control;
    } else {
        strict_require(offset <= 0x18 && offset % 4 == 0, "no such register", offset);
        model->disturbances += write && ran && offset == 4;
        strict_plain(&model->regs.counters[offset / 4 - 1], offset == 4 ? UINT32_MAX : 0xFF, value,
                     write);
    }
    model->disturbances += ran && !is_counting(model, 0);
    *value = model->reads_zeros ? 0 : *value;
}

static int access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    return strict_access(unit, reg, value, write, PMK_SPACE_LE32, access_register);
}

const pmk_route dwt_model_route = {.access = access};
