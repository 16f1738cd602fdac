/* A board made of Unicorn's processor and the register models, for cores whose monitor no emulator
 * has. Firmware runs its real instructions; what the counters do comes from the models. */
#ifndef TESTS_UNICORN_BOARD_H
#define TESTS_UNICORN_BOARD_H

#include <stdbool.h>
#include <stdint.h>
#include <unicorn/unicorn.h>

enum {
    RAM_SIZE = 16 << 20
};

typedef struct machine {
    const char *name;
    uc_arch arch;
    uc_mode mode;
    uint32_t ram;
    int pc, stack, link, status; /* registers */
    uint32_t mask_bit;           /* in `status` */
    bool masked_when_set;
    void (*start)(uc_engine *engine);
    /* Lets an instruction's time pass. Returns true if it was one for a model, and is done. */
    bool (*step)(uc_engine *engine, const uint8_t *instruction, uint64_t cycles);
    /* Whether an interrupt is pending, masked or not. With `take`, it is also acknowledged. */
    bool (*interrupting)(bool take);
} machine;

extern const machine ppc750_machine, e500v1_machine, e500v2_machine, xscale_machine,
    esp32c3_machine;

/* Ends the program with status 98 unless the call worked. */
void must(uc_err error);
void stop_with(const char *complaint, uint64_t detail) __attribute__((noreturn));

/* The firmware's own exit. */
void finish(uc_engine *engine, int status);

uint32_t get_register(uc_engine *engine, int number);
void set_register(uc_engine *engine, int number, uint32_t value);

/* Copies an ELF file into `ram`, which stands for the memory from `base`. Returns its entry, and
 * sets *handler to its irq_handler, if it has one. */
uint32_t load_image(const char *path, uint8_t *ram, size_t ram_size, uint32_t base,
                    uint32_t *handler);

#endif
