#include "targets/openocd/pc_sampling.h"

#include <assert.h>
#include <inttypes.h>

#include "os/lib/clock.h"
#include "targets/image_check.h"
#include "targets/openocd/link.h"
#include "targets/openocd/pc_search.h"

#define NO_SAMPLE UINT32_MAX

enum {
    STATUS_HALTED = 1 << 4
};

/* Adds a command that gives the word, and before it any that are needed to aim at that. */
static void add_read(ocd_script *script, const ocd_bus *bus, uint64_t address, const char *variable,
                     bool aim)
{
    if (bus->way != OCD_THROUGH_PORT) {
        ocd_script_add(script, "set %s [%s read_memory %#" PRIx64 " 32 1];", variable, bus->name,
                       address);
        return;
    }
    if (aim)
        ocd_add_port_address(script, bus, address);
    ocd_script_add(script, "set %s [$d apreg $p 0xc];", variable);
}

/* A batch is one command with polling off, for the reasons that transfer.c gives. Where only one
 * register is read, the port is aimed at it once, and a sample is then a single access. An Armv8
 * core may power down at any time, so its status is read before each sample. */
static void compose(ocd_script *script, const ocd_session *session, const ocd_pc_register *from,
                    const uint64_t *pauses_ns, size_t count)
{
    const ocd_bus *bus = &from->bus;
    bool is_armv8 = from->high_half != 0;
    unsigned access = bus->big_endian ? ocd_swap(STATUS_ACCESS) : STATUS_ACCESS;
    unsigned powered = bus->big_endian ? ocd_swap(STATUS_POWERED) : STATUS_POWERED;
    ocd_script_start(script);
    ocd_script_add(script,
                   "set core %s; set v {}; set s %u; set lo 0; set hi 0; poll off;"
                   "set was [$core curstate]; set failed [catch {",
                   session->core.name, powered);
    if (bus->way == OCD_THROUGH_PORT)
        ocd_add_port_set_up(script, bus, false);
    if (from->status != 0 && !is_armv8)
        add_read(script, bus, from->status, "s", true);
    if (bus->way == OCD_THROUGH_PORT && !is_armv8)
        ocd_add_port_address(script, bus, from->address);
    ocd_script_add(script, "foreach ms {");
    for (size_t index = 0; index < count; index++)
        ocd_script_add(script, "%" PRIu64 ".%03u ", pauses_ns[index] / PMK_NS_PER_MS,
                       (unsigned)(pauses_ns[index] % PMK_NS_PER_MS / 1000));
    ocd_script_add(script, "} {after $ms;");
    if (is_armv8)
        add_read(script, bus, from->status, "s", true);
    ocd_script_add(script, "if {($s & %u) == %u} {", access, powered);
    add_read(script, bus, from->address, "lo", is_armv8);
    if (is_armv8)
        add_read(script, bus, from->high_half, "hi", true);
    ocd_script_add(script,
                   "}; lappend v $s $lo $hi}} why]; %s if {$failed} {error $why};"
                   "concat [expr {$was eq {halted} || [$core curstate] eq {halted}}] [join $v]",
                   session->client.polls ? "poll on;" : "");
}

static pc_sample decode(const ocd_pc_register *from, const uint32_t words[3], bool was_halted)
{
    uint32_t status = words[0];
    uint32_t low = words[1];
    if ((status & STATUS_POWERED) == 0 || (status & STATUS_DOUBLE_LOCKED) != 0)
        return (pc_sample){0, ROW_ASLEEP};
    /* A Cortex-M gives 0 while its DWT is switched off. */
    if ((status & STATUS_OS_LOCKED) != 0 || (low == 0 && from->status == 0))
        return (pc_sample){0, ROW_LOST};
    if (low == NO_SAMPLE)
        return (pc_sample){0, was_halted || (status & STATUS_HALTED) != 0 ? ROW_HALTED : ROW_LOST};
    if (from->reads_ahead)
        low -= (low & 1) != 0 ? 4 : 8;
    /* The top byte may hold the core's state, and an address repeats bit 55 there. */
    uint64_t high = (words[2] & PMK_BIT(23)) != 0 ? words[2] | 0xFF000000 : words[2] & 0xFFFFFF;
    return (pc_sample){high << 32 | (low & ~1U), ROW_OF_CODE};
}

static bool take_samples(pmk_text reply, const ocd_pc_register *from, pc_sample *samples,
                         size_t count)
{
    uint64_t was_halted;
    if (!ocd_next_number(&reply, &was_halted))
        return false;
    for (size_t index = 0; index < count; index++) {
        uint32_t words[3];
        for (size_t part = 0; part < PMK_LENGTH(words); part++) {
            uint64_t number;
            if (!ocd_next_number(&reply, &number) || number > UINT32_MAX)
                return false;
            /* Debug registers are little-endian on every core. */
            words[part] = from->bus.big_endian ? ocd_swap((uint32_t)number) : (uint32_t)number;
        }
        samples[index] = decode(from, words, was_halted != 0);
    }
    return true;
}

static int read_samples(target *self, const uint64_t *pauses_ns, pc_sample *samples, size_t count,
                        pmk_problem *problem)
{
    openocd_link *link = self->link;
    ocd_client *client = &link->session.client;
    ocd_script script;
    pmk_text reply;
    assert(count <= MOST_PC_SAMPLES);
    compose(&script, &link->session, &link->pc_register, pauses_ns, count);
    int result = ocd_call(client, &script, &reply, problem);
    if (result == OCD_REFUSED)
        return pmk_fail(problem, PMK_FAILED,
                        "OpenOCD could not read the PC sample register of %s, at 0x%" PRIx64
                        ": check that the core is powered, and see OpenOCD's log",
                        link->session.core.name, link->pc_register.address);
    if (result != 0)
        return -1;
    return take_samples(reply, &link->pc_register, samples, count) ? 0
                                                                   : ocd_reject(client, problem);
}

/* Only a Cortex-M's debugger is sure to see memory as the core does, with no halt. */
static int check_image(target *self, profile_facts *facts, pmk_problem *problem)
{
    const openocd_link *link = self->link;
    pmk_problem doubt;
    if (link->session.core.family->counters == COUNTERS_IN_MEMORY)
        return elf_check_target(self->elf, self, problem);
    if (self->options->halt || link->buses.system.way == OCD_NO_BUS ||
        elf_check_target(self->elf, self, &doubt) != 0)
        facts_note(facts,
                   "the system bus does not show the code of %s, as when an MMU maps it; if the "
                   "core runs another build, these names are wrong",
                   self->elf->path);
    return 0;
}

static int start(target *self, profile_facts *facts, pmk_problem *problem)
{
    const openocd_link *link = self->link;
    uint64_t no_pause = 0;
    pc_sample first;
    if (check_image(self, facts, problem) != 0 || ocd_find_pc_register(self, facts, problem) != 0)
        return -1;
    /* An Armv8 core may have no sample for the first read. */
    return link->pc_register.high_half != 0 ? read_samples(self, &no_pause, &first, 1, problem) : 0;
}

const pc_sampling ocd_pc_sampling = {
    .start = start, .read = read_samples, .stop = ocd_release_pc_register};
