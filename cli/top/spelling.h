/* Reading and rewriting the text of one event, which must be well formed. */
#ifndef CLI_TOP_SPELLING_H
#define CLI_TOP_SPELLING_H

#include <stdbool.h>

bool spells_cycles(const char *event);

/* PMK_MODE_*; 0 for all. */
unsigned spelt_modes(const char *event);

/* Whether a one-bit qualifier, such as "divider", is on. */
bool spelt_flag(const char *event, const char *flag);

/* The same event with one thing changed. The caller frees the result. */
char *spell_with_modes(const char *event, unsigned modes);
char *spell_with_flag(const char *event, const char *flag, bool on);

#endif
