/* What one event says, and its text with one thing changed. */
#ifndef CLI_TOP_SPELLING_H
#define CLI_TOP_SPELLING_H

#include "core/syntax.h"

bool spells_cycles(const pmk_spec *event);

/* Whether a one-bit qualifier, such as "divider", is on. */
bool spelt_flag(const pmk_spec *event, const char *flag);

/* The same event with one thing changed. The caller frees the result. */
char *spell_with_modes(const pmk_spec *event, unsigned modes);
char *spell_with_flag(const pmk_spec *event, const char *flag, bool on);

#endif
