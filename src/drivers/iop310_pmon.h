/* The bus monitor of the IOP310's companion chip, the 80312. Counter 0 is the time stamp, and
 * counters 1 to 14 count what the unit's one mode assigns to them. */
#ifndef PMK_DRIVERS_IOP310_PMON_H
#define PMK_DRIVERS_IOP310_PMON_H

#include "core/unit.h"
#include "drivers/fields.h"

extern const pmk_driver pmk_iop310_pmon_driver;

#define PMON_COUNTERS 0x7FFFU
#define PMON_SPAN 0x4CU

#define PMON_GTMR PMK_REG(PMK_SPACE_LE32, 0x00)
#define PMON_ESR PMK_REG(PMK_SPACE_LE32, 0x04)
#define PMON_EMISR PMK_REG(PMK_SPACE_LE32, 0x08) /* a bit per counter; writing 1 clears */
#define PMON_GTSR PMK_REG(PMK_SPACE_LE32, 0x10)
#define PMON_PECR(n) (PMON_GTSR + 4 * (n))

#define PMON_GTMR_INTERRUPT 0x1U
#define PMON_GTMR_HOLD 0x4U
#define PMON_ESR_MODE 0x7U

/* A code is a counter, and may name a mode too: 0x35 is PECR5 in mode 3. */
#define PMON_CODE_COUNTER 0x0FU
#define PMON_CODE_MODE 0x70U

/* pmk_request.qualifiers[0] is laid out like ESR. `mode` is the first row of the qualifier table,
 * since mode=0 differs from no mode. */
#define PMON_GIVEN_MODE 1U

#endif
