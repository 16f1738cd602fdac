/* Halting and running a target's core, and reading its registers: what a target can do if its
 * scheme has `control`. Halting enters the target, so that its memory and its counters can be read;
 * running leaves it. Functions return 0 or -1, unless they say otherwise. */
#ifndef PMK_TARGETS_RUN_CONTROL_H
#define PMK_TARGETS_RUN_CONTROL_H

#include "image/registers.h"
#include "targets/target.h"

enum {
    MOST_BREAKPOINTS = 16,
    STILL_RUNNING = 1
};

typedef struct breakpoint {
    uint64_t address;
    unsigned length; /* from breakpoint_length() */
    bool optional;   /* it is left out if it cannot be had without changing the code */
} breakpoint;

/* From the most to the least constrained. */
enum run_mode {
    RUN_STEP,  /* one instruction */
    RUN_ALONE, /* with any other cores held */
    RUN_FREELY
};

#define REGISTER_BIT(number) (UINT64_C(1) << (number))

typedef struct core_registers {
    uint64_t values[REGISTER_COUNT];
    uint64_t known; /* REGISTER_BIT() of each value that was read */
} core_registers;

typedef struct core_state {
    uint64_t pc; /* where it last halted */
    /* Goes up when a lost connection is replaced. The core may have run unwatched meanwhile. */
    uint64_t connections;
    const pmk_problem *why_reconnected; /* the last time */
    bool found_halted;                  /* when pmukit attached */
    bool exited;                        /* the firmware has ended, so every operation fails */
} core_state;

/* How the core was taken through one call. */
typedef struct call_history {
    enum run_mode mode;
    uint64_t runs;      /* how often it was set going */
    bool halted_midway; /* by a step or by target_halt() */
} call_history;

/* All are required. Call the first four through the functions below. */
struct run_control {
    int (*halt)(target *on, pmk_problem *problem);
    int (*run)(target *on, const breakpoint *points, size_t point_count, enum run_mode mode,
               pmk_problem *problem);
    int (*wait)(target *on, uint64_t deadline_ns, pmk_problem *problem);
    int (*read_registers)(target *on, uint64_t wanted, core_registers *into, pmk_problem *problem);
    core_state (*state)(const target *on);
    /* How many breakpoints the halted core is known to take at once; it may take more. */
    size_t (*most_breakpoints)(target *on);
    /* Before an entered target is halted at random moments. Returns why the places where it halts
     * will be no fair sample of its time, with the remedy; or null. */
    const char *(*prepare_sampling)(target *on);

    /* On an emulator, a count can depend on how the core is run. Before each call that is counted
     * on the slot, this constrains *mode as the slot needs, or returns why no mode will do. */
    int (*prepare_call)(target *on, const pmk_slot *slot, enum run_mode *mode);
    /* After that call: the status, from PMK_OK on, that the target gives the slot's count, and its
     * reason. */
    int (*check_call)(const target *on, const pmk_slot *slot, const call_history *history,
                      int *reason);
};

static inline bool is_breakpoint(uint64_t address, const breakpoint *points, size_t point_count)
{
    while (point_count > 0 && points[point_count - 1].address != address)
        point_count--;
    return point_count > 0;
}

/* Does nothing to a halted core. */
int target_halt(target *on, pmk_problem *problem);

/* Sets a halted core going. The breakpoints last until it halts; one where it stands would halt it
 * at once. While there are any, Ctrl-Z has to wait: see suspension_is_waiting(). */
int target_run(target *on, const breakpoint *points, size_t point_count, enum run_mode mode,
               pmk_problem *problem);

/* Waits for the core to halt. Returns STILL_RUNNING at the deadline, or after a stop signal. */
int target_wait(target *on, uint64_t deadline_ns, pmk_problem *problem);

/* Reads the halted core's registers whose REGISTER_BIT() is in `wanted`, in one round trip if the
 * server has a way. Those that the core or the server lacks are left out of into->known. */
int target_read_registers(target *on, uint64_t wanted, core_registers *into, pmk_problem *problem);

static inline core_state target_core(const target *on)
{
    return on->scheme->control->state(on);
}

/* For any target. A wait with no end of its own must stop at this. */
static inline bool target_firmware_has_ended(const target *on)
{
    return on->scheme->control != NULL && target_core(on).exited;
}

#endif
