#include "measure/frame.h"

/* A Cortex-M's link register in a handler, and the frame that the core stacked. */
#define EXC_RETURN 0xFF000000U
#define SCR_ADDRESS 0xE000ED10U
#define EXC_RETURN_TO_TASK 0xFFFFFFFDU
/* msr psp, rN */
#define WRITE_PSP 0x8809F380U
#define WRITE_PSP_MASK 0xFFFFFFF0U
enum {
    EXC_RETURN_PROCESS_STACK = 4,
    EXC_RETURN_THREAD_MODE = 8,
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

static int read_number(target *on, uint64_t address, size_t size, bool big_endian, uint64_t *value,
                       pmk_problem *problem)
{
    uint8_t bytes[4];
    if (on->scheme->memory(on, address, bytes, size, false, problem) != 0)
        return -1;
    *value = number_from_bytes(bytes, size, big_endian);
    return 0;
}

/* If the call is made again before it has returned, it was left by other means. */
static void watch_call_site(target *on, call_frame *frame)
{
    const breakpoint *back = &frame->points[0];
    unsigned length = back->length;
    uint64_t code;
    pmk_problem unreadable; /* such as execute-only memory, which costs only this check */
    if (back->address < 4)
        return;
    if (length < 4)
        length = read_number(on, back->address - 4, 4, false, &code, &unreadable) == 0
                     ? on->architecture->call_length(code & 0xFFFF, (uint32_t)code >> 16)
                     : 0;
    if (length != 0)
        frame->points[frame->point_count++] =
            (breakpoint){.address = back->address - length, .length = back->length};
}

/* Returns 0, 1 if the server does not show the frame, or -1. */
static int find_stacked(target *on, uint64_t exc_return, call_frame *frame, pmk_problem *problem)
{
    core_registers registers = {0};
    uint64_t status;
    if ((exc_return & EXC_RETURN_NO_SECURE_STATE) == 0)
        return 1;
    frame->stacked_at = frame->return_sp;
    if ((exc_return & EXC_RETURN_PROCESS_STACK) != 0) {
        if (target_read_registers(on, REGISTER_BIT(REGISTER_PROCESS_SP), &registers, problem) != 0)
            return -1;
        frame->stacked_at = registers.values[REGISTER_PROCESS_SP];
    }
    /* Renode lists the process stack pointer, but gives 0 for it. */
    if (frame->stacked_at == 0)
        return 1;
    uint64_t at = frame->stacked_at + STACKED_PC;
    if (read_number(on, at, 4, on->big_endian, &frame->points[0].address, problem) != 0 ||
        read_number(on, at + 4, 4, on->big_endian, &status, problem) != 0)
        return -1;
    frame->points[0].address &= ~UINT64_C(1);
    frame->return_sp = frame->stacked_at + (status & STACKED_PADDING ? 4 : 0) +
                       (exc_return & EXC_RETURN_NO_FPU_STATE ? BASIC_FRAME : FPU_FRAME);
    return (status & STACKED_THUMB) == 0;
}

/* A handler that switches tasks returns by the frame of the task that it has chosen. */
static void watch_stack_switches(const target *on, uint64_t size, call_frame *frame)
{
    const uint8_t *code = on->elf ? elf_bytes_at(on->elf, frame->entry.address, size) : NULL;
    for (size_t at = 0; code != NULL && at + 4 <= size;) {
        uint64_t word = number_from_bytes(code + at, 4, false);
        at += (word & 0xFFFF) >= FIRST_LONG_THUMB ? 4 : 2;
        if ((word & WRITE_PSP_MASK) == WRITE_PSP && frame->point_count < PMK_LENGTH(frame->points))
            frame->points[frame->point_count++] =
                (breakpoint){.address = frame->entry.address + at, .length = frame->entry.length};
    }
}

/* With the core at frame->points[reached], which is one of those. */
static int follow_stack_switch(target *on, call_frame *frame, size_t reached, pmk_problem *problem)
{
    call_frame next = *frame;
    int found = find_stacked(on, EXC_RETURN_TO_TASK, &next, problem);
    next.has_switched = true;
    if (found == 0)
        *frame = next;
    frame->points[1] = frame->entry;
    frame->points[reached] = frame->points[--frame->point_count];
    return found < 0 ? -1 : CALL_RUNNING;
}

static int open_exception(target *on, uint64_t exc_return, uint64_t size, call_frame *frame,
                          pmk_problem *problem)
{
    uint64_t first;
    int found = find_stacked(on, exc_return, frame, problem);
    if (found > 0)
        return pmk_fail(problem, PMK_FAILED,
                        "the GDB server does not show the stack that this handler returns by: "
                        "measure a function that it calls");
    if (found < 0 || read_number(on, frame->entry.address, 2, false, &first, problem) != 0)
        return -1;
    frame->is_exception = true;
    /* A breakpoint on the entry, to show a second one, must wait until the core has left it. */
    frame->points[frame->point_count++] = frame->entry;
    frame->points[1].address += first >= FIRST_LONG_THUMB ? 4 : 2;
    if ((exc_return & EXC_RETURN_THREAD_MODE) != 0)
        watch_stack_switches(on, size, frame);
    return 0;
}

int frame_open(target *on, const breakpoint *entry, uint64_t size, call_frame *frame,
               pmk_problem *problem)
{
    const architecture *core = on->architecture;
    core_registers registers;
    if (target_read_registers(on, REGISTER_BIT(core->sp) | REGISTER_BIT(core->link), &registers,
                              problem) != 0)
        return -1;
    uint64_t link = registers.values[core->link];
    *frame =
        (call_frame){.points = {{.address = link & ~UINT64_C(1),
                                 .length = breakpoint_length(core, core->has_thumb && (link & 1))}},
                     .point_count = 1,
                     .return_sp = registers.values[core->sp],
                     .entry = *entry};
    if (core->stacks_exceptions && link >= EXC_RETURN)
        return open_exception(on, link, size, frame, problem);
    watch_call_site(on, frame);
    return 0;
}

/* A handler whose interrupt is pending again starts over at once, on the same stacked frame. */
static int check_reentry(target *on, call_frame *frame, pmk_problem *problem)
{
    call_frame now;
    uint64_t control;
    if (target_core(on).pc != frame->entry.address) {
        frame->points[1] = frame->entry;
        return CALL_RUNNING;
    }
    if (frame_open(on, &frame->entry, 0, &now, problem) != 0 ||
        read_number(on, SCR_ADDRESS, 4, false, &control, problem) != 0)
        return -1;
    bool chained = now.is_exception && now.stacked_at == frame->stacked_at &&
                   now.points[0].address == frame->points[0].address;
    return chained && (control & SCR_SLEEP_ON_EXIT) == 0 ? CALL_RETURNED : CALL_ABANDONED;
}

int frame_check(target *on, call_frame *frame, pmk_problem *problem)
{
    uint64_t pc = target_core(on).pc;
    bool is_back = pc == frame->points[0].address;
    unsigned sp = on->architecture->sp;
    core_registers registers;
    for (size_t index = 2; index < frame->point_count; index++) {
        if (pc == frame->points[index].address)
            return follow_stack_switch(on, frame, index, problem);
    }
    if (!is_back && (frame->point_count < 2 || pc != frame->points[1].address))
        return CALL_RUNNING;
    if (!is_back && frame->is_exception)
        return check_reentry(on, frame, problem);
    /* Deeper calls, and other tasks, pass the same places on other stacks. */
    if (target_read_registers(on, REGISTER_BIT(sp), &registers, problem) != 0)
        return -1;
    uint64_t beyond = registers.values[sp] - frame->return_sp;
    if (beyond != 0 && !(frame->has_switched && beyond == FPU_FRAME - BASIC_FRAME))
        return CALL_RUNNING;
    return is_back ? CALL_RETURNED : CALL_ABANDONED;
}
