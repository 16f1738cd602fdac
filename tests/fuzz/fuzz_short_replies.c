/* What other programs send while pmukit runs. The input stands for a line of /proc's maps, for the
 * commands of --control, and for OpenOCD's answer with samples of the PC. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/control.h"
#include "targets/linux/sampling/processes.h"
#include "targets/openocd/link.h"
#include "targets/openocd/pc_sampling.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    LONGEST_INPUT = 4096 /* a socket holds this much with no reader */
};

/* ends[0] reads the input, and then its end. */
static void send_input(const uint8_t *data, size_t size, int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
        fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0 || write(ends[1], data, size) != (ssize_t)size ||
        shutdown(ends[1], SHUT_WR) != 0)
        abort();
}

static void take_as_mapping(const uint8_t *data, size_t size)
{
    size_t length = strnlen((const char *)data, size);
    char *line = copy_text((const char *)data, length);
    code_mapping found;
    if (mapping_parse(line, &found) &&
        (found.end <= found.start || found.path < line || found.path > line + length))
        abort();
    free(line);
}

static void take_as_commands(const uint8_t *data, size_t size)
{
    int ends[2];
    char command[16];
    send_input(data, size, ends);
    control channel = {.commands = ends[0], .acks = -1};
    while (channel.commands >= 0) {
        if (control_take(&channel, command, sizeof command) && strpbrk(command, "\r\n") != NULL)
            abort();
    }
    close(ends[0]);
    close(ends[1]);
}

static void take_as_samples(const uint8_t *data, size_t size)
{
    static const uint64_t pauses_ns[2] = {0};
    pc_sample samples[PMK_LENGTH(pauses_ns)];
    pmk_problem problem;
    int ends[2];
    send_input(data, size, ends);
    openocd_link *link = allocate(1, sizeof *link);
    link->session.client.address = "the fuzzer";
    link->session.client.notifications = "tcl_notifications";
    link->session.client.descriptor = ends[0];
    link->pc_register = (ocd_pc_register){.bus = {.way = OCD_THROUGH_PORT, .big_endian = size & 1},
                                          .status = size & 2,
                                          .reads_ahead = (size & 4) != 0};
    if (ocd_pc_sampling.read(&(target){.link = link}, pauses_ns, samples, PMK_LENGTH(samples),
                             &problem) == 0 &&
        ((samples[1].address & 1) != 0 || (samples[1].row != ROW_OF_CODE && samples[1].address)))
        abort();
    ocd_disconnect(&link->session.client);
    close(ends[1]);
    free(link);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size = (size_t)pmk_earliest(size, LONGEST_INPUT);
    take_as_mapping(data, size);
    take_as_commands(data, size);
    take_as_samples(data, size);
    return 0;
}
