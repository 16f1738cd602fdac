/* libpmc's state, which its interface makes global. */
#ifndef PMK_COMPAT_PMC_LIBRARY_H
#define PMK_COMPAT_PMC_LIBRARY_H

#include <pmc.h>

#include "core/names.h"
#include "os/lib/mutex.h"

#ifdef PMK_WITH_LINUX
#include "targets/linux/lib/unit.h"
#endif

enum {
    PMC_MOST_CONTROLLERS = 16,
    PMC_CD2_ROWS = 8, /* of each controller */
    PMC_C_ROWS = 2,
    PMC_SPEC_SIZE = 256
};

/* One set with one event: on a unit of the context, or the kernel's on a CPU or a process. */
typedef struct pmc_source {
    pid_t process;
    pmk_set *set;
    struct pmc_source *next;
    uint64_t memory[PMK_SET_WORDS(1, 0)];
#ifdef PMK_WITH_LINUX
    pmk_linux_wide_unit kernel;
#endif
} pmc_source;

typedef struct pmc_counter {
    pmc_id_t id;
    enum pmc_class class;
    int cpu; /* PMC_CPU_ANY in thread scope */
    bool descendants, running;
    char text[PMC_SPEC_SIZE];
    pmk_spec spec;  /* within `text` */
    pmk_unit *unit; /* null for the kernel's events */
    bool whole_system;
    uint64_t value; /* apart from what the running sources hold */
    int doubt;      /* a reason code */
    pmc_source *sources;
    struct pmc_counter *next;
} pmc_counter;

typedef struct pmc_controller {
    const char *name;
    pmk_unit *unit; /* null if the kernel drives it */
} pmc_controller;

/* The lock guards all of it. */
typedef struct pmc_library {
    pmk_mutex lock;
    bool ready;
    pmk_context *context;
    struct pmc_cpuinfo info;
    enum pmc_class cpu_class;
    const pmk_kind *cpu_kind; /* null unless the catalogue has this CPU */
    pmc_controller controllers[PMC_MOST_CONTROLLERS];
    unsigned controller_count;
    pmc_counter *counters;
#ifdef PMK_WITH_LINUX
    pmk_linux_machine machine;
#endif
} pmc_library;

extern pmc_library pmk_pmc;

/* Internal calls return 0 or an errno value. This returns `error`, and keeps the sentence for
 * pmc_explain(). */
int pmk_pmc_fail(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Takes the lock whatever it returns, which is ENXIO before pmc_init(). */
int pmk_pmc_enter(void);

/* Gives the lock back, and returns what the public call does. */
int pmk_pmc_leave(int error);

/* classes.c */
void pmk_pmc_add_class(enum pmc_class class, uint32_t caps, uint32_t width, uint32_t rows);
const struct pmc_classinfo *pmk_pmc_class(unsigned class, unsigned *first_row);

/* allocate.c: frees a source, after closing its set. */
int pmk_pmc_open_source(pmc_counter *counter, pid_t process);
void pmk_pmc_close_source(pmc_source **link);
void pmk_pmc_free_counter(pmc_counter *counter);

/* For a DMC-620's counter that reads 0 and whose clock was not seen to run: counts cycles beside it
 * for a moment, and reads it again. If they move, the 0 is true. */
void pmk_pmc_read_beside_clock(pmc_source *source, pmk_count *count);

/* For a forked child, which owns no counters. */
void pmk_pmc_forget_inherited(void);

/* kernel.c: the kernel's part of the above. */
void pmk_pmc_add_kernel_classes(void);
int pmk_pmc_classify_on_kernel(pmc_counter *counter);
int pmk_pmc_open_on_kernel(const pmc_counter *counter, pmc_source *source);
bool pmk_pmc_is_online(int cpu);

/* The kernel's own events of one class; null past the last. Start with *position = 0. */
const char *pmk_pmc_next_kernel_event(enum pmc_class class, size_t *position);

#endif
