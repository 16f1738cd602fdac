/* What pmukit adds to MON: its result codes, and the board's and the operating system's part.
 * A program under Linux needs none of it in order to count. See pmukit-mon(3). */
#ifndef MON_PMUKIT_H
#define MON_PMUKIT_H

#include <MON_pubdefs.h>
#include <pmukit/watchdog.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Other codes, from 0x4D80 up, pass on a cause that pmukit named. */
enum {
    MON_E_STATE = 0x4D01, /* not allowed in this state */
    MON_E_ARGUMENT,       /* a null pointer, or a value out of range */
    MON_E_COUNTING,       /* counting is under way */
    MON_E_EVENT,          /* this CPU has no true equivalent of an event */
    MON_E_PORT,           /* one of the port's hooks failed */
    MON_E_DB,             /* there is no provider of task attributes, or it failed */
    MON_E_NO_WATCHDOG,    /* none was configured */
    MON_E_BACKLOG         /* eight callbacks are waiting for the POLL task */
};

/* A constant sentence with the cause and the remedy. Never null. */
const char *MON_strerror(unsigned int code);

typedef enum MON_State {
    MON_STATE_UNINITIALIZED,
    MON_STATE_INITIALIZED,
    MON_STATE_STARTED,
    MON_STATE_INIT_FAIL,
    MON_STATE_START_FAIL,
    MON_STATE_STOP_FAIL,
    MON_STATE_SHUTDOWN_FAIL,
    MON_STATE_CHANGING /* another thread is inside a call that changes the state */
} MON_State;

MON_State MON_get_state(void);

typedef enum MON_Task {
    MON_TASK_IDLE,
    MON_TASK_POLL
} MON_Task;

/* Tasks and timers. Every hook is optional, returns 0 for success, and runs with no lock held. */
typedef struct MON_Port {
    size_t size; /* sizeof(MON_Port) */
    void *user;
    int (*open)(void *user);  /* in MON_initialize() */
    int (*close)(void *user); /* in MON_shutdown(), if open() succeeded */
    /* The POLL task calls MON_poll() in a loop. The IDLE task, if the port needs one, sleeps
     * between MON_idle_enter() and MON_idle_exit(). */
    int (*task_start)(void *user, MON_Task task, const TASK_attr *attr);
    int (*task_stop)(void *user, MON_Task task);
    /* Cuts the POLL task's present or next wait short. */
    void (*wake)(void *user);
    /* Calls MON_timer() once, no sooner than `time_us` from now, in place of an earlier request. */
    int (*timer_start)(void *user, unsigned int time_us);
} MON_Port;

/* POLL is a thread, and its wait is the timer. The default on a host; firmware lacks it. */
const MON_Port *MON_posix_port(void);

/* The main loop is both tasks: it calls MON_poll() and the idle hooks. The default in firmware. */
const MON_Port *MON_polled_port(void);

typedef struct MON_Setup {
    size_t size; /* sizeof(MON_Setup); a zero field means the default */
    /* MON counts on its first unit and takes time from its clock. Firmware must give one. On a
     * host, MON's threads use it from MON_initialize() to MON_shutdown(), so nothing else may. */
    pmk_context *context;
    const MON_Port *port;
    const pmk_watchdog_options *watchdog;
    /* For MON_start_with_db(): changes the defaults in *attr, and returns 0. */
    int (*task_attributes)(void *user, MON_Task task, TASK_attr *attr);
    void *user;
} MON_Setup;

/* Only in the state UNINITIALIZED. It copies the structures, and disarms a watchdog that
 * MON_set_watchdog() armed. Null brings the defaults back. */
unsigned int MON_configure(const MON_Setup *setup);

/* The POLL task's work, callbacks included. Returns the microseconds until it is due again. */
unsigned int MON_poll(void);

/* Stops a collection whose time is up, and never calls back. Firmware may call it, and the two
 * below, from an interrupt handler. */
void MON_timer(void);

/* As pmk_idle_enter() and pmk_idle_exit(). Under Linux the kernel does the accounting. */
void MON_idle_enter(void);
void MON_idle_exit(void);

#ifdef __cplusplus
}
#endif

#endif
