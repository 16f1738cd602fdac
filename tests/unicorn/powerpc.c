/* A 750GX, or an e500 with its device monitor at 0xE00E1000. The console and exit are those of
 * examples/boards/powerpc_prep.c. The time base and the platform clock tick once per instruction,
 * and each store to the console is a device event, Ref:13. */
#include <stdio.h>

#include "board.h"
#include "models/e500_model.h"
#include "models/ppc750_model.h"
#include "models/qoriq_model.h"

/* Extended opcodes, under primary opcode 31. */
enum {
    MFPMR = 334,
    MFSPR = 339,
    MFTB = 371,
    MTPMR = 462,
    MTSPR = 467
};

static ppc750_model ppc750;
static e500_model e500;
static qoriq_model device;

static void write_port(uc_engine *engine, uint64_t port, unsigned size, uint64_t value, void *user)
{
    (void)user;
    if (size != 1 || (port != 0x3F8 && port != 0x80))
        stop_with("no such port", port);
    if (port == 0x80) {
        finish(engine, (int)value);
        return;
    }
    putchar((int)value);
    qoriq_model_reference(&device, 13, 1);
}

static uint32_t access_device(uint64_t offset, unsigned size, uint64_t value, bool write)
{
    uint32_t word = (uint32_t)value;
    if (size != 4)
        stop_with("the device monitor takes words only", offset);
    qoriq_model_register(&device, (uint32_t)offset, &word, write);
    return word;
}

static uint64_t read_device(uc_engine *engine, uint64_t offset, unsigned size, void *user)
{
    (void)engine, (void)user;
    return access_device(offset, size, 0, false);
}

static void write_device(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value,
                         void *user)
{
    (void)engine, (void)user;
    access_device(offset, size, value, true);
}

static void start_ppc750(uc_engine *engine)
{
    ppc750_model_start(&ppc750, PPC750_MODEL_GX);
    must(uc_mmio_map(engine, 0x80000000, 0x1000, NULL, NULL, write_port, NULL));
}

static void start_e500(uc_engine *engine, uint32_t pvr, unsigned device_counters)
{
    e500_model_start(&e500, pvr);
    qoriq_model_start(&device, device_counters);
    device.ticks_per_access = 0;
    must(uc_mmio_map(engine, 0x80000000, 0x1000, NULL, NULL, write_port, NULL));
    must(uc_mmio_map(engine, 0xE00E1000, 0x1000, read_device, NULL, write_device, NULL));
}

static void start_e500v1(uc_engine *engine)
{
    start_e500(engine, E500_MODEL_V1, 9);
}

static void start_e500v2(uc_engine *engine)
{
    start_e500(engine, E500_MODEL_V2, 12);
}

static bool emulate(uc_engine *engine, const uint8_t *bytes, bool is_750)
{
    uint32_t word =
        (uint32_t)bytes[0] << 24 | (uint32_t)(bytes[1] << 16 | bytes[2] << 8 | bytes[3]);
    uint32_t operation = word >> 26 == 31 ? word >> 1 & 1023 : 0;
    uint32_t number = (word >> 16 & 31) | (word >> 11 & 31) << 5;
    int general = UC_PPC_REG_0 + (int)(word >> 21 & 31);
    bool write = operation == MTSPR || operation == MTPMR;
    bool is_pmr = operation == MFPMR || operation == MTPMR;
    bool is_spr = operation == MFSPR || operation == MTSPR || operation == MFTB;
    if (!is_pmr && !(is_spr && number >= 268))
        return false;
    uint32_t value = get_register(engine, general);
    if (is_spr && !write && number <= 269)
        value = (uint32_t)((is_750 ? ppc750.time_base : e500.time_base) >> 32 * (number - 268));
    else if (is_spr && is_750)
        ppc750_model_register(&ppc750, number, &value, write);
    else if (is_pmr && !is_750)
        e500_model_register(&e500, number, &value, write);
    else if (is_spr && number == 287 && !write)
        value = e500.pvr;
    else
        stop_with("this core has no such register", word);
    set_register(engine, general, value);
    return true;
}

static bool step_ppc750(uc_engine *engine, const uint8_t *instruction, uint64_t cycles)
{
    ppc750_model_run(&ppc750, cycles, 1);
    ppc750_model_time_base(&ppc750, 1);
    return emulate(engine, instruction, true);
}

static bool step_e500(uc_engine *engine, const uint8_t *instruction, uint64_t cycles)
{
    e500_model_run(&e500, cycles, 1);
    e500_model_time_base(&e500, 1);
    qoriq_model_clock(&device, 1);
    return emulate(engine, instruction, false);
}

static bool ppc750_interrupting(bool take)
{
    bool pending = ppc750.interrupt;
    ppc750.interrupt &= !take;
    return pending;
}

static bool e500_interrupting(bool take)
{
    e500_model untouched = e500;
    return e500_model_take_interrupt(take ? &e500 : &untouched) ||
           qoriq_model_interrupting(&device);
}

#define POWERPC                                                                                    \
    UC_ARCH_PPC, UC_MODE_PPC32 | UC_MODE_BIG_ENDIAN, 0, UC_PPC_REG_PC, UC_PPC_REG_1,               \
        UC_PPC_REG_LR, UC_PPC_REG_MSR, 0x8000, false

const machine ppc750_machine = {"ppc750", POWERPC, start_ppc750, step_ppc750, ppc750_interrupting};
const machine e500v1_machine = {"e500v1", POWERPC, start_e500v1, step_e500, e500_interrupting};
const machine e500v2_machine = {"e500v2", POWERPC, start_e500v2, step_e500, e500_interrupting};
