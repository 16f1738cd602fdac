/* A core behind a GDB server.
 *
 * Functions return 0, or -1 with link->client.problem filled in. The link remembers all that it has
 * changed in the target, so that it can put that back over a new connection if one is lost. It
 * allocates nothing once connected, so it can do that when memory has run out too. */
#ifndef PMK_TARGETS_GDB_LINK_H
#define PMK_TARGETS_GDB_LINK_H

#include "core/unit.h"
#include "targets/gdb/client.h"
#include "targets/gdb/description.h"

enum gdb_server {
    GDB_OTHER_SERVER,
    GDB_QEMU,
    GDB_RENODE,
    GDB_OPENOCD,
    GDB_JLINK
};

enum gdb_architecture {
    GDB_UNKNOWN_CORE,
    GDB_ARM, /* the A and R profiles in AArch32 */
    GDB_CORTEX_M,
    GDB_AARCH64,
    GDB_RISCV
};

/* How the PMU's system registers are reached. */
enum gdb_cp15 {
    GDB_CP15_NONE,
    GDB_CP15_INJECTED,
    GDB_CP15_OPENOCD_ARM,
    GDB_CP15_OPENOCD_AARCH64,
    GDB_CP15_JLINK
};

/* How the core last ran, from the most to the least closely watched. */
enum gdb_pace {
    GDB_STEPPED,
    GDB_ALONE, /* with any other cores held */
    GDB_FREELY
};

enum {
    GDB_MOST_BREAKPOINTS = 16,
    GDB_CACHED_REGISTERS = 40,
    GDB_MODES = 3 /* in the order of PMK_MODE_* */
};

typedef struct gdb_breakpoint {
    uint64_t address;
    unsigned kind; /* the length of the instruction there; 2 for any in Thumb state */
    unsigned type; /* the link's: 1 hardware, 0 software */
} gdb_breakpoint;

typedef struct gdb_cached {
    int number;
    bool valid;
    uint64_t value;
    uint64_t wanted_at; /* the stop at which it was last asked for */
} gdb_cached;

typedef struct gdb_patch {
    bool saved;
    uint64_t address;
    uint8_t bytes[4];
} gdb_patch;

/* What running an instruction of ours displaces. */
typedef struct gdb_loan {
    bool active;
    bool ready; /* the core is known to be in the state for it */
    bool timers_freed;
    uint64_t pc, status, scratch_register;
    gdb_patch at_pc, at_vector;
    unsigned mode; /* in which our instructions run */
} gdb_loan;

typedef struct gdb_link {
    /* Set by the caller, with the client's address, stop and patience_ns. */
    pmk_problem *fault; /* gets the problem when a route's access fails */
    void (*console)(const char *text, size_t length); /* for the firmware's semihosting output */
    int64_t core;                                     /* from 0; -1 for the server's choice */
    enum gdb_architecture architecture;               /* used if the server does not tell */
    bool big_endian;                                  /* likewise */

    enum gdb_server server;
    bool recognised;
    enum gdb_cp15 cp15;
    bool wide;
    int pc_register, sp_register, link_register, status_register;
    size_t bytes_at_once;
    uint64_t fingerprint; /* of the description, to know the target again */
    uint64_t thread;      /* 0 unless it must be named */
    size_t cores;

    uint64_t connections;
    bool given_up; /* connecting again has failed */
    bool found_stopped, running, stepping;
    bool awake, asleep; /* known to be, at this stop */
    enum gdb_pace pace;
    uint64_t pc;
    uint64_t stops;
    uint64_t halted_ns, halted_at;
    gdb_breakpoint breakpoints[GDB_MOST_BREAKPOINTS]; /* those that may be in place */
    size_t breakpoint_count;
    bool software_breakpoints; /* the server has no others */
    bool timing_calls;

    gdb_cached cache[GDB_CACHED_REGISTERS];
    size_t cached;

    gdb_loan loan;
    uint64_t own_steps[GDB_MODES];
    uint64_t own_steps_at_read[PMK_MAX_COUNTERS][GDB_MODES];

    /* PMSELR, as the driver sees it and as it is. Known until the core next runs. */
    bool selector_known;
    uint64_t selector, true_selector;
    unsigned last_counter;                 /* that was read */
    bool events_are_live, cycles_are_live; /* in the server's own register list */

    gdb_client client;
    gdb_description description;
} gdb_link;

/* ---- link.c ---- */

/* Connects, which stops the core, and finds out what is there. Disconnect after a failure too. */
int gdb_connect(gdb_link *link);

/* Puts back what was changed, and leaves the core running unless it was found stopped. */
int gdb_disconnect(gdb_link *link);

/* After a failure: whether a broken connection was replaced, so that trying again makes sense. The
 * core is then stopped, with no breakpoints. `tries` starts at 0. */
bool gdb_mend(gdb_link *link, unsigned *tries);

/* The end of a route's access: 0, or PMK_E_ACCESS with the problem passed on. */
int gdb_outcome(gdb_link *link, int result);

#define gdb_fail(link, ...) pmk_fail(&(link)->client.problem, PMK_FAILED, __VA_ARGS__)

static inline bool gdb_is_emulator(const gdb_link *link)
{
    return link->server == GDB_QEMU || link->server == GDB_RENODE;
}

/* ---- access.c: the stopped core's registers and memory. These do not mend. ---- */

/* Values are kept until the core runs, except by gdb_get_afresh(). */
int gdb_get(gdb_link *link, int number, uint64_t *value);
int gdb_get_afresh(gdb_link *link, int number, uint64_t *value);
int gdb_set(gdb_link *link, int number, unsigned bits, uint64_t value);
void gdb_forget_registers(gdb_link *link);

/* Fetches in one round trip, where the server allows: the listed registers, or those that were
 * asked for at the last two stops. */
int gdb_prefetch(gdb_link *link, const int *numbers, size_t count);
int gdb_prefetch_usual(gdb_link *link);

int gdb_read(gdb_link *link, uint64_t address, void *bytes, size_t size);
int gdb_write(gdb_link *link, uint64_t address, const void *bytes, size_t size);

uint64_t gdb_number_from(const uint8_t *bytes, size_t size, bool big_endian);
void gdb_number_to(uint8_t *bytes, size_t size, bool big_endian, uint64_t value);

static inline unsigned gdb_word_bits(const gdb_link *link)
{
    return link->wide ? 64 : 32;
}

/* ---- run.c: these mend, except the last three ---- */

/* Lets the core run, with breakpoints that last until it stops; or has it take one step. */
int gdb_run(gdb_link *link, const gdb_breakpoint *points, size_t count, enum gdb_pace pace);

/* Returns GDB_NOT_YET at the deadline or when told to stop. After 0, link->pc is where it is. */
int gdb_wait(gdb_link *link, uint64_t deadline_ns);

/* Does nothing to a stopped core. */
int gdb_halt(gdb_link *link);

/* Runs one instruction, and waits for it. The second returns GDB_NOT_YET, with the core stopped
 * again, if it sleeps on. */
int gdb_step(gdb_link *link);
int gdb_step_if_woken(gdb_link *link);

/* Removes the breakpoints, and reads the PC. */
int gdb_take_stock(gdb_link *link);

/* ---- inject.c: running instructions of ours on an emulated Arm core. These do not mend. ---- */

/* Runs it with *value in register 0 if `write`, and otherwise fetches that register after. */
int gdb_inject(gdb_link *link, uint32_t instruction, uint64_t *value, bool write);
int gdb_return_loan(gdb_link *link);

/* After connecting again: works out what is left to put back. */
void gdb_review_loan(gdb_link *link);

/* ---- The routes; unit->link is the gdb_link ---- */

/* Sets link->cp15, and gives the MIDR unless that is GDB_CP15_NONE. */
int gdb_find_cp15(gdb_link *link, uint32_t *midr);
const pmk_route *gdb_cp15_route(const gdb_link *link);

/* Puts back the selector and whatever is on loan. It does not mend. */
int gdb_tidy_core(gdb_link *link);

extern const pmk_route gdb_csr_route;
extern const pmk_route gdb_mapped_route;

/* How many of mhpmcounter3 and up can be read. */
int gdb_count_hpm_counters(gdb_link *link, unsigned *count);

/* ---- discount.c ---- */

int gdb_discount(pmk_slot *slot, uint64_t *events);

/* Whether QEMU derives the slot's count from its clock. */
bool gdb_follows_qemu_clock(const gdb_link *link, const pmk_slot *slot);

#endif
