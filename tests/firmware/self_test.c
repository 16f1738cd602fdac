/* Runs the self-test beside an open set, which must not notice. */
#include "boards/board.h"
#include "pmukit/pmukit.h"

enum {
    TEST_FAILED = 1,
    SET_DISTURBED = 2,
    WRONG_ANSWER = 3
};

int main(void)
{
    static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
    static uint64_t set_memory[PMK_SET_WORDS(1, 0)];
    static uint64_t memory[PMK_SET_WORDS(1, 0)];
    pmk_context *context;
    pmk_set *set;
    pmk_count before;
    pmk_count after;
    if (pmk_self_test(NULL, NULL, NULL, memory, sizeof *memory) != PMK_E_STORAGE)
        return WRONG_ANSWER;
    if (pmk_self_test(NULL, board_write, NULL, memory, sizeof memory) != 0)
        return TEST_FAILED;
    if (pmk_init(&context, NULL, context_memory, sizeof context_memory) != 0 ||
        pmk_open(&set, context, "cycles", set_memory, sizeof set_memory) != 0 ||
        pmk_read(set, &before, 1) != 0)
        return WRONG_ANSWER;
    (void)pmk_self_test(context, NULL, NULL, memory, sizeof memory);
    if (pmk_read(set, &after, 1) != 0 || after.status != PMK_OK || after.value <= before.value)
        return SET_DISTURBED;
    return 0;
}
