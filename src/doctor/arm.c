#include "doctor/arm.h"

#include "core/names.h"
#include "drivers/arm_state.h"
#include "drivers/coresight.h"
#include "drivers/dwt.h"
#include "targets/traits.h"

#define AUTHSTATUS PMK_REG(PMK_SPACE_LE32, 0xFB8)
#define DWT_CTRL PMK_REG(PMK_SPACE_LE32, 0)

enum {
    DWT_CYCCNTENA = 1,
    DWT_CYCDISS = 1 << 23,
    /* AUTHSTATUS has a two-bit field for non-invasive debug in each security state. */
    NON_SECURE_SHIFT = 2,
    SECURE_SHIFT = 6,
    PRESENT_BUT_OFF = 2
};

void read_dwt_gates(pmk_unit *unit, arm_gates *gates)
{
    gates->trace_off = !cortex_m_is_tracing(unit, CORTEX_M_DWT_BASE);
    gates->locked = coresight_is_locked(unit);
    pmk_word control = gates->trace_off ? 0 : pmk_get(unit, DWT_CTRL);
    gates->cycles_running = (control & DWT_CYCCNTENA) != 0;
    gates->cycles_off_in_secure = (control & DWT_CYCDISS) != 0;
}

void read_pmu_gates(pmk_unit *unit, arm_gates *gates)
{
    gates->cycles_running = (unit->state[NOTES] & NOTE_CYCLES_BORROWED) != 0;
    gates->may_be_secure = !core_traits_of(unit->kind->name)->no_secure_state;
    if (arm_has(unit, ARM_M_PROFILE)) {
        gates->trace_off = !cortex_m_is_tracing(unit, CORTEX_M_PMU_BASE);
    } else if (arm_has(unit, ARM_MAPPED)) {
        gates->locked = coresight_is_locked(unit);
        pmk_word status = pmk_get(unit, AUTHSTATUS);
        bool secure_off = (status >> SECURE_SHIFT & 3) == PRESENT_BUT_OFF;
        /* A core with one security state may report it in either field. */
        gates->debug_off = (status >> NON_SECURE_SHIFT & 3) == PRESENT_BUT_OFF ||
                           (secure_off && !gates->may_be_secure);
        gates->secure_off = secure_off && gates->may_be_secure;
    }
}

static void explain_security(diagnosis *into, const char *name, const arm_gates *gates, int cause)
{
    bool prohibited = cause == PMK_WHY(PROHIBITED);
    bool unexplained = prohibited && !gates->debug_off && !gates->secure_off;
    enum severity severity = cause != 0 ? SEVERITY_PROBLEM : SEVERITY_WARNING;
    if (gates->debug_off || (unexplained && !(into->emulated && gates->may_be_secure)))
        found(into, severity, "authentication", name,
              "raise the core's NIDEN or DBGEN input; the chip's manual says which register, fuse "
              "or pin drives it",
              "non-invasive debug %s off, so events do not count",
              gates->debug_off || !gates->may_be_secure ? "is" : "may be");
    if (gates->secure_off || (unexplained && gates->may_be_secure))
        found(into, cause != 0 ? SEVERITY_PROBLEM : SEVERITY_NOTE, "secure-state", name,
              "run in the Non-secure state, or have secure code allow counting: MDCR_EL3.SPME on "
              "Armv8, SDER.SUNIDEN for User mode on Armv7",
              "events do not count in the Secure state%s",
              cause != 0 ? ", which the core may be in" : "");
    if (gates->cycles_off_in_secure)
        found(into, severity, "secure-state", name, "have secure code clear DWT_CTRL.CYCDISS",
              "cycles do not count in the Secure state");
}

void explain_arm_gates(diagnosis *into, const pmk_unit *unit, const arm_gates *gates, int cause)
{
    const char *name = unit->name;
    if (gates->locked && cause == PMK_WHY(LOCKED))
        found(into, SEVERITY_PROBLEM, "lock", name,
              "power the unit's debug domain, or have the firmware write 0xC5ACCE55 at offset "
              "0xFB0",
              "the software lock stays shut, so writes are lost");
    else if (gates->locked)
        found(into, SEVERITY_NOTE, "lock", name,
              "none for pmukit, which opens it and shuts it again; other code must write "
              "0xC5ACCE55 at offset 0xFB0",
              "the software lock is shut");
    if (gates->trace_off)
        found(into, SEVERITY_NOTE, "trcena", name,
              "none for pmukit, which sets it and clears it again; other code must set bit 24 at "
              "0xE000EDFC",
              "DEMCR.TRCENA is clear, so the unit is off");
    if (gates->cycles_running)
        found(into, SEVERITY_NOTE, "in-use", name, NULL,
              "the cycle counter is running already: pmukit shares it, and never resets it");
    explain_security(into, name, gates, cause);
}
