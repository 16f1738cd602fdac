/* What the PowerPC monitors have in common: the filters, and overflow as the top bit. */
#ifndef PMK_DRIVERS_POWERPC_H
#define PMK_DRIVERS_POWERPC_H

#include "core/unit.h"
#include "drivers/fields.h"

#define POWERPC_PVR PMK_REG(PMK_SPACE_SPR, 287)
#define POWERPC_PVR_VERSION 0xFFFF0000U

/* The same bits in the 750's MMCR0 and the e500's PMLCa. */
#define POWERPC_FREEZE_SUPERVISOR 0x40000000U
#define POWERPC_FREEZE_USER 0x20000000U
#define POWERPC_FREEZE_MARKED 0x10000000U
#define POWERPC_FREEZE_UNMARKED 0x08000000U
#define POWERPC_FILTERS 0x78000000U

#define POWERPC_OVERFLOWED 0x80000000U

/* Bits of pmk_request.qualifiers[2]. `mark` is the first row of a core's qualifier table, since
 * mark=0 differs from no mark. */
#define POWERPC_ASK_MARK 1U
#define POWERPC_ASK_CHAIN 2U
#define POWERPC_GIVEN_MARK 1U

static inline uint32_t powerpc_filters(const pmk_request *request)
{
    uint32_t filters = 0;
    if (request->modes != 0)
        filters = (request->modes & PMK_MODE_KERNEL ? 0 : POWERPC_FREEZE_SUPERVISOR) |
                  (request->modes & PMK_MODE_USER ? 0 : POWERPC_FREEZE_USER);
    if (request->given & POWERPC_GIVEN_MARK)
        filters |= request->qualifiers[2] & POWERPC_ASK_MARK ? POWERPC_FREEZE_UNMARKED
                                                             : POWERPC_FREEZE_MARKED;
    return filters;
}

/* Polled, a counter uses all 32 bits and nothing tells of a wrap. With the interrupt it has 31,
 * and the top bit is its flag. */
static inline void powerpc_plan_width(pmk_slot *slot, bool interrupts)
{
    slot->width = interrupts ? 31 : 32;
    slot->flag = interrupts ? PMK_FLAG_OWNED : PMK_FLAG_NONE;
}

/* Clears a counter's top bit, and returns whether it was set. The hardware has no other way to
 * end the interrupt, so what it counts between this read and this write is lost. */
static inline bool powerpc_take_overflow(pmk_unit *unit, pmk_reg counter)
{
    uint32_t value = (uint32_t)pmk_get(unit, counter);
    if (!(value & POWERPC_OVERFLOWED))
        return false;
    pmk_put(unit, counter, value & ~POWERPC_OVERFLOWED);
    return unit->fault == 0;
}

#endif
