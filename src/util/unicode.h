/* Which characters must not reach a terminal or a page as they are. */
#ifndef PMK_UTIL_UNICODE_H
#define PMK_UTIL_UNICODE_H

#include "core/text.h"

/* Of one valid UTF-8 sequence. */
uint32_t code_point(pmk_text character);

/* Direction overrides and line separators count too. */
bool is_control(uint32_t code);

/* Takes the text up to the first control character or invalid byte off the front of *rest, and
 * returns it. If there is one, it is taken off too, and *stopped is set. */
pmk_text next_safe_run(pmk_text *rest, bool *stopped);

#endif
