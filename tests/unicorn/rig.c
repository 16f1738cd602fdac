/* unicorn_rig m4|r5 FIRMWARE.elf [SEED...]
 *
 * Runs Thumb code on a Cortex-M4 or -R5 whose counters are the register models, once for each seed.
 * An instruction takes one cycle. See rig.h for what the firmware can ask of it. */
#include "rig.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"
#include "models/arm_model.h"
#include "models/dwt_model.h"

#define DWT_BASE 0xE0001000U

enum {
    RIG_RAM = 1 << 20,
    CYCLE_COUNTER = 31,
    EVENT_COUNTERS = 3
};

typedef struct measurement {
    uint32_t function, back; /* `back` is 0 until it is called */
    uint32_t top, lowest;    /* of the stack */
    unsigned instructions, masked, longest_masked;
} measurement;

static bool is_m4;
static uint8_t ram[RIG_RAM];

static struct {
    dwt_model dwt;
    arm_model pmu;
    uint32_t seed, instructions;
    uint64_t unseen;       /* cycles that the models have yet to be told of */
    uint32_t it, after_it; /* the latest IT block */
    measurement call;
    bool has_exited;
} run;

static void catch_up(void)
{
    static const uint32_t events[] = {0x06, 0x07, 0x08};
    dwt_model_count(&run.dwt, 0, run.unseen);
    arm_model_cycles(&run.pmu, run.unseen);
    for (size_t index = 0; index < PMK_LENGTH(events); index++)
        arm_model_event(&run.pmu, events[index], run.unseen);
    run.unseen = 0;
}

static uint32_t access_model(pmk_reg reg, uint32_t value, bool write)
{
    pmk_unit unit = {.link = is_m4 ? (void *)&run.dwt : (void *)&run.pmu};
    pmk_word word = value;
    catch_up();
    if ((is_m4 ? &dwt_model_route : &arm_model_route)->access(&unit, reg, &word, write) != 0)
        stop_with("the model has no such register", reg);
    return (uint32_t)word;
}

static uint64_t read_dwt(uc_engine *engine, uint64_t offset, unsigned size, void *user)
{
    (void)engine, (void)size, (void)user;
    return access_model(PMK_REG(PMK_SPACE_LE32, offset), 0, false);
}

static void write_dwt(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value, void *user)
{
    (void)engine, (void)size, (void)user;
    access_model(PMK_REG(PMK_SPACE_LE32, offset), (uint32_t)value, true);
}

static uint64_t read_rig(uc_engine *engine, uint64_t offset, unsigned size, void *user)
{
    (void)engine, (void)size, (void)user;
    catch_up();
    switch (offset / 4) {
    case RIG_SEED:
        return run.seed;
    case RIG_INSTRUCTIONS:
        return run.instructions;
    case RIG_CYCLE_COUNTER:
        return is_m4 ? run.dwt.regs.counters[0] : run.pmu.regs.values[CYCLE_COUNTER];
    default:
        return run.pmu.regs.values[0];
    }
}

static void write_rig(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value, void *user)
{
    uint32_t word = (uint32_t)value;
    (void)size, (void)user;
    catch_up();
    switch (offset / 4) {
    case RIG_CYCLE_COUNTER:
        run.pmu.regs.values[CYCLE_COUNTER] = run.dwt.regs.counters[0] = word;
        break;
    case RIG_EVENT_COUNTER:
        for (size_t counter = 0; counter < EVENT_COUNTERS; counter++)
            run.pmu.regs.values[counter] = word;
        break;
    case RIG_STOPPED:
        run.dwt.regs.control = (run.dwt.regs.control & ~1U) | (word == 0);
        run.pmu.regs.control = (run.pmu.regs.control & ~1U) | (word == 0);
        break;
    case RIG_PASS:
        run.unseen += word;
        break;
    case RIG_PRINT_BYTE:
        putchar((int)word);
        break;
    case RIG_PRINT_STRING:
        fputs((const char *)&ram[word % RIG_RAM], stdout);
        break;
    case RIG_PRINT_HEX:
        printf("%08" PRIx32, word);
        break;
    case RIG_MEASURE:
        run.call = (measurement){.function = word & ~1U};
        break;
    default:
        if (word != 0)
            stop_with("the firmware failed", word);
        run.has_exited = true;
        must(uc_emu_stop(engine));
    }
}

static uint16_t halfword_at(uint32_t address)
{
    return (uint16_t)(ram[address] | ram[address + 1] << 8);
}

/* Unicorn shows only those of an IT block that pass their condition, but a core runs them all. */
static unsigned instructions_at(uint32_t pc)
{
    uint16_t first = halfword_at(pc);
    unsigned count = 1;
    if (pc > run.it && pc < run.after_it)
        return 0;
    run.it = pc;
    run.after_it = pc + 2;
    for (unsigned mask = first >> 8 == 0xBF ? first & 15U : 0; mask != 0; mask = mask << 1 & 15) {
        run.after_it += halfword_at(run.after_it) >= 0xE800 ? 4 : 2;
        count++;
    }
    return count;
}

static void measure(uc_engine *engine, uint32_t pc, unsigned instructions)
{
    measurement *call = &run.call;
    uint32_t stack = get_register(engine, UC_ARM_REG_SP);
    if (call->back == 0) {
        if (pc != call->function)
            return;
        call->back = get_register(engine, UC_ARM_REG_LR) & ~1U;
        call->top = call->lowest = stack;
    }
    if (pc == call->back) {
        printf(" %u %u %" PRIu32 "\n", call->instructions, call->longest_masked,
               call->top - call->lowest);
        call->function = 0;
        return;
    }
    bool is_masked = is_m4 ? get_register(engine, UC_ARM_REG_PRIMASK) != 0
                           : (get_register(engine, UC_ARM_REG_CPSR) & 0x80) != 0;
    call->instructions += instructions;
    call->masked = is_masked ? call->masked + instructions : 0;
    if (call->masked > call->longest_masked)
        call->longest_masked = call->masked;
    if (stack < call->lowest)
        call->lowest = stack;
}

/* MRC and MCR, on coprocessor 15. */
static void serve_coprocessor(uc_engine *engine, uint32_t pc)
{
    uint32_t first = halfword_at(pc);
    uint32_t second = halfword_at(pc + 2);
    if ((first & 0xFFE0) != 0xEE00 || (second & 0xF10) != 0xF10)
        return;
    if (pc != run.it)
        stop_with("a coprocessor is reached in an IT block", pc);
    int general = second >> 12 == 14 ? UC_ARM_REG_LR : UC_ARM_REG_R0 + (int)(second >> 12);
    bool write = (first & 0x10) == 0;
    pmk_reg reg = PMK_REG(PMK_SPACE_ARM, PMK_ARM_REG(first & 15, second & 15, second >> 5 & 7));
    uint32_t value = access_model(reg, get_register(engine, general), write);
    if (!write)
        set_register(engine, general, value);
    set_register(engine, UC_ARM_REG_PC, (pc + 4) | 1);
}

static void before_instruction(uc_engine *engine, uint64_t address, uint32_t size, void *user)
{
    uint32_t pc = (uint32_t)address;
    unsigned instructions = instructions_at(pc);
    (void)user;
    run.instructions += instructions;
    run.unseen += instructions;
    if (run.call.function != 0)
        measure(engine, pc, instructions);
    if (!is_m4 && size == 4)
        serve_coprocessor(engine, pc);
}

static uc_engine *make_engine(void)
{
    uc_engine *engine;
    uc_hook hook;
    must(uc_open(UC_ARCH_ARM, is_m4 ? UC_MODE_THUMB | UC_MODE_MCLASS : UC_MODE_THUMB, &engine));
    must(uc_ctl(engine, UC_CTL_CPU_MODEL | 1U << 26 | (unsigned)UC_CTL_IO_WRITE << 30,
                is_m4 ? UC_CPU_ARM_CORTEX_M4 : UC_CPU_ARM_CORTEX_R5));
    must(uc_mem_map_ptr(engine, 0, RIG_RAM, UC_PROT_ALL, ram));
    must(uc_mmio_map(engine, RIG_BASE, 0x1000, read_rig, NULL, write_rig, NULL));
    must(uc_mmio_map(engine, DWT_BASE, 0xF000, read_dwt, NULL, write_dwt, NULL));
    must(uc_hook_add(engine, &hook, UC_HOOK_CODE, __extension__(void *) before_instruction, NULL, 1,
                     0));
    if (!is_m4)
        set_register(engine, UC_ARM_REG_CPSR, get_register(engine, UC_ARM_REG_CPSR) & ~0x80U);
    return engine;
}

int main(int count, char **arguments)
{
    uint32_t handler;
    if (count < 3)
        stop_with("give m4 or r5, and an ELF file", 0);
    is_m4 = strcmp(arguments[1], "m4") == 0;
    uc_engine *engine = make_engine();
    for (int next = 3; next == 3 || next < count; next++) {
        memset(ram, 0, sizeof ram);
        memset(&run, 0, sizeof run);
        run.seed = next < count ? (uint32_t)strtoul(arguments[next], NULL, 0) : 0;
        dwt_model_start(&run.dwt, 0x410FC241);
        arm_model_start(&run.pmu, &arm_model_r5, ARM_MODEL_AARCH32);
        uint32_t entry = load_image(arguments[2], ram, RIG_RAM, 0, &handler);
        set_register(engine, UC_ARM_REG_SP, RIG_RAM);
        uc_err error = uc_emu_start(engine, entry | 1, RIG_RAM, 0, 0);
        if (!run.has_exited)
            stop_with(uc_strerror(error), get_register(engine, UC_ARM_REG_PC));
    }
    /* Unicorn does not free all that it allocates, so skip the leak check at exit. */
    fflush(stdout);
    _Exit(0);
}
