/* An IOP310, with console and exit by semihosting. The bus monitor's time stamp ticks once per
 * cycle, and its counter n gains n per instruction. */
#include <stdio.h>

#include "board.h"
#include "models/pmon_model.h"
#include "models/xscale_model.h"

#define SEMIHOSTING_CALL 0xEF123456U

static xscale_model core;
static pmon_model pmon;

static uint32_t access_pmon(uint64_t offset, unsigned size, uint64_t value, bool write)
{
    uint32_t word = (uint32_t)value;
    if (size != 4)
        stop_with("the bus monitor takes words only", offset);
    pmon_model_register(&pmon, (uint32_t)offset - 0x100, &word, write);
    return word;
}

static uint64_t read_pmon(uc_engine *engine, uint64_t offset, unsigned size, void *user)
{
    (void)engine, (void)user;
    return access_pmon(offset, size, 0, false);
}

static void write_pmon(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value,
                       void *user)
{
    (void)engine, (void)user;
    access_pmon(offset, size, value, true);
}

static void start(uc_engine *engine)
{
    xscale_model_start(&core);
    pmon_model_start(&pmon);
    pmon.ticks_per_access = 0;
    must(uc_mmio_map(engine, 0x1000, 0x1000, read_pmon, NULL, write_pmon, NULL));
}

static void serve_call(uc_engine *engine)
{
    uint32_t operation = get_register(engine, UC_ARM_REG_R0);
    uint32_t address = get_register(engine, UC_ARM_REG_R1);
    uint8_t byte;
    if (operation == 0x20) {
        must(uc_mem_read(engine, address + 4, &byte, 1));
        finish(engine, byte);
        return;
    }
    if (operation != 4)
        stop_with("no such semihosting call", operation);
    while (must(uc_mem_read(engine, address++, &byte, 1)), byte != 0)
        putchar(byte);
}

static bool step(uc_engine *engine, const uint8_t *bytes, uint64_t cycles)
{
    uint32_t word =
        (uint32_t)bytes[3] << 24 | (uint32_t)(bytes[2] << 16 | bytes[1] << 8 | bytes[0]);
    xscale_model_run(&core, cycles, 1);
    for (unsigned counter = 0; counter < 15; counter++)
        pmon_model_count(&pmon, counter, counter == 0 ? cycles : counter);
    if (word == SEMIHOSTING_CALL) {
        serve_call(engine);
        return get_register(engine, UC_ARM_REG_R0) == 4;
    }
    if ((word & 0x0F000010) != 0x0E000010) /* MRC and MCR */
        return false;
    unsigned number = word >> 12 & 15;
    int general = number == 14 ? UC_ARM_REG_LR : UC_ARM_REG_R0 + (int)number;
    uint32_t value = get_register(engine, general);
    if ((word & 0xFFE00FFF) == 0xEE000E10)
        xscale_model_register(&core, word >> 16 & 15, &value, !(word >> 20 & 1));
    else if ((word & 0xFFFF0FFF) == 0xEE100F10)
        value = core.main_id;
    else
        stop_with("this core has no such register", word);
    set_register(engine, general, value);
    return true;
}

static bool interrupting(bool take)
{
    (void)take;
    return xscale_model_interrupting(&core) || pmon_model_interrupting(&pmon);
}

const machine xscale_machine = {"xscale",      UC_ARCH_ARM,   UC_MODE_ARM,   0xA0000000,
                                UC_ARM_REG_PC, UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_CPSR,
                                0x80,          true,          start,         step,
                                interrupting};
