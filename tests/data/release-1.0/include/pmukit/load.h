/* CPU load: the last second, and the last minute's mean, lowest and highest second.
 *
 * Firmware tells the meter when it idles, and the context's clock does the rest, so no counter is
 * needed. On Linux the kernel's accounting is read instead. The conventions are pmukit.h's. */
#ifndef PMUKIT_LOAD_H
#define PMUKIT_LOAD_H

#include "pmukit.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pmk_load pmk_load;

#define PMK_LOAD_WORDS 64    /* the length of a uint64_t array for a meter */
#define PMK_LOAD_WINDOWS 60  /* how many windows it remembers */
#define PMK_LOAD_FULL 10000U /* loads are in hundredths of a percent */

/* What is measured. The default is the whole machine on Linux, and the hooks anywhere else. */
#define PMK_LOAD_HOOKS 1U
#define PMK_LOAD_CPU(n) ((unsigned)(n) + 2U) /* one CPU under Linux */

typedef struct pmk_load_options {
    size_t size;
    /* Called by pmk_load_poll() for each window that took the load above `threshold`, or back to it
     * or below. It may close the meter. */
    void (*on_threshold)(pmk_load *load, unsigned value, int above, void *user);
    void *user;
    unsigned threshold; /* below PMK_LOAD_FULL */
    unsigned source;
    uint32_t window_ms; /* a second by default; at least 100 for Linux's accounting */
} pmk_load_options;

/* Its layout is final. */
typedef struct pmk_load_stats {
    uint64_t elapsed_ticks, busy_ticks; /* of the context's clock, since the meter was opened */
    unsigned last;                      /* the latest whole window */
    unsigned mean, min, max;            /* of the remembered windows */
    unsigned windows; /* how many those are; while 0, all four figures are the load so far */
    int status;       /* PMK_OK, PMK_SUSPECT or PMK_UNAVAILABLE */
    int reason;       /* for pmk_strerror(), unless the status is PMK_OK */
} pmk_load_stats;

/* Starts a meter; the core counts as busy until pmk_idle_enter(). The context needs a clock, and
 * its reports then include the load. `options` is copied, and may be null. */
PMK_API int pmk_load_open(pmk_load **load, pmk_context *context, const pmk_load_options *options,
                          uint64_t *memory, size_t bytes);

/* Ends the meter, and frees its memory for other use. Takes null. */
PMK_API int pmk_load_close(pmk_load *load);

/* Call these when the idle task is switched in and out, or around the sleep instruction with
 * interrupts masked. Repeating one is harmless. [interrupt] */
PMK_API int pmk_idle_enter(pmk_load *load);
PMK_API int pmk_idle_exit(pmk_load *load);

/* Make a handler count as work when it interrupts idle time. They nest, and pmk_interrupt_enter()
 * and pmk_interrupt_exit() include them. An exit without an entry is PMK_E_STATE. [interrupt] */
PMK_API int pmk_load_interrupt_enter(pmk_load *load);
PMK_API int pmk_load_interrupt_exit(pmk_load *load);

/* Brings the meter up to date, and calls back for the windows that ended since the last call. Call
 * it from a task or the main loop. Linux's accounting needs this or pmk_poll() in every window.
 * Unless null, *wait_us is set to the time until the present window ends. */
PMK_API int pmk_load_poll(pmk_load *load, uint64_t *wait_us);

/* Brings the meter up to date and fills *stats, but never calls back. [interrupt] */
PMK_API int pmk_load_read(pmk_load *load, pmk_load_stats *stats);

#ifdef __cplusplus
}
#endif

#endif
