#include "targets/gdb/routes.h"

#include <inttypes.h>
#include <string.h>

#include "core/text.h"
#include "targets/gdb/access.h"
#include "targets/gdb/connection.h"
#include "targets/gdb/cp15.h"
#include "targets/gdb/discount.h"
#include "targets/gdb/run.h"

enum {
    CSR_MSTATUS = 0x300,
    WORD = 4
};

/* Servers number the CSRs in order, each from its own base. */
static const gdb_register *find_csr(const gdb_link *link, unsigned csr)
{
    const gdb_register *known = gdb_register_named(&link->description, "mstatus");
    if (known == NULL)
        return NULL;
    return gdb_register_numbered(&link->description, known->number - CSR_MSTATUS + (int)csr);
}

static int access_csr(gdb_link *link, unsigned csr, uint64_t *value, bool write)
{
    const gdb_register *listed = find_csr(link, csr);
    if (listed == NULL)
        return gdb_fail(link, "the GDB server does not list CSR 0x%x: have it expose that one",
                        csr);
    if (!write)
        return gdb_get_uncached(link, listed->number, value);
    if (gdb_set(link, listed->number, listed->bits == 64 ? 64 : 32, *value) != 0)
        return -1;
    return gdb_settle(&link->client);
}

static int read_checked(gdb_link *link, uint64_t address, uint8_t *bytes)
{
    char command[128];
    char output[256];
    uint64_t value;
    snprintf(command, sizeof command, "%s 0x%" PRIx64 " %s", link->server->checked_read, address,
             link->server->checked_read_suffix);
    if (gdb_monitor(&link->client, command, output, sizeof output) != 0)
        return -1;
    const char *line = strrchr(output, '\n');
    if (!pmk_parse_unsigned(pmk_text_of(line != NULL ? line + 1 : output), 0, &value))
        return gdb_fail(link, "OpenOCD cannot read memory at 0x%" PRIx64 ": %s", address, output);
    number_to_bytes(bytes, WORD, link->owner->big_endian, value);
    return 0;
}

static int transfer_word(gdb_link *link, uint64_t address, uint8_t *bytes, bool write)
{
    if (write)
        return gdb_write(link, address, bytes, WORD);
    if (gdb_read(link, address, bytes, WORD) != 0)
        return -1;
    bool zero = number_from_bytes(bytes, WORD, false) == 0;
    return zero && link->server->checked_read != NULL ? read_checked(link, address, bytes) : 0;
}

static int access_word(gdb_link *link, uint64_t address, bool big_endian, uint64_t *value,
                       bool write)
{
    gdb_client *client = &link->client;
    const architecture *core = link->owner->architecture;
    /* A core's own units are not in the physical map. */
    bool has_own_units = core != NULL && core->counters == COUNTERS_IN_MEMORY;
    const char *physical = has_own_units ? NULL : link->server->physical_mode;
    uint8_t bytes[WORD];
    number_to_bytes(bytes, WORD, big_endian, *value);
    if (physical != NULL && gdb_post(client, "%s:1", physical) != 0)
        return -1;
    int result = transfer_word(link, address, bytes, write);
    if ((physical != NULL && gdb_post(client, "%s:0", physical) != 0) || gdb_settle(client) != 0)
        return -1;
    *value = number_from_bytes(bytes, WORD, big_endian);
    return result;
}

static int access_once(const pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    gdb_link *link = unit->link;
    if (gdb_halt(link) != 0)
        return -1;
    switch (PMK_REG_SPACE(reg)) {
    case PMK_SPACE_ARM:
        return gdb_access_cp15(link, reg, value, write);
    case PMK_SPACE_CSR:
        return access_csr(link, PMK_REG_NUMBER(reg), value, write);
    default:
        return access_word(link, unit->base + PMK_REG_NUMBER(reg),
                           PMK_REG_SPACE(reg) == PMK_SPACE_BE32, value, write);
    }
}

static int to_fault(gdb_link *link, int result)
{
    return gdb_report(link, result, &link->owner->fault) == 0 ? 0 : PMK_E_ACCESS;
}

static int access_register(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    return to_fault(unit->link, GDB_RETRY(unit->link, access_once(unit, reg, value, write)));
}

static void exercise(pmk_unit *unit)
{
    unit->fault = to_fault(unit->link, GDB_RETRY(unit->link, gdb_exercise_core(unit->link)));
}

const pmk_route gdb_route = {.access = access_register, .discount = gdb_discount};
const pmk_route gdb_injecting_route = {
    .access = access_register, .exercise = exercise, .discount = gdb_discount};
