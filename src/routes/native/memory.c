/* Memory-mapped units, by loads and stores. */
#include "routes/native/native.h"

static uint32_t in_order(pmk_reg reg, uint32_t word)
{
    if ((PMK_REG_SPACE(reg) == PMK_SPACE_BE32) == PMK_BIG_ENDIAN)
        return word;
    return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

static int access_memory(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    volatile uint32_t *word = (volatile uint32_t *)(uintptr_t)(unit->base + PMK_REG_NUMBER(reg));
    if (write) {
        *word = in_order(reg, (uint32_t)*value);
        PMK_DEVICE_BARRIER();
    } else {
        *value = in_order(reg, *word);
    }
    return 0;
}

const pmk_route pmk_native_memory_route = {.access = access_memory};
