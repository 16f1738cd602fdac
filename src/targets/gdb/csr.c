/* The route to a RISC-V core's CSRs, which servers list among the registers. */
#include "targets/gdb/link.h"

enum {
    CSR_MSTATUS = 0x300,
    CSR_MHPMCOUNTER3 = 0xB03,
    MOST_HPM_COUNTERS = 29
};

/* Servers number the CSRs in order, each from its own base. */
static const gdb_register *find_csr(const gdb_link *link, unsigned csr)
{
    const gdb_register *known = gdb_register_named(&link->description, "mstatus");
    if (known == NULL)
        return NULL;
    return gdb_register_numbered(&link->description, known->number - CSR_MSTATUS + (int)csr);
}

static int access_once(gdb_link *link, unsigned csr, uint64_t *value, bool write)
{
    const gdb_register *listed = find_csr(link, csr);
    if (listed == NULL)
        return gdb_fail(link, "the GDB server does not list CSR 0x%x: have it expose that one",
                        csr);
    if (gdb_halt(link) != 0)
        return -1;
    if (!write)
        return gdb_get_afresh(link, listed->number, value);
    if (gdb_set(link, listed->number, listed->bits == 64 ? 64 : 32, *value) != 0)
        return -1;
    return gdb_settle(&link->client);
}

static int access_mending(gdb_link *link, unsigned csr, uint64_t *value, bool write)
{
    for (unsigned tries = 0; access_once(link, csr, value, write) != 0;) {
        if (!gdb_mend(link, &tries))
            return -1;
    }
    return 0;
}

static int access_csr(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    return gdb_outcome(unit->link, access_mending(unit->link, PMK_REG_NUMBER(reg), value, write));
}

const pmk_route gdb_csr_route = {.access = access_csr, .discount = gdb_discount};

int gdb_count_hpm_counters(gdb_link *link, unsigned *count)
{
    uint64_t value;
    for (*count = 0; *count < MOST_HPM_COUNTERS; ++*count) {
        if (access_mending(link, CSR_MHPMCOUNTER3 + *count, &value, false) != 0)
            break;
    }
    return link->client.broken ? -1 : 0;
}
