/* What the parts of the Arm PMU driver share. */
#ifndef PMK_DRIVERS_ARM_STATE_H
#define PMK_DRIVERS_ARM_STATE_H

#include "drivers/arm_registers.h"

enum {
    EVENT_SW_INCR = 0x00,
    EVENT_LD_RETIRED = 0x06,
    EVENT_INST_RETIRED = 0x08,
    EVENT_CPU_CYCLES = 0x11,
    EVENT_MEM_ACCESS = 0x13,
    EVENT_CHAIN = 0x1E
};

/* pmk_unit.state */
enum {
    FOUND_PMCR,
    PARKED_COUNTERS, /* enabled under a clear PMCR.E, so not ours to set running */
    PARKED_INTERRUPTS,
    LIVE_PMCR,
    CYCLE_FILTER,
    ADMITTED_LOW, /* PMCEID0 and PMCEID1 */
    ADMITTED_HIGH,
    EMULATED, /* the counters whose flags need help: see arm_emulator.c */
    NOTES
};

enum {
    NOTE_CYCLES_BORROWED = 1,
    NOTE_STARTED = 2, /* we set PMCR.E */
    NOTE_RETYPED = 4, /* a counter's event changed under us */
    NOTE_CHECKED = 8,
    NOTE_INCREMENTS = 16,
    NOTE_SEES_LOADS = 32,
    NOTE_WAS_LOCKED = 64,
    NOTE_TRACE_WAS_OFF = 128
};

static inline bool arm_asks(const pmk_slot *slot, unsigned qualifier)
{
    return ((uint32_t)slot->request.qualifiers[0] >> qualifier & 1) != 0;
}

static inline uint32_t arm_filter(const pmk_unit *unit, unsigned modes)
{
    if (!arm_has(unit, ARM_FILTERS))
        return 0;
    if (modes == 0)
        return ARM_FILTER_NSH;
    return (modes & PMK_MODE_USER ? 0 : ARM_FILTER_U) |
           (modes & PMK_MODE_KERNEL ? 0 : ARM_FILTER_P) |
           (modes & PMK_MODE_HYPERVISOR ? ARM_FILTER_NSH : 0);
}

/* An M-profile cycle counter may be the DWT's too, and then it runs whatever PMCR.E says. */
static inline uint32_t arm_beyond_enable(const pmk_unit *unit)
{
    return arm_has(unit, ARM_M_PROFILE) ? ARM_CYCLE_BIT : 0;
}

/* The counters of an M-profile PMU, which tells only while trace is enabled. */
static inline uint32_t arm_m_counters(pmk_unit *unit)
{
    uint32_t type = (uint32_t)pmk_get(unit, arm_mapped(ARM_MAPPED_PMCFGR));
    return (type & ARM_PMCFGR_CYCLES ? ARM_CYCLE_BIT : 0) | (PMK_BIT(type & 31) - 1);
}

int pmk_arm_probe(pmk_unit *unit);
int pmk_arm_plan(pmk_slot *slot);

/* Fills in NOTE_INCREMENTS and NOTE_SEES_LOADS, once, using a running event counter. */
void pmk_arm_examine(pmk_unit *unit, unsigned counter);

/* In firmware: notices an emulator and adapts a newly programmed slot to it; and does so again for
 * `counters`, of which `wrapped` have. That returns those that may have. */
void pmk_arm_suit_emulator(pmk_slot *slot);
uint32_t pmk_arm_follow_emulator(pmk_unit *unit, uint32_t counters, uint32_t wrapped);

/* The known-answer checks on the slot's running counter, whose type they overwrite. */
int pmk_arm_check(pmk_slot *slot);

#endif
