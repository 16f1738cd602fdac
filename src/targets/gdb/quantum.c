#include "targets/gdb/quantum.h"

#include <inttypes.h>
#include <string.h>

#include "targets/gdb/link.h"
#include "targets/gdb/run.h"

enum {
    NANOSECOND_DIGITS = 9,
    /* A prime near the golden ratio's share, whose multiples spread most evenly. */
    ODD_PARTS = 6173,
    ALL_PARTS = 10000
};

static int set_quantum(gdb_link *link, uint64_t nanoseconds)
{
    gdb_output output;
    return gdb_command(&link->client, &output, "%s \"0.%09" PRIu64 "\"", link->server->set_quantum,
                       nanoseconds) != NULL
               ? 0
               : -1;
}

static bool read_quantum(gdb_link *link, uint64_t *nanoseconds)
{
    static const char label[] = "Quantum: 00:00:00.";
    gdb_output output;
    if (gdb_monitor(&link->client, link->server->show_quantum, output.text, sizeof output.text) !=
        0)
        return false;
    const char *found = strstr(output.text, label);
    const char *digits = found != NULL ? found + strlen(label) : "";
    return strspn(digits, "0123456789") == NANOSECOND_DIGITS &&
           pmk_parse_unsigned((pmk_text){digits, NANOSECOND_DIGITS}, 10, nanoseconds);
}

const char *gdb_prepare_sampling(target *self)
{
    gdb_link *link = self->link;
    if (link->server->set_quantum == NULL || link->found_quantum_ns != 0)
        return link->server->halting_bias;
    if (gdb_halt(link) == 0 && read_quantum(link, &link->found_quantum_ns) &&
        set_quantum(link, link->found_quantum_ns * ODD_PARTS / ALL_PARTS + 1) == 0)
        return NULL;
    return "the emulator halts only at the end of a time slice, so code that runs in step with "
           "those gets wrong shares: give it a quantum that is no round number";
}

int gdb_restore_quantum(target *self)
{
    gdb_link *link = self->link;
    if (link->found_quantum_ns == 0 || link->given_up || link->client.exited)
        return 0;
    return gdb_halt(link) == 0 ? set_quantum(link, link->found_quantum_ns) : -1;
}
