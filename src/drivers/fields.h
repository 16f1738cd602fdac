/* Register fields, each defined once by its mask. All of these are constant expressions. */
#ifndef PMK_DRIVERS_FIELDS_H
#define PMK_DRIVERS_FIELDS_H

#include "port/port.h"

#define PMK_LOWEST_BIT(mask) ((uint32_t)(mask) & (0U - (uint32_t)(mask)))

/* A value moved into a field, and a field's value taken from a register. */
#define PMK_INTO(mask, value) (((uint32_t)(value)*PMK_LOWEST_BIT(mask)) & (mask))
#define PMK_FROM(mask, word) (((uint32_t)(word) & (mask)) / PMK_LOWEST_BIT(mask))

#define PMK_BIT_NUMBER_(bit)                                                                       \
    (16 * (((bit)&0xFFFF0000U) != 0) + 8 * (((bit)&0xFF00FF00U) != 0) +                            \
     4 * (((bit)&0xF0F0F0F0U) != 0) + 2 * (((bit)&0xCCCCCCCCU) != 0) + (((bit)&0xAAAAAAAAU) != 0))
#define PMK_SHIFT_OF(mask) PMK_BIT_NUMBER_(PMK_LOWEST_BIT(mask))
#define PMK_WIDTH_OF(mask) PMK_BIT_NUMBER_((mask) / PMK_LOWEST_BIT(mask) + 1U)

/* The shift and width of a qualifier that is laid out like the field. */
#define PMK_LIKE(mask) PMK_SHIFT_OF(mask), PMK_WIDTH_OF(mask)

#endif
