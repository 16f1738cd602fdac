#include "targets/linux/lib/open.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "targets/linux/lib/environment.h"
#include "targets/linux/lib/kernel.h"

#define REFUSE(refusal, because, ...) pmk_linux_refuse(refusal, PMK_WHY(because), __VA_ARGS__)

/* The highest perf_event_paranoid at which anybody may count each of these. */
enum {
    LEVEL_FOR_CPUS = 0,
    LEVEL_FOR_KERNEL_MODE = 1,
    LEVEL_FOR_USER_MODE = 2
};

static int refuse_plainly(pmk_linux_refusal *refusal, int code)
{
    return pmk_linux_refuse(refusal, code, "%s", pmk_strerror(code));
}

void pmk_linux_explain_user_only(pmk_problem *why)
{
    int level;
    pmk_linux_paranoid_level(&level);
    pmk_describe(why, PMK_FAILED,
                 "only user mode is counted (:u), since kernel.perf_event_paranoid is %d: run as "
                 "root, or sysctl kernel.perf_event_paranoid=%d",
                 level, LEVEL_FOR_KERNEL_MODE);
}

static bool is_rejection(int error)
{
    return error == EINVAL || error == EOPNOTSUPP;
}

static int open_attributes(struct perf_event_attr *attr, const pmk_linux_place *place)
{
    int opened = place->in_cgroup
                     ? pmk_kernel_open_in_cgroup(attr, place->task, place->cpu, place->leader)
                     : pmk_kernel_open(attr, place->task, place->cpu, place->leader);
    return opened >= 0 ? opened : -errno;
}

/* `filters` are modes and modifiers. Returns a descriptor or -errno. */
static int open_code(const pmk_linux_code *code, unsigned filters, const pmk_linux_place *place)
{
    bool by_mode = (filters & (PMK_MODE_USER | PMK_MODE_KERNEL | PMK_MODE_HYPERVISOR)) != 0;
    unsigned worlds = filters & (PMK_MODIFIER_HOST | PMK_MODIFIER_GUEST);
    struct perf_event_attr attr = {
        .type = code->type,
        .size = sizeof attr,
        .config = code->config[0],
        .config1 = code->config[1],
        .config2 = code->config[2],
        .bp_type = code->accesses,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                       (place->read_as_group ? PERF_FORMAT_GROUP : 0),
        .disabled = place->leader < 0,
        .inherit = place->inheritance != PMK_INHERIT_NONE,
        .pinned = (place->read_as_group || place->pinned) && place->leader < 0,
        /* Set even where no exec is awaited, since Arm's driver otherwise leaves a disabled leader
         * out when it checks that a group fits. */
        .enable_on_exec = place->leader < 0 && !place->by_hand,
        .exclude_user = by_mode && (filters & PMK_MODE_USER) == 0,
        .exclude_kernel = by_mode && (filters & PMK_MODE_KERNEL) == 0,
        .exclude_hv = by_mode && (filters & PMK_MODE_HYPERVISOR) == 0,
        .exclude_guest = worlds == PMK_MODIFIER_HOST,
        .exclude_host = worlds == PMK_MODIFIER_GUEST,
    };
    if (place->sampling != NULL)
        place->sampling->request(place->sampling, &attr);
#ifdef PERF_ATTR_SIZE_VER7
    attr.inherit_thread = place->inheritance == PMK_INHERIT_THREADS;
#endif
    int opened = open_attributes(&attr, place);
    /* Apple's unit cannot count in a guest, and insists on being told not to. */
    if (is_rejection(-opened) && worlds == 0 && code->pmu != NULL &&
        pmk_linux_is_apples(code->pmu->name))
        return open_code(code, filters | PMK_MODIFIER_HOST, place);
    if (opened == -EINVAL && place->inheritance == PMK_INHERIT_THREADS) {
        pmk_linux_place older = *place;
        older.inheritance = PMK_INHERIT_ALL;
        return open_code(code, filters, &older);
    }
    return opened;
}

/* Returns 0 if it would open, or the errno. */
static int try_open(const pmk_linux_code *code, unsigned filters, pmk_linux_place place)
{
    place.leader = -1;
    int opened = open_code(code, filters, &place);
    if (opened < 0)
        return -opened;
    close(opened);
    return 0;
}

static bool is_whole_cpu(const pmk_linux_place *place)
{
    return place->task < 0 || place->in_cgroup;
}

static bool is_denial(int error)
{
    return error == EACCES || error == EPERM;
}

bool pmk_linux_takes_generic_events(const pmk_linux_pmu *pmu)
{
    pmk_linux_code cycles = {
        .pmu = pmu,
        .type = PERF_TYPE_HARDWARE,
        .config = {(uint64_t)pmu->type << PMK_GENERIC_UNIT_SHIFT | PERF_COUNT_HW_CPU_CYCLES}};
    int error = try_open(&cycles, PMK_MODE_USER, (pmk_linux_place){.cpu = -1});
    return error != ENOENT && !is_rejection(error);
}

bool pmk_linux_needs_cpu(const pmk_linux_code *code)
{
    pmk_cpu_list online;
    if (code->type < PERF_TYPE_MAX ||
        !is_rejection(try_open(code, 0, (pmk_linux_place){.cpu = -1})))
        return false;
    pmk_cpu_list_online(&online);
    return try_open(code, 0,
                    (pmk_linux_place){.task = -1, .cpu = pmk_cpu_list_next(&online, -1)}) == 0;
}

static int refuse_denied(const pmk_linux_place *place, bool in_kernel, pmk_linux_refusal *refusal)
{
    static const char *const what[] = {"counting a whole CPU", "counting in kernel mode",
                                       "all counting"};
    int level;
    int needed = is_whole_cpu(place) ? LEVEL_FOR_CPUS
                 : in_kernel         ? LEVEL_FOR_KERNEL_MODE
                                     : LEVEL_FOR_USER_MODE;
    bool known = pmk_linux_paranoid_level(&level);
    if (known && level > needed && geteuid() != 0)
        return REFUSE(refusal, FORBIDDEN,
                      "kernel.perf_event_paranoid is %d, which forbids %s: run as root, or sysctl "
                      "kernel.perf_event_paranoid=%d",
                      level, what[level > LEVEL_FOR_USER_MODE ? LEVEL_FOR_USER_MODE : needed],
                      needed);
    pmk_linux_code any = {.type = PERF_TYPE_SOFTWARE};
    if (!is_whole_cpu(place) && place->task > 0 &&
        try_open(&any, PMK_MODE_USER, (pmk_linux_place){.cpu = -1}) == 0 &&
        try_open(&any, PMK_MODE_USER, *place) != 0)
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
    const pmk_spec *spec = &event->naming.spec;
    if (code->type == PERF_TYPE_BREAKPOINT && error == ENOSPC)
        return REFUSE(refusal, NO_COUNTER,
                      "the CPU has no debug register left: set fewer breakpoints");
    if (place->leader >= 0 && try_open(code, spec->modes | spec->modifiers, *place) == 0)
        return REFUSE(
            refusal, COLLISION,
            "it does not fit on the counters with the rest of its group: split the group");
    if ((spec->modifiers & (PMK_MODIFIER_HOST | PMK_MODIFIER_GUEST)) != 0 && is_rejection(error) &&
        try_open(code, spec->modes, *place) == 0)
        return REFUSE(refusal, NO_FILTER, "%s cannot filter by host and guest: drop :H or :G",
                      unit);
    if (spec->modes != 0 && is_rejection(error)) {
        int unfiltered = try_open(code, 0, *place);
        if (is_denial(unfiltered) && event->user_only)
            return refuse_denied(place, true, refusal);
        if (unfiltered == 0)
            return REFUSE(refusal, NO_FILTER, "%s cannot filter by mode: drop :u, :k or :h", unit);
    }
    if (code->type == PERF_TYPE_BREAKPOINT && is_rejection(error))
        return REFUSE(refusal, NO_EVENT,
                      "the CPU has no such breakpoint: align the address to a length of 1, 2, 4 "
                      "or 8, and on x86 write :rw for :r");
    if (event->class == PMK_LINUX_HARDWARE && code->pmu == NULL) {
        pmk_linux_machine_load(machine);
        if (machine->core_count == 0)
            return refuse_plainly(refusal, PMK_WHY(NO_CORE_UNIT));
    }
    pmk_linux_place anywhere = {.task = -1, .cpu = place->cpu};
    if (place->in_cgroup && try_open(code, spec->modes, anywhere) == 0)
        return REFUSE(refusal, NO_EVENT,
                      "the kernel cannot count in that cgroup: it needs CONFIG_CGROUP_PERF, and "
                      "some controller enabled in the root's cgroup.subtree_control");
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
        return refuse_denied(place,
                             (event->naming.spec.modes & PMK_MODE_KERNEL) != 0 ||
                                 event->class == PMK_LINUX_KERNEL_SIDE,
                             refusal);
    case ENOSYS:
        return refuse_plainly(refusal, PMK_WHY(NO_PERF));
    case ESRCH:
        return pmk_linux_refuse(refusal, PMK_E_ACCESS, "the process has ended");
    case EBUSY:
        return pmk_linux_refuse(refusal, PMK_E_BUSY,
                                "another program has the unit to itself: stop that first");
    case EMFILE:
        getrlimit(RLIMIT_NOFILE, &limit);
        return REFUSE(
            refusal, NO_DESCRIPTORS,
            "each event takes a descriptor for each thread or CPU, and the limit is %llu: "
            "raise it with ulimit -n, or count fewer events",
            (unsigned long long)limit.rlim_cur);
    case ENFILE:
    case ENOMEM:
        return REFUSE(refusal, NO_DESCRIPTORS, "cannot open a counter (%s): count fewer events",
                      strerror(error));
    default:
        return refuse_unsupported(machine, event, code, place, error, refusal);
    }
}

/* The kernel accepts these filters, and then gives a wrong number. */
static int check_modes(const pmk_linux_event *event, bool ignores_modes, pmk_linux_refusal *refusal)
{
    unsigned modes = event->naming.spec.modes;
    if (modes != 0 && ignores_modes)
        return REFUSE(refusal, NO_FILTER,
                      "a clock runs in all modes: drop the filter, or count user_time and "
                      "system_time");
    if (modes != 0 && (modes & PMK_MODE_KERNEL) == 0 && event->class == PMK_LINUX_KERNEL_SIDE)
        return refuse_plainly(refusal, PMK_WHY(KERNEL_SIDE));
    return 0;
}

int pmk_linux_open(pmk_linux_machine *machine, pmk_linux_event *event, const pmk_linux_code *code,
                   const pmk_linux_place *place, pmk_linux_refusal *refusal)
{
    uint8_t *modes = &event->naming.spec.modes;
    bool ignores_modes = event->class == PMK_LINUX_CLOCK && place->sampling == NULL;
    if (check_modes(event, ignores_modes, refusal) != 0)
        return -1;
    unsigned modifiers = event->naming.spec.modifiers;
    int opened = open_code(code, *modes | modifiers, place);
    bool falls_back = is_denial(-opened) && *modes == 0 && !is_whole_cpu(place) &&
                      event->class != PMK_LINUX_KERNEL_SIDE;
    if (falls_back)
        opened = open_code(code, PMK_MODE_USER | modifiers, place);
    /* A clock ignores the filter, so it still counts all modes. */
    if (falls_back && !ignores_modes) {
        event->user_only = true;
        *modes = PMK_MODE_USER;
    }
    if (opened >= 0)
        return opened;
    refuse(machine, event, code, place, -opened, refusal);
    if (falls_back) {
        event->user_only = false;
        *modes = 0;
    }
    return -1;
}
