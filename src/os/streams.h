/* The standard streams. */
#ifndef PMK_OS_STREAMS_H
#define PMK_OS_STREAMS_H

#include <stdbool.h>
#include <stdio.h>

/* Occupies any of descriptors 0 to 2 that is closed. Otherwise the next file to be opened, such as
 * /dev/mem, would get what is printed. Writes still fail, and a child finds it closed as it was. */
int reserve_standard_streams(void);

bool stream_is_terminal(FILE *stream);

#endif
