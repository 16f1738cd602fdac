/* What people are shown of a comparison, whether as text, Markdown or HTML. */
#ifndef PMK_RESULTS_CHANGE_ROWS_H
#define PMK_RESULTS_CHANGE_ROWS_H

#include "results/footnotes.h"
#include "results/gate.h"
#include "results/table.h"

enum change_column {
    CHANGE_NAME,
    CHANGE_EVENT,
    CHANGE_BARS, /* only a page fills it */
    CHANGE_OLD,
    CHANGE_NEW,
    CHANGE_UNIT,
    CHANGE_RISE,
    CHANGE_PERCENT,
    CHANGE_INTERVAL,
    CHANGE_WORST,
    CHANGE_GATE,
    CHANGE_NOTES,
    CHANGE_COLUMNS
};

void change_rows_start(table *made);
void change_rows_add(table *rows, const change *shown, footnotes *notes);

double change_percent(double rise, double before); /* infinite for a rise from 0 */
const char *verdict_name(enum verdict verdict);    /* null for none */

/* "The gate passed:" and "3 checked." */
typedef struct headline {
    const char *lead;
    char rest[160];
} headline;
headline headline_of(const gate *judge);

/* Passes each sentence of the gate to `write`, the failures first. `lead` names the verdict. */
typedef void (*finding_writer)(buffer *to, enum verdict verdict, const char *lead,
                               const char *text);
void write_findings(const comparison *shown, const gate *judge, finding_writer write, buffer *to);

#endif
