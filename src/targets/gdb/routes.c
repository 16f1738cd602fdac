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

/* Takes the number from a line such as "0xe0001000: 40000001" or "mcycle (/32): 0x00000000". */
static bool number_after_colon(const char *line, uint64_t *value)
{
    const char *colon = line != NULL ? strrchr(line, ':') : NULL;
    pmk_text digits = pmk_text_of(colon != NULL && colon[1] == ' ' ? colon + 2 : "");
    (void)pmk_skip_prefix(&digits, "0x");
    return (digits.length == 8 || digits.length == 16) && pmk_parse_unsigned(digits, 16, value);
}

static int confirm_csr(gdb_link *link, const char *name, uint64_t *value)
{
    gdb_output output;
    const char *line = gdb_command(&link->client, &output, "%sreg {%s} force", link->choice, name);
    if (line != NULL && strncmp(line, name, strlen(name)) == 0 && number_after_colon(line, value))
        return 0;
    if (link->client.broken)
        return -1;
    return gdb_fail(link,
                    "%s cannot read %s (%.200s): the core may lack it, and count in CSRs of its "
                    "own, as an ESP32-C3 does; pmukit list --chips shows what --chip takes",
                    link->server->name, name, output.text);
}

static int access_csr(gdb_link *link, unsigned csr, uint64_t *value, bool write)
{
    const gdb_server *server = link->server;
    const gdb_register *listed = find_csr(link, csr);
    if (listed == NULL)
        return gdb_fail(link, "%s does not list CSR 0x%x among the registers: %s", server->name,
                        csr,
                        server->to_list_csr != NULL
                            ? server->to_list_csr
                            : "use OpenOCD, or count in the firmware and read that with --elf");
    if (write)
        return gdb_set(link, listed->number, listed->bits == 64 ? 64 : 32, *value) == 0
                   ? gdb_settle(&link->client)
                   : -1;
    if (gdb_get_uncached(link, listed->number, value) != 0)
        return -1;
    return *value == 0 && server->hides_failed_reads ? confirm_csr(link, listed->name, value) : 0;
}

static int confirm_word(gdb_link *link, uint64_t address, uint8_t *bytes)
{
    gdb_output output;
    uint64_t value;
    const char *line =
        gdb_command(&link->client, &output, "%smdw 0x%" PRIx64, link->choice, address);
    if (line != NULL && strncmp(line, "0x", 2) == 0 && number_after_colon(line, &value)) {
        number_to_bytes(bytes, WORD, link->owner->big_endian, value);
        return 0;
    }
    if (link->client.broken)
        return -1;
    return gdb_fail(link,
                    "%s cannot read memory at 0x%" PRIx64
                    " (%.200s): check the address, and that the unit has power",
                    link->server->name, address, output.text);
}

static int transfer_word(gdb_link *link, uint64_t address, uint8_t *bytes, bool write)
{
    if (write)
        return gdb_write(link, address, bytes, WORD);
    if (gdb_read(link, address, bytes, WORD) != 0)
        return -1;
    bool zero = number_from_bytes(bytes, WORD, false) == 0;
    return zero && link->server->hides_failed_reads ? confirm_word(link, address, bytes) : 0;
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
