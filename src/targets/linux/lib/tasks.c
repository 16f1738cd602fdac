#include "targets/linux/lib/tasks.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "targets/linux/lib/files.h"

enum {
    LONGEST_STAT = 1024,              /* of /proc/PID/stat */
    FIELDS_FROM_STATE_TO_THREADS = 17 /* in the same */
};

static int by_id(const void *one, const void *other)
{
    return (*(const pid_t *)one > *(const pid_t *)other) -
           (*(const pid_t *)one < *(const pid_t *)other);
}

static bool parse_id(pmk_text text, pid_t *id)
{
    uint64_t value = 0;
    bool valid = pmk_parse_unsigned(text, 10, &value) && value > 0 && value <= INT_MAX;
    *id = (pid_t)value;
    return valid;
}

static int add(pmk_task_list *list, pid_t id, pmk_problem *problem)
{
    pid_t *ids = realloc(list->ids, (list->count + 1) * sizeof *ids);
    if (ids == NULL)
        return pmk_fail(problem, PMK_FAILED, "out of memory");
    list->ids = ids;
    ids[list->count++] = id;
    return 0;
}

static void sort(pmk_task_list *list)
{
    size_t kept = 0;
    if (list->count > 0)
        qsort(list->ids, list->count, sizeof *list->ids, by_id);
    for (size_t index = 0; index < list->count; index++) {
        if (kept == 0 || list->ids[kept - 1] != list->ids[index])
            list->ids[kept++] = list->ids[index];
    }
    list->count = kept;
}

bool pmk_task_list_has(const pmk_task_list *list, pid_t id)
{
    return list->count > 0 && bsearch(&id, list->ids, list->count, sizeof id, by_id) != NULL;
}

static int parse_list(pmk_task_list *list, const char *text, const char *takes,
                      pmk_problem *problem)
{
    for (const char *at = text;; at++) {
        pmk_text word = {at, strcspn(at, ",")};
        pid_t id;
        if (!parse_id(word, &id))
            return pmk_fail(problem, PMK_BAD_INPUT, "%s, such as 1200,1207, not '%s'", takes, text);
        if (add(list, id, problem) != 0)
            return -1;
        at += word.length;
        if (*at == '\0')
            break;
    }
    sort(list);
    return 0;
}

int pmk_task_list_parse(pmk_task_list *processes, const char *text, pmk_problem *problem)
{
    return parse_list(processes, text, "-p takes process ids", problem);
}

int pmk_task_list_parse_threads(pmk_task_list *threads, const char *text, pmk_problem *problem)
{
    return parse_list(threads, text, "-t takes thread ids", problem);
}

/* Adds the entries whose names are numbers. A folder that has gone has none. */
static int add_folder(pmk_task_list *list, const char *path, pmk_problem *problem)
{
    int result = 0;
    DIR *folder = opendir(path);
    if (folder == NULL && errno != ENOENT && errno != ESRCH)
        return pmk_fail(problem, PMK_FAILED, "cannot read %s: %s", path, strerror(errno));
    if (folder == NULL)
        return 0;
    for (const struct dirent *entry; result == 0 && (entry = readdir(folder)) != NULL;) {
        pid_t id;
        if (parse_id(pmk_text_of(entry->d_name), &id))
            result = add(list, id, problem);
    }
    closedir(folder);
    return result;
}

int pmk_task_list_all_processes(pmk_task_list *processes, pmk_problem *problem)
{
    processes->count = 0;
    int result = add_folder(processes, "/proc", problem);
    sort(processes);
    return result;
}

int pmk_task_list_threads(const pmk_task_list *processes, pmk_task_list *threads,
                          pmk_problem *problem)
{
    int result = 0;
    threads->count = 0;
    for (size_t index = 0; result == 0 && index < processes->count; index++) {
        char path[48];
        snprintf(path, sizeof path, "/proc/%ld/task", (long)processes->ids[index]);
        result = add_folder(threads, path, problem);
    }
    sort(threads);
    return result;
}

int pmk_task_list_check(const pmk_task_list *tasks, const char *noun, pmk_problem *problem)
{
    for (size_t index = 0; index < tasks->count; index++) {
        int task = pmk_process_open(tasks->ids[index]);
        bool alive = task >= 0 && pmk_process_alive(task);
        if (task >= 0)
            close(task);
        if (!alive)
            return pmk_fail(problem, PMK_BAD_INPUT, "no %s %ld is running: check it with ps", noun,
                            (long)tasks->ids[index]);
    }
    return 0;
}

static bool find_program(const char *name, char path[PATH_MAX], struct stat *file)
{
    const char *folders = strchr(name, '/') != NULL ? "" : getenv("PATH");
    for (folders = folders != NULL ? folders : "/bin:/usr/bin";; folders++) {
        int length = (int)strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s%s%s", length, folders, length > 0 ? "/" : "", name);
        if (stat(path, file) == 0 && S_ISREG(file->st_mode) && access(path, X_OK) == 0)
            return true;
        folders += length;
        if (*folders == '\0')
            return false;
    }
}

bool pmk_program_is_protected(const char *name)
{
    char path[PATH_MAX];
    char dumpable[8];
    struct stat file;
    struct statvfs mount;
    if (!find_program(name, path, &file))
        return false;
    if (access(path, R_OK) == 0) {
        bool gains = ((file.st_mode & S_ISUID) != 0 && file.st_uid != getuid()) ||
                     ((file.st_mode & S_ISGID) != 0 && file.st_gid != getgid()) ||
                     (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
        if (!gains || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ||
            (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID) != 0))
            return false;
    }
    pmk_read_file(dumpable, sizeof dumpable, "/proc/sys/fs/suid_dumpable");
    return *dumpable != '1';
}

int pmk_process_open(pid_t id)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%ld/stat", (long)id);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* Reads the fields, and returns those from the state on; or null if the process is gone. */
static const char *read_from_state(int process, char text[LONGEST_STAT])
{
    ssize_t length = pread(process, text, LONGEST_STAT - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    /* The name before it may hold anything. */
    const char *field = strrchr(text, ')');
    return field != NULL && field[1] != '\0' && field[2] != '\0' ? field + 2 : NULL;
}

pid_t pmk_process_parent(pid_t id)
{
    char text[LONGEST_STAT];
    int process = pmk_process_open(id);
    if (process < 0)
        return 0;
    const char *state = read_from_state(process, text);
    close(process);
    return state != NULL && *state != 'Z' ? (pid_t)strtol(state + 1, NULL, 10) : 0;
}

bool pmk_process_alive(int process)
{
    char text[LONGEST_STAT];
    const char *field = read_from_state(process, text);
    if (field == NULL)
        return false;
    if (*field != 'Z' && *field != 'X')
        return true;
    /* A first thread that has exited looks the same while the others run on. */
    for (int skip = 0; field != NULL && skip < FIELDS_FROM_STATE_TO_THREADS; skip++)
        field = strchr(field + 1, ' ');
    return field != NULL && strtol(field, NULL, 10) > 1;
}
