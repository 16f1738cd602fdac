#include "targets/linux/lib/open.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "targets/linux/lib/kernel.h"
#include "targets/linux/lib/survey.h"

#define REFUSE(refusal, because, ...)                                                              \
    ((refusal)->cause = PMK_CAUSE_##because, pmk_fail(&(refusal)->why, PMK_FAILED, __VA_ARGS__))

/* The highest perf_event_paranoid at which anybody may count each of these. */
enum {
    LEVEL_FOR_CPUS = 0,
    LEVEL_FOR_KERNEL_MODE = 1,
    LEVEL_FOR_USER_MODE = 2
};

bool pmk_linux_paranoia(int *level)
{
    char text[32];
    bool known = pmk_read_file(text, sizeof text, "/proc/sys/kernel/perf_event_paranoid");
    *level = (int)strtol(text, NULL, 10);
    return known;
}

int pmk_linux_reason_of(enum pmk_linux_cause cause)
{
    static const int reasons[] = {
        [PMK_CAUSE_FORBIDDEN] = PMK_WHY(FORBIDDEN),
        [PMK_CAUSE_NO_PERF] = PMK_WHY(NO_PERF),
        [PMK_CAUSE_NO_CORE_UNIT] = PMK_WHY(NO_CORE_UNIT),
        [PMK_CAUSE_NO_EVENT] = PMK_WHY(NO_EVENT),
        [PMK_CAUSE_NO_FILTER] = PMK_WHY(NO_FILTER),
        [PMK_CAUSE_KERNEL_SIDE] = PMK_WHY(KERNEL_SIDE),
        [PMK_CAUSE_GROUP_FULL] = PMK_WHY(COLLISION),
        [PMK_CAUSE_BUSY] = PMK_E_BUSY,
        [PMK_CAUSE_TASK_GONE] = PMK_E_ACCESS,
        [PMK_CAUSE_RESOURCES] = PMK_WHY(NO_DESCRIPTORS),
    };
    return reasons[cause];
}

const char *pmk_linux_no_core_unit(void)
{
    return pmk_strerror(PMK_WHY(NO_CORE_UNIT));
}

void pmk_linux_explain_user_only(pmk_problem *why)
{
    int level;
    pmk_linux_paranoia(&level);
    pmk_describe(why, PMK_FAILED,
                 "only user mode is counted (:u), since kernel.perf_event_paranoid is %d: run as "
                 "root, or sysctl kernel.perf_event_paranoid=%d",
                 level, LEVEL_FOR_KERNEL_MODE);
}

/* Returns a descriptor or -errno. */
static int attempt(const pmk_linux_code *code, unsigned modes, const pmk_linux_place *place)
{
    struct perf_event_attr attr = {
        .type = code->type,
        .size = sizeof attr,
        .config = code->config[0],
        .config1 = code->config[1],
        .config2 = code->config[2],
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                       (place->read_group ? PERF_FORMAT_GROUP : 0),
        .disabled = place->leader < 0,
        .inherit = place->inherit,
        .pinned = place->pinned && place->leader < 0,
        /* Without this, Arm's driver leaves a disabled leader out when it checks that a group
         * fits. */
        .enable_on_exec = place->leader < 0,
        .exclude_user = modes != 0 && (modes & PMK_MODE_USER) == 0,
        .exclude_kernel = modes != 0 && (modes & PMK_MODE_KERNEL) == 0,
        .exclude_hv = modes != 0 && (modes & PMK_MODE_HYPERVISOR) == 0,
    };
#ifdef PERF_ATTR_SIZE_VER7
    attr.inherit_thread = place->inherit && place->threads_only;
#endif
    int counter = pmk_kernel_open(&attr, place->task, place->cpu, place->leader);
    if (counter < 0 && errno == EINVAL && place->threads_only) {
        pmk_linux_place older = *place;
        older.threads_only = false;
        return attempt(code, modes, &older);
    }
    return counter >= 0 ? counter : -errno;
}

/* Returns 0 if it would open, or the errno. */
static int trial(const pmk_linux_code *code, unsigned modes, pmk_linux_place place)
{
    place.leader = -1;
    int counter = attempt(code, modes, &place);
    if (counter < 0)
        return -counter;
    close(counter);
    return 0;
}

static bool is_denial(int error)
{
    return error == EACCES || error == EPERM;
}

static bool is_rejection(int error)
{
    return error == EINVAL || error == EOPNOTSUPP;
}

bool pmk_linux_shuns_tasks(const pmk_linux_code *code)
{
    pmk_cpu_list online;
    if (code->type < PERF_TYPE_MAX || !is_rejection(trial(code, 0, (pmk_linux_place){.cpu = -1})))
        return false;
    pmk_cpu_list_online(&online);
    return trial(code, 0, (pmk_linux_place){.task = -1, .cpu = pmk_cpu_list_next(&online, -1)}) ==
           0;
}

static int refuse_denied(const pmk_linux_place *place, bool in_kernel, pmk_linux_refusal *refusal)
{
    static const char *const what[] = {"counting a whole CPU", "counting in kernel mode",
                                       "all counting"};
    int level;
    int needed = place->task < 0 ? LEVEL_FOR_CPUS
                 : in_kernel     ? LEVEL_FOR_KERNEL_MODE
                                 : LEVEL_FOR_USER_MODE;
    bool known = pmk_linux_paranoia(&level);
    if (known && level > needed && geteuid() != 0)
        return REFUSE(refusal, FORBIDDEN,
                      "kernel.perf_event_paranoid is %d, which forbids %s: run as root, or sysctl "
                      "kernel.perf_event_paranoid=%d",
                      level, what[level > LEVEL_FOR_USER_MODE ? LEVEL_FOR_USER_MODE : needed],
                      needed);
    pmk_linux_code any = {.type = PERF_TYPE_SOFTWARE};
    if (place->task > 0 && trial(&any, PMK_MODE_USER, (pmk_linux_place){.cpu = -1}) == 0 &&
        trial(&any, PMK_MODE_USER, *place) != 0)
        return REFUSE(refusal, FORBIDDEN,
                      "task %ld is another user's, or is protected: run as its owner or as root",
                      (long)place->task);
    return REFUSE(
        refusal, FORBIDDEN,
        "a container or security policy forbids perf events: grant CAP_PERFMON, and allow "
        "perf_event_open in its seccomp profile");
}

static int refuse_unsupported(pmk_linux_machine *machine, const pmk_linux_event *event,
                              const pmk_linux_code *code, const pmk_linux_place *place, int error,
                              pmk_linux_refusal *refusal)
{
    const char *unit = code->pmu != NULL ? code->pmu->name : "the kernel";
    if (place->leader >= 0 && trial(code, event->modes, *place) == 0)
        return REFUSE(
            refusal, GROUP_FULL,
            "it does not fit on the counters with the rest of its group: split the group");
    if (event->modes != 0 && is_rejection(error)) {
        int unfiltered = trial(code, 0, *place);
        if (is_denial(unfiltered) && event->narrowed)
            return refuse_denied(place, true, refusal);
        if (unfiltered == 0)
            return REFUSE(refusal, NO_FILTER, "%s cannot filter by mode: drop :u, :k or :h", unit);
    }
    if (event->class == PMK_LINUX_HARDWARE && code->pmu == NULL) {
        pmk_linux_machine_load(machine);
        if (machine->core_count == 0)
            return REFUSE(refusal, NO_CORE_UNIT, "%s", pmk_linux_no_core_unit());
    }
    if (error == ENOENT)
        return REFUSE(refusal, NO_EVENT, "%s has no such event: pmukit list shows what it has",
                      unit);
    return REFUSE(refusal, NO_EVENT, "%s rejects the event (%s): check its code, terms and modes",
                  unit, strerror(error));
}

static int refuse(pmk_linux_machine *machine, const pmk_linux_event *event,
                  const pmk_linux_code *code, const pmk_linux_place *place, int error,
                  pmk_linux_refusal *refusal)
{
    struct rlimit limit = {0};
    switch (error) {
    case EACCES:
    case EPERM:
        return refuse_denied(
            place, (event->modes & PMK_MODE_KERNEL) != 0 || event->class == PMK_LINUX_KERNEL_SIDE,
            refusal);
    case ENOSYS:
        return REFUSE(refusal, NO_PERF, "%s", pmk_strerror(PMK_WHY(NO_PERF)));
    case ESRCH:
        return REFUSE(refusal, TASK_GONE, "the process has ended");
    case EBUSY:
        return REFUSE(refusal, BUSY, "another program has the unit to itself: stop that first");
    case EMFILE:
        getrlimit(RLIMIT_NOFILE, &limit);
        return REFUSE(
            refusal, RESOURCES,
            "each event takes a descriptor for each thread or CPU, and the limit is %llu: "
            "raise it with ulimit -n, or count fewer events",
            (unsigned long long)limit.rlim_cur);
    case ENFILE:
    case ENOMEM:
        return REFUSE(refusal, RESOURCES, "cannot open a counter (%s): count fewer events",
                      strerror(error));
    default:
        return refuse_unsupported(machine, event, code, place, error, refusal);
    }
}

int pmk_linux_open(pmk_linux_machine *machine, pmk_linux_event *event, const pmk_linux_code *code,
                   const pmk_linux_place *place, pmk_linux_refusal *refusal)
{
    bool kernel_side = event->class == PMK_LINUX_KERNEL_SIDE;
    bool clock = event->class == PMK_LINUX_CLOCK;
    /* The kernel accepts both of these, and gives a wrong number. */
    if (clock && event->modes != 0)
        return REFUSE(refusal, NO_FILTER,
                      "a clock runs in all modes: drop the filter, or count user_time and "
                      "system_time");
    if (kernel_side && event->modes != 0 && (event->modes & PMK_MODE_KERNEL) == 0)
        return REFUSE(refusal, KERNEL_SIDE, "%s", pmk_strerror(PMK_WHY(KERNEL_SIDE)));
    int counter = attempt(code, event->modes, place);
    if (is_denial(-counter) && event->modes == 0 && !kernel_side && place->task >= 0) {
        counter = attempt(code, PMK_MODE_USER, place);
        event->narrowed = !clock;
        event->modes = clock ? 0 : PMK_MODE_USER;
        if (counter < 0) {
            refuse(machine, event, code, place, -counter, refusal);
            event->narrowed = false;
            event->modes = 0;
            return -1;
        }
    }
    return counter >= 0 ? counter : refuse(machine, event, code, place, -counter, refusal);
}
