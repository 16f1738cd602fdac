/* The sentences for error and reason codes: alone here, so that a tight image can do without. */
#include "core/reason.h"

#include "core/text.h"
#include "port/bound.h"

#if PMK_HOSTED
#define ONLY_HOSTED(text) text
#else
#define ONLY_HOSTED(text) NULL
#endif

#if PMK_HOSTED || defined(__powerpc__)
#define ONLY_POWERPC(text) text
#else
#define ONLY_POWERPC(text) NULL
#endif

#if PMK_HOSTED || defined(__riscv)
#define ONLY_RISCV(text) text
#else
#define ONLY_RISCV(text) NULL
#endif

#if PMK_HOSTED || PMK_USES_SYSTICK
#define ONLY_WITH_SYSTICK(text) text
#else
#define ONLY_WITH_SYSTICK(text) NULL
#endif

#if PMK_HOSTED || (defined(__arm__) && __ARM_ARCH < 6)
#define ONLY_XSCALE(text) text
#else
#define ONLY_XSCALE(text) NULL
#endif

#if PMK_LEAN

/* Only what this build can meet, and briefly. */
#ifdef PMK_BOUND_ARM
#define ONLY_ARM(row) row
#else
#define ONLY_ARM(row)
#endif
#ifdef PMK_BOUND_RISCV
#define ONLY_MINSTRET(row) row
#else
#define ONLY_MINSTRET(row)
#endif
#if PMK_USES_SYSTICK
#define ONLY_SYSTICK(row) row
#else
#define ONLY_SYSTICK(row)
#endif
#if PMK_USES_ESPRESSIF
#define ONLY_ESPRESSIF(row) row
#else
#define ONLY_ESPRESSIF(row)
#endif
/* clang-format off */
#define ROWS(ROW) \
    ROW(0, "no error") \
    ROW(PMK_E_ARGUMENT, "bad argument") \
    ROW(PMK_E_STORAGE, "memory too small") \
    ROW(PMK_E_STATE, "wrong state") \
    ROW(PMK_E_EVENT, "no such event") \
    ROW(PMK_E_WRITE, "write failed") \
    ROW(PMK_WHY(IDENTITY), "wrong chip") \
    ROW(PMK_WHY(NO_EVENT), "no such event") \
    ROW(PMK_WHY(STUCK), "never moved") \
    ROW(PMK_WHY(NO_PASS), "no pass yet") \
    ROW(PMK_WHY(MAY_HAVE_WRAPPED), "may have wrapped: declare the gap") \
    ROW(PMK_WHY(GAP_EXCEEDED), "gap exceeded, or other code wrote the counter") \
    ROW(PMK_WHY(STATE_LOST), "other code stopped or zeroed the counter") \
    ROW(PMK_WHY(MISUSED), "calls out of order") \
    ROW(PMK_WHY(LONG_RUN), "a run reached 2^32") \
    ONLY_SYSTICK(ROW(PMK_WHY(NO_COUNTER), "the core has no SysTick")) \
    ONLY_SYSTICK(ROW(PMK_WHY(TICK_UNSEEN), "call pmk_systick first thing in SysTick's handler, or promise half its period")) \
    ONLY_SYSTICK(ROW(PMK_WHY(TICK_MISSED), "a tick may have been missed")) \
    ONLY_SYSTICK(ROW(PMK_WHY(SYSTICK_WRAPPED), "may have wrapped: promise a gap of 8,000,000")) \
    ONLY_SYSTICK(ROW(PMK_WHY(SYSTICK_CHANGED), "SysTick was reprogrammed")) \
    ONLY_SYSTICK(ROW(PMK_WHY(SYSTICK_NOT_CYCLES), "set SysTick's CLKSOURCE")) \
    ONLY_MINSTRET(ROW(PMK_WHY(SILENT), "a known loop was miscounted: give QEMU -icount shift=0")) \
    ONLY_ESPRESSIF(ROW(PMK_E_BUSY, "the one counter has another event")) \
    ONLY_ARM(ROW(PMK_E_BUSY, "counters in use")) \
    ONLY_ARM(ROW(PMK_WHY(PROHIBITED), "prohibited: enable NIDEN")) \
    ONLY_ARM(ROW(PMK_WHY(SILENT), "the emulator lacks the event"))
/* clang-format on */
#define CODE(code, text) (code),
#define TEXT(code, text) text "\0"

const char *pmk_sentence_of(int code)
{
    static const int8_t codes[] = {ROWS(CODE)};
    unsigned row = 0;
    while (row < sizeof codes && codes[row] != code)
        row++;
    return pmk_nth_string(ROWS(TEXT) "unknown", row);
}

#else

static const char *const sentences[PMK_REASON_END] = {
    [0] = "no error",
    [-PMK_E_ARGUMENT] = "an argument is null or out of range, or its .size is not set",
    [-PMK_E_STORAGE] = "the memory is too small: size it with the PMK_*_WORDS macros",
    [-PMK_E_STATE] = "calls are out of order, after a close, or on another core",
    [-PMK_E_EVENT] = "no such event: see pmukit list",
    [-PMK_E_BUSY] = "the counter has another owner: close that set, or use fewer events",
    [-PMK_E_ACCESS] = "the unit could not be reached: check its power and the connection",
    [-PMK_E_WRITE] = "the write function failed",
#define REFUSED(name, text) [PMK_REASON_##name] = (text),
#define UNAVAILABLE REFUSED
#define SUSPECT REFUSED
#include "core/reasons.def"
};

const char *pmk_sentence_of(int code)
{
    if (code > 0 || code <= -PMK_REASON_END || sentences[-code] == NULL)
        return "not a pmukit error code";
    return sentences[-code];
}

#endif
