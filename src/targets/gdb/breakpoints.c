#include "targets/gdb/breakpoints.h"

#include <assert.h>
#include <inttypes.h>

#include "targets/gdb/access.h"

/* A Cortex-M's breakpoint unit. Its first version reaches only the code region. */
#define FP_CTRL_ADDRESS 0xE0002000U
#define CODE_REGION_END 0x20000000U

enum {
    FEWEST_ON_ANY_CORE = 2
};

/* Asking comes too late: a refusal ends probe-rs, and a Black Magic Probe accepts what cannot work.
 */
static void find_comparators(gdb_link *link)
{
    const architecture *core = link->owner->architecture;
    uint8_t bytes[4];
    if (link->comparators_known)
        return;
    bool found = !link->server->emulator && core != NULL && core->has_fpb &&
                 gdb_read(link, FP_CTRL_ADDRESS, bytes, sizeof bytes) == 0;
    uint64_t control = found ? number_from_bytes(bytes, sizeof bytes, false) : 0;
    link->comparators = (size_t)((control >> 4 & 0xF) | (control >> 8 & 0x70));
    link->comparators_reach_all = control >> 28 != 0;
    link->comparators_known = !link->client.broken;
}

size_t gdb_most_breakpoints(gdb_link *link)
{
    find_comparators(link);
    if (link->server->emulator || link->comparators > MOST_BREAKPOINTS)
        return MOST_BREAKPOINTS;
    return link->comparators != 0 ? link->comparators : FEWEST_ON_ANY_CORE;
}

/* Why no comparator can take the address, or null if one may. */
static const char *lack_of_comparator(gdb_link *link, uint64_t address)
{
    size_t in_use = 0;
    find_comparators(link);
    for (size_t index = 0; index < link->breakpoint_count; index++)
        in_use += link->breakpoints[index].in_hardware;
    if (link->comparators == 0)
        return NULL;
    if (address >= CODE_REGION_END && !link->comparators_reach_all)
        return "this core's hardware breakpoints reach only below 0x20000000, so put the code "
               "there";
    return in_use == link->comparators ? "all of the core's hardware breakpoints are in use" : NULL;
}

static int post_breakpoint(gdb_link *link, char action, const gdb_breakpoint *point)
{
    return gdb_post(&link->client, "%c%d,%" PRIx64 ",%x", action, point->in_hardware,
                    point->at.address, point->at.length);
}

static bool try_to_insert(gdb_link *link, const breakpoint *wanted, bool in_hardware)
{
    assert(link->breakpoint_count < MOST_BREAKPOINTS);
    gdb_breakpoint *point = &link->breakpoints[link->breakpoint_count++];
    *point = (gdb_breakpoint){*wanted, in_hardware};
    if (post_breakpoint(link, 'Z', point) == 0)
        return true;
    link->breakpoint_count -= !link->client.broken;
    return false;
}

/* A hardware breakpoint works in flash and in RAM alike, so that kind comes first. */
int gdb_insert_breakpoint(gdb_link *link, const breakpoint *wanted)
{
    gdb_client *client = &link->client;
    const char *lack = lack_of_comparator(link, wanted->address);
    if (wanted->optional && link->server->may_patch_code)
        return 0;
    if (lack == NULL && !link->software_breakpoints) {
        if (try_to_insert(link, wanted, true))
            return 0;
        link->software_breakpoints = !client->broken && client->reply.length == 0;
    }
    if (client->broken)
        return -1;
    if (wanted->optional || try_to_insert(link, wanted, false))
        return 0;
    if (client->broken)
        return -1;
    return gdb_fail(link, "%s cannot set a breakpoint at 0x%" PRIx64 " (%.40s): %s",
                    link->server->name, wanted->address, gdb_answer(client),
                    lack != NULL ? lack : "two hardware breakpoints must be free");
}

int gdb_remove_breakpoints(gdb_link *link)
{
    for (size_t index = 0; index < link->breakpoint_count; index++) {
        if (post_breakpoint(link, 'z', &link->breakpoints[index]) != 0)
            return -1;
    }
    return 0;
}
