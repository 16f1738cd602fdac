/* One name for a core behind OpenOCD, whether it is reached through the GDB port or the Tcl port.
 */
#ifndef PMK_TARGETS_OPENOCD_NAME_H
#define PMK_TARGETS_OPENOCD_NAME_H

#include <inttypes.h>

#include "util/util.h"

/* Gives a number that tells this OpenOCD from any other: the one that its first pmukit offered,
 * which is the format's argument. */
#define OPENOCD_IDENTITY_SCRIPT                                                                    \
    "if {![info exists ::pmukit_identity]} {set ::pmukit_identity %" PRIu64                        \
    "}; set ::pmukit_identity"

/* For target_add_name(). */
static inline char *openocd_core_name(uint64_t identity, const char *core)
{
    return format_string("openocd %" PRIu64 " %s", identity, core);
}

#endif
