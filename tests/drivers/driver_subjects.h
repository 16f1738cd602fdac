/* Six drivers behind one face, for the rules that all of them must keep. Each counts `event` on
 * the counter at `value`, and `other` beside it; neither moves unless a test says so. */
#ifndef TESTS_UNIT_DRIVER_SUBJECTS_H
#define TESTS_UNIT_DRIVER_SUBJECTS_H

#include "catalogue/chip.h"
#include "models/dmc620_model.h"
#include "models/e500_model.h"
#include "models/pmon_model.h"
#include "models/ppc750_model.h"
#include "models/qoriq_model.h"
#include "models/xscale_model.h"

static union {
    strict_bus bus;
    ppc750_model ppc750;
    e500_model e500;
    qoriq_model qoriq;
    xscale_model xscale;
    pmon_model pmon;
    dmc620_model dmc620;
} model;

typedef struct subject {
    const char *name;
    const pmk_chip_names *chip;
    unsigned unit;
    const pmk_route *route;
    const char *event, *other, *both;
    void *registers;
    size_t register_bytes;
    uint32_t *value;
    void (*start)(void); /* idle, with what an earlier user left in the registers */
    void (*count)(bool other, uint64_t times);
    bool (*take_interrupt)(void);
} subject;

static void start_ppc750(void)
{
    ppc750_model_start(&model.ppc750, PPC750_MODEL_GX);
    model.ppc750.regs.mmcr0 = 0xA1254042;
    model.ppc750.regs.mmcr1 = 0x2A000000;
    for (unsigned counter = 1; counter <= 4; counter++)
        model.ppc750.regs.pmc[counter] = 0x80000000U + counter;
}

static void count_ppc750(bool other, uint64_t times)
{
    ppc750_model_event(&model.ppc750, other ? 3 : 2, 5, times);
}

static bool interrupt_ppc750(void)
{
    bool pending = model.ppc750.interrupt;
    model.ppc750.interrupt = false;
    return pending;
}

static void start_e500(void)
{
    e500_model_start(&model.e500, E500_MODEL_V2);
    model.e500.regs.pmgc0 = 0xA0001900;
    model.e500.regs.pmlcb[0] = 0x105;
    for (unsigned counter = 0; counter < 4; counter++) {
        model.e500.regs.pmlca[counter] = 0x043C0000;
        model.e500.regs.pmc[counter] = 0x80000000U + counter;
    }
}

static void count_e500(bool other, uint64_t times)
{
    e500_model_event(&model.e500, other ? 41 : 60, times);
}

static bool interrupt_e500(void)
{
    return e500_model_take_interrupt(&model.e500);
}

static void start_qoriq(void)
{
    qoriq_model_start(&model.qoriq, 9);
    model.qoriq.regs.pmgc0 = 0xA0000000;
    for (unsigned counter = 1; counter < 9; counter++) {
        model.qoriq.regs.pmlca[counter] = 0x04160041;
        model.qoriq.regs.pmlcb[counter] = 0x105;
        model.qoriq.regs.pmc[counter] = 0x80000000U + counter;
    }
}

static void count_qoriq(bool other, uint64_t times)
{
    qoriq_model_reference(&model.qoriq, other ? 23 : 22, times);
}

static bool interrupt_qoriq(void)
{
    return qoriq_model_interrupting(&model.qoriq);
}

static void start_xscale(void)
{
    xscale_model_start(&model.xscale);
}

static void count_xscale(bool other, uint64_t times)
{
    xscale_model_event(&model.xscale, other ? 0x0B : 0x00, times);
}

static bool interrupt_xscale(void)
{
    return xscale_model_interrupting(&model.xscale);
}

static void start_pmon(void)
{
    pmon_model_start(&model.pmon);
    model.pmon.regs.gtmr = 4;
    model.pmon.regs.esr = 5;
    model.pmon.keeps_counts = true;
    model.pmon.counters[3] = 1234;
}

static void count_pmon(bool other, uint64_t times)
{
    pmon_model_count(&model.pmon, other ? 14 : 3, times);
}

static bool interrupt_pmon(void)
{
    return pmon_model_interrupting(&model.pmon);
}

static void start_dmc620(void)
{
    dmc620_model_start(&model.dmc620);
    for (unsigned counter = 0; counter < 10; counter++) {
        model.dmc620.regs.counters[counter].control = 0x186;
        model.dmc620.regs.counters[counter].mask[counter % 2] = 0x11;
        model.dmc620.regs.counters[counter].match[1 - counter % 2] = 0x22;
        model.dmc620.regs.counters[counter].value = 0x80000000U + counter;
    }
}

static void count_dmc620(bool other, uint64_t times)
{
    dmc620_model_event(&model.dmc620, DMC620_MODEL_CLKDIV2, other ? 0x11 : 0x12, times);
}

static bool interrupt_dmc620(void)
{
    return dmc620_model_interrupting(&model.dmc620);
}

#define SUBJECT(id, chip, unit, event, other, value)                                               \
    {                                                                                              \
#id, &pmk_names_##chip, unit, &id##_model_route, event, other, event "," other,            \
            &model.id.regs, sizeof model.id.regs, &model.id.value, start_##id, count_##id,         \
            interrupt_##id                                                                         \
    }

static const subject subjects[] = {
    SUBJECT(ppc750, ppc750, 0, "l1i-misses", "l1d-misses", regs.pmc[2]),
    SUBJECT(e500, p1013, 0, "l1i-misses", "l1d-misses", regs.pmc[0]),
    SUBJECT(qoriq, mpc8540, 1, "Ref:22", "Ref:23", regs.pmc[1]),
    SUBJECT(xscale, iop310, 0, "l1i-misses", "l1d-misses", regs.pmn[0]),
    SUBJECT(pmon, iop310, 1, "pecr3,mode=2", "pecr14,mode=2", counters[3]),
    SUBJECT(dmc620, dmc620, 0, "clkdiv2_rdwr", "clkdiv2_activate", regs.counters[0].value),
};

#endif
