/* The sentences that no report can hold. GCC keeps all of a file's strings or none. */
#include "core/reason.h"

const char *pmk_strerror(int code)
{
#if !PMK_LEAN
    switch (code) {
    case PMK_WHY(FORMULA):
        return "not a formula: use + - * / ( ), spaces around -, and [ ] around odd names";
    case PMK_WHY(NO_INPUT):
        return "the metric needs an event that was not counted: add it to the set";
    case PMK_WHY(DIVISION):
        return "the metric divides by zero or is too large: count for longer";
    case PMK_WHY(NO_CLOCK):
        return "needs a clock: give pmk_config one";
    case PMK_WHY(NO_WAY_OUT):
        return "this watchdog cannot be stopped: keep feeding it";
    case PMK_WHY(NO_OVERFLOW):
        return "the counter cannot interrupt at that period: set interrupt_units, and take a "
               "counter that is unshared, unchained, undivided and wide enough";
    default:
        break;
    }
#endif
    return pmk_sentence_of(code);
}
