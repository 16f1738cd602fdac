#include "targets/gdb/cp15.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "drivers/arm_pmu.h"
#include "targets/gdb/access.h"
#include "targets/gdb/inject.h"

#define CRN(reg) ((reg) >> 7 & 15)
#define CRM(reg) ((reg) >> 3 & 15)
#define OP2(reg) ((reg)&7)
#define PMEVCNTR(n) (PMK_ARM_REG(14, 8, 0) + (n))
#define PMEVTYPER(n) (PMK_ARM_REG(14, 12, 0) + (n)) /* 31 is PMCCFILTR */

static unsigned a64_op1(pmk_reg reg)
{
    return CRN(reg) == 0 || reg == ARM_PMINTENSET || reg == ARM_PMINTENCLR ? 0 : 3;
}

static uint32_t instruction_for(const gdb_link *link, pmk_reg reg, bool write)
{
    if (!link->wide)
        return 0xEE000F10U | (uint32_t)!write << 20 | CRN(reg) << 16 | OP2(reg) << 5 | CRM(reg);
    if (reg == ARM_ID_DFR0)
        reg = PMK_ARM_REG(0, 5, 0);
    return 0xD5180000U | (uint32_t)!write << 21 | a64_op1(reg) << 16 | reg << 5;
}

static int by_monitor(gdb_link *link, pmk_reg reg, uint64_t *value, bool write)
{
    const gdb_cp15_method *method = link->cp15;
    const char *gap = method->separator;
    unsigned op1 = link->wide ? a64_op1(reg) : 0;
    unsigned fields[] = {op1, CRN(reg), CRM(reg), op1};
    const unsigned *field = method->op1_first ? fields : fields + 1;
    char command[128];
    gdb_output all;
    int length =
        snprintf(command, sizeof command, "%s %u%s%u%s%u%s%u", write ? method->write : method->read,
                 field[0], gap, field[1], gap, field[2], gap, OP2(reg));
    if (write)
        snprintf(command + length, sizeof command - (size_t)length, "%s 0x%" PRIx32,
                 method->assignment, (uint32_t)*value);
    const char *output = gdb_command(&link->client, &all, "%s%s", link->choice, command);
    if (output == NULL)
        return -1;
    const char *mark = method->value_after ? strrchr(output = all.text, method->value_after) : NULL;
    const char *number = mark != NULL ? mark + 1 + strspn(mark + 1, " ") : output;
    pmk_text digits = {number, strcspn(number, ")")};
    if (write || (strstr(output, method->reply_has) != NULL &&
                  pmk_parse_unsigned(digits, 0, value) && *value <= UINT32_MAX))
        return 0;
    return gdb_fail(link, "%s gave no number for 'monitor %s': %s", link->server->name, command,
                    output);
}

static int on_core(gdb_link *link, pmk_reg reg, uint64_t *value, bool write)
{
    if (!gdb_injects(link))
        return by_monitor(link, reg, value, write);
    return gdb_inject(link, instruction_for(link, reg, write), value, write);
}

/* The number under which the server lets a register be read without running anything. */
static int listed_number(const gdb_link *link, pmk_reg reg)
{
    static const struct {
        pmk_reg reg;
        const char *narrow, *wide;
    } names[] = {{ARM_MIDR, "MIDR", "MIDR_EL1"},
                 {ARM_ID_DFR0, "ID_DFR0", "ID_AA64DFR0_EL1"},
                 {ARM_PMCR, "PMCR", "PMCR_EL0"},
                 {ARM_PMCNTENSET, "PMCNTENSET", "PMCNTENSET_EL0"},
                 {ARM_PMOVSR, "PMOVSR", "PMOVSCLR_EL0"},
                 {ARM_PMSELR, "PMSELR", "PMSELR_EL0"},
                 {ARM_PMCEID0, "PMCEID0", "PMCEID0_EL0"},
                 {ARM_PMCEID1, "PMCEID1", "PMCEID1_EL0"},
                 {ARM_PMCCNTR, "PMCCNTR", "PMCCNTR_EL0"},
                 {ARM_PMINTENSET, "PMINTENSET", "PMINTENSET_EL1"},
                 {ARM_PMCCFILTR, "PMCCFILTR", "PMCCFILTR_EL0"}};
    char name[24];
    snprintf(name, sizeof name, "%s%u%s", reg >= PMEVTYPER(0) ? "PMEVTYPER" : "PMEVCNTR", reg & 31,
             link->wide ? "_EL0" : "");
    const char *wanted = reg >= PMEVCNTR(0) ? name : NULL;
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        if (names[index].reg == reg)
            wanted = link->wide ? names[index].wide : names[index].narrow;
    }
    const gdb_register *found = wanted != NULL && link->server->lists_pmu_registers
                                    ? gdb_register_named(&link->description, wanted)
                                    : NULL;
    return found != NULL ? found->number : GDB_NO_REGISTER;
}

static int read_plain(gdb_link *link, pmk_reg reg, uint64_t *value)
{
    int number = listed_number(link, reg);
    if (number == GDB_NO_REGISTER)
        return on_core(link, reg, value, false);
    /* QEMU raises a flag when its counter is read, so the flags must not be fetched ahead. */
    return reg == ARM_PMOVSR ? gdb_get_uncached(link, number, value) : gdb_get(link, number, value);
}

static int learn_selector(gdb_link *link)
{
    if (link->selector_known)
        return 0;
    if (read_plain(link, ARM_PMSELR, &link->true_selector) != 0)
        return -1;
    link->selector = link->true_selector;
    link->selector_known = true;
    return 0;
}

static int write_selector(gdb_link *link)
{
    if (!link->selector_known || link->true_selector == link->selector)
        return 0;
    link->true_selector = UINT64_MAX;
    if (on_core(link, ARM_PMSELR, &link->selector, true) != 0)
        return -1;
    link->true_selector = link->selector;
    return 0;
}

static bool *liveness_of(gdb_link *link, unsigned counter)
{
    return counter == ARM_CYCLE_COUNTER ? &link->cycles_are_live : &link->events_are_live;
}

static pmk_reg value_register(unsigned counter)
{
    return counter == ARM_CYCLE_COUNTER ? ARM_PMCCNTR : PMEVCNTR(counter);
}

static int access_counter(gdb_link *link, pmk_reg reg, uint64_t *value, bool write)
{
    unsigned counter = reg == ARM_PMCCNTR ? ARM_CYCLE_COUNTER : (unsigned)link->selector & 31;
    bool is_type = reg == ARM_PMXEVTYPER;
    pmk_reg own = is_type ? PMEVTYPER(counter) : value_register(counter);
    int number = !write && (is_type || *liveness_of(link, counter)) ? listed_number(link, own)
                                                                    : GDB_NO_REGISTER;
    int result;
    if (number != GDB_NO_REGISTER)
        result = gdb_get(link, number, value);
    else if (reg == ARM_PMCCNTR || (link->wide && gdb_injects(link)))
        result = on_core(link, own, value, write);
    else
        result = write_selector(link) == 0 ? on_core(link, reg, value, write) : -1;
    if (result == 0 && !write && !is_type) {
        link->last_counter = counter;
        memcpy(link->own_steps_at_read[counter], link->own_steps, sizeof link->own_steps);
    }
    return result;
}

int gdb_access_cp15(gdb_link *link, pmk_reg reg, uint64_t *value, bool write)
{
    bool selected = reg == ARM_PMXEVTYPER || reg == ARM_PMXEVCNTR;
    if ((selected || reg == ARM_PMSELR) && learn_selector(link) != 0)
        return -1;
    if (selected || reg == ARM_PMCCNTR)
        return access_counter(link, reg, value, write);
    if (reg != ARM_PMSELR)
        return write ? on_core(link, reg, value, true) : read_plain(link, reg, value);
    if (write)
        link->selector = *value;
    else
        *value = link->selector;
    return 0;
}

/* The driver asks for this between two reads of a counter. That is also the chance to see whether
 * the server's own copy of that counter is live: in AArch64, QEMU's is stale. */
int gdb_exercise_core(gdb_link *link)
{
    int number = listed_number(link, value_register(link->last_counter));
    uint64_t before = 0;
    uint64_t after = 0;
    if ((number != GDB_NO_REGISTER && gdb_get(link, number, &before) != 0) ||
        gdb_inject_load(link) != 0 ||
        (number != GDB_NO_REGISTER && gdb_get(link, number, &after) != 0))
        return -1;
    *liveness_of(link, link->last_counter) |= after != before;
    return 0;
}

int gdb_restore_core(gdb_link *link)
{
    return write_selector(link) == 0 ? gdb_end_injection(link) : -1;
}

int gdb_find_cp15(gdb_link *link, uint32_t *midr)
{
    for (const gdb_cp15_method *const *each = link->server->cp15; (link->cp15 = *each); each++) {
        uint64_t value;
        if (link->wide && link->cp15->aarch32_only)
            continue;
        if (read_plain(link, ARM_MIDR, &value) == 0) {
            *midr = (uint32_t)value;
            if (link->cp15->implies != NULL)
                link->server = link->cp15->implies;
            return 0;
        }
        if (link->client.broken || gdb_injects(link))
            return -1;
    }
    return 0;
}
