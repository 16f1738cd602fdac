/* A target: what the command measures. It has a context, whose units pmukit's own drivers reach
 * over the target's routes, and a scheme, which says how to reach it and what it can do. */
#ifndef PMK_TARGETS_TARGET_H
#define PMK_TARGETS_TARGET_H

#include "events/catalogue.h"
#include "os/lock.h"
#include "targets/architecture.h"

/* Which parts of a scope get records of their own. */
enum scope_split {
    SPLIT_NONE,
    SPLIT_BY_CPU,
    SPLIT_BY_CORE,
    SPLIT_BY_DIE,
    SPLIT_BY_SOCKET,
    SPLIT_BY_NODE,
    SPLIT_BY_THREAD
};

/* Whose work counts, on a target that has processes. All zero means a command, or else every CPU.
 */
typedef struct target_scope {
    const char *pids;    /* -p: a comma-separated list */
    const char *tids;    /* -t: the same, of threads */
    const char *cpus;    /* -C: such as 0-3,8 */
    bool all_cpus;       /* -a */
    bool no_inherit;     /* -i: leaves out the threads and processes that they start */
    string_list cgroups; /* -G: comma-separated; one for each event, or one for all */
    enum scope_split split;
} target_scope;

/* The list of -p or -t, or null. */
static inline const char *scope_tasks(const target_scope *scope)
{
    return scope->pids != NULL ? scope->pids : scope->tids;
}

typedef struct target_options {
    target_scope scope;
    const char *target, *chip, *core, *elf, *elf_offset;
    string_list pmus;
    bool halt;
    bool only_samples; /* the command needs no counters */
    uint64_t clock_hz;
    uint64_t timeout_ns;
} target_options;

typedef struct target target;
typedef struct counter_operations counter_operations; /* in meter.h */
typedef struct pc_sampling pc_sampling;               /* in pc_sampling.h */
typedef struct run_control run_control;               /* in run_control.h */
typedef struct sampler sampler;                       /* in sampler.h */
typedef struct sample_request sample_request;

/* One way of reaching a chip. Functions return 0 or -1; all but attach are optional, and
 * what a target can do is told by which of them it has. */
typedef struct target_scheme {
    const char *name;   /* before the first ':' of --target */
    bool has_processes; /* a kernel counts for its cores, by process or by CPU */
    bool maps_units;    /* its units are mapped into this process, with no server between */
    const counter_operations *counters;
    const pc_sampling *pc_sampling;
    const run_control *control;
    const char *without_control; /* if that is null: advice for whoever asks for --function */
    /* Connects, sets target->link and target->chip (if --chip did not), and adds the chip's units
     * with target_add_chip(). Leaves the target as enter() would. */
    int (*attach)(target *self, const char *address, pmk_problem *problem);
    /* Gives a memory-mapped unit its route, link and base, after any checks of its own. */
    int (*map_unit)(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem);
    /* Bracket each batch of register accesses. enter() reconnects if it must, and halts the core
     * if the route needs that; leave() lets it run on. */
    int (*enter)(target *self, pmk_problem *problem);
    int (*leave)(target *self, pmk_problem *problem);
    /* The firmware's memory, between enter() and leave(). */
    int (*memory)(target *self, uint64_t address, void *bytes, size_t size, bool write,
                  pmk_problem *problem);
    /* Starts sampling, on a target that does that by itself. Fails with null. */
    sampler *(*open_sampler)(target *self, const sample_request *request, pmk_problem *problem);
    /* For an emulator that the request's command starts: adds to that command what makes it count
     * every instruction. Fails with null. */
    sampler *(*prepare_emulator)(target *self, sample_request *request, pmk_problem *problem);
    /* Whether what it was asked to watch is gone, such as the processes of -p. */
    bool (*has_ended)(const target *self);
    /* Restores the run state, disconnects and frees the link; also after a failed attach. */
    int (*detach)(target *self, pmk_problem *problem);
} target_scheme;

struct target {
    const target_scheme *scheme;
    const target_options *options;
    void *link;
    pmk_context *context; /* context->config.emulated says whether it is an emulator */
    const pmk_chip_names *chip;
    const architecture *architecture; /* of its core; null if not known */
    bool big_endian;
    elf_file *elf;      /* that of --elf, or null */
    pmk_problem fault;  /* why a route last returned PMK_E_ACCESS */
    uint64_t halted_ns; /* in all, so far */
    bool injected;      /* instructions of pmukit's own have run on the core */
    bool entered;
    uint64_t *memory;          /* the context's */
    pmk_unit_type mapped_core; /* for target_add_mapped_core() */
    string_list unit_names;
    named_lock *locks;
    size_t lock_count;
    /* Optional: puts back what a source has changed, if the process ends with the target open. */
    void (*at_exit)(void *user);
    void *exit_user;
};

/* Attaches, and adds the --pmu units. The target is left entered. One may be open at a time; if the
 * process exits or crashes with it open, its sets are closed and it is detached. */
target *target_open_with(const target_scheme *scheme, const char *address,
                         const target_options *options, pmk_problem *problem);

/* Closes the sets that are still open, and detaches. Takes null. */
int target_close(target *self, pmk_problem *problem);

/* Call it before writing to a register. It fails while another pmukit has the target. */
int target_claim(target *self, pmk_problem *problem);

/* For attach(): a name by which any pmukit on this machine would know this target. It frees it. */
void target_add_name(target *self, char *name);

/* Whether a pmukit that had claimed the target was killed. The answer is given only once. */
bool target_was_abandoned(target *self);

/* These do nothing if the target is in that state already. Between them, Ctrl-Z has to wait. */
int target_enter(target *self, pmk_problem *problem);
int target_leave(target *self, pmk_problem *problem);

bool target_has_ended(const target *self);

/* For attach(): adds the units of self->chip. Those that are not memory-mapped get `core_route` and
 * self->link; if it is null they get no route. */
int target_add_chip(target *self, const pmk_route *core_route, bool wide, pmk_problem *problem);

/* The same with the core's PMU in its memory-mapped view, and no address for it yet. */
int target_add_mapped_core(target *self, pmk_problem *problem);

/* Whether --pmu gives the address of a core's PMU. */
bool target_is_given_core_pmu(const target *self);

/* How long to wait for a server's reply: --timeout, but at least 2 s and at most `longest_ns`. */
uint64_t target_reply_timeout(const target *self, uint64_t longest_ns);

/* Adds a memory-mapped unit, or gives an address to one of the chip's that lacks it. A null `name`
 * picks one. */
int target_add_unit(target *self, const pmk_kind *kind, const char *name, uint64_t address,
                    pmk_problem *problem);

/* Checks that a unit with a route is what it was said to be, and finds its counters. Only reads. */
int target_probe_unit(target *self, pmk_unit *unit, pmk_problem *problem);

/* The units' kinds, ending with null, for metrics_plan(). The caller frees the array. */
const pmk_kind **target_kinds(const target *self);

#endif
