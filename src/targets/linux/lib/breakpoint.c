#include "targets/linux/lib/breakpoint.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <string.h>

/* Cuts the text at the first `mark`, and returns what follows; `at` is null if there is no mark. */
static pmk_text cut(pmk_text *text, char mark)
{
    const char *at = memchr(text->at, mark, text->length);
    if (at == NULL)
        return (pmk_text){NULL, 0};
    pmk_text rest = {at + 1, text->length - (size_t)(at + 1 - text->at)};
    text->length -= rest.length + 1;
    return rest;
}

/* 0 for anything but r, w, rw or x. */
static uint32_t accesses_of(pmk_text letters)
{
    if (letters.at == NULL || pmk_same_name(letters, "rw") || pmk_same_name(letters, "wr"))
        return HW_BREAKPOINT_RW;
    return pmk_same_name(letters, "r")   ? HW_BREAKPOINT_R
           : pmk_same_name(letters, "w") ? HW_BREAKPOINT_W
           : pmk_same_name(letters, "x") ? HW_BREAKPOINT_X
                                         : 0;
}

int pmk_breakpoint_encode(pmk_text name, pmk_linux_code *code, pmk_problem *problem)
{
    if (!pmk_skip_prefix(&name, "mem:"))
        return PMK_E_EVENT;
    *code = (pmk_linux_code){.type = PERF_TYPE_BREAKPOINT};
    code->accesses = accesses_of(cut(&name, ':'));
    pmk_text length = cut(&name, '/');
    code->config[2] = code->accesses == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
    bool is_hexadecimal = pmk_skip_prefix(&name, "0x");
    if (code->accesses != 0 &&
        pmk_parse_unsigned(name, is_hexadecimal ? 16 : 10, &code->config[1]) &&
        (length.at == NULL || pmk_parse_unsigned(length, 0, &code->config[2])))
        return 0;
    pmk_describe(problem, PMK_BAD_INPUT,
                 "a breakpoint is mem:ADDRESS[/LENGTH][:r, :w, :rw or :x], as in mem:0x404018/8:w");
    return PMK_WHY(SYNTAX);
}
