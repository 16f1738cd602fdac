/* The PMU of Arm's DMC-620 memory controller. Offsets count from the PMU, not the controller. */
#ifndef PMK_DRIVERS_DMC620_H
#define PMK_DRIVERS_DMC620_H

#include "core/unit.h"
#include "drivers/fields.h"

extern const pmk_driver pmk_dmc620_driver;

#define DMC620_OFFSET_IN_CONTROLLER 0xA00U
#define DMC620_SPAN 0x1A0U

/* An event's clock domain is told by the counters that it may use. */
#define DMC620_CLKDIV2_COUNTERS 0x0FFU
#define DMC620_CLK_COUNTERS 0x300U
#define DMC620_COUNTERS (DMC620_CLKDIV2_COUNTERS | DMC620_CLK_COUNTERS)

enum {
    DMC620_FIRST_CLK_COUNTER = 8,
    DMC620_COUNTER_COUNT = 10,
    DMC620_CYCLE_COUNT = 0, /* in both domains */
    DMC620_LAST_CLK_EVENT = 0x02,
    DMC620_LAST_CLKDIV2_EVENT = 0x19
};

/* A bit per counter of the domain; writing 0 clears. */
#define DMC620_OVERFLOW_STATUS_CLKDIV2 PMK_REG(PMK_SPACE_LE32, 0x008)
#define DMC620_OVERFLOW_STATUS_CLK PMK_REG(PMK_SPACE_LE32, 0x00C)

#define DMC620_COUNTER_(n, offset) PMK_REG(PMK_SPACE_LE32, 0x010 + 0x28 * (n) + (offset))
#define DMC620_MASK_LOW(n) DMC620_COUNTER_(n, 0x00)
#define DMC620_MASK_HIGH(n) DMC620_COUNTER_(n, 0x04)
#define DMC620_MATCH_LOW(n) DMC620_COUNTER_(n, 0x08)
#define DMC620_MATCH_HIGH(n) DMC620_COUNTER_(n, 0x0C)
#define DMC620_CONTROL(n) DMC620_COUNTER_(n, 0x10)
#define DMC620_VALUE(n) DMC620_COUNTER_(n, 0x20)

#define DMC620_CONTROL_ENABLE 0x001U
#define DMC620_CONTROL_INVERT 0x002U
#define DMC620_CONTROL_EVENT 0x07CU
#define DMC620_CONTROL_INCR 0x180U

/* Words of pmk_request.qualifiers. The last is laid out like CONTROL, and holds INVERT and INCR. */
enum {
    DMC620_WORD_MASK,
    DMC620_WORD_MATCH,
    DMC620_WORD_CONTROL
};

/* Linux's way to name the domain. It is the first row of the qualifier table, since clkdiv2=0
 * differs from none. */
#define DMC620_ASK_CLKDIV2 0x200U
#define DMC620_GIVEN_CLKDIV2 1U

#endif
