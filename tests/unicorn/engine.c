#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "board.h"

enum {
    BROKEN = 98
};

void stop_with(const char *complaint, uint64_t detail)
{
    fprintf(stderr, "unicorn: %s (%#" PRIx64 ")\n", complaint, detail);
    exit(BROKEN);
}

void must(uc_err error)
{
    if (error != UC_ERR_OK)
        stop_with(uc_strerror(error), error);
}

uint32_t get_register(uc_engine *engine, int number)
{
    uint32_t value = 0;
    must(uc_reg_read(engine, number, &value));
    return value;
}

void set_register(uc_engine *engine, int number, uint32_t value)
{
    must(uc_reg_write(engine, number, &value));
}
