#include "targets/linux/lib/tracepoints.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "targets/linux/lib/files.h"

#define FORBIDDEN "tracepoints can be looked up only by root here: run as root"

/* Null, with *why, if there is none to read. */
static const char *events_folder(const char **why)
{
    static const char *const folders[] = {"/sys/kernel/tracing/events",
                                          "/sys/kernel/debug/tracing/events"};
    *why = "tracefs is not mounted: as root, mount -t tracefs nodev /sys/kernel/tracing";
    for (size_t index = 0; index < PMK_LENGTH(folders); index++) {
        FILE *folder = pmk_open_file("%s", folders[index]);
        if (folder != NULL) {
            fclose(folder);
            return folders[index];
        }
        if (errno == EACCES)
            *why = FORBIDDEN;
    }
    return NULL;
}

int pmk_tracepoint_find(pmk_text name, uint64_t *id, const char **why)
{
    const char *colon = memchr(name.at, ':', name.length);
    char system[PMK_FILE_NAME_SIZE];
    char point[PMK_FILE_NAME_SIZE];
    char text[32];
    if (colon == NULL)
        return PMK_E_EVENT;
    pmk_text front = {name.at, (size_t)(colon - name.at)};
    pmk_text back = {colon + 1, name.length - front.length - 1};
    /* A manual's notation, such as Com:60; or a name of libpfm4's. */
    if (front.length == 0 || back.length == 0 || memchr(back.at, ':', back.length) != NULL ||
        pmk_parse_unsigned(back, 0, id))
        return PMK_E_EVENT;
    const char *folder = events_folder(why);
    if (folder == NULL)
        return PMK_E_ACCESS;
    if (!pmk_find_file(system, front, "%s", folder) ||
        !pmk_find_file(point, back, "%s/%s", folder, system))
        return PMK_E_EVENT;
    *why = FORBIDDEN;
    if (!pmk_read_file(text, sizeof text, "%s/%s/%s/id", folder, system, point))
        return errno == EACCES ? PMK_E_ACCESS : PMK_E_EVENT;
    return pmk_parse_unsigned(pmk_text_of(text), 10, id) ? 0 : PMK_E_EVENT;
}

bool pmk_tracepoint_is_in_user_mode(pmk_text name)
{
    const char *why;
    const char *folder = events_folder(&why);
    bool found = pmk_skip_prefix(&name, "syscalls:");
    FILE *probes = found || folder == NULL ? NULL : pmk_open_file("%s/../uprobe_events", folder);
    char *line = NULL;
    size_t size = 0;
    /* Each line is p:GROUP/EVENT FILE:OFFSET ..., or the same with r. */
    while (!found && probes != NULL && getline(&line, &size, probes) > 0) {
        char *probe = line + strcspn(line, ":");
        char *slash = probe + strcspn(probe, "/");
        if (*slash == '\0')
            continue;
        *slash = ':';
        found = pmk_same_text(name, (pmk_text){probe + 1, strcspn(probe + 1, " ")});
    }
    free(line);
    if (probes != NULL)
        fclose(probes);
    return found;
}

static void list_system(const char *folder, const char *system, pmk_linux_visitor visit, void *user)
{
    pmk_folder points;
    pmk_folder_open(&points, "%s/%s", folder, system);
    for (size_t index = 0; index < points.count; index++) {
        const char *point = points.entries[index]->d_name;
        char name[2 * PMK_FILE_NAME_SIZE];
        snprintf(name, sizeof name, "%s:%s", system, point);
        if (strcmp(point, "enable") != 0 && strcmp(point, "filter") != 0)
            visit(user, &(pmk_linux_listing){name, "tracepoint", NULL, NULL});
    }
    pmk_folder_close(&points);
}

void pmk_tracepoint_list(pmk_linux_visitor visit, void *user)
{
    const char *why;
    const char *folder = events_folder(&why);
    pmk_folder systems;
    if (folder == NULL)
        return;
    pmk_folder_open(&systems, "%s", folder);
    for (size_t index = 0; index < systems.count; index++) {
        /* These are the tracer's own records, not places in the kernel. */
        if (strcmp(systems.entries[index]->d_name, "ftrace") != 0)
            list_system(folder, systems.entries[index]->d_name, visit, user);
    }
    pmk_folder_close(&systems);
}
