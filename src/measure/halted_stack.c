#include "measure/halted_stack.h"

typedef struct core_access {
    target *on;
    pmk_problem *problem;
} core_access;

/* The first brings all the general registers in one request, and the target keeps them. */
static bool read_register(void *user, unsigned number, uint64_t *value)
{
    const core_access *self = user;
    core_registers found;
    if (target_read_registers(self->on, REGISTER_BIT(number), &found, self->problem) != 0 ||
        found.known == 0)
        return false;
    *value = found.values[number];
    return true;
}

static bool read_memory(void *user, uint64_t address, uint8_t *bytes, size_t size)
{
    const core_access *self = user;
    return self->on->scheme->memory(self->on, address, bytes, size, false, self->problem) == 0;
}

int read_halted_stack(target *on, unwinder *with, call_stack *stack, pmk_problem *problem)
{
    core_access access = {on, problem};
    uint64_t connections = target_core(on).connections;
    pmk_describe(problem, PMK_FAILED, "the GDB server does not give the core's program counter");
    unwind(with, &(halted_core){read_register, read_memory, &access}, stack);
    if (target_core(on).connections == connections)
        return stack->depth > 0 ? 0 : -1;
    *problem = *target_core(on).why_reconnected;
    return -1;
}
