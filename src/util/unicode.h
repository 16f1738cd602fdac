/* Which characters must not reach a terminal or a page as they are. */
#ifndef PMK_UTIL_UNICODE_H
#define PMK_UTIL_UNICODE_H

#include "core/text.h"

/* Takes the text up to the first control character or invalid byte off the front of *rest, and
 * returns it. If there is one, it is taken off too, and *stopped is set. */
pmk_text next_safe_run(pmk_text *rest, bool *stopped);

#endif
