#include "targets/gdb/servers.h"

#include <stdlib.h>
#include <string.h>

#include "port/port.h"
#include "results/reason.h"

enum {
    /* Earlier releases send a stop reply when a connection stops the guest. */
    FIRST_SILENT_QEMU = 8
};

static bool qemu_was_halted(gdb_client *client, bool first_connection)
{
    char text[256];
    if (client->stop_seen || gdb_monitor(client, "info version", text, sizeof text) != 0)
        return false;
    if (first_connection && strtoul(text, NULL, 10) < FIRST_SILENT_QEMU)
        return true;
    /* "paused" alone may be our doing, but not "paused (prelaunch)" or "paused (debug)". */
    return gdb_monitor(client, "info status", text, sizeof text) == 0 && strchr(text, '(') != NULL;
}

static const gdb_server jlink;

/* Only for emulators: on silicon, the code may be in flash, or stale in a cache. */
static const gdb_cp15_method injected = {0};

/* OpenOCD prints the number after any lines of its log. */
#define OPENOCD_CP15(group)                                                                        \
    .read = group " mrc 15", .write = group " mcr 15", .separator = " ", .op1_first = true,        \
    .assignment = "", .reply_has = "", .value_after = '\n'
static const gdb_cp15_method openocd_arm = {OPENOCD_CP15("arm"), .aarch32_only = true};
static const gdb_cp15_method openocd_aarch64 = {OPENOCD_CP15("aarch64"), .aarch32_only = true};

/* "Reading CP15 register (9,12,0,0 = 0x41151800)" */
static const gdb_cp15_method jlink_cp15 = {.read = "cp15",
                                           .write = "cp15",
                                           .separator = ", ",
                                           .assignment = " =",
                                           .reply_has = "CP15 register",
                                           .value_after = '=',
                                           .implies = &jlink};

static const gdb_server qemu = {
    .query = "qqemu.sstepbits",
    .query_reply = "ENABLE=",
    .emulator = true,
    .pipelined = true,
    .threads_are_cores = true,
    .was_halted = qemu_was_halted,
    .cp15 = {&injected},
    .lists_pmu_registers = true,
    .physical_mode = "Qqemu.PhyMemMode",
    .step_with_timers = "Qqemu.sstep=3",
    .step_without_timers = "Qqemu.sstep=7",
    .host_clock = true,
    .qemu_riscv_events = true,
};

static const gdb_server renode = {
    .version_has = "Renode",
    .emulator = true,
    .continue_to_detach = true,
    .cp15 = {&injected},
    .step_after_interrupt = true,
    .stop_echo = "S05",
    .halt_adds_time = WHY(RENODE_STOPPED_CALL),
};

static const gdb_server openocd = {
    .version_has = "Open On-Chip Debugger",
    .resume_command = "resume",
    .cp15 = {&openocd_arm, &openocd_aarch64},
    .checked_read = "read_memory",
    .checked_read_suffix = "32 1",
};

static const gdb_server jlink = {.resume_command = "go", .cp15 = {&jlink_cp15}};

static const gdb_server any_other = {.cp15 = {&jlink_cp15}};

const gdb_server *gdb_recognise_server(gdb_client *client)
{
    static const gdb_server *const servers[] = {&qemu, &renode, &openocd};
    char version[256];
    for (size_t index = 0; index < PMK_LENGTH(servers); index++) {
        const gdb_server *each = servers[index];
        if (each->query != NULL && gdb_ask(client, "%s", each->query) == 0 &&
            strncmp(client->reply.data, each->query_reply, strlen(each->query_reply)) == 0)
            return each;
    }
    bool has_version = gdb_monitor(client, "version", version, sizeof version) == 0;
    for (size_t index = 0; has_version && index < PMK_LENGTH(servers); index++) {
        if (servers[index]->version_has != NULL && strstr(version, servers[index]->version_has))
            return servers[index];
    }
    return client->broken ? NULL : &any_other;
}
