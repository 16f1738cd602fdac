/* What differs between GDB servers. Code that needs such a fact asks the link's row, and never
 * compares it with a particular one. In a row, zero is what the protocol leads one to expect. */
#ifndef PMK_TARGETS_GDB_SERVERS_H
#define PMK_TARGETS_GDB_SERVERS_H

#include "targets/gdb/client.h"

typedef struct gdb_server gdb_server;

/* A way to an Arm core's system registers. */
typedef struct gdb_cp15_method {
    /* The starts of the monitor commands. Both are null if instructions are run on the core. */
    const char *read, *write;
    const char *separator;  /* between CRn, CRm, op1 and op2 */
    bool op1_first;         /* or else it is third */
    const char *assignment; /* before the value to write */
    const char *reply_has;  /* in the output of a good read */
    char value_after;       /* the value follows the last of these in that output, if any */
    bool aarch32_only;
    const gdb_server *implies; /* the server that this is, if the method works; or null */
} gdb_cp15_method;

struct gdb_server {
    const char *name; /* to begin a message */

    /* It is known by a request that only it answers so, or by the output of `monitor version`. */
    const char *query, *query_reply, *version_has[2];

    /* It has no target until this has chosen the core with that number. */
    int (*attach)(gdb_client *client, uint64_t core);
    /* The monitor command to send first, as connecting may not halt the core. */
    const char *halt_command;

    bool emulator;
    bool pipelined;         /* it takes requests back to back, with no ack between them */
    bool threads_are_cores; /* elsewhere they may be an RTOS's tasks */

    /* It is OpenOCD's Tcl interpreter that runs its monitor commands: see smp.h. */
    bool names_targets;

    /* Tells whether the core was halted before this client came. Null if there is no telling. */
    bool (*was_halted)(gdb_client *client, bool first_connection);

    /* Detaching leaves the core halted, so one of these comes first: a monitor command, requests
     * that are answered OK, or an ordinary continue. */
    const char *resume_command;
    const char *resume_requests[2];
    bool continue_to_leave;
    /* It is left by closing the connection alone. */
    bool never_detach;

    /* It may discard an interrupt that closely follows a continue. */
    bool drops_interrupts;
    /* An interrupt that comes just after a halt is kept, and ends the next run. */
    bool keeps_interrupts;
    /* It may change the code to make a hardware breakpoint, for all that is known. */
    bool may_patch_code;

    /* The ways to try, in order, ending with null. */
    const gdb_cp15_method *cp15[3];
    /* Its register list has the PMU's, which can be read but not written that way. */
    bool lists_pmu_registers;

    /* It answers a failed read with zeros. Its monitor commands `mdw` and `reg` tell. */
    bool hides_failed_reads;
    /* What to do about a RISC-V CSR that it does not list; or null if nothing is known. */
    const char *to_list_csr;
    /* The request, before ":1" or ":0", without which writes to devices are dropped. */
    const char *physical_mode;

    /* Its steps hold the timers still, so a core in WFI never finishes one, and must be
     * interrupted. These requests let the timers run, and hold them again. */
    const char *step_with_timers, *step_without_timers;
    /* An interrupt only pauses the core until the next access; a step holds it. */
    bool step_after_interrupt;
    /* It sends this after a stop that it has reported already, sometimes late. */
    const char *stop_echo;

    /* Its clock gains host time at each breakpoint, though not in single steps, and all its cores
     * count on that one clock. */
    bool host_clock;
    const char *halting_bias; /* as from prepare_sampling() */
    /* It halts only at the end of a time slice. These monitor commands show and set their length.
     */
    const char *show_quantum, *set_quantum;
    /* Its RISC-V cores have the events of the chip qemu-riscv, unless they name a vendor. */
    bool qemu_riscv_events;
    /* Why a count of a unit in the core's memory is suspect if the call was halted midway, or 0. */
    int halt_adds_time;
};

/* Asks until it knows. Returns the row for any other server if nothing tells, and null if the
 * connection breaks. */
const gdb_server *gdb_recognise_server(gdb_client *client);

#endif
