/* A monitor in words and figures, for the live view and the plain tables alike. */
#ifndef CLI_TOP_WORDS_H
#define CLI_TOP_WORDS_H

#include "cli/top/monitor.h"

/* A figure starts with ~ if it is estimated and ? if it is suspect; a missing one is a dash. */
typedef struct cell {
    char text[64];
    int status;
} cell;

const char *words_event(const monitor *of, size_t row);
cell words_cell(const monitor *of, size_t row, enum column which);
cell words_title(enum column which);
bool words_align_left(enum column which);

/* In full, with commas. */
cell words_whole(uint64_t value, int status);

cell words_percent(double percent, int status);

/* To three or four digits, such as "12.3 M/s"; `unit` may be null. */
cell words_amount(double value, const char *unit, const char *suffix, int status);

/* Each of these returns text for the caller to free. */
char *words_place(const monitor *of);   /* what is being watched */
char *words_reading(const monitor *of); /* the rest of the status line, after words_state() */
char *words_metrics(const monitor *of); /* empty if there are none */
const char *words_state(const monitor *of);

/* Why figures are missing or marked: one remark per cause. */
typedef struct remark {
    int status;
    char *subjects, *cause;
} remark;

typedef struct remarks {
    remark *items;
    size_t count;
} remarks;

remarks words_remarks(const monitor *of);
void remarks_free(remarks *gone);

#endif
