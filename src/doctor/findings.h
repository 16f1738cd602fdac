/* What doctor found, and how it is written out. */
#ifndef PMK_DOCTOR_FINDINGS_H
#define PMK_DOCTOR_FINDINGS_H

#include "util/buffer.h"

enum severity {
    SEVERITY_OK,
    SEVERITY_NOTE,    /* worth knowing; nothing is wrong */
    SEVERITY_WARNING, /* something cannot be counted */
    SEVERITY_PROBLEM  /* hardware events cannot count */
};

typedef struct finding {
    enum severity severity;
    const char *check; /* a name that scripts may rely on */
    char *unit, *text, *fix;
} finding;

typedef struct diagnosis {
    const char *target;
    char *chip;
    bool emulated;
    finding *findings;
    size_t count;
} diagnosis;

/* `unit` and `fix` may be null. A finding that is there already is not added again. */
void found(diagnosis *into, enum severity severity, const char *check, const char *unit,
           const char *fix, const char *format, ...) __attribute__((format(printf, 6, 7)));

/* The same from one of the library's sentences, which end in ": " and their remedy. `subject` may
 * be null. */
void found_sentence(diagnosis *into, enum severity severity, const char *check, const char *unit,
                    const char *subject, const char *sentence);

bool diagnosis_can_count(const diagnosis *of);
void diagnosis_write_text(const diagnosis *of, buffer *to);
void diagnosis_write_json(const diagnosis *of, buffer *to);
void diagnosis_free(diagnosis *gone);

#endif
