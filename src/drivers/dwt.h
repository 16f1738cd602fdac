/* The counters of a Cortex-M's Data Watchpoint and Trace unit. */
#ifndef PMK_DRIVERS_DWT_H
#define PMK_DRIVERS_DWT_H

#include "drivers/cortex_m.h"

/* A type's identity is ARM_IDENTITY() of CPUID: 0x41C24. */
extern const pmk_driver pmk_dwt_driver;

/* Each counter has one event, whose code is the counter's number. */
enum {
    DWT_CYCCNT,
    DWT_CPICNT,
    DWT_EXCCNT,
    DWT_SLEEPCNT,
    DWT_LSUCNT,
    DWT_FOLDCNT,
    DWT_COUNTERS
};

/* pmk_unit.state */
enum {
    DWT_TRACE_WAS_OFF,
    DWT_WAS_LOCKED,
    DWT_FOUND_ENABLES
};

#define DWT_COUNTER_OFFSET(counter) (4U + 4U * (counter))

#endif
