/* A line that says what a long wait is for. It shows only where standard error is a terminal. */
#ifndef PMK_OS_PROGRESS_H
#define PMK_OS_PROGRESS_H

#include <stdbool.h>

bool progress_is_visible(void);

/* Each call replaces the line. Clear it before writing anything else. */
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));
void progress_clear(void);

#endif
