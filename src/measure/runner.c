#include "measure/runner.h"

#include <inttypes.h>

#include "os/signals.h"

#define PROGRESS_NS (PMK_NS_PER_SECOND / 4)

static bool is_cut_short(runner *self)
{
    uint64_t now = pmk_now_ns();
    if (stop_signal() != 0 || now >= self->deadline_ns)
        return true;
    if (now >= self->progress_due) {
        self->show_progress(self->owner);
        self->progress_due = now + PROGRESS_NS;
    }
    return false;
}

static enum outcome halt(runner *self)
{
    self->paused = true;
    return target_halt(self->on, self->problem) == 0 ? HALTED : runner_failure(self);
}

/* Leaving the target lets the suspension take effect. */
static enum outcome suspend(runner *self)
{
    self->suspensions++;
    return target_leave(self->on, self->problem) == 0 ? halt(self) : runner_failure(self);
}

static enum outcome await_halt(runner *self, uint64_t pause_ns)
{
    for (uint64_t now = pmk_now_ns();;) {
        uint64_t due = pmk_earliest(pmk_earliest(self->deadline_ns, pause_ns), now + PROGRESS_NS);
        int result = target_wait(self->on, due, self->problem);
        if (result != STILL_RUNNING)
            return result == 0 ? HALTED : runner_failure(self);
        if (is_cut_short(self))
            return CUT_SHORT;
        if ((now = pmk_now_ns()) >= pause_ns || suspension_is_waiting())
            return halt(self);
    }
}

enum outcome runner_advance(runner *self, const breakpoint *points, size_t point_count,
                            enum run_mode mode, uint64_t pause_ns)
{
    core_state before = target_core(self->on);
    /* A breakpoint where the core stands would halt it at once. */
    bool step = mode == RUN_STEP || is_breakpoint(before.pc, points, point_count);
    self->paused = self->refused = false;
    if (is_cut_short(self))
        return CUT_SHORT;
    if (suspension_is_waiting())
        return suspend(self);
    if (before.connections > self->most_connections) {
        *self->problem = *before.why_reconnected;
        return FAILED;
    }
    self->refused = target_run(self->on, points, step ? 0 : point_count, step ? RUN_STEP : mode,
                               self->problem) != 0;
    if (self->refused)
        return runner_failure(self);
    self->history.runs++;
    enum outcome outcome = await_halt(self, pause_ns);
    core_state after = target_core(self->on);
    self->history.halted_midway |= step || self->paused;
    if (outcome != HALTED || step || self->paused || after.connections != before.connections ||
        is_breakpoint(after.pc, points, point_count))
        return outcome;
    pmk_describe(self->problem, PMK_FAILED,
                 "the core stopped by itself at 0x%" PRIx64
                 " (a fault, a reset or another breakpoint): look there with a debugger",
                 after.pc);
    return FAILED;
}
