#include "targets/run_control.h"

#include <assert.h>

#include "os/signals.h"

int target_halt(target *on, pmk_problem *problem)
{
    defer_suspension(true);
    int result = on->scheme->control->halt(on, problem);
    on->entered |= result == 0;
    return result;
}

int target_run(target *on, const breakpoint *points, size_t point_count, enum run_mode mode,
               pmk_problem *problem)
{
    assert(on->entered && point_count <= MOST_BREAKPOINTS);
    on->entered = false;
    int result = on->scheme->control->run(on, points, point_count, mode, problem);
    defer_suspension(point_count > 0 || mode != RUN_FREELY);
    return result;
}

int target_wait(target *on, uint64_t deadline_ns, pmk_problem *problem)
{
    int result = on->scheme->control->wait(on, deadline_ns, problem);
    on->entered |= result == 0;
    return result;
}

int target_read_registers(target *on, uint64_t wanted, core_registers *into, pmk_problem *problem)
{
    assert(on->entered && on->architecture != NULL);
    return on->scheme->control->read_registers(on, wanted, into, problem);
}
