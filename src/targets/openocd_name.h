/* One name for a core behind OpenOCD, whether it is reached through the GDB port or the Tcl port.
 */
#ifndef PMK_TARGETS_OPENOCD_NAME_H
#define PMK_TARGETS_OPENOCD_NAME_H

#include <stdlib.h>

#include "core/text.h"
#include "os/socket.h"
#include "util/util.h"

/* Gives OpenOCD's process id, or 0 if its interpreter was built without that command. */
#define OPENOCD_PROCESS_SCRIPT "expr {[catch pid process] ? 0 : $process}"

/* For target_add_name(). */
static inline char *openocd_core_name(const char *address, pmk_text process, const char *core)
{
    char *host = socket_identity(address, true);
    char *name = format_string("%s %.*s %s", host, (int)process.length, process.at, core);
    free(host);
    return name;
}

#endif
