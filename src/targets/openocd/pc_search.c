#include "targets/openocd/pc_search.h"

#include "drivers/cortex_m.h"
#include "targets/openocd/link.h"

#define DWT_PCSR 0xE000101CU
#define DEMCR 0xE000EDFCU

/* In an A- or R-profile core's debug registers; and the last two in its PMU's. */
enum {
    DIDR = 0x000,
    ARMV7_PCSR = 0x084,
    PCSR = 0x0A0,
    PCSR_HIGH = 0x0AC,
    PRSR = 0x314,
    MIDR = 0xD00,
    DEVARCH = 0xFBC,
    DEVID1 = 0xFC4,
    DEVID = 0xFC8,
    PMPCSR = 0x200,
    PMPCSR_HIGH = 0x204
};

enum {
    DIDR_HAS_PCSR = 1 << 13,
    DIDR_HAS_DEVID = 1 << 15,
    SAMPLING_FIELD = 0xF, /* of DEVID; and of DEVID1, where 0 means that samples read ahead */
    ARMV8_DEBUG = 0xA15,  /* the part number in DEVARCH */
    CORTEX_A9 = 0x4100C090,
    MIDR_CORE = 0x7F00FFF0
};

static const char *name_of(const target *self)
{
    const openocd_link *link = self->link;
    return self->chip != NULL ? self->chip->name : link->session.core.name;
}

static int refuse(const target *self, const char *why, pmk_problem *problem)
{
    return pmk_fail(
        problem, PMK_BAD_INPUT,
        "this %s %s: halt it for each sample through OpenOCD's GDB port, as in --target "
        "gdb:localhost:3333, or add the library's sampler to the firmware",
        name_of(self), why);
}

static int read_word(target *self, uint64_t address, uint32_t *word, pmk_problem *problem)
{
    openocd_reading from = {self->link, problem};
    return openocd_read_debug_bus(&from, address, word, 1) == 0 ? 0 : -1;
}

static int set_trace(target *self, bool enabled, pmk_problem *problem)
{
    openocd_link *link = self->link;
    ocd_access write = {&link->buses.debug, DEMCR, 0, 0, OCD_NO_SELECTOR};
    if (read_word(self, DEMCR, &write.value, problem) != 0)
        return -1;
    if (((write.value & CORTEX_M_TRCENA) != 0) == enabled)
        return 0;
    if (target_claim(self, problem) != 0)
        return -1;
    write.value ^= CORTEX_M_TRCENA;
    write.value = link->buses.debug.big_endian ? ocd_swap(write.value) : write.value;
    /* Before the write, which may take effect though its reply is lost. */
    link->enabled_trace |= enabled;
    return ocd_transfer(&link->session, &write, 1, NULL, false, problem) == 0 ? 0 : -1;
}

int ocd_release_pc_register(target *self, pmk_problem *problem)
{
    openocd_link *link = self->link;
    if (link->enabled_trace && set_trace(self, false, problem) != 0)
        return -1;
    link->enabled_trace = false;
    return 0;
}

static int find_in_dwt(target *self, ocd_pc_register *found, pmk_problem *problem)
{
    uint32_t sample = 0;
    pmk_problem ignored;
    found->address = DWT_PCSR;
    int result = set_trace(self, true, problem);
    if (result == 0)
        result = read_word(self, DWT_PCSR, &sample, problem);
    if (result == 0 && sample == 0)
        result = refuse(self, "was built without a PC sample register", problem);
    if (result != 0)
        (void)ocd_release_pc_register(self, &ignored);
    return result;
}

static int find_in_armv8(target *self, const rom_core *core, uint32_t features,
                         ocd_pc_register *found, pmk_problem *problem)
{
    bool in_debug = (features & SAMPLING_FIELD) != 0;
    if (!in_debug && core->has_pmu && read_word(self, core->pmu + DEVID, &features, problem) != 0)
        return -1;
    if ((features & SAMPLING_FIELD) == 0)
        return refuse(self, "has no PC sample register", problem);
    found->address = in_debug ? core->debug + PCSR : core->pmu + PMPCSR;
    found->high_half = in_debug ? core->debug + PCSR_HIGH : core->pmu + PMPCSR_HIGH;
    return 0;
}

static int find_in_armv7(target *self, uint64_t debug, uint32_t features, ocd_pc_register *found,
                         profile_facts *facts, pmk_problem *problem)
{
    uint32_t didr;
    uint32_t midr;
    uint32_t offset = 0;
    if (read_word(self, debug + DIDR, &didr, problem) != 0 ||
        read_word(self, debug + MIDR, &midr, problem) != 0)
        return -1;
    bool in_new_place = (didr & DIDR_HAS_DEVID) != 0 && (features & SAMPLING_FIELD) != 0;
    if (!in_new_place && (didr & DIDR_HAS_PCSR) == 0)
        return refuse(self, "has no PC sample register", problem);
    if (in_new_place && read_word(self, debug + DEVID1, &offset, problem) != 0)
        return -1;
    bool is_a9 = (midr & MIDR_CORE) == CORTEX_A9; /* erratum 751471 */
    found->address = debug + (in_new_place ? PCSR : ARMV7_PCSR);
    found->reads_ahead = (offset & SAMPLING_FIELD) == 0 && !is_a9;
    if (is_a9)
        facts_note(facts, "a Cortex-A9 gives the target of its last branch, so a sample's line is "
                          "where that branch led");
    return 0;
}

static int find_on_debug_bus(target *self, ocd_pc_register *found, profile_facts *facts,
                             pmk_problem *problem)
{
    const openocd_link *link = self->link;
    const rom_core *core = &link->core_place;
    uint32_t status;
    uint32_t kind;
    uint32_t features;
    if (!core->has_debug || link->buses.debug.way == OCD_NO_BUS)
        return refuse(self,
                      "shows no Arm debug registers, among which a PC sample register would be",
                      problem);
    found->status = core->debug + PRSR;
    if (read_word(self, found->status, &status, problem) != 0)
        return -1;
    if ((status & STATUS_ACCESS) != STATUS_POWERED)
        return pmk_fail(
            problem, PMK_FAILED, "this %s cannot be sampled, as %s", name_of(self),
            (status & STATUS_ACCESS) == (STATUS_POWERED | STATUS_OS_LOCKED)
                ? "its OS lock is set: give OpenOCD a target for the core, which opens it"
                : "it is powered down: wake it, or pick another with --core");
    if (read_word(self, core->debug + DEVARCH, &kind, problem) != 0 ||
        read_word(self, core->debug + DEVID, &features, problem) != 0)
        return -1;
    if ((kind & 0xFFF) == ARMV8_DEBUG)
        return find_in_armv8(self, core, features, found, problem);
    return find_in_armv7(self, core->debug, features, found, facts, problem);
}

int ocd_find_pc_register(target *self, profile_facts *facts, pmk_problem *problem)
{
    openocd_link *link = self->link;
    ocd_pc_register *found = &link->pc_register;
    *found = (ocd_pc_register){.bus = link->buses.debug};
    if (ocd_find_port(&link->session.client, &link->targets, &found->bus, problem) != 0)
        return -1;
    if (link->session.core.family->counters == COUNTERS_IN_MEMORY)
        return find_in_dwt(self, found, problem);
    return find_on_debug_bus(self, found, facts, problem);
}
