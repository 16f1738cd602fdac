#include "targets/openocd/link.h"

#include "targets/rom_table.h"
#include "targets/traits.h"

int openocd_read_debug_bus(void *user, uint64_t address, uint32_t *words, size_t count)
{
    const openocd_reading *from = user;
    const ocd_bus *bus = &from->link->buses.debug;
    ocd_access read = {bus, address, (unsigned)count, 0, OCD_NO_SELECTOR};
    int result = ocd_transfer(&from->link->session, &read, 1, words, false, from->problem);
    /* Debug registers are little-endian on every core. */
    for (size_t index = 0; result == 0 && bus->big_endian && index < count; index++)
        words[index] = ocd_swap(words[index]);
    return result == OCD_REFUSED ? ROM_FAULT : result;
}

void openocd_route_unit(target *self, pmk_unit *unit, const ocd_bus *bus)
{
    openocd_link *link = self->link;
    bool stops = self->chip != NULL && core_traits_of(self->chip->name)->stops_in_halt;
    link->units = reallocate(link->units, link->unit_count + 1, sizeof(ocd_unit *));
    unit->link = allocate(1, sizeof(ocd_unit));
    link->units[link->unit_count++] = unit->link;
    unit->route = &ocd_route;
    ocd_unit_start(unit->link, &link->sampler, bus, unit_traits_of(unit->type)->in_core && !stops);
}
