#include "targets/gdb/frame.h"

/* A Cortex-M's link register in a handler, and the frame that the core stacked. */
#define EXC_RETURN 0xFF000000U
#define SCR_ADDRESS 0xE000ED10U
enum {
    EXC_RETURN_PROCESS_STACK = 4,
    EXC_RETURN_NO_FPU_STATE = 0x10,
    EXC_RETURN_NO_SECURE_STATE = 0x20,
    STACKED_PC = 24,
    STACKED_PADDING = 0x200, /* in the status word after it */
    STACKED_THUMB = 0x1000000,
    BASIC_FRAME = 0x20,
    FPU_FRAME = 0x68,
    SCR_SLEEP_ON_EXIT = 2,
    FIRST_LONG_THUMB = 0xE800
};

static uint32_t halfword(const uint8_t *code)
{
    return (uint32_t)gdb_number_from(code, 2, false);
}

/* The length of the call that ends where `after` points, or 0 if it is none. */
static unsigned call_length(const gdb_link *link, const uint8_t *after, bool thumb)
{
    uint32_t first = halfword(after - 4);
    uint32_t second = halfword(after - 2);
    if (link->architecture == GDB_RISCV) {
        if ((first & 0xFF7) == 0x0E7) /* jal or jalr, linking ra */
            return 4;
        return (second & 0xF07F) == 0x9002 || (second & 0xE003) == 0x2001 ? 2 : 0;
    }
    if (!thumb)
        return 4;
    if ((first & 0xF800) == 0xF000 && (second & 0xC000) == 0xC000) /* bl or blx to a label */
        return 4;
    return (second & 0xFF87) == 0x4780 ? 2 : 0;
}

/* If the call is made again before it has returned, it was left by other means. */
static int watch_call_site(gdb_link *link, gdb_frame *frame, bool thumb)
{
    const gdb_breakpoint *back = &frame->points[0];
    uint8_t code[4] = {0};
    bool varies = thumb || link->architecture == GDB_RISCV;
    if (back->address < sizeof code)
        return 0;
    if (varies && gdb_read(link, back->address - sizeof code, code, sizeof code) != 0)
        return link->client.broken ? -1 : 0;
    unsigned length = call_length(link, code + sizeof code, thumb);
    if (length != 0)
        frame->points[frame->point_count++] =
            (gdb_breakpoint){.address = back->address - length, .kind = back->kind};
    return 0;
}

static int read_word(gdb_link *link, uint64_t address, bool big_endian, uint64_t *value)
{
    uint8_t bytes[4];
    if (gdb_read(link, address, bytes, sizeof bytes) != 0)
        return -1;
    *value = gdb_number_from(bytes, sizeof bytes, big_endian);
    return 0;
}

/* Returns 0, 1 if the server does not show the frame, or -1. */
static int find_stacked(gdb_link *link, gdb_frame *frame, uint64_t *status)
{
    const gdb_register *psp = gdb_register_named(&link->description, "psp");
    bool on_process_stack = (frame->link_value & EXC_RETURN_PROCESS_STACK) != 0;
    uint64_t *pc = &frame->points[0].address;
    frame->stacked_at = frame->entry_sp;
    if ((frame->link_value & EXC_RETURN_NO_SECURE_STATE) == 0 || (on_process_stack && psp == NULL))
        return 1;
    if ((on_process_stack && gdb_get(link, psp->number, &frame->stacked_at) != 0) ||
        read_word(link, frame->stacked_at + STACKED_PC, link->big_endian, pc) != 0 ||
        read_word(link, frame->stacked_at + STACKED_PC + 4, link->big_endian, status) != 0)
        return -1;
    /* Renode lists the process stack pointer, but gives 0 for it. */
    return frame->stacked_at == 0 || (*status & STACKED_THUMB) == 0;
}

static int open_exception(gdb_link *link, const gdb_breakpoint *entry, gdb_frame *frame)
{
    uint64_t status = 0;
    int found = find_stacked(link, frame, &status);
    if (found != 0)
        return found < 0
                   ? -1
                   : gdb_fail(link, "the GDB server does not show the stack that this handler "
                                    "returns by: measure a function that it calls");
    frame->is_exception = true;
    frame->return_sp = frame->stacked_at + (status & STACKED_PADDING ? 4 : 0) +
                       (frame->link_value & EXC_RETURN_NO_FPU_STATE ? BASIC_FRAME : FPU_FRAME);
    frame->points[0].address &= ~UINT64_C(1);
    /* A breakpoint on the entry, to show a second one, must wait until the core has left it. */
    uint8_t code[2];
    if (gdb_read(link, entry->address, code, sizeof code) != 0)
        return -1;
    frame->entry = frame->points[frame->point_count++] = *entry;
    frame->points[1].address += halfword(code) >= FIRST_LONG_THUMB ? 4 : 2;
    return 0;
}

static int open_once(gdb_link *link, const gdb_breakpoint *entry, gdb_frame *frame)
{
    *frame = (gdb_frame){.point_count = 1};
    if (gdb_get(link, link->sp_register, &frame->entry_sp) != 0 ||
        gdb_get(link, link->link_register, &frame->link_value) != 0)
        return -1;
    bool thumb = link->architecture != GDB_RISCV && (frame->link_value & 1) != 0;
    frame->return_sp = frame->entry_sp;
    frame->points[0].address = frame->link_value & ~UINT64_C(1);
    frame->points[0].kind = thumb || link->architecture == GDB_RISCV ? 2 : 4;
    if (link->architecture != GDB_CORTEX_M || frame->link_value < EXC_RETURN)
        return watch_call_site(link, frame, thumb);
    frame->points[0].kind = 2;
    return open_exception(link, entry, frame);
}

int gdb_frame_open(gdb_link *link, const gdb_breakpoint *entry, gdb_frame *frame)
{
    for (unsigned tries = 0; open_once(link, entry, frame) != 0;) {
        if (!gdb_mend(link, &tries))
            return -1;
    }
    return 0;
}

/* A handler whose interrupt is pending again starts over at once, on the same stacked frame. */
static int check_reentry(gdb_link *link, gdb_frame *frame)
{
    gdb_frame now;
    uint64_t control;
    if (link->pc != frame->entry.address) {
        frame->points[1] = frame->entry;
        return GDB_INSIDE;
    }
    if (open_once(link, &frame->points[1], &now) != 0 ||
        read_word(link, SCR_ADDRESS, false, &control) != 0)
        return -1;
    bool chained = now.is_exception && now.stacked_at == frame->stacked_at &&
                   now.points[0].address == frame->points[0].address;
    return chained && (control & SCR_SLEEP_ON_EXIT) == 0 ? GDB_RETURNED : GDB_ABANDONED;
}

static int check_once(gdb_link *link, gdb_frame *frame)
{
    bool is_back = link->pc == frame->points[0].address;
    uint64_t sp;
    if (!is_back && (frame->point_count < 2 || link->pc != frame->points[1].address))
        return GDB_INSIDE;
    if (!is_back && frame->is_exception)
        return check_reentry(link, frame);
    /* Deeper calls, and other tasks, pass the same places on other stacks. */
    if (gdb_get(link, link->sp_register, &sp) != 0)
        return -1;
    if (sp != frame->return_sp)
        return GDB_INSIDE;
    return is_back ? GDB_RETURNED : GDB_ABANDONED;
}

int gdb_frame_check(gdb_link *link, gdb_frame *frame)
{
    int result;
    for (unsigned tries = 0; (result = check_once(link, frame)) < 0 && gdb_mend(link, &tries);)
        continue;
    return result;
}

bool gdb_is_trap_handler(const gdb_link *link, const uint8_t *code, size_t size, bool thumb)
{
    static const struct {
        enum gdb_architecture architecture;
        bool thumb;
        uint32_t mask, value;
    } returns[] = {
        {GDB_ARM, false, 0xFFFFFFF3, 0xE25EF000},     /* subs pc, lr, #n */
        {GDB_ARM, false, 0xFFFFFFFF, 0xE1B0F00E},     /* movs pc, lr */
        {GDB_ARM, false, 0xFFFF8000, 0xE8FD8000},     /* ldm sp!, {..., pc}^ */
        {GDB_ARM, false, 0xFFFFFFFF, 0xF8BD0A00},     /* rfe sp! */
        {GDB_ARM, true, 0xFFF3FFFF, 0x8F00F3DE},      /* subs pc, lr, #n */
        {GDB_AARCH64, false, 0xFFFFFFFF, 0xD69F03E0}, /* eret */
        {GDB_RISCV, false, 0xDFFFFFFF, 0x10200073},   /* mret and sret */
    };
    size_t stride = thumb || link->architecture == GDB_RISCV ? 2 : 4;
    for (size_t at = 0; at + 4 <= size; at += stride) {
        uint32_t word = (uint32_t)gdb_number_from(code + at, 4, false);
        for (size_t index = 0; index < sizeof returns / sizeof *returns; index++) {
            if (returns[index].architecture == link->architecture &&
                returns[index].thumb == thumb &&
                (word & returns[index].mask) == returns[index].value)
                return true;
        }
    }
    return false;
}
