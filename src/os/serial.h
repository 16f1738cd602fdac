/* Serial lines to debug probes. Their descriptors work with the functions of socket.h. */
#ifndef PMK_OS_SERIAL_H
#define PMK_OS_SERIAL_H

#include <stdbool.h>

#include "hosted/problem.h"

/* Whether the path is that of a character device, or of nothing yet but in /dev. */
bool is_serial_path(const char *path);

/* Opens the line to pass bytes unchanged, at the speed that it has. Returns a descriptor, or -1. */
int serial_open(const char *path, pmk_problem *problem);

#endif
