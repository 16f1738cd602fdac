#include "models/strict.h"

#include <stdio.h>
#include <stdlib.h>

void strict_require(bool allowed, const char *complaint, uint32_t detail)
{
    if (allowed)
        return;
    fprintf(stderr, "register model: %s (%#x)\n", complaint, detail);
    abort();
}

bool strict_begin(strict_bus *bus, bool write)
{
    if (bus->before_access != NULL)
        bus->before_access(bus->user);
    if (++bus->accesses == bus->fail_at)
        return false;
    bus->writes += write;
    return true;
}

int strict_access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write, enum pmk_space space,
                  strict_register access)
{
    strict_bus *bus = unit->link;
    uint32_t word = (uint32_t)*value;
    strict_require(PMK_REG_SPACE(reg) == space, "wrong register space or byte order", reg);
    strict_require(!write || word == *value, "more than 32 bits written", reg);
    if (!strict_begin(bus, write))
        return PMK_E_ACCESS;
    if (!write || !bus->ignores_writes)
        access(unit->link, PMK_REG_NUMBER(reg), &word, write);
    *value = bus->reads_ones && !write ? UINT32_MAX : word;
    return 0;
}

void strict_plain(uint32_t *kept, uint32_t bits, uint32_t *value, bool write)
{
    strict_require(!write || (*value & ~bits) == 0, "reserved bits written", *value);
    if (write)
        *kept = *value;
    *value = *kept;
}

uint64_t strict_add(uint32_t *counter, uint64_t events)
{
    uint64_t sum = *counter + events;
    *counter = (uint32_t)sum;
    return sum >> 32;
}

bool strict_goes_negative(uint32_t counter, uint64_t events)
{
    return counter + events >= 0x80000000U;
}

uint64_t strict_time_base(uint64_t *time_base, unsigned bit, uint64_t ticks)
{
    uint64_t before = (*time_base + (UINT64_C(1) << bit)) >> (bit + 1);
    *time_base += ticks;
    return ((*time_base + (UINT64_C(1) << bit)) >> (bit + 1)) - before;
}
