/* An ESP32-C3's core, with the console and exit of QEMU's "virt" board. Any CSR that start-up and
 * masking do not need, and that is not one of the counter's three, ends the run as a trap would. */
#include <stdio.h>

#include "board.h"

enum {
    SYSTEM = 0x73,
    LOAD = 0x03,
    STORE = 0x23,
    BRANCH = 0x63
};

static uint32_t mstatus, mtvec, mpcer, mpcmr = 3, mpccr; /* as after a reset */

static void write_console(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value,
                          void *user)
{
    (void)engine, (void)offset, (void)size, (void)user;
    putchar((int)value);
}

static void write_exit(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value,
                       void *user)
{
    (void)offset, (void)size, (void)user;
    finish(engine, (int)(value >> 16));
}

static void start(uc_engine *engine)
{
    must(uc_mmio_map(engine, 0x10000000, 0x1000, NULL, NULL, write_console, NULL));
    must(uc_mmio_map(engine, 0x100000, 0x1000, NULL, NULL, write_exit, NULL));
}

static void count(uint32_t opcode, uint64_t cycles)
{
    uint32_t events = 2U | (opcode == LOAD ? 0x20U : 0) | (opcode == STORE ? 0x40U : 0) |
                      (opcode == BRANCH ? 0x100U : 0);
    uint64_t sum = mpccr + (mpcer & 1 ? cycles : (mpcer & events) != 0);
    if (mpcmr & 1)
        mpccr = (mpcmr & 2) && sum > UINT32_MAX ? UINT32_MAX : (uint32_t)sum;
}

static uint32_t *find_csr(uint32_t number)
{
    uint32_t *counter[] = {&mpcer, &mpcmr, &mpccr};
    if (number >= 0x7E0 && number <= 0x7E2)
        return counter[number - 0x7E0];
    if (number != 0x300 && number != 0x305)
        stop_with("illegal instruction: this core has no such CSR", number);
    return number == 0x300 ? &mstatus : &mtvec;
}

static bool step(uc_engine *engine, const uint8_t *bytes, uint64_t cycles)
{
    uint32_t word =
        (uint32_t)bytes[3] << 24 | (uint32_t)(bytes[2] << 16 | bytes[1] << 8 | bytes[0]);
    uint32_t operation = word >> 12 & 3;
    uint32_t source = word >> 15 & 31;
    uint32_t target = word >> 7 & 31;
    count(word & 0x7F, cycles);
    if ((word & 0x7F) != SYSTEM || operation == 0)
        return false;
    uint32_t *csr = find_csr(word >> 20);
    uint32_t old = *csr;
    uint32_t operand = word & 0x4000 ? source : get_register(engine, UC_RISCV_REG_X0 + (int)source);
    *csr = operation == 1 ? operand : operation == 2 ? old | operand : old & ~operand;
    if (mpcer > 0x7FF || mpcmr > 3)
        stop_with("reserved bits written", *csr);
    if (target != 0)
        set_register(engine, UC_RISCV_REG_X0 + (int)target, old);
    return true;
}

const machine esp32c3_machine = {.name = "esp32c3",
                                 .arch = UC_ARCH_RISCV,
                                 .mode = UC_MODE_RISCV32,
                                 .ram = 0x80000000,
                                 .pc = UC_RISCV_REG_PC,
                                 .start = start,
                                 .step = step};
