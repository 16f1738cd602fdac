/* The device monitor of any chip. What its events count varies by chip, so they go by number. */
#include "catalogue/freescale.h"

/* clang-format off */
const pmk_event_name pmk_qoriq_common_events[] = {
    {"platform_cycles", QORIQ_PLATFORM_CYCLES, PMK_BIT(0), PMK_HELP("Platform (CCB) clock cycles, on the 64-bit PMC0")},
    {0},
};

const pmk_qualifier pmk_qoriq_qualifiers[] = {
    {"threshold", FSL_WORD_B, PMK_LIKE(FSL_PMLCB_THRESHOLD), PMK_HELP("For threshold events: the level to exceed")},
    {"tbmult", FSL_WORD_B, PMK_LIKE(FSL_PMLCB_MULTIPLIER), PMK_HELP("Multiply threshold and bdist by 2 to this power")},
    {"trigonsel", FSL_WORD_B, PMK_LIKE(QORIQ_PMLCB_TRIGONSEL), PMK_HELP("The counter that starts this one")},
    {"trigoncntl", FSL_WORD_B, PMK_LIKE(QORIQ_PMLCB_TRIGONCNTL), PMK_HELP("Start when that counter changes (1) or overflows (2)")},
    {"trigoffsel", FSL_WORD_B, PMK_LIKE(QORIQ_PMLCB_TRIGOFFSEL), PMK_HELP("The counter that stops this one")},
    {"trigoffcntl", FSL_WORD_B, PMK_LIKE(QORIQ_PMLCB_TRIGOFFCNTL), PMK_HELP("Stop when that counter changes (1) or overflows (2)")},
    {"bsize", FSL_WORD_A, PMK_LIKE(QORIQ_PMLCA_BSIZE), PMK_HELP("Burst size, passed on unchanged")},
    {"bgran", FSL_WORD_A, PMK_LIKE(QORIQ_PMLCA_BGRAN), PMK_HELP("Burst granularity, passed on unchanged")},
    {"bdist", FSL_WORD_A, PMK_LIKE(QORIQ_PMLCA_BDIST), PMK_HELP("Distance between bursts, passed on unchanged")},
    {"chain", FSL_WORD_ASKS, PMK_LIKE(POWERPC_ASK_CHAIN), PMK_HELP("Join two counters into one of 64 bits (MPC8540 only)")},
    {0},
};
/* clang-format on */

/* Ref:k is event k on any 32-bit counter, and Cn:k is event 64 + k on counter n. */
int pmk_qoriq_read_notation(const pmk_kind *kind, pmk_text name, pmk_request *request)
{
    pmk_text counter_digits = {NULL, 0};
    uint64_t counter;
    uint64_t number;
    if (pmk_skip_prefix(&name, "Ref:")) {
        /* A higher number can only be the core's. */
        if (!pmk_parse_unsigned(name, 10, &number) || number >= QORIQ_FIRST_SPECIFIC)
            return PMK_E_EVENT;
        request->code = (uint32_t)number;
        return 0;
    }
    if (!pmk_skip_prefix(&name, "C"))
        return PMK_E_EVENT;
    for (counter_digits.at = name.at; name.length != 0 && *name.at != ':'; name.at++, name.length--)
        counter_digits.length++;
    if (!pmk_skip_prefix(&name, ":") || !pmk_parse_unsigned(counter_digits, 10, &counter) ||
        !pmk_parse_unsigned(name, 10, &number))
        return PMK_E_EVENT;
    if (number >= QORIQ_FIRST_SPECIFIC || counter == 0 || counter >= PMK_MAX_COUNTERS ||
        !(kind->type->counters & PMK_BIT(counter)))
        return PMK_WHY(RANGE);
    request->code = QORIQ_FIRST_SPECIFIC + (uint32_t)number;
    request->counters = PMK_BIT(counter);
    return 0;
}

#if PMK_HOSTED
void pmk_qoriq_write_notation(const pmk_request *request, pmk_writer *writer)
{
    if (request->code < QORIQ_FIRST_SPECIFIC) {
        pmk_write_string(writer, "Ref:");
        pmk_write_digits(writer, request->code, 10);
    } else if (request->code < QORIQ_PLATFORM_CYCLES && request->counters != 0) {
        pmk_write_char(writer, 'C');
        pmk_write_digits(writer, (unsigned)PMK_SHIFT_OF(request->counters), 10);
        pmk_write_char(writer, ':');
        pmk_write_digits(writer, request->code - QORIQ_FIRST_SPECIFIC, 10);
    }
}
#endif

const pmk_unit_type pmk_qoriq_type = {
    .driver = &pmk_qoriq_driver, .counters = QORIQ_MOST_COUNTERS, .span = QORIQ_SPAN};

const pmk_kind pmk_qoriq_kind = {
    .type = &pmk_qoriq_type,
    .name = "qoriq",
    .title = "device monitor",
    .events = pmk_qoriq_common_events,
    .qualifiers = pmk_qoriq_qualifiers,
    .read_notation = pmk_qoriq_read_notation,
#if PMK_HOSTED
    .write_notation = pmk_qoriq_write_notation,
    .block_size = 0x1000,
#endif
};

const pmk_kind *pmk_qoriq(void)
{
    return &pmk_qoriq_kind;
}
