/* What every page shares: the frame, escaping, lists and sortable tables. A page loads nothing. */
#ifndef PMK_RESULTS_HTML_H
#define PMK_RESULTS_HTML_H

#include "results/footnotes.h"
#include "results/table.h"

/* Adds text so that HTML shows it as it is, also inside a quoted attribute. */
void html_text(buffer *to, const char *text);

/* `style` and `script` are the page's own, or "". The style can use the colours --ink, --soft,
 * --rule, --paper, --ok, --good, --doubt and --bad, which follow the reader's light or dark theme.
 */
void html_begin(buffer *to, const char *title, const char *style);
void html_end(buffer *to, const char *script);

/* Opens a <section> with its heading, and a remark beside that. The caller closes it. */
void html_section(buffer *to, const char *title, const char *remark);

/* A paragraph that stands out. `kind` is "pass", "inconclusive", "warning" or "fail". */
void html_notice(buffer *to, const char *kind, const char *lead, const char *text);

/* Writes the inside of a cell as markup and returns true, or leaves the cell to be plain text. */
typedef bool (*html_cell_writer)(const void *user, size_t row, size_t column, buffer *to);

/* A click on a title sorts it. Where it would not fit, it is set smaller, or else each row as a
 * block. A column titled "status" or "gate" is coloured by its first word. `special` may be null.
 */
void html_table(buffer *to, const table *rows, html_cell_writer special, const void *user);

/* Those that have not been printed yet. */
void html_footnotes(buffer *to, footnotes *notes);

#endif
