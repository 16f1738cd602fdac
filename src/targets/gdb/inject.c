#include "targets/gdb/inject.h"

#include <inttypes.h>

#include "targets/gdb/access.h"
#include "targets/gdb/run.h"

enum {
    SCRATCH_REGISTER = 0,
    USER = 0, /* indices of link->own_steps */
    KERNEL = 1,
    HYPERVISOR = 2
};

/* What differs between AArch32 and AArch64. */
typedef struct execution_state {
    unsigned bits;
    unsigned (*mode_of)(uint64_t status);
    uint32_t trap, trap_return;
    uint32_t load; /* of register 0, from the instruction's own address */
    /* Changes to the status register before an instruction can run: to Arm state, outside any IT
     * block, with interrupts masked. */
    uint32_t status_clear, status_set;
    uint32_t other_state; /* a status bit that shows the core to be in the other one */
    bool runs_at_vector;  /* since EL1 may be forbidden to run what EL0 can write */
} execution_state;

static unsigned aarch32_mode(uint64_t status)
{
    return (status & 0x1F) == 0x10 ? USER : (status & 0x1F) == 0x1A ? HYPERVISOR : KERNEL;
}

static unsigned aarch64_mode(uint64_t status)
{
    uint64_t level = status >> 2 & 3;
    return level == 0 ? USER : level == 2 ? HYPERVISOR : KERNEL;
}

static const execution_state *state_of(const gdb_link *link)
{
    static const execution_state states[] = {
        {.bits = 32,
         .mode_of = aarch32_mode,
         .trap = 0xE7F000F0,        /* udf */
         .trap_return = 0xE1B0F00E, /* movs pc, lr */
         .load = 0xE51F0008,
         .status_clear = 0x0600FC20,
         .status_set = 0xC0},
        {.bits = 64,
         .mode_of = aarch64_mode,
         .trap = 0xD4000001,        /* svc */
         .trap_return = 0xD69F03E0, /* eret */
         .load = 0x18000000,
         .other_state = 0x10,
         .runs_at_vector = true},
    };
    return &states[link->wide];
}

/* Added to the step counts when they are no longer known, so that no count relies on them. */
#define UNKNOWN_STEPS (UINT64_C(1) << 40)

static int save_word(gdb_link *link, gdb_saved_word *word, uint64_t address)
{
    if (word->saved)
        return 0;
    word->address = address & ~UINT64_C(3);
    word->saved = gdb_read(link, word->address, word->bytes, sizeof word->bytes) == 0;
    return word->saved ? 0 : -1;
}

static int step(gdb_link *link)
{
    const char *with_timers = link->server->step_with_timers;
    if (link->awake || with_timers == NULL)
        return gdb_step(link);
    /* The core may be in WFI, waiting for a timer. The interrupt that wakes it stays pending. */
    if (gdb_post(&link->client, "%s", with_timers) != 0)
        return -1;
    link->injection.timers_running = true;
    int result = link->asleep ? STILL_RUNNING : gdb_step_if_woken(link);
    link->awake = result == 0;
    link->asleep = result == STILL_RUNNING;
    if (!link->asleep)
        return result;
    return gdb_fail(link,
                    "the core sleeps and no interrupt wakes it, so QEMU cannot reach its PMU: "
                    "count while the firmware is at work");
}

static const gdb_saved_word *word_in_use(const gdb_injection *saved)
{
    return saved->at_vector.saved && saved->mode != USER ? &saved->at_vector : &saved->at_pc;
}

static int run_instruction(gdb_link *link, uint32_t instruction, uint64_t *reached)
{
    const gdb_saved_word *word = word_in_use(&link->injection);
    const int wanted[] = {link->numbers[REGISTER_PC], SCRATCH_REGISTER};
    uint8_t bytes[4];
    number_to_bytes(bytes, sizeof bytes, false, instruction);
    if (gdb_write(link, word->address, bytes, sizeof bytes) != 0 ||
        gdb_set(link, link->numbers[REGISTER_PC], state_of(link)->bits, word->address) != 0 ||
        step(link) != 0)
        return -1;
    link->own_steps[link->injection.mode]++;
    link->owner->injected = true;
    return gdb_prefetch(link, wanted, 2) == 0 ? gdb_get(link, link->numbers[REGISTER_PC], reached)
                                              : -1;
}

/* Notes the core's present mode, and makes it ready for an instruction there. */
static int prepare_mode(gdb_link *link)
{
    const execution_state *state = state_of(link);
    gdb_injection *saved = &link->injection;
    uint64_t status;
    uint64_t pc;
    if (gdb_get(link, link->numbers[REGISTER_STATUS], &status) != 0 ||
        gdb_get(link, link->numbers[REGISTER_PC], &pc) != 0)
        return -1;
    saved->mode = state->mode_of(status);
    if (state->status_set != 0 &&
        gdb_set(link, link->numbers[REGISTER_STATUS], 32,
                (status & ~(uint64_t)state->status_clear) | state->status_set) != 0)
        return -1;
    bool trapped = saved->mode != state->mode_of(saved->status);
    return trapped && state->runs_at_vector ? save_word(link, &saved->at_vector, pc) : 0;
}

/* A debugger cannot leave User mode, and the counters' filters would miss its return there. So both
 * are done as firmware would, by an exception, whose own link and status registers are lost. */
static int gain_privilege(gdb_link *link)
{
    uint64_t pc;
    if (prepare_mode(link) != 0)
        return -1;
    if (link->injection.mode != USER)
        return 0;
    return run_instruction(link, state_of(link)->trap, &pc) ? -1 : prepare_mode(link);
}

static int drop_privilege(gdb_link *link)
{
    uint64_t pc;
    if (prepare_mode(link) != 0)
        return -1;
    return link->injection.mode == USER ? 0
                                        : run_instruction(link, state_of(link)->trap_return, &pc);
}

static int begin_injection(gdb_link *link)
{
    gdb_injection *saved = &link->injection;
    if (!saved->active) {
        if (gdb_get(link, link->numbers[REGISTER_PC], &saved->pc) != 0 ||
            gdb_get(link, link->numbers[REGISTER_STATUS], &saved->status) != 0 ||
            gdb_get(link, SCRATCH_REGISTER, &saved->scratch_register) != 0)
            return -1;
        if ((saved->status & state_of(link)->other_state) != 0)
            return gdb_fail(link, "QEMU cannot reach the PMU of a 64-bit core in AArch32 state: "
                                  "run the firmware on a 32-bit core");
        if (save_word(link, &saved->at_pc, saved->pc) != 0)
            return -1;
        saved->active = true;
    }
    if (!saved->ready)
        saved->ready = gain_privilege(link) == 0;
    return saved->ready ? 0 : -1;
}

int gdb_inject(gdb_link *link, uint32_t instruction, uint64_t *value, bool write)
{
    gdb_injection *saved = &link->injection;
    uint64_t reached;
    if (begin_injection(link) != 0 ||
        (write && gdb_set(link, SCRATCH_REGISTER, state_of(link)->bits, *value) != 0))
        return -1;
    const gdb_saved_word *word = word_in_use(saved);
    if (run_instruction(link, instruction, &reached) != 0)
        return -1;
    if (reached == word->address + 4)
        return write ? 0 : gdb_get(link, SCRATCH_REGISTER, value);
    saved->ready = false;
    return gdb_fail(link,
                    "the core refused a PMU instruction (0x%08" PRIx32 " at 0x%" PRIx64
                    "): it has no such register, or a higher level traps it",
                    instruction, word->address);
}

int gdb_inject_load(gdb_link *link)
{
    uint64_t loaded;
    return gdb_inject(link, state_of(link)->load, &loaded, false);
}

static int restore_word(gdb_link *link, const gdb_saved_word *word)
{
    return word->saved ? gdb_write(link, word->address, word->bytes, sizeof word->bytes) : 0;
}

int gdb_end_injection(gdb_link *link)
{
    gdb_injection *saved = &link->injection;
    unsigned bits = state_of(link)->bits;
    if (!saved->active)
        return 0;
    saved->ready = false;
    if (state_of(link)->mode_of(saved->status) == USER && drop_privilege(link) != 0)
        return -1;
    if (gdb_set(link, link->numbers[REGISTER_STATUS], 32, saved->status) != 0 ||
        restore_word(link, &saved->at_vector) != 0 || restore_word(link, &saved->at_pc) != 0 ||
        gdb_set(link, SCRATCH_REGISTER, bits, saved->scratch_register) != 0 ||
        gdb_set(link, link->numbers[REGISTER_PC], bits, saved->pc) != 0 ||
        (saved->timers_running &&
         gdb_post(&link->client, "%s", link->server->step_without_timers) != 0) ||
        gdb_settle(&link->client) != 0)
        return -1;
    link->pc = saved->pc;
    *saved = (gdb_injection){0};
    return 0;
}

static bool is_at(const gdb_link *link, const gdb_saved_word *word)
{
    return word->saved && link->pc - word->address <= 4;
}

void gdb_check_injection(gdb_link *link)
{
    gdb_injection *saved = &link->injection;
    if (!saved->active) {
        link->selector_known = false;
        return;
    }
    for (unsigned mode = 0; mode < GDB_MODES; mode++)
        link->own_steps[mode] += UNKNOWN_STEPS;
    saved->ready = false;
    link->true_selector = UINT64_MAX;
    bool just_trapped = state_of(link)->mode_of(saved->status) == USER && !saved->at_vector.saved;
    if (is_at(link, &saved->at_pc) || is_at(link, &saved->at_vector) || just_trapped) {
        link->pc = saved->pc;
    } else {
        /* The target was restarted, so what was saved no longer applies. */
        *saved = (gdb_injection){0};
        link->selector_known = false;
    }
}
