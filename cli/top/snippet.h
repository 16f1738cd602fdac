/* A Python program that reads a monitor's counters through `pmukit stat`. */
#ifndef CLI_TOP_SNIPPET_H
#define CLI_TOP_SNIPPET_H

#include "cli/top/monitor.h"

/* The caller frees it. */
char *snippet_text(const monitor *of);

/* Writes it to the current folder, over no other file. Returns the name, for the caller to free. */
char *snippet_save(const char *text, pmk_problem *problem);

#endif
