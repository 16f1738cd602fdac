#include "targets/linux/cgroups.h"

#ifdef PMK_WITH_LINUX

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where perf events find their cgroups: in a version 1 hierarchy that claims them, or else in the
 * unified one. The caller frees it; null if neither is mounted. */
static char *find_hierarchy(void)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    char *found = NULL;
    for (const struct mntent *mount; mounts != NULL && (mount = getmntent(mounts)) != NULL;) {
        bool claims = strcmp(mount->mnt_type, "cgroup") == 0 && hasmntopt(mount, "perf_event");
        if (claims || (found == NULL && strcmp(mount->mnt_type, "cgroup2") == 0)) {
            free(found);
            found = copy_string(mount->mnt_dir);
        }
    }
    if (mounts != NULL)
        endmntent(mounts);
    return found;
}

static int open_cgroup(linux_cgroup *cgroup, pmk_problem *problem)
{
    char *hierarchy = find_hierarchy();
    if (hierarchy == NULL)
        return pmk_fail(problem, PMK_FAILED,
                        "-G finds no cgroups: as root, mount -t cgroup2 none /sys/fs/cgroup");
    char *path = format_string("%s/%s", hierarchy, cgroup->name);
    cgroup->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (cgroup->descriptor < 0)
        pmk_describe(problem, PMK_BAD_INPUT,
                     "no cgroup '%s' (%s): -G takes a folder's path from %s", cgroup->name,
                     strerror(errno), hierarchy);
    free(path);
    free(hierarchy);
    return cgroup->descriptor < 0 ? -1 : 0;
}

/* An empty name is no cgroup. */
static int assign(linux_cgroups *self, pmk_text name, pmk_linux_counter *counter,
                  pmk_problem *problem)
{
    size_t index = 0;
    for (; index < self->count; index++) {
        const char *known = self->items[index].name != NULL ? self->items[index].name : "";
        if (strlen(known) == name.length && memcmp(known, name.at, name.length) == 0)
            break;
    }
    if (index == self->count) {
        self->items = reallocate(self->items, ++self->count, sizeof *self->items);
        self->items[index] =
            (linux_cgroup){name.length != 0 ? copy_text(name.at, name.length) : NULL, -1};
        if (name.length != 0 && open_cgroup(&self->items[index], problem) != 0)
            return -1;
    }
    counter->cgroup = self->items[index].descriptor;
    if (counter->cgroup >= 0 && counter->event.whole_system)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%.*s: its unit serves the whole machine and cannot tell cgroups apart: "
                        "leave its place in the list of -G empty",
                        PMK_TEXT(counter->event.naming.spec.whole));
    return 0;
}

int linux_cgroups_assign(linux_cgroups *self, const string_list *names,
                         pmk_linux_counters *counters, pmk_problem *problem)
{
    char *list = join_list(names);
    bool one_for_all = strchr(list, ',') == NULL;
    const char *next = list;
    int result = 0;
    for (size_t index = 0; result == 0 && index < counters->count; index++) {
        pmk_text name = {next, strcspn(next, ",")};
        result = assign(self, name, &counters->items[index], problem);
        if (!one_for_all)
            next += name.length + (next[name.length] == ',');
    }
    if (result == 0 && !one_for_all && next[strspn(next, ",")] != '\0')
        result = pmk_fail(problem, PMK_BAD_INPUT,
                          "-G names more cgroups than there are events: repeat an event for each, "
                          "as in -e cycles,cycles -G one,other");
    free(list);
    return result;
}

void linux_cgroups_free(linux_cgroups *self)
{
    for (size_t index = 0; index < self->count; index++) {
        if (self->items[index].descriptor >= 0)
            close(self->items[index].descriptor);
        free(self->items[index].name);
    }
    free(self->items);
}

#endif
