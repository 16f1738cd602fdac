/* The syntax of event lists, with no knowledge of any unit.
 *
 *   name[:modes][,key=value|,inv]...     instructions:u   Com:60,threshold=4
 *   unit/term,.../[[:]modes]             device/event=123,counter=2/   core/Com:60/u
 *   {event,...}[:modes]                  a group */
#ifndef PMK_CORE_SYNTAX_H
#define PMK_CORE_SYNTAX_H

#include "core/text.h"

/* perf's modifiers, which only a host reads. Their bits lie above those of the modes. */
enum {
    PMK_MODIFIER_HOST = 8,    /* H: not while a virtual machine runs */
    PMK_MODIFIER_GUEST = 16,  /* G: only then */
    PMK_MODIFIER_PINNED = 32, /* D: always on a counter */
    PMK_MODIFIER_WEAK = 64,   /* W: its group is broken up if it does not fit */
    PMK_MODIFIER_BLANKET =
        128 /* its modes were given to every event, and a clock may ignore them */
};

typedef struct pmk_spec {
    pmk_text whole; /* as typed, without a group's braces */
    pmk_text unit;  /* empty unless written as unit/.../ */
    pmk_text name;  /* empty if the terms say it all */
    pmk_text terms; /* comma-separated, for pmk_next_term() */
    unsigned group; /* 0 outside braces; groups are numbered from 1 */
    uint8_t modes;  /* PMK_MODE_*, its own or its group's */
#if PMK_HOSTED
    uint8_t modifiers; /* PMK_MODIFIER_*, its own and its group's */
    uint8_t written;   /* the modes and modifiers that `whole` spells out */
#endif
} pmk_spec;

typedef struct pmk_spec_reader {
    const char *at;
    unsigned groups;
    uint8_t group_modes;
    bool in_group;
    bool expecting; /* a comma promised another event */
} pmk_spec_reader;

void pmk_spec_reader_start(pmk_spec_reader *reader, const char *list);

/* Returns 1 with the next event, 0 at the end, or SYNTAX with the rest in spec->whole. */
int pmk_next_spec(pmk_spec_reader *reader, pmk_spec *spec);

typedef struct pmk_term {
    pmk_text key;
    pmk_text value; /* `at` is null for a bare key */
} pmk_term;

/* Takes one term off the front of *terms; false when none is left. */
bool pmk_next_term(pmk_text *terms, pmk_term *term);

#if PMK_HOSTED
/* The value of its name= term, or else the event as typed. */
pmk_text pmk_spec_label(const pmk_spec *spec);
#endif

#endif
