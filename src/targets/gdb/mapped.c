/* The route to a memory-mapped unit: one aligned word for each access. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "targets/gdb/link.h"

enum {
    WORD = 4
};

/* OpenOCD answers a failed read with zeros, but its own command tells. */
static int confirm_zero(gdb_link *link, uint64_t address, uint8_t *bytes)
{
    char command[64];
    char output[256];
    uint64_t value;
    snprintf(command, sizeof command, "read_memory 0x%" PRIx64 " 32 1", address);
    if (gdb_monitor(&link->client, command, output, sizeof output) != 0)
        return -1;
    const char *line = strrchr(output, '\n');
    if (!pmk_parse_unsigned(pmk_text_of(line != NULL ? line + 1 : output), 0, &value))
        return gdb_fail(link, "OpenOCD cannot read memory at 0x%" PRIx64 ": %s", address, output);
    gdb_number_to(bytes, WORD, link->big_endian, value);
    return 0;
}

static int transfer(gdb_link *link, uint64_t address, uint8_t *bytes, bool write)
{
    if (write)
        return gdb_write(link, address, bytes, WORD);
    if (gdb_read(link, address, bytes, WORD) != 0)
        return -1;
    bool zero = gdb_number_from(bytes, WORD, false) == 0;
    return zero && link->server == GDB_OPENOCD ? confirm_zero(link, address, bytes) : 0;
}

static int access_once(gdb_link *link, uint64_t address, uint8_t *bytes, bool write)
{
    gdb_client *client = &link->client;
    /* QEMU drops writes to devices unless addresses are physical; but a Cortex-M's own units are
     * not in its physical map. */
    bool physical = link->server == GDB_QEMU && link->architecture != GDB_CORTEX_M;
    if (gdb_halt(link) != 0 || (physical && gdb_post(client, "Qqemu.PhyMemMode:1") != 0))
        return -1;
    int result = transfer(link, address, bytes, write);
    if (physical && gdb_post(client, "Qqemu.PhyMemMode:0") != 0)
        return -1;
    return gdb_settle(client) != 0 ? -1 : result;
}

static int access_word(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    gdb_link *link = unit->link;
    bool big_endian = PMK_REG_SPACE(reg) == PMK_SPACE_BE32;
    uint64_t address = unit->base + PMK_REG_NUMBER(reg);
    uint8_t bytes[WORD];
    int result;
    gdb_number_to(bytes, WORD, big_endian, *value);
    for (unsigned tries = 0;
         (result = access_once(link, address, bytes, write)) != 0 && gdb_mend(link, &tries);)
        continue;
    *value = gdb_number_from(bytes, WORD, big_endian);
    return gdb_outcome(link, result);
}

const pmk_route gdb_mapped_route = {.access = access_word, .discount = gdb_discount};
