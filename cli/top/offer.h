/* What a target offers to count, and what it lacks. */
#ifndef CLI_TOP_OFFER_H
#define CLI_TOP_OFFER_H

#include "cli/top/session.h"

/* `help` may be null. An event is `certain` if the target itself listed it. */
typedef void (*offer_visitor)(void *user, const char *event, const char *help, bool certain);

void offer_events(const session *of, offer_visitor visit, void *user);

/* Why the target cannot count one event, for the caller to free; null if nothing is known against
 * it. Writes no register, but may stop the core until offer_done(). */
char *offer_lack(session *of, const char *event);
void offer_done(session *of);

#endif
