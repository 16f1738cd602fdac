/* The firmware's own regions, tasks, interrupts and load, as lines of a table. */
#ifndef CLI_TOP_ACCOUNTS_H
#define CLI_TOP_ACCOUNTS_H

#include "cli/top/monitor.h"

enum {
    ACCOUNT_SCOPE_WIDTH = 10
};

typedef struct account_line {
    const char *scope, *name;
    char *figures;
    int status; /* the worst among them */
    bool is_heading;
} account_line;

typedef struct account_table {
    account_line *lines;
    size_t count;
    int name_width;
} account_table;

/* Leaves out the events that do not fit in `width` columns. The table lasts until the session's
 * next update. */
account_table accounts_of(const monitor *of, int width);
void accounts_free(account_table *gone);

#endif
