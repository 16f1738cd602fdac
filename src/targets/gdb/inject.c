/* Running single instructions of ours on an emulated Arm core, whose server cannot write system
 * registers. The word at the PC, register 0 and the status register are borrowed for that. */
#include <inttypes.h>

#include "targets/gdb/link.h"

enum {
    SCRATCH_REGISTER = 0,
    USER = 0, /* indices of link->own_steps */
    KERNEL = 1,
    HYPERVISOR = 2
};

enum {
    A32_MODE = 0x1F,
    A32_USER = 0x10,
    A32_HYP = 0x1A,
    A32_MASKS = 0xC0,
    A32_THUMB_AND_IT = 0x0600FC20,
    A64_IN_AARCH32 = 0x10
};

#define A64_LEVEL(status) ((status) >> 2 & 3)
#define A32_UNDEFINED 0xE7F000F0U
#define A32_RETURN 0xE1B0F00EU /* movs pc, lr */
#define A64_SVC 0xD4000001U
#define A64_ERET 0xD69F03E0U

/* Added to the step counts when they are no longer known, so that no count relies on them. */
#define UNKNOWN_STEPS (UINT64_C(1) << 40)

static int save_patch(gdb_link *link, gdb_patch *patch, uint64_t address)
{
    if (patch->saved)
        return 0;
    patch->address = address & ~UINT64_C(3);
    patch->saved = gdb_read(link, patch->address, patch->bytes, sizeof patch->bytes) == 0;
    return patch->saved ? 0 : -1;
}

static int step(gdb_link *link)
{
    gdb_client *client = &link->client;
    if (link->awake || link->server != GDB_QEMU)
        return gdb_step(link);
    /* QEMU's steps hold its timers still, so a core in WFI would never wake for this one. The
     * interrupt that wakes it stays pending. */
    if (gdb_post(client, "Qqemu.sstep=3") != 0)
        return -1;
    link->loan.timers_freed = true;
    int result = link->asleep ? GDB_NOT_YET : gdb_step_if_woken(link);
    link->awake = result == 0;
    link->asleep = result == GDB_NOT_YET;
    if (!link->asleep)
        return result;
    return gdb_fail(link,
                    "the core sleeps and no interrupt wakes it, so QEMU cannot reach its PMU: "
                    "count while the firmware is at work");
}

static const gdb_patch *patch_in_use(const gdb_loan *loan)
{
    return loan->at_vector.saved && loan->mode != USER ? &loan->at_vector : &loan->at_pc;
}

static int run_instruction(gdb_link *link, uint32_t instruction, uint64_t *reached)
{
    const gdb_patch *patch = patch_in_use(&link->loan);
    const int wanted[] = {link->pc_register, SCRATCH_REGISTER};
    uint8_t bytes[4];
    gdb_number_to(bytes, sizeof bytes, false, instruction);
    if (gdb_write(link, patch->address, bytes, sizeof bytes) != 0 ||
        gdb_set(link, link->pc_register, gdb_word_bits(link), patch->address) != 0 ||
        step(link) != 0)
        return -1;
    link->own_steps[link->loan.mode]++;
    return gdb_prefetch(link, wanted, 2) == 0 ? gdb_get(link, link->pc_register, reached) : -1;
}

static unsigned mode_of(const gdb_link *link, uint64_t status)
{
    if (link->wide)
        return A64_LEVEL(status) == 0 ? USER : A64_LEVEL(status) == 2 ? HYPERVISOR : KERNEL;
    return (status & A32_MODE) == A32_USER  ? USER
           : (status & A32_MODE) == A32_HYP ? HYPERVISOR
                                            : KERNEL;
}

/* Notes the core's present mode, and puts a 32-bit one in Arm state with interrupts masked. */
static int take_mode(gdb_link *link)
{
    gdb_loan *loan = &link->loan;
    uint64_t status;
    uint64_t pc;
    if (gdb_get(link, link->status_register, &status) != 0 ||
        gdb_get(link, link->pc_register, &pc) != 0)
        return -1;
    loan->mode = mode_of(link, status);
    if (!link->wide)
        return gdb_set(link, link->status_register, 32,
                       (status & ~(uint64_t)A32_THUMB_AND_IT) | A32_MASKS);
    /* EL1 may be forbidden to run what EL0 can write. */
    bool trapped = loan->mode != mode_of(link, loan->status);
    return trapped ? save_patch(link, &loan->at_vector, pc) : 0;
}

/* A debugger cannot leave User mode, and the counters' filters would miss its return there. So both
 * are done as firmware would, by an exception, whose own link and status registers are lost. */
static int gain_privilege(gdb_link *link)
{
    uint64_t pc;
    if (take_mode(link) != 0)
        return -1;
    if (link->loan.mode != USER)
        return 0;
    return run_instruction(link, link->wide ? A64_SVC : A32_UNDEFINED, &pc) ? -1 : take_mode(link);
}

static int drop_privilege(gdb_link *link)
{
    uint64_t pc;
    if (take_mode(link) != 0)
        return -1;
    return link->loan.mode == USER ? 0
                                   : run_instruction(link, link->wide ? A64_ERET : A32_RETURN, &pc);
}

static int borrow(gdb_link *link)
{
    gdb_loan *loan = &link->loan;
    if (!loan->active) {
        if (gdb_get(link, link->pc_register, &loan->pc) != 0 ||
            gdb_get(link, link->status_register, &loan->status) != 0 ||
            gdb_get(link, SCRATCH_REGISTER, &loan->scratch_register) != 0)
            return -1;
        if (link->wide && (loan->status & A64_IN_AARCH32) != 0)
            return gdb_fail(link, "QEMU cannot reach the PMU of a 64-bit core in AArch32 state: "
                                  "run the firmware on a 32-bit core");
        if (save_patch(link, &loan->at_pc, loan->pc) != 0)
            return -1;
        loan->active = true;
    }
    if (!loan->ready)
        loan->ready = gain_privilege(link) == 0;
    return loan->ready ? 0 : -1;
}

int gdb_inject(gdb_link *link, uint32_t instruction, uint64_t *value, bool write)
{
    gdb_loan *loan = &link->loan;
    uint64_t reached;
    if (borrow(link) != 0 ||
        (write && gdb_set(link, SCRATCH_REGISTER, gdb_word_bits(link), *value) != 0))
        return -1;
    const gdb_patch *patch = patch_in_use(loan);
    if (run_instruction(link, instruction, &reached) != 0)
        return -1;
    if (reached == patch->address + 4)
        return write ? 0 : gdb_get(link, SCRATCH_REGISTER, value);
    loan->ready = false;
    return gdb_fail(link,
                    "the core refused a PMU instruction (0x%08" PRIx32 " at 0x%" PRIx64
                    "): it has no such register, or a higher level traps it",
                    instruction, patch->address);
}

static int restore_patch(gdb_link *link, const gdb_patch *patch)
{
    return patch->saved ? gdb_write(link, patch->address, patch->bytes, sizeof patch->bytes) : 0;
}

int gdb_return_loan(gdb_link *link)
{
    gdb_loan *loan = &link->loan;
    unsigned bits = gdb_word_bits(link);
    if (!loan->active)
        return 0;
    loan->ready = false;
    if (mode_of(link, loan->status) == USER && drop_privilege(link) != 0)
        return -1;
    if (gdb_set(link, link->status_register, 32, loan->status) != 0 ||
        restore_patch(link, &loan->at_vector) != 0 || restore_patch(link, &loan->at_pc) != 0 ||
        gdb_set(link, SCRATCH_REGISTER, bits, loan->scratch_register) != 0 ||
        gdb_set(link, link->pc_register, bits, loan->pc) != 0 ||
        (loan->timers_freed && gdb_post(&link->client, "Qqemu.sstep=7") != 0) ||
        gdb_settle(&link->client) != 0)
        return -1;
    link->pc = loan->pc;
    *loan = (gdb_loan){0};
    return 0;
}

static bool is_at(const gdb_link *link, const gdb_patch *patch)
{
    return patch->saved && link->pc - patch->address <= 4;
}

void gdb_review_loan(gdb_link *link)
{
    gdb_loan *loan = &link->loan;
    if (!loan->active) {
        link->selector_known = false;
        return;
    }
    for (unsigned mode = 0; mode < GDB_MODES; mode++)
        link->own_steps[mode] += UNKNOWN_STEPS;
    loan->ready = false;
    link->true_selector = UINT64_MAX;
    bool just_trapped = mode_of(link, loan->status) == USER && !loan->at_vector.saved;
    if (is_at(link, &loan->at_pc) || is_at(link, &loan->at_vector) || just_trapped) {
        link->pc = loan->pc;
    } else {
        /* The target was restarted, and what we saved is of an earlier life. */
        *loan = (gdb_loan){0};
        link->selector_known = false;
    }
}
