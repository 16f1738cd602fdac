/* Reason codes. They share the negative numbers with the public errors. */
#ifndef PMK_CORE_REASON_H
#define PMK_CORE_REASON_H

#include "pmukit/pmukit.h"
#include "port/port.h"

#define REFUSED(name, text) PMK_REASON_##name,
#define UNAVAILABLE(name, text)
#define SUSPECT(name, text)
enum {
    PMK_REASON_LAST_PUBLIC = -PMK_E_WRITE,
#include "core/reasons.def"
#undef REFUSED
#undef UNAVAILABLE
#define REFUSED(name, text)
#define UNAVAILABLE(name, text) PMK_REASON_##name,
    PMK_REASON_UNAVAILABLE_AFTER,
#include "core/reasons.def"
#undef UNAVAILABLE
#undef SUSPECT
#define UNAVAILABLE(name, text)
#define SUSPECT(name, text) PMK_REASON_##name,
    PMK_REASON_SUSPECT_AFTER,
#include "core/reasons.def"
    PMK_REASON_END
};
#undef REFUSED
#undef UNAVAILABLE
#undef SUSPECT

PMK_STATIC_ASSERT(reasons_fit_a_byte, PMK_REASON_END <= 128);

/* The code for a name in reasons.def: PMK_WHY(LOCKED). */
#define PMK_WHY(name) (-PMK_REASON_##name)

/* pmk_strerror(), for why a set failed or a count is not ok. */
const char *pmk_sentence_of(int code);

/* Whether only one event is lost, rather than the whole request. */
static inline bool pmk_means_unavailable(int code)
{
    return -code > PMK_REASON_UNAVAILABLE_AFTER && -code < PMK_REASON_SUSPECT_AFTER;
}

/* Whether a driver's status() tells of a standing fault, which any earlier count may have met,
 * rather than of a mishap since the last snapshot. */
static inline bool pmk_doubts_every_count(int code)
{
    return (PMK_HOSTED && code == PMK_WHY(OTHER_THREAD)) ||
           (PMK_USES_SYSTICK &&
            (code == PMK_WHY(TICK_UNSEEN) || code == PMK_WHY(SYSTICK_NOT_CYCLES))) ||
           ((PMK_HOSTED || PMK_USES_ESPRESSIF) && code == PMK_WHY(SATURATED));
}

#endif
