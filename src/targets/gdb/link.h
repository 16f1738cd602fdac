/* The state of a core behind a GDB server.
 *
 * Functions on a link return 0, or -1 with link->client.problem filled in. The link remembers all
 * that it has changed in the target, so that it can put that back over a new connection if one is
 * lost. It allocates nothing once connected, so it can do that when memory has run out too. */
#ifndef PMK_TARGETS_GDB_LINK_H
#define PMK_TARGETS_GDB_LINK_H

#include "targets/gdb/description.h"
#include "targets/gdb/servers.h"
#include "targets/run_control.h"

enum {
    GDB_CACHED_REGISTERS = 64,
    GDB_REGISTER_FILE_DIGITS = 2048,
    GDB_NAME_BYTES = 48,
    GDB_MOST_MEMBERS = 64,
    GDB_MODES = 3 /* in the order of PMK_MODE_* */
};

typedef struct gdb_breakpoint {
    breakpoint at;
    bool in_hardware;
} gdb_breakpoint;

typedef struct gdb_cached {
    int number;
    bool valid;
    uint64_t value;
    uint64_t wanted_at; /* the stop at which it was last asked for */
} gdb_cached;

typedef struct gdb_saved_word {
    bool saved;
    uint64_t address;
    uint8_t bytes[4];
} gdb_saved_word;

/* What must be put back after running instructions of ours on the core. */
typedef struct gdb_injection {
    bool active;
    bool ready; /* the core is known to be in the state for such an instruction */
    bool timers_running;
    uint64_t pc, status, scratch_register;
    gdb_saved_word at_pc, at_vector;
    unsigned mode; /* in which our instructions run */
} gdb_injection;

/* One of several cores that share an OpenOCD port. */
typedef struct gdb_member {
    char name[GDB_NAME_BYTES];
    uint64_t number; /* for --core */
    uint64_t thread; /* 0 if the port shows no threads */
} gdb_member;

typedef struct gdb_group {
    gdb_member members[GDB_MOST_MEMBERS];
    size_t count;
    const gdb_member *chosen;
    bool moves_together;                  /* resuming one core resumes all */
    char smp_command[GDB_NAME_BYTES + 8]; /* if so: what takes "on" and "off", after a name */
} gdb_group;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, laid out by subject */
typedef struct gdb_link {
    target *owner; /* the link sets its architecture and byte order, and adds to its halted_ns */
    int64_t core;  /* that of --core, or -1 */

    /* Found at the first connection. */
    const gdb_server *server;
    const gdb_cp15_method *cp15; /* null if there is none */
    bool wide;                   /* registers have 64 bits */
    int numbers[REGISTER_COUNT]; /* the server's for each register, or GDB_NO_REGISTER */
    size_t bytes_at_once;        /* of memory; 0 until the server has answered */
    uint64_t fingerprint;        /* of the description, to know the target again */
    uint64_t thread;             /* 0 unless it must be named */
    size_t cores;
    gdb_group group;
    char target_name[GDB_NAME_BYTES]; /* OpenOCD's for the core; or empty */
    char choice[GDB_NAME_BYTES + 12]; /* begins a monitor command that is for that core */
    bool attached;                    /* the server has a target */
    bool found_halted;
    bool announced; /* the user knows that measuring halts the core */

    uint64_t connections;
    bool given_up; /* connecting again has failed */
    bool running, stepping;
    bool late_interrupt; /* one reached a core that had halted, and the server still holds it */
    bool awake, asleep;  /* known to be, at this stop */
    enum run_mode mode;  /* the least constrained since attaching, or since the call began */
    bool counts_calls;
    uint64_t pc;
    uint64_t stops;
    uint64_t halted_at;
    gdb_breakpoint breakpoints[MOST_BREAKPOINTS]; /* those that may be in place */
    size_t breakpoint_count;
    bool software_breakpoints; /* the server has no others */
    bool comparators_known, comparators_reach_all;
    size_t comparators; /* the core's hardware breakpoints; 0 if it does not tell */

    gdb_cached cache[GDB_CACHED_REGISTERS];
    size_t cached;
    bool lacks_register_file;                         /* the server does not answer `g` */
    char register_file[GDB_REGISTER_FILE_DIGITS + 1]; /* the start of that answer, or empty */

    gdb_injection injection;
    uint64_t own_steps[GDB_MODES]; /* injected instructions so far */
    uint64_t own_steps_at_read[PMK_MAX_COUNTERS][GDB_MODES];

    /* PMSELR, as the driver sees it and as it is. Known until the core next runs. */
    bool selector_known;
    uint64_t selector, true_selector;
    unsigned last_counter;                 /* that was read */
    bool events_are_live, cycles_are_live; /* in the server's own register list */

    uint64_t found_quantum_ns; /* to put back; 0 if it was not changed */

    gdb_client client;
    gdb_description description;
} gdb_link;

#define gdb_fail(link, ...) pmk_fail(&(link)->client.problem, PMK_FAILED, __VA_ARGS__)

/* Returns `result`, and copies the link's problem out if that is a failure. */
static inline int gdb_report(const gdb_link *link, int result, pmk_problem *problem)
{
    if (result < 0)
        *problem = link->client.problem;
    return result;
}

#endif
