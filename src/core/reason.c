/* The sentences for error and reason codes: alone here, so that a tight image can do without. */
#include "core/reason.h"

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

const char *pmk_strerror(int code)
{
    if (code > 0 || code <= -PMK_REASON_END || sentences[-code] == NULL)
        return "not a pmukit error code";
    return sentences[-code];
}
