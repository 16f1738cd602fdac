/* step TARGET ELF: takes a halted core one instruction at a time to the function `finish`, and
 * prints its stack before each, as "whole" or "cut" and the addresses. */
#include <inttypes.h>

#include "measure/halted_stack.h"
#include "os/lib/clock.h"
#include "targets/schemes.h"

static int step_to(target *on, unwinder *stacks, uint64_t end, pmk_problem *problem)
{
    call_stack stack;
    while (target_core(on).pc != end) {
        if (read_halted_stack(on, stacks, &stack, problem) != 0)
            return -1;
        printf("%s", stack.cut_short ? "cut" : "whole");
        for (size_t index = 0; index < stack.depth; index++)
            printf(" %" PRIu64, stack.addresses[index]);
        putchar('\n');
        if (target_run(on, NULL, 0, RUN_STEP, problem) != 0 ||
            target_wait(on, PMK_NEVER, problem) != 0)
            return -1;
    }
    return 0;
}

int main(int count, char **arguments)
{
    target_options options = {.target = arguments[1], .elf = arguments[count - 1]};
    pmk_problem problem;
    target *on = target_open(&options, &problem);
    if (on == NULL)
        return complain(&problem);
    unwinder *stacks = unwinder_open(on->elf, on->architecture->stacks_exceptions);
    int result = step_to(on, stacks, elf_find_symbol(on->elf, "finish")->address, &problem);
    unwinder_close(stacks);
    return result == 0 && target_close(on, &problem) == 0 ? 0 : complain(&problem);
}
