/* OpenOCD's Tcl port: one script out and one reply back, with a status. */
#ifndef PMK_TARGETS_OPENOCD_TCL_H
#define PMK_TARGETS_OPENOCD_TCL_H

#include "core/text.h"
#include "os/socket.h"

enum {
    OCD_MESSAGE_BYTES = 32768,
    OCD_REFUSED = 1 /* the script failed, and the connection is still good */
};

typedef struct ocd_script {
    char text[OCD_MESSAGE_BYTES];
    size_t length; /* past the array once it has overflowed */
} ocd_script;

typedef struct ocd_client {
    const char *address;
    uint64_t timeout_ns;       /* for each reply */
    int descriptor;            /* -1 while there is no connection */
    const char *notifications; /* the command that turns them on or off */
    uint64_t identity;         /* see openocd_name.h */
    bool polls;                /* OpenOCD was polling its targets in the background */
    /* Go up whenever a core may have been halted, or reset, since the last look. */
    unsigned halts, resets;
    char inbox[OCD_MESSAGE_BYTES];
    size_t filled, taken;
} ocd_client;

void ocd_script_start(ocd_script *script);
void ocd_script_add(ocd_script *script, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

int ocd_connect(ocd_client *client, pmk_problem *problem);
void ocd_disconnect(ocd_client *client);

/* Takes in what OpenOCD has sent unasked, without waiting. False if the connection is gone. */
bool ocd_is_connected(ocd_client *client);

/* Runs a script, whose variables are its own. *reply is its result or its error's text, and lasts
 * until the next call. Returns 0, OCD_REFUSED, or -1 with the connection closed, since a late reply
 * would be taken for the next one's. */
int ocd_call(ocd_client *client, ocd_script *script, pmk_text *reply, pmk_problem *problem);

/* Take the next word off the front of a reply. */
pmk_text ocd_next_word(pmk_text *reply);
bool ocd_next_number(pmk_text *reply, uint64_t *number);

/* For a reply that makes no sense: closes the connection and returns -1. */
int ocd_reject(ocd_client *client, pmk_problem *problem);

#endif
