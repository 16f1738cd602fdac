/* Which results the damaged records of a log could hide.
 *
 * Firmware repeats its whole report, and each cumulative record replaces the one before. So damage
 * is harmless to a name that comes again in the same boot. It is harmless too if it can be seen to
 * be another name's record, in the same report. Any other damage could hide something. */
#ifndef PMK_RESULTS_DAMAGE_H
#define PMK_RESULTS_DAMAGE_H

#include "results/record.h"
#include "results/warnings.h"
#include "util/names_index.h"

/* One damaged record, as a reader finds it. Its strings are borrowed. */
typedef struct damage {
    const char *file;
    uint64_t line;
    const char *what;  /* the rest of a sentence, after the file and line */
    const char *label; /* as damage_label() gives, if its scope can be made out; else null */
} damage;

typedef void (*damage_handler)(void *user, const damage *found);

/* "uart.log:7: skipped a damaged record: ...". The caller frees it. */
char *damage_sentence(const damage *of);

/* Replaces `label` by the record's scope and name. */
const char *damage_label(const record *of, buffer *label);

/* What the log knows of one name. Zeroed, the name has not come yet. */
typedef struct damage_mark {
    bool started;
    bool is_certain;  /* a record of this name was lost, rather than may have been */
    size_t seen;      /* how much damage came before its latest record */
    uint64_t report;  /* which that record was of */
    size_t hidden_by; /* the number of the damage, from 1; or 0 */
} damage_mark;

/* Zeroed, it is at the start of a log. */
typedef struct damage_log {
    struct kept_damage *kept;
    size_t count;
    const char *file; /* that is being read; only the pointer is compared */
    uint64_t report;  /* how many of the firmware's reports have begun */
    char *opener;     /* the label of the record that begins each */
    damage_mark any;  /* its hidden_by is set if any result could be hidden */
    bool opens_with_total;
    buffer label;
} damage_log;

/* In the order of the log. */
void damage_add(damage_log *to, const damage *found);
void damage_note_record(damage_log *log, damage_mark *mark, const record *next, bool restarted);

/* At any time: a record of the marked name is missing, and no later one makes up for it. */
void damage_add_loss(damage_log *to, const damage *found, damage_mark *mark);

/* At its end. A label that no whole record has may itself be damaged, so it is forgotten first.
 * In a log that repeats a single name, all damage is taken to be that name's. */
void damage_trust_labels(damage_log *log, const names_index *known);

/* Completes the mark. Counts that a later report would have replaced become suspect. */
void damage_judge_record(damage_log *log, damage_mark *mark, record *latest);

/* These give a file and line, or null. The second is for a name that the log has no whole record
 * of; with a null record, for one that no file has. */
const char *damage_place(const damage_log *log, const damage_mark *mark);
const char *damage_hiding_name(const damage_log *log, const record *of);

/* The same for any result at all. Where some records were `unnoted`, any damage could. */
const char *damage_hiding_any(const damage_log *log, bool unnoted);

void damage_log_free(damage_log *gone);

#endif
