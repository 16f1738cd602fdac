/* top with no terminal: one table per update. */
#ifndef CLI_TOP_PLAIN_H
#define CLI_TOP_PLAIN_H

#include "cli/top/monitor.h"

/* Prints to standard output until the session is over, or nobody reads any more. */
int plain_run(monitor *running, pmk_problem *problem);

#endif
