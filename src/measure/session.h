/* A session: runs sources on one target to a schedule, and recovers when the target fails. */
#ifndef PMK_MEASURE_SESSION_H
#define PMK_MEASURE_SESSION_H

#include "measure/source.h"

/* Zero means none. The owner may change any of it while the session runs. */
typedef struct schedule {
    uint64_t interval_ns; /* between readings */
    uint64_t duration_ns, timeout_ns;
    uint64_t answer_ns;   /* how long a reading waits for a source that answers late */
    uint64_t patience_ns; /* how long that source is still asked, between readings */
} schedule;

/* Zeroed, with `on` filled in, it is ready for sources. */
typedef struct session {
    target *on;
    schedule schedule;
    bool quiet; /* no note tells of a missed reading; the owner shows the sources' states */

    /* Optional: called after each reading; the sources that it brought records from are `fresh`. */
    enum ending (*on_reading)(void *owner, pmk_problem *problem);
    void *owner;

    source *sources;
    uint64_t started_ns;
    uint64_t grid_ns; /* readings fall at whole intervals after this */
    uint64_t reading_due;
    bool read_to_end; /* the target's processes had ended before the latest reading began */
} session;

/* Takes the source over and starts it. After a failure it stays as SOURCE_STOPPED, and the target
 * may be left entered. */
int session_add(session *self, source *added, pmk_problem *problem);

/* Stops the source and frees it, also one that was never added. Takes null. The target may be left
 * entered. */
int session_remove(session *self, source *gone, pmk_problem *problem);

/* Starts the intervals. The duration counts from when the first source began to measure. */
void session_begin(session *self);

/* Puts the next reading a whole interval from now. */
void session_restart_interval(session *self);

/* Passes the time in place of sleeping, as by taking keys or waiting for a command. It may return
 * early, and ends the run by returning anything but GOING_ON. */
typedef enum ending (*session_wait)(void *user, uint64_t deadline_ns);

/* Reads and polls the sources until something ends the run. `wait` may be null. */
enum ending session_run(session *self, session_wait wait, void *user, pmk_problem *problem);

/* A reading out of turn: of all sources, with on_reading; or of one, without. */
enum ending session_read(session *self, pmk_problem *problem);
void session_read_source(session *self, source *from);

/* A reading that no later one can make up for, such as the last: it tries again after a failure,
 * and waits for an answer up to --timeout. It does not call on_reading. */
int session_require_reading(session *self, enum ending ending, pmk_problem *problem);

#endif
