/* Any number of register and memory accesses in one round trip, halting the core if one needs it.
 */
#ifndef PMK_TARGETS_OPENOCD_TRANSFER_H
#define PMK_TARGETS_OPENOCD_TRANSFER_H

#include "targets/openocd/survey.h"

enum {
    OCD_MOST_WORDS = 192, /* in one transfer */
    OCD_NO_SELECTOR = -1
};

typedef struct ocd_access {
    const ocd_bus *bus; /* null for a CP15 register */
    uint64_t address;   /* aligned; or a PMK_ARM_REG */
    unsigned words;     /* to read; 0 to write `value` */
    uint32_t value;
    int selector; /* what PMSELR must hold meanwhile, or OCD_NO_SELECTOR */
} ocd_access;

typedef struct ocd_session {
    ocd_client client;
    ocd_target core;
    uint32_t selectable; /* bit n: n may be written to PMSELR */
    bool was_halted;     /* at the last transfer, by anyone */
    bool holding;        /* halted by us, or possibly so, and yet to be resumed */
    uint64_t held_since_ns;
    uint64_t halted_ns; /* by us, in all; at most a round trip too high for each halt */
} ocd_session;

/* Fills `words` with what was read, as numbers in each bus's byte order. With `hold`, a core that
 * had to be halted stays so until ocd_release(); otherwise the same command resumes it. Returns as
 * ocd_call() does, and fills in the problem for OCD_REFUSED too. */
int ocd_transfer(ocd_session *session, const ocd_access *accesses, size_t count, uint32_t *words,
                 bool hold, pmk_problem *problem);

/* Resumes the core if it is held, over a new connection if need be. */
int ocd_release(ocd_session *session, pmk_problem *problem);

/* Bytes at any address. Writes are of whole, aligned words. */
int ocd_memory(ocd_session *session, const ocd_bus *bus, uint64_t address, uint8_t *bytes,
               size_t size, bool write, pmk_problem *problem);

/* For a script of one's own, with polling off: the first makes an access port move words, and names
 * it in the variables d and p; the second aims it. */
void ocd_add_port_set_up(ocd_script *script, const ocd_bus *bus, bool advances);
void ocd_add_port_address(ocd_script *script, const ocd_bus *bus, uint64_t address);

static inline uint32_t ocd_swap(uint32_t word)
{
    return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

#endif
