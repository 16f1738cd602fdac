#include "models/riscv_model.h"

#define OF (UINT64_C(1) << 63)
#define CODE ((UINT64_C(1) << 56) - 1)

enum {
    LCOFI = 1 << 13
};

void riscv_model_start(riscv_model *model, unsigned xlen, bool sscofpmf)
{
    *model = (riscv_model){.xlen = xlen,
                           .counters = 4,
                           .width = 64,
                           .legal_events = UINT64_MAX,
                           .vendor = 0x489,
                           .mode = RISCV_MODEL_M,
                           .sscofpmf = sscofpmf};
}

static uint64_t range_of(const riscv_model *model, unsigned counter)
{
    return counter < 3 || model->width == 64 ? UINT64_MAX : (UINT64_C(1) << model->width) - 1;
}

static bool is_running(const riscv_model *model, unsigned counter)
{
    return !(model->regs.inhibit >> counter & 1) && !model->stuck;
}

void riscv_model_run(riscv_model *model, uint64_t cycles, uint64_t instructions)
{
    model->regs.values[0] += is_running(model, 0) ? cycles : 0;
    model->regs.values[2] += is_running(model, 2) ? instructions : 0;
}

void riscv_model_event(riscv_model *model, uint64_t code, uint64_t times)
{
    for (unsigned counter = 3; counter < 3 + model->counters; counter++) {
        uint64_t *event = &model->regs.events[counter];
        uint64_t *value = &model->regs.values[counter];
        if (!is_running(model, counter) || (*event & CODE) != code ||
            (model->sscofpmf && (*event >> model->mode & 1)))
            continue;
        if (model->sscofpmf && times > range_of(model, counter) - *value) {
            model->regs.mip |= *event & OF ? 0 : LCOFI;
            *event |= OF;
        }
        *value = (*value + times) & range_of(model, counter);
    }
}

bool riscv_model_interrupting(const riscv_model *model)
{
    return (model->regs.mip & model->regs.mie & LCOFI) != 0;
}

static void access_part(const riscv_model *model, uint64_t *kept, uint64_t legal, bool high,
                        uint64_t *value, bool write)
{
    uint64_t mask = model->xlen == 64 ? UINT64_MAX : UINT32_MAX;
    unsigned shift = high ? 32 : 0;
    strict_require(!high || model->xlen == 32, "RV64 has no high halves", 0);
    strict_require(!write || (*value & ~mask) == 0, "more than XLEN bits written", 0);
    if (write)
        *kept = ((*kept & ~(mask << shift)) | *value << shift) & legal;
    *value = *kept >> shift & mask;
}

static void access_csr(riscv_model *model, uint32_t csr, uint64_t *value, bool write)
{
    unsigned counter = csr & 31;
    uint32_t base = csr - counter;
    bool is_event_counter = counter >= 3 && counter < 3 + model->counters;
    bool ran = is_running(model, 0);
    if (csr == 0x301 || csr == 0xF11) {
        strict_require(!write, "identity written", csr);
        *value = csr == 0x301 ? 0x40001105 : model->vendor;
    } else if (csr == 0x304 || csr == 0x344) {
        uint64_t *kept = csr == 0x304 ? &model->regs.mie : &model->regs.mip;
        strict_require(!write || (model->sscofpmf && ((*value ^ *kept) & ~(uint64_t)LCOFI) == 0),
                       "another interrupt changed", csr);
        access_part(model, kept, UINT64_MAX, false, value, write);
    } else if (csr == 0x320) {
        strict_require(!model->lacks_inhibit, "illegal instruction", csr);
        access_part(model, &model->regs.inhibit, UINT32_MAX, false, value, write);
    } else if (base == 0x320 || base == 0x720) {
        strict_require(is_event_counter && (base == 0x320 || model->sscofpmf),
                       "illegal instruction", csr);
        strict_require(!write || model->sscofpmf || *value >> 56 == 0, "no Sscofpmf bits", csr);
        access_part(model, &model->regs.events[counter], model->legal_events, base == 0x720, value,
                    write);
    } else {
        strict_require((base == 0xB00 || base == 0xB80) &&
                           (is_event_counter || counter == 0 || counter == 2),
                       "illegal instruction", csr);
        model->disturbances += write && ran && counter == 0;
        access_part(model, &model->regs.values[counter], range_of(model, counter), base == 0xB80,
                    value, write);
    }
    model->disturbances += ran && !is_running(model, 0);
}

static int access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    riscv_model *model = unit->link;
    uint64_t word = *value;
    strict_require(PMK_REG_SPACE(reg) == PMK_SPACE_CSR, "wrong register space", reg);
    if (!strict_begin(&model->bus, write))
        return PMK_E_ACCESS;
    access_csr(model, PMK_REG_NUMBER(reg), &word, write);
    *value = model->reads_zeros ? 0 : word;
    return 0;
}

static void exercise(pmk_unit *unit)
{
    riscv_model_run(unit->link, 1, 1);
}

const pmk_route riscv_model_route = {.access = access, .exercise = exercise};
