/* Slices of text, and how names in them compare. */
#ifndef PMK_CORE_TEXT_H
#define PMK_CORE_TEXT_H

#include "port/port.h"

typedef struct PMK_PAIR pmk_text {
    const char *at;
    size_t length;
} pmk_text;

size_t pmk_length_of(const char *string);
pmk_text pmk_text_of(const char *string);

/* One of the strings in "first\0second\0...", which take less flash than a table of pointers. */
const char *pmk_nth_string(const char *strings, unsigned index);

/* Letter case does not matter, and '-', '_' and '.' are one character. */
char pmk_name_letter(char letter);
bool pmk_same_text(pmk_text one, pmk_text other);
bool pmk_same_name(pmk_text text, const char *name);

/* Drops `prefix`, compared as a name, from the front of *text if it is there. */
bool pmk_skip_prefix(pmk_text *text, const char *prefix);

/* The whole text as a number. Base 0 reads a C integer: decimal, 0x or octal. */
bool pmk_parse_unsigned(pmk_text text, unsigned base, uint64_t *value);

#endif
