#include "targets/gdb/smp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define EACH_MEMBER(each, group)                                                                   \
    for (const gdb_member *(each) = (group)->members;                                              \
         (each) != PMK_END((group)->members, (group)->count); (each)++)

/* Takes a name from the front of the text, if it is safe to put in a Tcl command. */
static bool take_name(const char **text, char name[GDB_NAME_BYTES])
{
    size_t length =
        strspn(*text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-");
    if (length == 0 || length >= GDB_NAME_BYTES || strchr(" ,", (*text)[length]) == NULL)
        return false;
    snprintf(name, GDB_NAME_BYTES, "%.*s", (int)length, *text);
    *text += length + ((*text)[length] != '\0');
    return true;
}

/* With `-rtos hwthread`, each thread is described as "Name: TARGET, state: ...". */
static int add_threads(gdb_link *link)
{
    gdb_client *client = &link->client;
    gdb_group *group = &link->group;
    uint64_t threads[GDB_MOST_MEMBERS];
    long count = gdb_list_threads(client, threads, GDB_MOST_MEMBERS);
    for (long index = 0; index < count; index++) {
        gdb_member *member = &group->members[group->count];
        char text[128] = "";
        const char *name = text + strlen("Name: ");
        if (gdb_ask(client, "qThreadExtraInfo,%" PRIx64, threads[index]) != 0)
            return -1;
        if (gdb_append_hex_text(text, sizeof text, client->reply.data) &&
            strstr(text, ", state: ") != NULL && take_name(&name, member->name)) {
            member->thread = threads[index];
            member->number = threads[index] - 1;
            group->count++;
        }
    }
    return count < 0 ? -1 : 0;
}

/* With no threads, the group is taken to be the targets of this one's type that have `smp on`. */
static int add_targets(gdb_link *link, const char *current)
{
    gdb_group *group = &link->group;
    gdb_output list;
    group->count = 0;
    const char *at = gdb_command(
        &link->client, &list,
        "apply {{} {set all {}; foreach t [target names] {if {[$t cget -type] eq [%s cget -type] "
        "&& [string trim [$t %s]] eq {on}} {lappend all $t [$t was_examined]}}; set all}}",
        current, group->smp_command);
    char examined[GDB_NAME_BYTES];
    for (uint64_t number = 0; at != NULL && group->count < GDB_MOST_MEMBERS; number++) {
        gdb_member *member = &group->members[group->count];
        if (!take_name(&at, member->name) || !take_name(&at, examined))
            break;
        member->number = number;
        group->count += strcmp(examined, "0") != 0;
    }
    return at != NULL ? 0 : -1;
}

/* Arm targets have it among their type's commands, RISC-V ones by itself, and a Cortex-M has none
 * in 0.12, where its smp only shares the port and the breakpoints. */
static void find_smp_command(gdb_link *link, const char *current)
{
    gdb_group *group = &link->group;
    gdb_output output;
    const char *said =
        gdb_command(&link->client, &output,
                    "apply {t {foreach smp [list \"[$t cget -type] smp\" smp] {if {![catch {$t "
                    "{*}$smp} on] && [string trim $on] eq {on}} {return $smp}}; return off}} %s",
                    current);
    const char *end = said != NULL ? strstr(said, "smp") : NULL;
    group->moves_together =
        end != NULL && strcmp(end, "smp") == 0 && strlen(said) < sizeof group->smp_command;
    if (group->moves_together)
        memcpy(group->smp_command, said, strlen(said) + 1);
}

/* In 0.11, some commands go to the current target even after another's name. */
static void name_target(gdb_link *link, const char *name)
{
    snprintf(link->target_name, sizeof link->target_name, "%s", name);
    snprintf(link->choice, sizeof link->choice, "targets %s; ", name);
}

/* Before 0.12, which also brought read_memory, memory requests ignore the thread. */
static bool reaches_only_its_own_core(gdb_link *link)
{
    gdb_output output;
    const char *said = gdb_command(&link->client, &output, "llength [info commands read_memory]");
    return !link->group.moves_together && (said == NULL || strcmp(said, "1") != 0);
}

static int choose_member(gdb_link *link)
{
    gdb_group *group = &link->group;
    uint64_t wanted = link->core < 0 ? group->members[0].number : (uint64_t)link->core;
    link->cores = (size_t)group->members[group->count - 1].number + 1;
    group->chosen = group->members;
    EACH_MEMBER (each, group) {
        if (each->number == wanted)
            group->chosen = each;
    }
    if (group->chosen->number != wanted && wanted < link->cores)
        return pmk_fail(&link->client.problem, PMK_BAD_INPUT,
                        "OpenOCD has not examined core %" PRIu64
                        ": start that core, and run its arp_examine",
                        wanted);
    if (strcmp(group->chosen->name, link->target_name) != 0 && reaches_only_its_own_core(link))
        return pmk_fail(&link->client.problem, PMK_FAILED,
                        "this OpenOCD shows only the memory of %s on the port: use 0.12 or later, "
                        "or drop 'target smp' so that each core has a port",
                        link->target_name);
    name_target(link, group->chosen->name);
    return 0;
}

int smp_find_cores(gdb_link *link)
{
    gdb_client *client = &link->client;
    gdb_group *group = &link->group;
    char current[GDB_NAME_BYTES];
    gdb_output output;
    *group = (gdb_group){0};
    const char *said = gdb_command(client, &output, "target current");
    if (said == NULL || !take_name(&said, current))
        return client->broken ? -1 : 0;
    name_target(link, current);
    find_smp_command(link, current);
    if (add_threads(link) != 0 ||
        (group->count < 2 && group->moves_together && add_targets(link, current) != 0))
        return -1;
    /* A lone thread is the port's own core, whatever its number. */
    if (group->count < 2)
        group->count = 0;
    if (group->count == 0)
        return 0;
    int result = choose_member(link);
    return smp_halt(link) == 0 ? result : -1;
}

int smp_select(gdb_link *link, const gdb_member *member)
{
    gdb_output output;
    /* The port of such a group passes to whichever core halts first, or last says `smp off`. */
    if (link->group.moves_together &&
        !gdb_command(&link->client, &output, "apply {smp {{*}$smp off; {*}$smp on}} {%s %s}",
                     member->name, link->group.smp_command))
        return -1;
    /* That core may show threads even if the port did not before, so a refusal means nothing. */
    if (member->thread == 0)
        return gdb_ask(&link->client, "Hg%" PRIx64, member->number + 1);
    return gdb_post(&link->client, "Hg%" PRIx64, member->thread);
}

/* Another core may be powered down, which is no reason to give up. */
static int command_member(gdb_link *link, const gdb_member *member, const char *script)
{
    gdb_output output;
    if (gdb_command(&link->client, &output, "apply {t {%s}} %s", script, member->name) != NULL)
        return 0;
    return member == link->group.chosen || link->client.broken ? -1 : 0;
}

int smp_halt(gdb_link *link)
{
    EACH_MEMBER (each, &link->group) {
        if (command_member(link, each,
                           "$t arp_poll; if {[$t curstate] ne {halted}} {$t arp_halt; $t "
                           "arp_waitstate halted 1000}") != 0)
            return -1;
    }
    return 0;
}

int smp_resume(gdb_link *link)
{
    static const char resume[] = "targets $t; resume";
    const gdb_group *group = &link->group;
    EACH_MEMBER (each, group) {
        if (!group->moves_together && each != group->chosen &&
            command_member(link, each, resume) != 0)
            return -1;
    }
    return command_member(link, group->chosen, resume);
}

int smp_step(gdb_link *link, const gdb_member *member)
{
    return command_member(link, member, "targets $t; step") == 0 ? smp_halt(link) : -1;
}

int smp_poll(gdb_link *link)
{
    EACH_MEMBER (each, &link->group) {
        gdb_output output;
        const char *state =
            gdb_command(&link->client, &output, "%s arp_poll; %s curstate", each->name, each->name);
        if (link->client.broken)
            return -1;
        if (state != NULL && strcmp(state, "halted") == 0)
            return smp_halt(link);
    }
    return STILL_RUNNING;
}
