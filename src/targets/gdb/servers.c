#include "targets/gdb/servers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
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

/* For a message of one line. */
static const char *join_lines(char *text)
{
    for (char *at = text; (at = strpbrk(at, "\r\n")) != NULL;)
        *at = ' ';
    return text;
}

/* A scan makes every Cortex-M halt at a reset or a fault, until it has been detached from. Other
 * targets in the list are left alone: attaching to some of them resets the chip. */
static int release_other_cores(gdb_client *client, const char *list, uint64_t kept)
{
    for (const char *line = list; (line = strchr(line, '\n')) != NULL;) {
        line += strspn(line, "\n* ");
        const char *word = line + strcspn(line, "\n");
        uint64_t number = strtoull(line, NULL, 10);
        char request[32];
        while (word > line && word[-1] != ' ')
            word--;
        if (number == kept || word[0] != 'M' || !isdigit((unsigned char)word[1]))
            continue;
        snprintf(request, sizeof request, "vAttach;%" PRIx64, number);
        int result = gdb_ask_for_stop(client, request);
        if (result < 0 || (result == 0 && gdb_post(client, "D") != 0))
            return -1;
    }
    return 0;
}

static int attach_black_magic(gdb_client *client, uint64_t core)
{
    /* The second is the first's name before firmware 1.10. */
    static const char *const scans[] = {"swd_scan", "swdp_scan", "jtag_scan"};
    char said[1024] = "";
    char request[32];
    const char *targets = NULL;
    for (size_t index = 0; targets == NULL && index < PMK_LENGTH(scans); index++) {
        char output[sizeof said];
        if (gdb_monitor(client, scans[index], output, sizeof output) != 0)
            continue;
        memcpy(said, output, sizeof said);
        targets = strstr(said, "No usable") == NULL ? strstr(said, "No. Att Driver") : NULL;
    }
    if (client->broken)
        return -1;
    if (targets == NULL)
        return pmk_fail(&client->problem, PMK_FAILED,
                        "the Black Magic Probe finds no target by SWD or JTAG (%s): check the "
                        "target's power and its cable",
                        join_lines(said));
    if (release_other_cores(client, targets, core + 1) != 0)
        return -1;
    snprintf(request, sizeof request, "vAttach;%" PRIx64, core + 1);
    int result = gdb_ask_for_stop(client, request);
    if (result <= 0)
        return result;
    join_lines(said);
    return pmk_fail(&client->problem, PMK_FAILED,
                    "the Black Magic Probe cannot attach to its target %" PRIu64
                    " (%.40s): --core N picks target N + 1 of these:%s",
                    core + 1, gdb_answer(client), targets + strlen("No. Att Driver"));
}

static const gdb_server jlink;

/* Only for emulators: on silicon, the code may be in flash, or stale in a cache. */
static const gdb_cp15_method injected = {0};

#define OPENOCD_CP15(group)                                                                        \
    .read = group " mrc 15", .write = group " mcr 15", .separator = " ", .op1_first = true,        \
    .assignment = "", .reply_has = ""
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
    .name = "QEMU",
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
    .halting_bias =
        "QEMU halts only between blocks of code, and by the host's time, so these shares "
        "are biased: for exact ones use --target qemu",
    .qemu_riscv_events = true,
};

static const gdb_server renode = {
    .name = "Renode",
    .version_has = {"Renode"},
    .emulator = true,
    .continue_to_leave = true,
    .never_detach = true,
    .cp15 = {&injected},
    .step_after_interrupt = true,
    .stop_echo = "S05",
    .show_quantum = "emulation GetTimeSourceInfo",
    .set_quantum = "emulation SetGlobalQuantum",
    .halt_adds_time = WHY(RENODE_STOPPED_CALL),
};

static const gdb_server openocd = {
    .name = "OpenOCD",
    .version_has = {"Open On-Chip Debugger"},
    .names_targets = true,
    .resume_command = "resume",
    .keeps_interrupts = true,
    .cp15 = {&openocd_arm, &openocd_aarch64},
    .hides_failed_reads = true,
    .to_list_csr = "add it to its configuration with 'riscv expose_csrs'",
};

/* After an ordinary continue, older releases would serve no other client until the core halts. */
static const gdb_server pyocd = {
    .name = "pyOCD",
    .version_has = {"Invalid Command: \"", "unrecognized command 'version'"},
    .halt_command = "halt",
    .resume_requests = {"QNonStop:1", "vCont;c"},
    .drops_interrupts = true,
};

/* It answers any unknown command with its help. It ends if a client goes without detaching. */
static const gdb_server probe_rs = {
    .name = "probe-rs",
    .version_has = {"Supported Commands:"},
    .threads_are_cores = true,
    .continue_to_leave = true,
    .keeps_interrupts = true,
};

static const gdb_server black_magic = {
    .name = "the Black Magic Probe",
    .version_has = {"Black Magic"},
    .attach = attach_black_magic,
};

static const gdb_server jlink = {
    .name = "J-Link's GDB server",
    .resume_command = "go",
    .may_patch_code = true,
    .cp15 = {&jlink_cp15},
};

static const gdb_server any_other = {
    .name = "the GDB server",
    .may_patch_code = true,
    .cp15 = {&jlink_cp15},
};

static bool has_version(const gdb_server *server, const char *version)
{
    for (size_t index = 0; index < PMK_LENGTH(server->version_has); index++) {
        if (server->version_has[index] != NULL && strstr(version, server->version_has[index]))
            return true;
    }
    return false;
}

const gdb_server *gdb_recognise_server(gdb_client *client)
{
    static const gdb_server *const servers[] = {&qemu,  &renode,   &openocd,
                                                &pyocd, &probe_rs, &black_magic};
    char version[1024];
    for (size_t index = 0; index < PMK_LENGTH(servers); index++) {
        const gdb_server *each = servers[index];
        if (each->query != NULL && gdb_ask(client, "%s", each->query) == 0 &&
            strncmp(client->reply.data, each->query_reply, strlen(each->query_reply)) == 0)
            return each;
    }
    bool answered = gdb_monitor(client, "version", version, sizeof version) == 0;
    for (size_t index = 0; answered && index < PMK_LENGTH(servers); index++) {
        if (has_version(servers[index], version))
            return servers[index];
    }
    return client->broken ? NULL : &any_other;
}
