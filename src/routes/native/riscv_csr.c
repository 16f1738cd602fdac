/* A RISC-V hart's counters, from machine mode. A CSR's number is part of the instruction, so each
 * one has a case of its own. */
#include "drivers/espressif.h"
#include "drivers/riscv.h"
#include "routes/native/native.h"

#if !PMK_HOSTED && !PMK_LEAN && defined(__riscv) && !PMK_USES_ESPRESSIF

/* clang-format off */
#define EACH_EVENT_COUNTER(DO, base) \
    DO((base) + 3) DO((base) + 4) DO((base) + 5) DO((base) + 6) DO((base) + 7) DO((base) + 8) \
    DO((base) + 9) DO((base) + 10) DO((base) + 11) DO((base) + 12) DO((base) + 13) \
    DO((base) + 14) DO((base) + 15) DO((base) + 16) DO((base) + 17) DO((base) + 18) \
    DO((base) + 19) DO((base) + 20) DO((base) + 21) DO((base) + 22) DO((base) + 23) \
    DO((base) + 24) DO((base) + 25) DO((base) + 26) DO((base) + 27) DO((base) + 28) \
    DO((base) + 29) DO((base) + 30) DO((base) + 31)
#define EACH_COUNTER(DO, base) DO(base) DO((base) + 2) EACH_EVENT_COUNTER(DO, base)

#if __riscv_xlen == 32
#define EACH_HIGH_HALF(DO) EACH_COUNTER(DO, RISCV_MCOUNTERH) EACH_EVENT_COUNTER(DO, RISCV_MHPMEVENTH)
#else
#define EACH_HIGH_HALF(DO)
#endif

#define EACH_CSR(DO) \
    DO(RISCV_MIE) DO(RISCV_MCOUNTINHIBIT) EACH_EVENT_COUNTER(DO, RISCV_MHPMEVENT) \
    EACH_COUNTER(DO, RISCV_MCOUNTER) EACH_HIGH_HALF(DO)

#define READ(number) case number: PMK_CSRR(number, word); break;
#define WRITE(number) case number: PMK_CSRW(number, word); break;
/* clang-format on */

static int read_register(unsigned number, pmk_word *value)
{
    pmk_word word;
    switch (number) {
        EACH_CSR(READ)
        READ(RISCV_MIP)
        READ(RISCV_MVENDORID)
    default:
        return PMK_E_ACCESS;
    }
    *value = word;
    return 0;
}

static int write_register(unsigned number, pmk_word word)
{
    switch (number) {
        EACH_CSR(WRITE)
    case RISCV_MIP:
        /* Writing all of it back would latch an external interrupt that was pending when read. */
        if (word & RISCV_OVERFLOW_INTERRUPT)
            PMK_CSRS(RISCV_MIP, RISCV_OVERFLOW_INTERRUPT);
        else
            PMK_CSRC(RISCV_MIP, RISCV_OVERFLOW_INTERRUPT);
        break;
    case RISCV_SPIN:
        PMK_SPIN(word);
        break;
    default:
        return PMK_E_ACCESS;
    }
    return 0;
}

static int access_register(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    (void)unit;
    return write ? write_register(PMK_REG_NUMBER(reg), *value)
                 : read_register(PMK_REG_NUMBER(reg), value);
}

static PMK_NOINLINE pmk_word read_event_counters(const pmk_set *set, pmk_word *values)
{
    pmk_word flags = 0;
    unsigned last = PMK_MAX_COUNTERS - 1;
    unsigned limit = set->cells[last] != set->lane_count ? PMK_MAX_COUNTERS : set->counter_limit;
    for (unsigned counter = RISCV_FIRST_EVENT_COUNTER; counter < limit; counter++) {
        pmk_word event = 0;
        (void)read_register(RISCV_MCOUNTER + counter, &values[set->cells[counter]]);
        if ((set->flag_mask >> counter & 1) != 0)
            (void)read_register((__riscv_xlen == 32 ? RISCV_MHPMEVENTH : RISCV_MHPMEVENT) + counter,
                                &event);
        flags |= event >> (__riscv_xlen - 1) << counter;
    }
    return flags;
}

static pmk_word snapshot(pmk_set *set, pmk_word *values)
{
    pmk_word word;
    PMK_CSRR(RISCV_MCOUNTER + RISCV_CYCLE_COUNTER, word);
    values[set->cells[RISCV_CYCLE_COUNTER]] = word;
    PMK_CSRR(RISCV_MCOUNTER + RISCV_INSTRET_COUNTER, word);
    values[set->cells[RISCV_INSTRET_COUNTER]] = word;
    if (set->counter_limit <= RISCV_FIRST_EVENT_COUNTER &&
        set->cells[PMK_MAX_COUNTERS - 1] == set->lane_count)
        return 0;
    return read_event_counters(set, values);
}

const pmk_route pmk_native_core_route = {access_register, pmk_native_exercise, snapshot};

#endif
