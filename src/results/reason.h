/* Why a count or a metric is not ok. It stays a code until it is printed. */
#ifndef PMK_RESULTS_REASON_H
#define PMK_RESULTS_REASON_H

#include "core/reason.h"

/* The command's own codes are positive, and the library's (PMK_WHY, PMK_E_...) negative. */
#define WHY(name) REASON_##name
enum {
    REASON_NONE,
    REASON_TEXT_ONLY, /* the text is all that is known, as for a sentence in a file */
#define REASON(name, sentence) WHY(name),
#include "results/reasons.def"
#undef REASON
    REASON_END
};

/* Passed by value, it borrows its text. Zeroed, it is no reason. */
typedef struct status_reason {
    int code;
    const pmk_kind *kind; /* of the unit at fault, for the sentences that name it; or null */
    const char *text;     /* printed in place of the code's sentence, such as a server's error */
} status_reason;

#define NO_REASON ((status_reason){0})

static inline status_reason reason_code(int code)
{
    return (status_reason){.code = code};
}

/* For a sentence that has no code; null is no reason. */
static inline status_reason reason_text(const char *text)
{
    return (status_reason){.code = text != NULL ? REASON_TEXT_ONLY : REASON_NONE, .text = text};
}

/* For a sentence in a record. One of the library's gets its code back. */
status_reason reason_parse(const char *sentence);

/* Makes *kept a copy that owns its text, and frees what it held. Keeping NO_REASON only frees. */
void reason_keep(status_reason *kept, status_reason from);

/* The sentence, or null for no reason. It lasts to the end of the enclosing block. */
#define reason_sentence(reason) reason_format((reason), (char[SENTENCE_SIZE]){0})
enum {
    SENTENCE_SIZE = 320
};
const char *reason_format(status_reason reason, char room[SENTENCE_SIZE]);

#endif
