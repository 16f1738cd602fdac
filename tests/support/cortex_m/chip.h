/* A Cortex-M chip for running_chip.py. Unicorn executes the instructions; exceptions, SysTick and
 * the debug components are modelled here after the Armv7-M manual. An instruction takes one cycle,
 * and entering or leaving an exception takes none. */
#ifndef TESTS_SUPPORT_CORTEX_M_CHIP_H
#define TESTS_SUPPORT_CORTEX_M_CHIP_H

#include <stdbool.h>
#include <stdint.h>
#include <unicorn/unicorn.h>

enum {
    MAX_CORES = 2,
    MAX_MEMORIES = 8,
    MAX_BREAKPOINTS = 15,
    PRIVATE_BUS_SIZE = 0x100000
};

/* Offsets from 0xE0000000. */
enum {
    DWT_CTRL = 0x1000,
    DWT_CYCCNT = 0x1004,
    DWT_PCSR = 0x101C,
    FP_CTRL = 0x2000,
    FP_COMP = 0x2008,
    SYST_CSR = 0xE010,
    SYST_RVR = 0xE014,
    SYST_CVR = 0xE018,
    NVIC_ISER = 0xE100,
    NVIC_ICER = 0xE180,
    NVIC_ISPR = 0xE200,
    NVIC_ICPR = 0xE280,
    NVIC_IABR = 0xE300,
    NVIC_IPR = 0xE400,
    CPUID = 0xED00,
    ICSR = 0xED04,
    VTOR = 0xED08,
    AIRCR = 0xED0C,
    SHPR = 0xED18,
    DFSR = 0xED30,
    DHCSR = 0xEDF0,
    DCRSR = 0xEDF4,
    DCRDR = 0xEDF8,
    DEMCR = 0xEDFC,
    STIR = 0xEF00,
    MVFR0 = 0xEF40
};

enum {
    C_DEBUGEN = 1, /* in DHCSR */
    C_HALT = 2,
    C_STEP = 4,
    C_MASKINTS = 8,
    VC_CORERESET = 1, /* in DEMCR */
    VC_HARDERR = 1 << 10,
    TRCENA = 1 << 24,
    HALT_REQUEST = 1, /* in DFSR */
    HALT_BREAKPOINT = 2,
    HALT_VECTOR_CATCH = 8,
    SYST_ENABLE = 1, /* in SYST_CSR */
    SYST_TICKINT = 2,
    SYST_COUNTFLAG = 1 << 16,
    CONTROL_SPSEL = 2,
    CONTROL_FPCA = 4,
    XPSR_EXCEPTION = 0x1FF,
    XPSR_PADDED = 1 << 9,
    XPSR_THUMB = 1 << 24,
    XPSR_IT = 0x0600FC00
};

enum {
    NMI = 2,
    HARD_FAULT = 3,
    SVCALL = 11,
    PENDSV = 14,
    SYSTICK = 15,
    FIRST_IRQ = 16,
    EXCEPTIONS = FIRST_IRQ + 32
};

#define BIT(number) (UINT64_C(1) << (number))
#define WORD(core, offset) ((core)->words[(offset) / 4])

typedef struct memory {
    uint32_t base, size;
    bool is_flash;
    uint8_t *bytes;
    uint32_t *executions[MAX_CORES]; /* for each halfword */
} memory;

/* Shared with Python, where CoreStatus has the same fields. */
typedef struct core_status {
    uint64_t instructions, cycles_asleep, halts, faults;
    uint64_t halted, asleep;
    uint64_t counts_asleep, irq_period;
} core_status;

typedef struct core {
    core_status status;
    struct chip *chip;
    unsigned number;
    uc_engine *engine;
    uint32_t *words; /* the private bus, where a register is plain storage */

    /* In cycles, not counting halts: now, how far the chip has come, and the next timer event. */
    uint64_t time, goal, deadline;
    uint64_t timers_updated, next_irq;

    uint64_t pending, active; /* a bit for each exception */
    bool locked_up, retired, was_reset;
    uint32_t breakpoints[2 * MAX_BREAKPOINTS];
    unsigned breakpoint_count;

    /* What the hooks know while Unicorn runs. */
    uint32_t last_pc, it_block_end, trap;
    bool stopped, step_next, stepping, step_begun;
} core;

typedef struct chip {
    core cores[MAX_CORES];
    memory memories[MAX_MEMORIES];
    unsigned core_count, memory_count;
    uint32_t boot_vectors;
    bool reset_requested;
} chip;

/* chip.c, which is what Python calls. Accesses are those of a debugger, to aligned words. */
chip *chip_open(unsigned cores, int model);
void chip_close(chip *self);
void chip_add_memory(chip *self, uint32_t base, uint32_t size, bool is_flash);
bool chip_load(chip *self, uint32_t address, const uint8_t *bytes, uint32_t size);
void chip_boot(chip *self, uint32_t vectors);
void chip_reset(chip *self);
void chip_run(chip *self, uint64_t cycles);
core *chip_core(chip *self, unsigned number);
int64_t chip_read(core *self, uint32_t address); /* negative for a bus fault */
bool chip_write(core *self, uint32_t address, uint32_t value, uint32_t lanes);
uint64_t core_executions(core *self, uint32_t start, uint32_t end);
uint32_t *core_words(core *self);
memory *find_memory(chip *self, uint32_t address, uint32_t size);
bool load_word(chip *self, uint32_t address, uint32_t *value);

/* core.c */
void core_open(core *self, int model);
void core_reset(core *self);
void core_run(core *self, uint64_t cycles);
void core_step(core *self);
void core_halt(core *self, uint32_t reason);

/* exceptions.c */
unsigned most_urgent_exception(const core *self);
bool exception_is_due(core *self);
bool take_exception(core *self);
void raise_exception(core *self, unsigned number);
void return_from_exception(core *self);

/* private_bus.c */
uint32_t private_bus_read(core *self, uint32_t offset);
void private_bus_write(core *self, uint32_t offset, uint32_t value, uint32_t lanes);
void private_bus_reset(core *self);
void count_cycles(core *self, uint64_t cycles);
void update_timers(core *self);
uint64_t next_timer_event(const core *self);

/* registers.c. Registers have Unicorn's numbers, and selectors are those of DCRSR. */
void must(uc_err error);
uint32_t get_register(core *self, int number);
void set_register(core *self, int number, uint32_t value);
uint32_t get_special(core *self, int number);
void set_special(core *self, int number, uint32_t value);
void set_mode(core *self, uint32_t xpsr, uint32_t control);
void set_pc(core *self, uint32_t address);
uint32_t read_selected(core *self, uint32_t selector);
void write_selected(core *self, uint32_t selector, uint32_t value);

#endif
