/* pmukit: hardware performance counters on any chip.
 *
 * Results. Calls that return int give 0, or a negative code that pmk_strerror() turns into a
 * sentence; those that can give more say so. Any call can give PMK_E_ARGUMENT, one on a closed
 * object PMK_E_STATE, and one that makes an object PMK_E_STORAGE. A call that fails to make an
 * object stores a null handle. The library never prints, exits or aborts.
 *
 * Memory. The library keeps its state in arrays that the caller supplies and sizes with the
 * PMK_*_WORDS macros. An array must stay in place, untouched, until its object is closed. Strings
 * are kept by pointer, so they must live as long. Sizes from these macros stay sufficient in later
 * releases.
 *
 * Option structures start with `size`, which the caller sets to their sizeof. A zero field means
 * the default, so later releases can add fields.
 *
 * Concurrency. In firmware, call from a privileged mode. Calls marked [interrupt] may be made from
 * any maskable interrupt handler. A context and all that is made on it belong to the core that made
 * them, and on Linux to the thread; give each its own. With pmk_config.cpu, a call that would reach
 * the counters from another core gives PMK_E_STATE.
 *
 * Names that end in an underscore are private. */
#ifndef PMUKIT_PMUKIT_H
#define PMUKIT_PMUKIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMK_VERSION "1.1.0"

#if defined(__GNUC__) && defined(__ELF__)
#define PMK_API __attribute__((visibility("default")))
#else
#define PMK_API
#endif

/* The lean build (docs/lean.md) lacks the calls marked PMK_FULL_API: one of them does not compile,
 * or does not link. */
#if defined(PMUKIT_LEAN) && defined(__has_attribute)
#if __has_attribute(error)
#define PMK_LEAN_ERROR_(text) __attribute__((error(text)))
#endif
#endif
#ifndef PMK_LEAN_ERROR_
#define PMK_LEAN_ERROR_(text)
#endif
#define PMK_FULL_API PMK_API PMK_LEAN_ERROR_("not in the lean build: leave out PMUKIT_LEAN")

typedef struct pmk_context pmk_context; /* one core's units, claims and clock */
typedef struct pmk_set pmk_set;         /* events placed on counters */
typedef struct pmk_region pmk_region;   /* a named stretch of code */
typedef struct pmk_task pmk_task;       /* an RTOS task or an interrupt */
typedef struct pmk_kind pmk_kind;       /* a kind of memory-mapped unit */

/* ---- Errors and counts ---- */

/* The codes that a program may want to act on. Other negative codes name finer causes; their
 * numbers can change between releases. */
enum {
    PMK_E_ARGUMENT = -1, /* a null or out-of-range argument */
    PMK_E_STORAGE = -2,  /* the array is too small */
    PMK_E_STATE = -3,    /* calls in the wrong order, after a close or on another core */
    PMK_E_EVENT = -4,    /* no such event */
    PMK_E_BUSY = -5,     /* the counter has another owner */
    PMK_E_ACCESS = -6,   /* the unit could not be reached */
    PMK_E_WRITE = -7     /* the caller's write function failed */
};

/* A constant sentence with the cause and the remedy. Never null. [interrupt] */
PMK_API const char *pmk_strerror(int code);

/* From best to worst. */
enum {
    PMK_OK = 0,
    PMK_ESTIMATED = 1,  /* shared a counter in time, and was scaled */
    PMK_SUSPECT = 2,    /* may have wrapped unseen or lost state */
    PMK_UNAVAILABLE = 3 /* did not count; the numbers are 0 and mean nothing */
};

/* One event's result, in events (nanoseconds for Linux's clock events). Its layout is final. */
typedef struct pmk_count {
    uint64_t value;    /* the sum over all samples */
    uint64_t samples;  /* passes of a region, runs of an interrupt, or 1 for a total */
    uint64_t min, max; /* per sample */
    uint64_t overhead; /* the library's own cost, already subtracted from each sample */
    uint64_t dropped;  /* samples left out */
    int status;        /* PMK_OK ... PMK_UNAVAILABLE */
    int reason;        /* for pmk_strerror(), unless the status is PMK_OK */
} pmk_count;

/* ---- Contexts: needed only for a clock, interrupts, extra units or several sets ---- */

typedef struct pmk_config {
    size_t size;
    void *user;                    /* passed to the two functions below */
    uint64_t (*clock)(void *user); /* counts up and keeps running in sleep; Linux has a default */
    unsigned (*cpu)(void *user);   /* the core that is running, on a multi-core chip */
    const char *build;             /* a label for records, such as a commit */
    uint64_t clock_hz;             /* the clock's rate; required with a clock */
    uint64_t cycles_hz;            /* the core's highest rate; 4 GHz is assumed for wrap checks */
    unsigned clock_bits;           /* the clock's width if under 64; poll before it wraps */
    unsigned interrupt_units;      /* bit n: unit n's overflow interrupt calls pmk_poll() */
    unsigned riscv_counters;       /* how many mhpmcounters exist: probing for them can trap */
    unsigned emulated;             /* marks records so; Cortex-A and -R find out by themselves */
} pmk_config;

/* The length of a uint64_t array for a context with that many units added by pmk_add_unit(). */
#define PMK_CONTEXT_WORDS(added_units)                                                             \
    (PMK_WORDS_(72, 112) + (size_t)(added_units)*PMK_WORDS_(16, 24))

/* Makes a context for the calling core, holding the units of the chip named by the build (on
 * Linux, the kernel's events). Unit 0 is the core. `config` is copied, and may be null. Touches no
 * hardware, and needs no closing. Check the result: pmk_open() takes the null that a failure
 * leaves as a request for a context without `config`. */
PMK_FULL_API int pmk_init(pmk_context **context, const pmk_config *config, uint64_t *memory,
                          size_t bytes);

/* Adds a memory-mapped unit whose register table starts at `registers`, or gives the address of one
 * that the chip lists without. Events then reach it as "name/event/". Returns its unit number,
 * or PMK_E_BUSY if that address was added before. Touches no hardware. */
PMK_FULL_API int pmk_add_unit(pmk_context *context, const pmk_kind *kind, const char *name,
                              volatile void *registers);

/* The kinds. An image links only those that it calls. */
PMK_FULL_API const pmk_kind *pmk_arm_pmu(void);     /* a Cortex-A or -R PMU, by its debug address */
PMK_FULL_API const pmk_kind *pmk_dmc620(void);      /* at 0xA00 from its controller's base */
PMK_FULL_API const pmk_kind *pmk_iop310_pmon(void); /* the 80312's bus monitor */
PMK_FULL_API const pmk_kind *pmk_qoriq(void);       /* the device monitor, at CCSR + 0xE1000 */

/* Brings every set of the context up to date. Call it from a unit's overflow interrupt, or
 * periodically. [interrupt] */
PMK_FULL_API int pmk_poll(pmk_context *context);

/* Around a power-down that loses the units' registers. Totals and open regions carry on.
 * In between, no set opens and no pass begins or ends. Either call twice is PMK_E_STATE.
 * [interrupt] */
PMK_FULL_API int pmk_suspend(pmk_context *context);
PMK_FULL_API int pmk_resume(pmk_context *context);

/* ---- Sets ---- */

/* The length of a uint64_t array for a set. `regions` counts tasks and interrupts too; add
 * PMK_WATCH_WORDS for each pmk_region_watch(). */
#ifdef PMUKIT_LEAN
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH == 7 && __ARM_ARCH_PROFILE == 'R'
#define PMK_LEAN_WORDS_ (13 + (size_t)(PMUKIT_LEAN)*16)
#else
#define PMK_LEAN_WORDS_ (PMK_WORDS_(13, 26) + (size_t)(PMUKIT_LEAN)*17)
#endif
#define PMK_SET_WORDS(events, regions)                                                             \
    (PMK_LEAN_WORDS_ + 0 * (size_t)(events) +                                                      \
     (size_t)(regions) * (PMK_WORDS_(9, 12) + (size_t)(PMUKIT_LEAN)*5))
#else
#define PMK_SET_WORDS(events, regions)                                                             \
    (PMK_CONTEXT_WORDS(0) + PMK_WORDS_(28, 40) + (size_t)(events)*PMK_WORDS_(24, 36) +             \
     ((size_t)(regions) + 2) * (PMK_WORDS_(14, 20) + (size_t)(events)*PMK_WORDS_(11, 14)))
#endif
#define PMK_WATCH_WORDS(events) (140 + (size_t)(events))
#define PMK_WORDS_(small, large) ((size_t)(sizeof(void *) > 4 || PMK_LINUX_ ? (large) : (small)))
#if defined(__linux__) && __STDC_HOSTED__
#define PMK_LINUX_ 1
#else
#define PMK_LINUX_ 0
#endif

/* Opens a comma-separated list of events, such as "cycles,instructions:u", and starts counting.
 * With a null `context` the set makes its own. An event that the hardware cannot count is no
 * failure: it reads as PMK_UNAVAILABLE.
 *
 * It fails with PMK_E_EVENT for an unknown name, PMK_E_BUSY if others hold the counters, or a finer
 * code. Then *set is null, or a handle that needs no closing, on which every call repeats the
 * failure and pmk_report() prints it with the event at fault. */
PMK_FULL_API int pmk_open(pmk_set **set, pmk_context *context, const char *events, uint64_t *memory,
                          size_t bytes);

/* Events as constants: a portable event or PMK_RAW(code), optionally | PMK_UNIT(n),
 * PMK_COUNTER(n) and modes. A number out of range makes the open fail with PMK_E_EVENT. The
 * macros evaluate their argument twice. */
#define PMK_RAW(code) PMK_FIELD_(code, 0xFFFFF, 0, 0) /* up to 20 bits */
#define PMK_CYCLES 0x100000U
#define PMK_INSTRUCTIONS 0x100001U
#define PMK_BRANCHES 0x100002U
#define PMK_BRANCH_MISSES 0x100003U
#define PMK_L1I_MISSES 0x100004U
#define PMK_L1D_ACCESSES 0x100005U
#define PMK_L1D_MISSES 0x100006U
#define PMK_L2_MISSES 0x100007U
#define PMK_ITLB_MISSES 0x100008U
#define PMK_DTLB_MISSES 0x100009U
#define PMK_IN_USER 0x200000U /* with no mode, all count */
#define PMK_IN_KERNEL 0x400000U
#define PMK_IN_HYPERVISOR 0x800000U
#define PMK_UNIT(n) PMK_FIELD_(n, 7, 0, 29)     /* 0 to 7 */
#define PMK_COUNTER(n) PMK_FIELD_(n, 30, 1, 24) /* 0 to 30; needed where codes depend on it */
#define PMK_FIELD_(n, most, plus, shift)                                                           \
    ((uint64_t)(n) / ((most) + 1) != 0 ? 0x1FFFFFU : ((uint32_t)(n) + (plus)) << (shift))

/* As pmk_open(), but links no event names and no parser. `events` is not kept. */
PMK_API int pmk_open_codes(pmk_set **set, pmk_context *context, const uint32_t *events,
                           size_t count, uint64_t *memory, size_t bytes);

#ifdef PMUKIT_LEAN
/* It has one unit and no filters, and chooses the counters itself. */
#undef PMK_IN_USER
#undef PMK_IN_KERNEL
#undef PMK_IN_HYPERVISOR
#undef PMK_UNIT
#undef PMK_COUNTER
#define PMK_IN_USER PMK_IN_USER_is_not_in_the_lean_build
#define PMK_IN_KERNEL PMK_IN_KERNEL_is_not_in_the_lean_build
#define PMK_IN_HYPERVISOR PMK_IN_HYPERVISOR_is_not_in_the_lean_build
#define PMK_UNIT(n) PMK_UNIT_is_not_in_the_lean_build
#define PMK_COUNTER(n) PMK_COUNTER_is_not_in_the_lean_build
#endif

/* Where the compiler can see the events, more of them than PMUKIT_LEAN do not build, and portable
 * ones on a Cortex-M link nothing for the counters that have no portable name. */
#if defined(__GNUC__) && !PMK_LINUX_ &&                                                            \
    (defined(__STDC_VERSION__) || (defined(__cplusplus) && __cplusplus >= 201103L)) &&             \
    (defined(PMUKIT_LEAN) || (defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'))
PMK_LEAN_ERROR_("the set has more events than PMUKIT_LEAN") int pmk_more_than_PMUKIT_LEAN_(void);
int pmk_open_portable_(pmk_set **, pmk_context *, const uint32_t *, size_t, uint64_t *, size_t);
#define PMK_KNOWN_(condition) (__builtin_constant_p(condition) && (condition))
#define pmk_open_codes(...) pmk_open_known_(__VA_ARGS__)
static inline __attribute__((always_inline)) int
pmk_open_known_(pmk_set **set, pmk_context *context, const uint32_t *events, size_t count,
                uint64_t *memory, size_t bytes)
{
#ifdef PMUKIT_LEAN
    if (PMK_KNOWN_(count > PMUKIT_LEAN))
        return pmk_more_than_PMUKIT_LEAN_();
#else
    if (PMK_KNOWN_(events != NULL && count - 1 < 3 &&
                   (events[0] & events[count / 2] & events[count - 1] & PMK_CYCLES) != 0))
        return pmk_open_portable_(set, context, events, count, memory, bytes);
#endif
    return (pmk_open_codes)(set, context, events, count, memory, bytes);
}
#endif

/* Frees the counters and puts their registers back as found. The set's regions and tasks end with
 * it. Takes null. */
PMK_API int pmk_close(pmk_set *set);

/* Promises that no more than `cycles` pass between two reads of the set: a region's edge, a hook, a
 * read or a poll. That rules out a missed wrap where no clock or interrupt does; without any of the
 * three, a count that may have wrapped is PMK_SUSPECT. PMK_E_STATE once the set has a region
 * or a task. */
PMK_API int pmk_longest_gap(pmk_set *set, uint64_t cycles);

/* Pause and continue the set's totals. Regions and tasks count regardless. [interrupt] */
PMK_API int pmk_stop(pmk_set *set);
PMK_API int pmk_start(pmk_set *set);

/* Zeroes the totals, regions and tasks, and forgets their doubts. A pass or an interrupt's run that
 * is under way will count whole. [interrupt] */
PMK_API int pmk_reset(pmk_set *set);

/* Fills counts[0 .. count) with the totals of the first `count` events, without stopping them.
 * If a unit gives no answer, that is an error and its counts are PMK_SUSPECT. [interrupt] */
PMK_API int pmk_read(pmk_set *set, pmk_count *counts, size_t count);

/* The cheapest read: values only. Returns the worst status among them, or a negative code. It
 * looks at no control register, so only pmk_read() is sure to notice that another program stopped
 * or reprogrammed a counter. [interrupt] */
PMK_API int pmk_peek(pmk_set *set, uint64_t *values, size_t count);

/* ---- Regions ---- */

/* Makes a region in the set's memory, or finds the one of that name. The first one measures the
 * cost of begin and end, with interrupts masked. */
PMK_API int pmk_region_add(pmk_region **region, pmk_set *set, const char *name);

/* One pass. Regions nest, and must end in reverse order; a region cannot be inside itself. A wrong
 * order gives PMK_E_STATE, and the pass is counted as dropped. [interrupt] */
PMK_API int pmk_begin(pmk_region *region);
PMK_API int pmk_end(pmk_region *region);

/* As pmk_read(), over the finished passes; PMK_UNAVAILABLE before the first. [interrupt] */
PMK_API int pmk_region_read(pmk_region *region, pmk_count *counts, size_t count);

/* Leaves other tasks and interrupts out of the region's passes. Needs the task hooks, and an
 * account of its own for the task. PMK_E_STATE once a pass has begun. */
PMK_FULL_API int pmk_region_own_work(pmk_region *region);

typedef struct pmk_watch_options {
    size_t size;
    size_t event;    /* the position in the set of the event to watch */
    uint64_t budget; /* a pass above this is an overrun; 0 for none */
    /* Called inside pmk_end(), with interrupts as the caller had them. */
    void (*on_overrun)(pmk_region *region, uint64_t value, void *user);
    void *user;
} pmk_watch_options;

/* Keeps a budget, a histogram and the worst pass for one event. `options` is copied.
 * PMK_E_STATE once a pass has begun, or the second time. Fails with the event's own reason if that
 * is unavailable. */
PMK_API int pmk_region_watch(pmk_region *region, const pmk_watch_options *options);

/* Each returns the worst status among the events that it tells of (PMK_UNAVAILABLE before the first
 * pass), or a negative code: PMK_E_STATE for a region that is not watched. [interrupt]
 * A percentile is an upper bound, at most a quarter above the true one; 990 asks for the 99th.
 * The worst pass is every event's value in the pass where the watched one was highest. */
PMK_API int pmk_region_overruns(pmk_region *region, uint64_t *overruns);
PMK_API int pmk_region_percentile(pmk_region *region, unsigned per_mille, uint64_t *value);
PMK_API int pmk_region_worst(pmk_region *region, uint64_t *values, size_t count);

/* ---- Tasks and interrupts ---- */

/* Make an account in the set's memory, or find the one of that name. The name is copied; the
 * macros allow for 31 characters. */
PMK_API int pmk_task_add(pmk_task **task, pmk_set *set, const char *name);
PMK_API int pmk_interrupt_add(pmk_task **handler, pmk_set *set, const char *name);

/* The three hooks. A null `next` is a task without an account. A switch made inside an interrupt
 * takes effect when the outermost one exits. An exit out of order gives PMK_E_STATE, ends the
 * runs inside it, and makes their counts PMK_SUSPECT. [interrupt] */
PMK_API int pmk_task_switch(pmk_set *set, pmk_task *next);
PMK_API int pmk_interrupt_enter(pmk_task *handler);
PMK_API int pmk_interrupt_exit(pmk_task *handler);

/* Wraps a handler that the RTOS does not see: PMK_INTERRUPT(uart_account, uart_handler()); */
#define PMK_INTERRUPT(handler, call)                                                               \
    do {                                                                                           \
        (void)pmk_interrupt_enter(handler);                                                        \
        call;                                                                                      \
        (void)pmk_interrupt_exit(handler);                                                         \
    } while (0)

/* As pmk_read(), for a task or an interrupt; up to this moment if it is running. [interrupt] */
PMK_API int pmk_task_read(pmk_task *task, pmk_count *counts, size_t count);

/* ---- Metrics and reports ---- */

/* Computes a built-in metric ("ipc") or a formula ("l1d-misses / instructions") from the means of
 * `counts`, which one of the read calls filled for all events of `set`. The result is in
 * millionths. Returns the worst input's status, or a negative code. */
PMK_FULL_API int pmk_metric(pmk_set *set, const pmk_count *counts, size_t count, const char *metric,
                            int64_t *millionths);

/* Takes `length` bytes, not terminated, and returns 0; anything else ends the report. */
typedef int (*pmk_write)(void *user, const char *text, size_t length);

/* Write the totals and every region, task and interrupt: as a table for people, or as one JSON
 * record per line for `pmukit report` and `pmukit diff`. Counting goes on meanwhile. For a set that
 * failed to open, they write the cause and return its code. On Linux, the names in records end in
 * " (threads)" unless the set is the main thread's. */
PMK_API int pmk_report(pmk_set *set, pmk_write write, void *user);
PMK_API int pmk_report_records(pmk_set *set, pmk_write write, void *user);

/* ---- Self-test ---- */

/* Counts events that must occur on every unit of the context and on each free counter, writes a
 * line per check, and puts the registers back as found. Returns 0 if the hardware counts, or the
 * first cause. `context` and `write` may be null. `memory` holds PMK_SET_WORDS(1, 0) words, and is
 * free again afterwards. */
PMK_FULL_API int pmk_self_test(pmk_context *context, pmk_write write, void *user, uint64_t *memory,
                               size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
