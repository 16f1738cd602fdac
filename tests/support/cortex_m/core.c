/* Runs one core on Unicorn, and counts its instructions.
 *
 * Unicorn cannot stop inside an IT block, and is silent about the instructions that one skips. So a
 * block is counted whole at its IT, unless a step or a breakpoint makes the core go through it an
 * instruction at a time. Interrupts and samples fall between blocks. */
#include <stdlib.h>

#include "chip.h"

enum {
    /* What Unicorn passes to an interrupt hook. */
    TRAP_SVC = 2,
    TRAP_BKPT = 7,
    TRAP_EXCEPTION_RETURN = 8,
    YIELD = 0xBF10,
    WFE = 0xBF20,
    WFI = 0xBF30,
    WIDE_HINT = 0xF3AF
};

static uint32_t halfword(core *self, uint32_t address)
{
    const memory *code = find_memory(self->chip, address, 2);
    if (code == NULL)
        return 0;
    return code->bytes[address - code->base] | (uint32_t)code->bytes[address - code->base + 1] << 8;
}

static uint32_t next_address(core *self, uint32_t address)
{
    return address + (halfword(self, address) >= 0xE800 ? 4 : 2);
}

/* Where the block that an IT instruction begins ends, or 0 for any other instruction. */
static uint32_t it_block_end(core *self, uint32_t address)
{
    uint32_t opcode = halfword(self, address);
    if (opcode >> 8 != 0xBF || (opcode & 15) == 0)
        return 0;
    address += 2;
    for (uint32_t mask = opcode & 15; mask != 0; mask = mask << 1 & 15)
        address = next_address(self, address);
    return address;
}

static bool has_breakpoint(const core *self, uint32_t start, uint32_t end)
{
    for (unsigned index = 0; index < self->breakpoint_count; index++) {
        if (self->breakpoints[index] >= start && self->breakpoints[index] < end)
            return true;
    }
    return false;
}

/* A `count` of -1 takes back an instruction that turned out not to execute. */
static void retire(core *self, uint32_t address, int count)
{
    memory *code = find_memory(self->chip, address, 2);
    if (code != NULL)
        code->executions[self->number][(address - code->base) / 2] += (uint32_t)count;
    self->status.instructions += (uint64_t)count;
    count_cycles(self, (uint64_t)count);
    self->time += count > 0;
    self->retired = true;
}

static void stop(core *self)
{
    self->stopped = true;
    uc_emu_stop(self->engine);
}

static void before_free_instruction(core *self, uint32_t address)
{
    uint32_t end = it_block_end(self, address);
    self->step_next = has_breakpoint(self, address, end != 0 ? end : address + 2);
    if (self->step_next || self->time >= self->deadline ||
        (self->pending != 0 && exception_is_due(self))) {
        stop(self);
        return;
    }
    self->last_pc = address;
    self->it_block_end = end;
    retire(self, address, 1);
    for (address += 2; address < end; address = next_address(self, address))
        retire(self, address, 1);
}

static void before_instruction(uc_engine *engine, uint64_t address, uint32_t size, void *user)
{
    core *self = user;
    (void)engine, (void)size;
    if (self->stepping) {
        if (self->step_begun || address != self->last_pc)
            stop(self);
        self->step_begun = true;
    } else if (address > self->last_pc && address < self->it_block_end) {
        self->last_pc = (uint32_t)address;
    } else {
        before_free_instruction(self, (uint32_t)address);
    }
}

static void on_trap(uc_engine *engine, uint32_t number, void *user)
{
    core *self = user;
    (void)engine;
    self->trap = number;
    stop(self);
}

static void hit_breakpoint(core *self)
{
    if (WORD(self, DHCSR) & C_DEBUGEN)
        core_halt(self, HALT_BREAKPOINT);
    else
        raise_exception(self, HARD_FAULT);
}

static bool last_was_hint(core *self, uint32_t hint)
{
    uint32_t opcode = halfword(self, self->last_pc);
    return opcode == hint || (opcode == WIDE_HINT &&
                              halfword(self, self->last_pc + 2) == (0x8000 | (hint >> 4 & 15)));
}

static void emulate(core *self, uint32_t until)
{
    uint64_t began = self->time;
    uint32_t thumb = get_register(self, UC_ARM_REG_XPSR) & XPSR_THUMB ? 1 : 0;
    self->trap = self->it_block_end = 0;
    self->stopped = self->step_begun = false;
    uc_err error =
        uc_emu_start(self->engine, get_register(self, UC_ARM_REG_PC) | thumb, until, 0, 0);
    bool began_any = self->stepping ? self->step_begun : self->time != began;

    if (self->trap == TRAP_SVC) {
        raise_exception(self, SVCALL);
    } else if (self->trap == TRAP_EXCEPTION_RETURN) {
        return_from_exception(self);
    } else if (self->trap == TRAP_BKPT) {
        retire(self, self->last_pc, -1);
        hit_breakpoint(self);
    } else if (began_any && (last_was_hint(self, WFE) || last_was_hint(self, YIELD))) {
        /* Unicorn calls these invalid. A core may leave WFE at any time, so neither waits. */
    } else if (self->trap != 0 || error != UC_ERR_OK || !(self->stopped || began_any || until)) {
        raise_exception(self, HARD_FAULT);
    } else if (began_any && !self->stopped && last_was_hint(self, WFI)) {
        self->status.asleep = true;
    }
}

static void execute_one(core *self)
{
    uint32_t pc = get_register(self, UC_ARM_REG_PC), until = 0;
    if (has_breakpoint(self, pc, pc + 2)) {
        hit_breakpoint(self);
        return;
    }
    if (get_register(self, UC_ARM_REG_XPSR) & XPSR_IT || it_block_end(self, pc) != 0) {
        /* An end address does work in an IT block, but only in code that is translated afresh. */
        until = next_address(self, pc);
        must(uc_ctl_remove_cache(self->engine, (uint64_t)pc, (uint64_t)until));
    }
    self->last_pc = pc;
    retire(self, pc, 1);
    self->stepping = true;
    emulate(self, until);
    self->stepping = false;
}

static void advance(core *self)
{
    self->deadline = next_timer_event(self);
    if (self->deadline > self->goal)
        self->deadline = self->goal;
    if (self->status.asleep) {
        self->status.cycles_asleep += self->deadline - self->time;
        count_cycles(self, self->status.counts_asleep ? self->deadline - self->time : 0);
        self->time = self->deadline;
    } else if (self->step_next || get_register(self, UC_ARM_REG_XPSR) & XPSR_IT) {
        execute_one(self);
        self->step_next = false;
    } else {
        emulate(self, 0);
    }
    update_timers(self);
}

void core_run(core *self, uint64_t cycles)
{
    self->goal += cycles;
    while (!self->status.halted && !self->locked_up && !self->chip->reset_requested) {
        if (self->time >= self->goal)
            return;
        if (take_exception(self))
            self->step_next = false;
        else
            advance(self);
    }
    self->goal = self->time;
}

/* A step into an exception ends before the handler's first instruction. */
void core_step(core *self)
{
    if (!self->locked_up && !take_exception(self))
        execute_one(self);
    update_timers(self);
    self->goal = self->time;
    if (!self->status.halted)
        core_halt(self, HALT_REQUEST);
}

void core_halt(core *self, uint32_t reason)
{
    self->status.halts++;
    self->status.halted = true;
    self->status.asleep = self->locked_up = self->step_next = false;
    WORD(self, DHCSR) |= C_HALT;
    WORD(self, DFSR) |= reason;
}

void core_reset(core *self)
{
    uint32_t stack = 0, entry = 0;
    private_bus_reset(self);
    load_word(self->chip, WORD(self, VTOR), &stack);
    load_word(self->chip, WORD(self, VTOR) + 4, &entry);
    set_special(self, UC_ARM_REG_PRIMASK, 0);
    set_special(self, UC_ARM_REG_BASEPRI, 0);
    set_special(self, UC_ARM_REG_FAULTMASK, 0);
    set_mode(self, XPSR_THUMB, 0);
    set_register(self, UC_ARM_REG_SP, stack);
    set_register(self, UC_ARM_REG_LR, UINT32_MAX);
    set_register(self, UC_ARM_REG_PC, entry);
    self->pending = self->active = 0;
    self->status.halted = self->status.asleep = self->locked_up = self->step_next = false;
    self->was_reset = true;
    if (WORD(self, DHCSR) & C_DEBUGEN && WORD(self, DEMCR) & VC_CORERESET)
        core_halt(self, HALT_VECTOR_CATCH);
}

static uint64_t on_private_read(uc_engine *engine, uint64_t offset, unsigned size, void *user)
{
    (void)engine;
    uint64_t word = private_bus_read(user, (uint32_t)offset & ~3U);
    return word >> 8 * (offset % 4) & (BIT(8 * size) - 1);
}

static void on_private_write(uc_engine *engine, uint64_t offset, unsigned size, uint64_t value,
                             void *user)
{
    core *self = user;
    unsigned shift = 8 * (offset % 4);
    (void)engine;
    if (offset / 4 != DHCSR / 4) /* halting debug is the debugger's alone */
        private_bus_write(self, (uint32_t)offset & ~3U, (uint32_t)(value << shift),
                          (uint32_t)((BIT(8 * size) - 1) << shift));
    self->deadline = 0; /* it may have moved */
}

void core_open(core *self, int model)
{
    uc_hook hook;
    self->words = calloc(1, PRIVATE_BUS_SIZE);
    must(self->words == NULL ? UC_ERR_NOMEM : UC_ERR_OK);
    /* UC_MODE_MCLASS would override the model. */
    must(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &self->engine));
    must(uc_ctl_set_cpu_model(self->engine, model));
    must(uc_mmio_map(self->engine, 0xE0000000, PRIVATE_BUS_SIZE, on_private_read, self,
                     on_private_write, self));
    must(uc_hook_add(self->engine, &hook, UC_HOOK_CODE, __extension__(void *) before_instruction,
                     self, 1, 0));
    must(uc_hook_add(self->engine, &hook, UC_HOOK_INTR, __extension__(void *) on_trap, self, 1, 0));
}
