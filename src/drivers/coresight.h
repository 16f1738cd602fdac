/* The software lock that CoreSight components share. */
#ifndef PMK_DRIVERS_CORESIGHT_H
#define PMK_DRIVERS_CORESIGHT_H

#include "core/unit.h"

#define CORESIGHT_LAR PMK_REG(PMK_SPACE_LE32, 0xFB0)
#define CORESIGHT_LSR PMK_REG(PMK_SPACE_LE32, 0xFB4)
#define CORESIGHT_KEY 0xC5ACCE55U

static inline bool coresight_is_locked(pmk_unit *unit)
{
    return (pmk_get(unit, CORESIGHT_LSR) & 3) == 3;
}

/* Returns whether it was shut. The key is unpredictable where no lock is in force. */
static inline bool coresight_unlock(pmk_unit *unit)
{
    bool locked = coresight_is_locked(unit);
    if (locked)
        pmk_put(unit, CORESIGHT_LAR, CORESIGHT_KEY);
    return locked;
}

static inline void coresight_lock(pmk_unit *unit)
{
    pmk_put(unit, CORESIGHT_LAR, 0);
}

#endif
