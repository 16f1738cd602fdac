/* unicorn_board MACHINE FIRMWARE.elf [CYCLES_PER_INSTRUCTION]
 *
 * Runs firmware to its exit, and gives its output and status. An instruction takes 2 cycles unless
 * told otherwise; a large number makes the counters wrap. An overflow interrupt calls the
 * firmware's `void irq_handler(void)` with interrupts masked, as an exception entry would. */
#include "board.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BELOW_THE_STACK = 512
};

static const machine *board;
static uint8_t *ram;
static uint64_t cycles_per_instruction = 2;
static uint32_t handler;
static int exit_status = -1;

void finish(uc_engine *engine, int status)
{
    exit_status = status & 255;
    must(uc_emu_stop(engine));
}

static bool is_unmasked(uc_engine *engine)
{
    return ((get_register(engine, board->status) & board->mask_bit) != 0) != board->masked_when_set;
}

static void before_instruction(uc_engine *engine, uint64_t address, uint32_t size, void *resume)
{
    if (address - board->ram > RAM_SIZE - 4 || size != 4)
        stop_with("not a 32-bit instruction in RAM", address);
    if (handler != 0 && board->interrupting(false) && is_unmasked(engine)) {
        *(uint32_t *)resume = (uint32_t)address;
        must(uc_emu_stop(engine));
    } else if (board->step(engine, ram + (address - board->ram), cycles_per_instruction)) {
        set_register(engine, board->pc, (uint32_t)address + 4);
    }
}

/* The handler returns to the last word of RAM. */
static void run_from(uc_engine *engine, uint32_t address)
{
    uc_err error = uc_emu_start(engine, address, board->ram + RAM_SIZE - 4, 0, 0);
    if (error != UC_ERR_OK)
        stop_with(uc_strerror(error), get_register(engine, board->pc));
}

static void take_interrupt(uc_engine *engine)
{
    uc_context *interrupted;
    must(uc_context_alloc(engine, &interrupted));
    must(uc_context_save(engine, interrupted));
    board->interrupting(true);
    set_register(engine, board->status, get_register(engine, board->status) ^ board->mask_bit);
    set_register(engine, board->stack, get_register(engine, board->stack) - BELOW_THE_STACK);
    set_register(engine, board->link, board->ram + RAM_SIZE - 4);
    run_from(engine, handler);
    must(uc_context_restore(engine, interrupted));
    must(uc_context_free(interrupted));
}

int main(int count, char **arguments)
{
    static const machine *const machines[] = {&ppc750_machine, &e500v1_machine, &e500v2_machine,
                                              &xscale_machine, &esp32c3_machine};
    uc_engine *engine;
    uc_hook hook;
    for (size_t index = 0; count >= 3 && index < 5; index++) {
        if (strcmp(arguments[1], machines[index]->name) == 0)
            board = machines[index];
    }
    if (board == NULL || (ram = calloc(1, RAM_SIZE)) == NULL)
        stop_with("give ppc750, e500v1, e500v2, xscale or esp32c3, and an ELF file", 0);
    if (count > 3)
        cycles_per_instruction = strtoull(arguments[3], NULL, 0);
    uint32_t resume = load_image(arguments[2], ram, RAM_SIZE, board->ram, &handler);
    must(uc_open(board->arch, board->mode, &engine));
    must(uc_mem_map_ptr(engine, board->ram, RAM_SIZE, UC_PROT_ALL, ram));
    board->start(engine);
    must(uc_hook_add(engine, &hook, UC_HOOK_CODE, __extension__(void *) before_instruction, &resume,
                     1, 0));
    while (exit_status < 0) {
        uint32_t address = resume;
        resume = 0;
        run_from(engine, address);
        if (exit_status < 0 && resume == 0)
            stop_with("the firmware stopped", get_register(engine, board->pc));
        if (exit_status < 0)
            take_interrupt(engine);
    }
    /* Unicorn does not free all that it allocates, so skip the leak check at exit. */
    fflush(stdout);
    _Exit(exit_status);
}
