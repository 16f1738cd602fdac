#include "targets/openocd/route.h"

#include "drivers/arm_pmu.h"

void ocd_unit_start(ocd_unit *link, ocd_sampler *sampler, const ocd_bus *bus,
                    bool may_count_in_halt)
{
    const ocd_client *client = &sampler->session->client;
    *link = (ocd_unit){.sampler = sampler,
                       .bus = bus,
                       .may_count_in_halt = may_count_in_halt,
                       .round = sampler->round - 1,
                       .halts = client->halts,
                       .resets = client->resets};
}

void ocd_end_round(ocd_sampler *sampler)
{
    if (sampler->made.count > 0)
        sampler->expected = sampler->made;
    sampler->made.count = 0;
    sampler->batch = OCD_UNFETCHED;
    sampler->round++;
}

static void begin_sample(pmk_unit *unit)
{
    ocd_unit *link = unit->link;
    if (link->round == link->sampler->round)
        ocd_end_round(link->sampler);
    link->round = link->sampler->round;
    link->sampler->sampling = true;
}

static void end_sample(pmk_unit *unit)
{
    ocd_unit *link = unit->link;
    const ocd_client *client = &link->sampler->session->client;
    link->sampler->sampling = false;
    if (unit->fault != 0)
        link->sampler->made.count = 0; /* cut short, so no guide to the next */
    /* A sample that came to nothing leaves its doubt to the next. */
    if (link->discounted)
        link->doubt = 0;
    link->discounted = false;
    if (link->resets != client->resets)
        link->doubt = PMK_WHY(RESET);
    else if (link->doubt == 0 && link->may_count_in_halt && link->halts != client->halts)
        link->doubt = PMK_WHY(HALTED);
    link->halts = client->halts;
    link->resets = client->resets;
}

/* Firmware that zeroes its counter as it starts would otherwise pass for a wrap. */
static int discount(pmk_slot *slot, uint64_t *events)
{
    ocd_unit *link = slot->unit->link;
    link->discounted = true;
    if (link->doubt == PMK_WHY(RESET))
        *events = 0;
    return link->doubt;
}

/* Skips what is not asked for, but never goes back: the order of reads is what drivers rely on. */
static bool find_expected(ocd_sampler *sampler, const ocd_access *read)
{
    for (; sampler->next < sampler->expected.count; sampler->next++) {
        const ocd_access *each = &sampler->expected.each[sampler->next];
        if (each->bus == read->bus && each->address == read->address &&
            each->selector == read->selector)
            return true;
    }
    return false;
}

static int read_word(ocd_sampler *sampler, const ocd_access *read, uint32_t *word)
{
    const ocd_reads *expected = &sampler->expected;
    if (sampler->sampling && sampler->made.count < OCD_MOST_WORDS)
        sampler->made.each[sampler->made.count++] = *read;
    if (sampler->batch == OCD_UNFETCHED)
        sampler->next = 0;
    if (!sampler->sampling || sampler->batch == OCD_SPENT || !find_expected(sampler, read)) {
        if (sampler->sampling || sampler->batch == OCD_FETCHED)
            sampler->batch = OCD_SPENT;
        return ocd_transfer(sampler->session, read, 1, word, true, sampler->fault);
    }
    if (sampler->batch == OCD_UNFETCHED) {
        sampler->batch = OCD_SPENT;
        if (ocd_transfer(sampler->session, expected->each + sampler->next,
                         expected->count - sampler->next, sampler->values + sampler->next, false,
                         sampler->fault) != 0)
            return -1;
        sampler->batch = OCD_FETCHED;
    }
    *word = sampler->values[sampler->next++];
    return 0;
}

static uint32_t in_bus_order(const ocd_bus *bus, pmk_reg reg, uint32_t word)
{
    bool same = bus == NULL || bus->big_endian == (PMK_REG_SPACE(reg) == PMK_SPACE_BE32);
    return same ? word : ocd_swap(word);
}

static int access_register(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    ocd_unit *link = unit->link;
    ocd_sampler *sampler = link->sampler;
    ocd_access access = {link->bus, unit->base + PMK_REG_NUMBER(reg), !write, 0, OCD_NO_SELECTOR};
    uint32_t word = 0;
    if (link->bus == NULL) {
        /* Each transfer selects for itself and puts PMSELR back, so a sample is only reads. */
        sampler->session->selectable =
            unit->counters & ~(unit->features & ARM_FILTERS ? 0 : ARM_CYCLE_BIT);
        if (reg == ARM_PMSELR) {
            link->selector = write ? (int)(*value & 31) : link->selector;
            *value = (pmk_word)link->selector;
            return 0;
        }
        if (reg == ARM_PMXEVTYPER || reg == ARM_PMXEVCNTR)
            access.selector = link->selector;
    }
    if (write) {
        if (sampler->batch == OCD_FETCHED)
            sampler->batch = OCD_SPENT;
        access.value = in_bus_order(link->bus, reg, (uint32_t)*value);
        return ocd_transfer(sampler->session, &access, 1, NULL, true, sampler->fault) == 0
                   ? 0
                   : PMK_E_ACCESS;
    }
    if (read_word(sampler, &access, &word) != 0)
        return PMK_E_ACCESS;
    *value = in_bus_order(link->bus, reg, word);
    return 0;
}

const pmk_route ocd_route = {.access = access_register,
                             .discount = discount,
                             .begin_sample = begin_sample,
                             .end_sample = end_sample};
