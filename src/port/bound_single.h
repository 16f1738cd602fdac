/* What the bindings of one 32-bit counter with no overflow flag have in common: see bound.h. */
#ifndef PMK_PORT_BOUND_SINGLE_H
#define PMK_PORT_BOUND_SINGLE_H

#include "port/port.h"

#define PMK_BOUND_LANES 1
#define PMK_BOUND_TICKING_LANES 1
#define PMK_BOUND_RATE 0
#define PMK_BOUND_HAS_FLAGS 0
#define PMK_BOUND_LONGEST_GAP 0x7FFFFFFEU

#define pmk_bound_flag_of(unit, lane) 0U
#define pmk_bound_clear(flags) ((void)(flags))
#define pmk_bound_rate(unit, lane) 0
#define pmk_bound_is_emulated(unit) ((void)(unit), false)

#endif
