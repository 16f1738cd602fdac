#include "models/arm_model.h"

#define CYCLES 0x80000000U
#define SYSREG(crn, crm, op2) ((crn) << 7 | (crm) << 3 | (op2))

enum {
    E = 1,
    P = 2,
    C = 4,
    D = 8,
    LC = 64,
    CHAIN = 0x1E,
    TRCENA = 1 << 24
};

const arm_model_core arm_model_r4 = {0x411FC144, 1, 3, 0x7FFDB, 0};
const arm_model_core arm_model_r5 = {0x411FC153, 1, 3, 0x7FFDB, 0};
const arm_model_core arm_model_r7 = {0x410FC171, 1, 8, 0x17FFDB, 0x9B7};
const arm_model_core arm_model_r52 = {0x411FD133, 3, 4, 0x1E6E1FFFDB, 0x9B6};
const arm_model_core arm_model_a15 = {0x414FC0F0, 2, 6, 0x3FFF0F3F, 0x9AF};
const arm_model_core arm_model_a53 = {0x410FD034, 3, 6, 0x67FFFFFF, 0x9D3};
const arm_model_core arm_model_m55 = {0x411FD221, 1, 8, 0x1E663AF7DB, 0};

void arm_model_start(arm_model *model, const arm_model_core *core, enum arm_model_view view)
{
    *model = (arm_model){.core = *core, .view = view, .level = 1};
}

static bool is_m(const arm_model *model)
{
    return model->view == ARM_MODEL_M_PROFILE;
}

static uint32_t control_of(const arm_model *model)
{
    return model->aarch64_only ? (model->regs.control & ~(uint32_t)D) | LC : model->regs.control;
}

static bool is_counting(const arm_model *model, unsigned counter)
{
    uint32_t type = model->regs.types[counter];
    bool filtered = model->level == 0   ? (type >> 30 & 1) != 0
                    : model->level == 1 ? type >> 31 != 0
                                        : (type >> 27 & 1) == 0;
    if (is_m(model) && !(model->regs.demcr & TRCENA))
        return false;
    /* The M profile's cycle counter is taken to be the DWT's, the worse case for a driver. */
    bool on = (model->regs.control & E) || (is_m(model) && counter == 31);
    return on && (model->regs.enabled >> counter & 1) && !filtered;
}

static void advance(arm_model *model, unsigned counter, uint64_t times)
{
    unsigned width = is_m(model) ? 16 : 32;
    uint64_t sum = model->regs.values[counter] + times;
    model->regs.values[counter] = sum & ((UINT64_C(1) << width) - 1);
    if (sum >> width == 0)
        return;
    model->regs.overflows |= 1U << counter;
    if (counter % 2 == 0 && (model->core.events >> CHAIN & 1) && is_counting(model, counter + 1) &&
        (model->regs.types[counter + 1] & 0xFFFF) == CHAIN)
        advance(model, counter + 1, sum >> width);
}

static void count_on(arm_model *model, uint32_t counters, uint32_t code, uint64_t times)
{
    if (model->prohibited || (code < 64 && !(model->core.events >> code & 1)))
        return;
    for (unsigned counter = 0; counter < model->core.counters; counter++) {
        if ((counters >> counter & 1) && is_counting(model, counter) &&
            (model->regs.types[counter] & 0xFFFF) == code)
            advance(model, counter, times);
    }
}

void arm_model_event(arm_model *model, uint32_t code, uint64_t times)
{
    count_on(model, UINT32_MAX, code, times);
}

void arm_model_cycles(arm_model *model, uint64_t cycles)
{
    uint64_t *value = &model->regs.values[31];
    arm_model_event(model, 0x11, cycles);
    if (!is_counting(model, 31) || model->cycles_stuck)
        return;
    if (control_of(model) & D) {
        cycles += model->prescale;
        model->prescale = cycles % 64;
        cycles /= 64;
    }
    if (!(control_of(model) & LC) && ((*value & UINT32_MAX) + cycles) >> 32 != 0)
        model->regs.overflows |= CYCLES;
    *value = model->core.version >= 3 ? *value + cycles : (uint32_t)(*value + cycles);
}

bool arm_model_interrupting(const arm_model *model)
{
    return (model->regs.control & E) && (model->regs.interrupts & model->regs.overflows);
}

static void access_control(arm_model *model, uint64_t *value, bool write)
{
    uint32_t writable = is_m(model) ? 0xA27 : model->core.version >= 3 ? 0x7F : 0x3F;
    bool has_id = model->view != ARM_MODEL_MAPPED ? !is_m(model) : model->core.version < 3;
    if (write) {
        strict_require((*value & ~writable) == 0, "reserved PMCR bits written", (uint32_t)*value);
        strict_require(model->aarch64_only || (~*value & (D | LC)) != 0, "both D and LC set", 0);
        strict_require(!(*value & P), "PMCR.P zeroes everybody's counters", 0);
        bool ran = is_counting(model, 31);
        bool changes = (*value & C) || ((*value ^ model->regs.control) & (D | LC));
        if (*value & C)
            model->regs.values[31] = 0;
        model->regs.control =
            (uint32_t)*value & ~(uint32_t)(C | (model->aarch64_only ? D | LC : 0));
        model->disturbances += ran && (changes || !is_counting(model, 31));
    }
    *value = control_of(model) | (has_id ? 0x41000000 | model->core.counters << 11 : 0);
}

static void access_mask(arm_model *model, uint32_t *mask, bool sets, uint64_t *value, bool write)
{
    uint32_t present = CYCLES | ((1U << model->core.counters) - 1);
    bool ran = is_counting(model, 31);
    strict_require(!write || (*value & ~present) == 0, "no such counter", (uint32_t)*value);
    if (write)
        *mask = sets ? *mask | (uint32_t)*value : *mask & ~(uint32_t)*value;
    model->disturbances += ran && !is_counting(model, 31);
    *value = *mask;
}

static void access_type(arm_model *model, unsigned counter, uint64_t *value, bool write)
{
    uint32_t events = counter == 31 ? 0 : model->core.version >= 3 || is_m(model) ? 0xFFFF : 0xFF;
    uint32_t word = (uint32_t)*value;
    strict_require(counter < model->core.counters || (counter == 31 && model->core.version >= 2),
                   "no such type register", counter);
    strict_plain(&model->regs.types[counter], events | (model->core.version >= 2 ? 0xFC000000 : 0),
                 &word, write);
    *value = word;
}

/* `shift` is 32 for the cycle counter's high half in the mapped view. */
static void access_value(arm_model *model, unsigned counter, unsigned shift, uint64_t *value,
                         bool write)
{
    uint64_t *kept = &model->regs.values[counter];
    uint64_t mask = model->view == ARM_MODEL_AARCH64 && counter == 31 ? UINT64_MAX : UINT32_MAX;
    strict_require(counter < model->core.counters || counter == 31, "no such counter", counter);
    if (write) {
        strict_require(counter != 31 || !(model->regs.enabled & CYCLES),
                       "PMCCNTR written while it is enabled", 0);
        strict_require((*value & ~mask) == 0, "too wide a count", counter);
        model->disturbances += counter == 31 && is_m(model);
        *kept = (*kept & ~(mask << shift)) | *value << shift;
    }
    *value = *kept >> shift & mask;
}

static void read_only(uint64_t constant, uint64_t *value, bool write)
{
    strict_require(!write, "read-only register written", (uint32_t)constant);
    *value = constant;
}

/* The registers that both views have, by their mapped offsets. */
static void access_shared(arm_model *model, uint32_t offset, uint64_t *value, bool write)
{
    if (offset == 0xC00 || offset == 0xC20) {
        access_mask(model, &model->regs.enabled, offset == 0xC00, value, write);
    } else if (offset == 0xC40 || offset == 0xC60) {
        access_mask(model, &model->regs.interrupts, offset == 0xC40, value, write);
    } else if (offset == 0xC80) {
        access_mask(model, &model->regs.overflows, false, value, write);
    } else if (offset == 0xCA0 && write) {
        count_on(model, (uint32_t)*value, 0, 1);
    } else if (offset == 0xE04) {
        access_control(model, value, write);
    } else {
        strict_require((offset == 0xE20 || offset == 0xE24) && model->core.version >= 3,
                       "no such register", offset);
        read_only((uint32_t)(model->core.events >> (offset == 0xE24 ? 32 : 0)), value, write);
    }
}

static void access_system(arm_model *model, uint32_t number, uint64_t *value, bool write)
{
    static const uint32_t offsets[8] = {0xE04, 0xC00, 0xC20, 0xC80, 0xCA0, 0, 0xE20, 0xE24};
    unsigned version = model->core.version;
    bool selects_cycles = model->selector == 31;
    if (number == SYSREG(0, 0, 0)) {
        read_only(model->core.id, value, write);
    } else if (number == SYSREG(0, 1, 2)) {
        read_only(model->view == ARM_MODEL_AARCH64 ? 0x106 : (version == 1 ? 0 : version) << 24,
                  value, write);
    } else if (number == SYSREG(9, 12, 5)) {
        strict_require(!write || *value < model->core.counters || (*value == 31 && version >= 2),
                       "unpredictable PMSELR", (uint32_t)*value);
        *value = model->selector = write ? (uint32_t)*value : model->selector;
    } else if (number >> 3 == SYSREG(9, 12, 0) >> 3) {
        access_shared(model, offsets[number & 7], value, write);
    } else if (number == SYSREG(9, 14, 1) || number == SYSREG(9, 14, 2)) {
        access_shared(model, number == SYSREG(9, 14, 1) ? 0xC40 : 0xC60, value, write);
    } else if (number == SYSREG(9, 13, 0)) {
        access_value(model, 31, 0, value, write);
    } else if (number == SYSREG(9, 13, 1)) {
        strict_require(!selects_cycles || version == 2, "the cycle filter is PMCCFILTR on v3", 0);
        access_type(model, model->selector, value, write);
    } else if (number == SYSREG(9, 13, 2)) {
        strict_require(!selects_cycles, "PMXEVCNTR with PMSELR = 31", 0);
        access_value(model, model->selector, 0, value, write);
    } else {
        strict_require(number == SYSREG(14, 15, 7) && version >= 3, "undefined instruction",
                       number);
        access_type(model, 31, value, write);
    }
}

static void access_lock(arm_model *model, uint64_t value)
{
    bool key = value == 0xC5ACCE55;
    strict_require(model->has_lock && (!key || model->regs.locked), "unpredictable PMLAR", 0);
    model->key_writes += key;
    model->regs.locked = !key || model->lock_jammed;
}

static bool access_identity(const arm_model *model, uint32_t offset, uint64_t *value, bool write)
{
    const arm_model_core *core = &model->core;
    uint32_t widest = is_m(model) ? 15 : core->version >= 3 ? 63 : 31;
    const uint32_t registers[][2] = {
        {0xE00, core->counters == 0 && is_m(model) ? 0 : 0x4000 | widest << 8 | core->counters},
        {0xFB4, model->has_lock | model->regs.locked << 1},
        {0xFBC, is_m(model)          ? 0x47700A06
                : core->version >= 3 ? 0x47702A16
                                     : 0},
        {0xFCC, 0x16},
        {0xFE0, core->mapped_part & 0xFF},
        {0xFE4, 0xB0 | core->mapped_part >> 8},
    };
    for (size_t index = 0; index < PMK_LENGTH(registers); index++) {
        if (registers[index][0] == offset) {
            read_only(registers[index][1], value, write);
            return true;
        }
    }
    return false;
}

static void access_mapped(arm_model *model, uint32_t offset, uint64_t *value, bool write)
{
    bool v3 = model->core.version >= 3;
    strict_require(offset % 4 == 0, "unaligned", offset);
    if (is_m(model) && offset == 0xE000ED00 - 0xE0003000) {
        read_only(model->core.id, value, write);
    } else if (is_m(model) && offset == 0xE000EDFC - 0xE0003000) {
        *value = model->regs.demcr = write ? (uint32_t)*value : model->regs.demcr;
    } else if (offset == 0xFB0 && write) {
        access_lock(model, *value);
    } else if ((write && model->regs.locked) || (is_m(model) && !(model->regs.demcr & TRCENA))) {
        *value = 0;
    } else if (v3 && offset < 0x100) {
        strict_require(offset % 8 == 0 || offset == 0xFC, "no high half before v3.5", offset);
        access_value(model, offset / 8, offset % 8 * 8, value, write);
    } else if (offset < 0x80) {
        access_value(model, offset / 4, 0, value, write);
    } else if (offset >= 0x400 && offset < 0x480) {
        access_type(model, (offset - 0x400) / 4, value, write);
    } else if (!access_identity(model, offset, value, write)) {
        access_shared(model, offset, value, write);
    }
}

static int access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    arm_model *model = unit->link;
    bool mapped = model->view >= ARM_MODEL_MAPPED;
    uint64_t word = *value;
    strict_require(PMK_REG_SPACE(reg) == (mapped ? PMK_SPACE_LE32 : PMK_SPACE_ARM),
                   "wrong register space", reg);
    if (!strict_begin(&model->bus, write))
        return PMK_E_ACCESS;
    (mapped ? access_mapped : access_system)(model, PMK_REG_NUMBER(reg), &word, write);
    *value = model->reads_zeros ? 0 : word;
    return 0;
}

/* One load. */
static void exercise(pmk_unit *unit)
{
    arm_model *model = unit->link;
    arm_model_cycles(model, 1);
    arm_model_event(model, 0x06, 1);
    arm_model_event(model, 0x08, 1);
    arm_model_event(model, 0x13, 1);
}

const pmk_route arm_model_route = {.access = access, .exercise = exercise};
const pmk_route arm_model_bus_route = {.access = access};
