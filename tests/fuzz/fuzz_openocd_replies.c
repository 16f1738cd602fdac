/* Whatever a server sends, through a whole session: targets, ports, ROM table, memory and CP15. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "drivers/arm_pmu.h"
#include "targets/openocd/link.h"
#include "targets/rom_table.h"

static void converse(openocd_link *link)
{
    ocd_session *session = &link->session;
    pmk_problem problem;
    rom_contents survey;
    uint8_t bytes[7];
    uint32_t word;
    if (ocd_list_targets(&session->client, &link->targets, &problem) != 0)
        return;
    session->core = link->targets.each[0];
    if (strpbrk(session->core.name, " \n;$[]{}\"\\") || strpbrk(session->core.dap, " \n;$[]{}\"\\"))
        abort();
    if (ocd_find_buses(&session->client, &link->targets, &session->core, &link->buses, &problem))
        return;
    if (link->buses.has_rom)
        (void)rom_walk(openocd_read_debug_bus, &(openocd_reading){link, &problem}, link->buses.rom,
                       &survey);
    if (link->buses.system.way != OCD_NO_BUS)
        (void)ocd_memory(session, &link->buses.system, 3, bytes, sizeof bytes, false, &problem);
    if (session->core.family->cp15_group != NULL)
        (void)ocd_transfer(session, &(ocd_access){NULL, ARM_PMXEVCNTR, 1, 0, 1}, 1, &word, false,
                           &problem);
    (void)ocd_is_connected(&session->client);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        abort();
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    openocd_link *link = allocate(1, sizeof *link);
    link->session.client.address = "the fuzzer";
    link->session.client.notifications = "tcl_notifications";
    link->session.client.descriptor = ends[0];
    if (write(ends[1], data, size) >= 0 && shutdown(ends[1], SHUT_WR) == 0)
        converse(link);
    ocd_disconnect(&link->session.client);
    close(ends[1]);
    free(link);
    return 0;
}
