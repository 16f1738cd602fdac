/* Whatever QEMU leaves in the memory that it shares, reading it gives a sound tree or an error. */
#include <stdlib.h>

#include "targets/qemu/counts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const elf_symbol symbol = {.name = "work"};
    function_range work = {0x100, 0x200, &symbol};
    stack_table stacks = {0};
    count_summary summary;
    pmk_problem problem;
    amount sum = {0};
    int result =
        exchange_read(data, size, &(function_table){&work, 1}, &stacks, &summary, &problem);
    for (uint32_t index = 0; index < stacks.tree.count; index++)
        amount_add(&sum, &stacks.tree.nodes[index].own);
    if (sum.samples != stacks.total.samples || sum.calls != stacks.total.calls ||
        (result != 0 && stacks.tree.count != 0))
        abort();
    stacks_free(&stacks);
    return 0;
}
