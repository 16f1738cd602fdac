/* The self-test over a route, and what its results mean. */
#include "core/self_test.h"
#include "doctor/arm.h"
#include "doctor/checks.h"
#include "drivers/arm_pmu.h"
#include "drivers/dwt.h"
#include "drivers/riscv.h"
#include "events/describe.h"
#include "os/signals.h"

#define FIRST_WAIT_NS (2 * PMK_NS_PER_MS)

enum {
    WAITS = 10 /* each twice as long as the last: two seconds in all */
};

/* The checks that only some drivers' units get. */
typedef struct family_checks {
    const pmk_driver *driver;
    void (*read_gates)(pmk_unit *unit, arm_gates *gates);
    /* Debug authentication can stop its event counters, while its cycle counter runs. */
    bool can_be_prohibited;
    /* A count of instructions that an emulator may fill from the host's clock, or 0. */
    pmk_reg emulated_instructions;
} family_checks;

static const family_checks *checks_for(const pmk_unit *unit)
{
    static const family_checks rows[] = {
        {&pmk_arm_driver, read_pmu_gates, .can_be_prohibited = true},
        {&pmk_dwt_driver, read_dwt_gates, .can_be_prohibited = false},
        {&pmk_riscv_driver, .emulated_instructions = RISCV_CSR(RISCV_MCOUNTER + 2)},
        {0},
    };
    const family_checks *row = rows;
    while (row->driver != NULL && row->driver != unit->type->driver)
        row++;
    return row;
}

typedef struct unit_check {
    pmk_examiner base;
    diagnosis *into;
    target *on;
    pmk_problem *problem;
    bool broken; /* with that problem */
    bool identified, cycles_counted;
    bool prohibited; /* an Arm core's cycle counter runs, and its event counters do not */
    arm_gates gates;
    uint32_t moved, stuck, untried, busy;
} unit_check;

static bool wait_running(pmk_examiner *base, unsigned round)
{
    unit_check *self = (unit_check *)base;
    if (round == WAITS || self->broken || stop_signal() != 0)
        return false;
    self->broken = target_leave(self->on, self->problem) != 0;
    sleep_until(pmk_now_ns() + (FIRST_WAIT_NS << round));
    self->broken = self->broken || target_enter(self->on, self->problem) != 0;
    return !self->broken;
}

static const char *counter_noun(uint32_t mask)
{
    return (mask & (mask - 1)) != 0 ? "counters" : "counter";
}

static void report_identity(unit_check *self, pmk_unit *unit, int reason)
{
    const char *title = unit->kind->title;
    self->identified = reason == 0;
    if (reason == PMK_WHY(NO_ADDRESS)) {
        found(self->into, SEVERITY_NOTE, "unit", unit->name,
              unit->type->span != 0 ? "give its address with --pmu"
                                    : "use the target gdb or openocd, or the library in firmware",
              "%s, not tested, as this target does not reach it", title);
    } else if (reason == PMK_WHY(NO_COUNTER)) {
        found(self->into, SEVERITY_PROBLEM, "unit", unit->name,
              "on QEMU, choose a -cpu with a PMU and drop pmu=off", "%s, built without counters",
              title);
    } else if (reason != 0) {
        found_sentence(self->into, SEVERITY_PROBLEM, "unit", unit->name, title,
                       reason == PMK_E_ACCESS ? self->on->fault.text : pmk_strerror(reason));
    } else {
        found(self->into, SEVERITY_OK, "unit", unit->name, NULL, "%s with %s %s", title,
              counter_noun(unit->counters), describe_counters(unit->counters).text);
        self->busy = unit->busy;
        const family_checks *checks = checks_for(unit);
        if (checks->read_gates != NULL)
            checks->read_gates(unit, &self->gates);
        unit->fault = 0;
    }
}

static void report_no_count(unit_check *self, const pmk_unit *unit, const pmk_verdict *verdict)
{
    bool emulated = self->into->emulated;
    bool instructions =
        pmk_portable_index(pmk_text_of(verdict->event)) == PMK_PORTABLE_INSTRUCTIONS;
    if (instructions && (emulated || verdict->reason == PMK_WHY(SILENT)))
        found(self->into, SEVERITY_PROBLEM, "icount", unit->name, ICOUNT_FIX,
              "instructions are not counted, as on an emulator "
              "without instruction counting");
    else if (instructions && self->cycles_counted && checks_for(unit)->can_be_prohibited)
        self->prohibited = true;
    else
        found(self->into, SEVERITY_PROBLEM, "stuck", unit->name,
              unit->type->portable == NULL ? "check the unit's address, clock and power"
              : emulated ? "this emulator does not model the counter: use another core, or a board"
                         : "let the core run (it may be halted or asleep), and check the unit's "
                           "clock and power",
              "%s: the counter never moved", verdict->event);
}

static void report_event(unit_check *self, const pmk_unit *unit, const pmk_verdict *verdict)
{
    int reason = verdict->reason;
    self->cycles_counted |= reason == 0;
    if (reason == 0)
        found(self->into, SEVERITY_OK, "self-test", unit->name, NULL, "%s: counted",
              verdict->event);
    else if (reason == PMK_WHY(STUCK) || reason == PMK_WHY(SILENT) || reason == PMK_WHY(UNPROVEN))
        report_no_count(self, unit, verdict);
    else if (reason == PMK_WHY(PROHIBITED) || (reason == PMK_WHY(LOCKED) && self->gates.locked))
        return; /* the gates explain these */
    else if (reason == PMK_E_BUSY)
        found(self->into, SEVERITY_PROBLEM, "in-use", unit->name,
              "have the firmware free one, or read its own results with --elf",
              "%s: every counter that could count it is in use", verdict->event);
    else if (reason == PMK_WHY(NO_COUNTER))
        found(self->into, SEVERITY_PROBLEM, "self-test", unit->name,
              "the core was built or is emulated without it: use another core",
              "%s: there is no counter for it", verdict->event);
    else
        found_sentence(self->into, SEVERITY_PROBLEM, "self-test", unit->name, verdict->event,
                       pmk_strerror(reason));
}

static void report(pmk_examiner *base, pmk_unit *unit, const pmk_verdict *verdict)
{
    unit_check *self = (unit_check *)base;
    int reason = verdict->reason;
    if (verdict->check == PMK_CHECK_IDENTITY) {
        report_identity(self, unit, reason);
    } else if (reason == PMK_E_ACCESS || reason == PMK_WHY(NO_ANSWER)) {
        if (!self->broken)
            pmk_describe(self->problem, PMK_FAILED, "%s",
                         self->on->fault.text[0] ? self->on->fault.text : pmk_strerror(reason));
        self->broken = true;
    } else if (verdict->check == PMK_CHECK_EVENT) {
        report_event(self, unit, verdict);
    } else if (verdict->check == PMK_CHECK_COUNTER) {
        uint32_t *kind = reason == 0                   ? &self->moved
                         : reason == PMK_E_BUSY        ? &self->busy
                         : reason == PMK_WHY(NO_EVENT) ? &self->untried
                                                       : &self->stuck;
        *kind |= PMK_BIT(verdict->counter);
    } else if (reason == PMK_WHY(SILENT) || (reason != 0 && self->into->emulated)) {
        found(self->into, SEVERITY_WARNING, "emulator", unit->name, "measure those on a board",
              "cache and branch events do not count, as on an emulator");
    }
}

static void report_counters(unit_check *self, const pmk_unit *unit, uint32_t mask,
                            enum severity severity, const char *check, const char *what,
                            const char *fix)
{
    if (mask != 0)
        found(self->into, severity, check, unit->name, fix, "%s %s: %s", counter_noun(mask),
              describe_counters(mask).text, what);
}

/* Without instruction counting, QEMU gives a RISC-V core the host's clock in its place. That looks
 * plausible, but goes on while the core is stopped, as it is here. */
static void check_emulated_instructions(unit_check *self, pmk_unit *unit)
{
    pmk_reg instructions = checks_for(unit)->emulated_instructions;
    pmk_word before = pmk_get(unit, instructions);
    if (pmk_get(unit, instructions) != before && unit->fault == 0)
        found(self->into, SEVERITY_PROBLEM, "icount", unit->name, ICOUNT_FIX,
              "instructions follow the host's clock, as on an emulator without instruction "
              "counting");
}

static void sum_up(unit_check *self, const pmk_unit *unit, int cause)
{
    if (self->prohibited ||
        (checks_for(unit)->can_be_prohibited && self->stuck != 0 && self->moved == ARM_CYCLE_BIT)) {
        cause = PMK_WHY(PROHIBITED);
        self->stuck = 0;
    }
    report_counters(self, unit, self->moved, SEVERITY_OK, "counters", "seen to count", NULL);
    report_counters(self, unit, self->stuck, SEVERITY_PROBLEM, "stuck", "never moved",
                    "keep events on the others with counter=N; if a hypervisor runs, it may have "
                    "kept these for itself");
    report_counters(self, unit, self->untried, SEVERITY_NOTE, "counters",
                    "not tried, as no event is certain to occur there", NULL);
    report_counters(self, unit, self->busy, SEVERITY_WARNING, "in-use",
                    "in use by the firmware or another tool, and left alone",
                    "count fewer events at once, or have the owner free them; if that was a pmukit "
                    "that was killed, reset the target");
    explain_arm_gates(self->into, unit, &self->gates, cause);
}

static void report_leftovers(diagnosis *into, const target *on)
{
    found(into, SEVERITY_WARNING, "left-over", NULL,
          "reset the target and load the firmware again; only cycling the power is sure to reset "
          "the counters",
          "an earlier pmukit was killed while it used this target, and may have left counters "
          "running%s",
          on->scheme->control != NULL
              ? ", the core halted, breakpoints set, or an instruction in RAM replaced"
          : on->scheme->enter != NULL ? ", or the core halted if it had --halt"
                                      : "");
}

int check_units(diagnosis *into, target *on, pmk_problem *problem)
{
    uint64_t memory[PMK_SET_WORDS(1, 0)];
    bool reached = false;
    if (target_claim(on, problem) != 0)
        return -1;
    if (target_was_abandoned(on))
        report_leftovers(into, on);
    for (pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next) {
        unit_check self = {{memory, sizeof memory, wait_running, report},
                           into,
                           on,
                           problem,
                           .broken = target_enter(on, problem) != 0};
        int cause = self.broken ? 0 : pmk_examine_unit(&self.base, unit);
        if (stop_signal() != 0)
            return pmk_fail(problem, PMK_FAILED, "interrupted before the checks were done");
        if (self.broken)
            return -1;
        if (self.identified && into->emulated && checks_for(unit)->emulated_instructions != 0)
            check_emulated_instructions(&self, unit);
        if (self.identified)
            sum_up(&self, unit, cause);
        if (cause != 0 && cause != PMK_WHY(NO_ADDRESS) && diagnosis_can_count(into))
            found_sentence(into, SEVERITY_PROBLEM, "self-test", unit->name, NULL,
                           pmk_strerror(cause));
        reached |= unit->route != NULL;
    }
    if (!reached)
        found(into, SEVERITY_PROBLEM, "unit", NULL, "name one with --pmu KIND@ADDRESS",
              "this target reaches no unit");
    return 0;
}
