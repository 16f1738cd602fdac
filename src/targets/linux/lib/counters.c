#include "targets/linux/lib/counters.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "os/lib/clock.h"
#include "targets/linux/lib/kernel.h"
#include "targets/linux/lib/open.h"

enum {
    ATTACH_TRIES = 5
};

void pmk_linux_tally_doubt(pmk_linux_tally *tally, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (tally->doubt == NULL && vasprintf(&tally->doubt, format, arguments) < 0)
        tally->doubt = NULL;
    va_end(arguments);
}

/* A group can hold the events of only one unit of hardware. Software events may join a core's,
 * unless that would hide from them whatever runs on another kind of core. */
static const void *home_of(const pmk_linux_counters *self, const pmk_linux_event *event,
                           size_t code)
{
    const pmk_linux_pmu *pmu = event->codes[code].pmu;
    bool hybrid = pmu != NULL && pmu->role == PMK_PMU_CORE && self->machine->core_count > 1;
    return event->whole_system || hybrid ? pmu : NULL;
}

static int find_leader(const pmk_linux_counters *self, const pmk_linux_tally *tally,
                       const pmk_linux_counter *wanted)
{
    unsigned group = tally->event.group;
    const void *home = home_of(self, &tally->event, wanted->code);
    while (group != 0 && tally != self->tallies && (--tally)->event.group == group) {
        for (size_t index = 0; index < tally->counter_count; index++) {
            const pmk_linux_counter *other = &tally->counters[index];
            if (other->task == wanted->task && other->cpu == wanted->cpu &&
                home_of(self, &tally->event, other->code) == home)
                return other->leader >= 0 ? other->leader : other->descriptor;
        }
    }
    return -1;
}

static void raise_descriptor_limit(pmk_linux_counters *self)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max)
        return;
    self->usual_descriptors = limit.rlim_cur;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

/* Fails only for want of resources. Other refusals are kept in the tally. */
static int open_counter(pmk_linux_counters *self, pmk_linux_tally *tally, size_t code, pid_t task,
                        int cpu, pmk_problem *problem)
{
    pmk_linux_event *event = &tally->event;
    pmk_linux_counter counter = {.task = task, .cpu = cpu, .code = code};
    pmk_linux_refusal refusal;
    counter.from_exec = task > 0 && task == self->command;
    counter.leader = find_leader(self, tally, &counter);
    pmk_linux_place place = {.task = task,
                             .cpu = cpu,
                             .leader = counter.leader,
                             .inherit = task > 0,
                             .threads_only = self->threads_only};
    pmk_linux_counter *counters =
        realloc(tally->counters, (tally->counter_count + 1) * sizeof *counters);
    if (counters == NULL)
        return pmk_fail(problem, PMK_FAILED, "out of memory");
    tally->counters = counters;
    counter.descriptor =
        pmk_linux_open(self->machine, event, &event->codes[code], &place, &refusal);
    if (counter.descriptor >= 0) {
        counters[tally->counter_count++] = counter;
        return 0;
    }
    if (refusal.cause == PMK_CAUSE_RESOURCES)
        return pmk_fail(problem, PMK_FAILED, "%s", refusal.why.text);
    if (tally->refusal == NULL)
        tally->cause = refusal.cause;
    if (refusal.cause != PMK_CAUSE_TASK_GONE && tally->refusal == NULL &&
        (tally->refusal = strdup(refusal.why.text)) == NULL)
        return pmk_fail(problem, PMK_FAILED, "out of memory");
    return 0;
}

/* Once for each instance, or for each CPU that it names, such as one in every package. */
static int open_on_system(pmk_linux_counters *self, pmk_linux_tally *tally, pmk_problem *problem)
{
    int result = 0;
    for (size_t code = 0; result == 0 && code < tally->event.code_count; code++) {
        const pmk_linux_pmu *pmu = tally->event.codes[code].pmu;
        int first = pmu->has_cpus ? pmk_cpu_list_next(&pmu->cpus, -1) : -1;
        if (first < 0 || pmk_cpu_list_next(&pmu->cpus, first) < 0) {
            first = first >= 0 ? first : pmk_cpu_list_next(&self->online, -1);
            result = open_counter(self, tally, code, -1, first, problem);
            continue;
        }
        for (int cpu = first; result == 0 && cpu >= 0; cpu = pmk_cpu_list_next(&pmu->cpus, cpu)) {
            if (self->cpus == NULL || pmk_cpu_list_has(&self->chosen, cpu))
                result = open_counter(self, tally, code, -1, cpu, problem);
        }
    }
    return result;
}

static int open_tally(pmk_linux_counters *self, pmk_linux_tally *tally, const pmk_task_list *tasks,
                      pmk_problem *problem)
{
    const pmk_linux_event *event = &tally->event;
    int result = 0;
    if (event->class == PMK_LINUX_TIME)
        return 0;
    if (event->whole_system)
        return open_on_system(self, tally, problem);
    for (size_t task = 0; task < tasks->count; task++) {
        for (size_t code = 0; result == 0 && code < event->code_count; code++)
            result = open_counter(self, tally, code, tasks->ids[task], -1, problem);
    }
    for (int cpu = -1; (cpu = pmk_cpu_list_next(&self->chosen, cpu)) >= 0;) {
        for (size_t code = 0; result == 0 && code < event->code_count; code++) {
            const pmk_linux_pmu *pmu = event->codes[code].pmu;
            if (pmu == NULL || !pmu->has_cpus || pmk_cpu_list_has(&pmu->cpus, cpu))
                result = open_counter(self, tally, code, -1, cpu, problem);
        }
    }
    return result;
}

static void close_counters(pmk_linux_counters *self)
{
    /* Members before their leaders, or each would start counting as a group of its own. */
    for (size_t index = self->tally_count; index-- > 0;) {
        pmk_linux_tally *tally = &self->tallies[index];
        while (tally->counter_count > 0)
            close(tally->counters[--tally->counter_count].descriptor);
        free(tally->refusal);
        tally->refusal = NULL;
    }
}

static int open_on(pmk_linux_counters *self, const pmk_task_list *tasks, pmk_problem *problem)
{
    for (size_t index = 0; index < self->tally_count; index++) {
        if (open_tally(self, &self->tallies[index], tasks, problem) != 0)
            return -1;
    }
    return 0;
}

static int check_processes(const pmk_task_list *processes, pmk_problem *problem)
{
    for (size_t index = 0; index < processes->count; index++) {
        int process = pmk_process_open(processes->ids[index]);
        bool alive = process >= 0 && pmk_process_alive(process);
        if (process >= 0)
            close(process);
        if (!alive)
            return pmk_fail(problem, PMK_BAD_INPUT, "no process %ld is running: check it with ps",
                            (long)processes->ids[index]);
    }
    return 0;
}

/* A thread that starts while the counters are being opened inherits some of them and not others,
 * so the list must be the same afterwards. */
static int attach(pmk_linux_counters *self, pmk_problem *problem)
{
    pmk_task_list processes = {0};
    pmk_task_list before = {0};
    pmk_task_list after = {0};
    bool settled = false;
    int result = pmk_task_list_parse(&processes, self->pids, problem);
    if (result == 0)
        result = check_processes(&processes, problem);
    for (int tries = 0; result == 0 && !settled && tries < ATTACH_TRIES; tries++) {
        close_counters(self);
        if (pmk_task_list_threads(&processes, &before, problem) != 0 ||
            open_on(self, &before, problem) != 0 ||
            pmk_task_list_threads(&processes, &after, problem) != 0)
            result = -1;
        settled = true;
        for (size_t index = 0; index < after.count; index++)
            settled &= pmk_task_list_has(&before, after.ids[index]);
    }
    for (size_t index = 0; !settled && index < self->tally_count; index++)
        pmk_linux_tally_doubt(
            &self->tallies[index],
            "threads kept starting while pmukit attached, so some may be missing: "
            "run the program under pmukit stat");
    free(processes.ids);
    free(before.ids);
    free(after.ids);
    return result;
}

static int choose_cpus(pmk_linux_counters *self, pmk_problem *problem)
{
    self->chosen = self->online;
    if (self->cpus != NULL &&
        (*self->cpus == '\0' || !pmk_cpu_list_parse(&self->chosen, self->cpus)))
        return pmk_fail(problem, PMK_BAD_INPUT, "-C takes a list of CPUs, such as 0-3,8, not '%s'",
                        self->cpus);
    for (int cpu = -1; (cpu = pmk_cpu_list_next(&self->chosen, cpu)) >= 0;) {
        if (!pmk_cpu_list_has(&self->online, cpu))
            return pmk_fail(
                problem, PMK_BAD_INPUT,
                "CPU %d is not online: /sys/devices/system/cpu/online lists those that are", cpu);
    }
    return 0;
}

static void start(pmk_linux_tally *tally)
{
    for (size_t index = 0; index < tally->counter_count; index++) {
        const pmk_linux_counter *counter = &tally->counters[index];
        if (counter->leader < 0 && !counter->from_exec &&
            pmk_kernel_enable(counter->descriptor) != 0)
            pmk_linux_tally_doubt(tally, "a counter would not start: %s", strerror(errno));
        tally->counters[index].read_at_ns = counter->cpu >= 0 ? pmk_now_ns() : 0;
    }
    if (tally->refusal != NULL && tally->counter_count > 0)
        pmk_linux_tally_doubt(tally, "part of it is missing: %s", tally->refusal);
}

int pmk_linux_counters_open(pmk_linux_counters *self, pmk_problem *problem)
{
    pmk_task_list command = {&self->command, self->command != 0};
    bool by_cpu = self->command == 0 && self->pids == NULL;
    bool needs_cpus = by_cpu;
    for (size_t index = 0; index < self->tally_count; index++)
        needs_cpus |= self->tallies[index].event.whole_system;
    if (needs_cpus)
        pmk_cpu_list_online(&self->online);
    if (!self->keep_limit)
        raise_descriptor_limit(self);
    if ((by_cpu && choose_cpus(self, problem) != 0) ||
        (self->pids != NULL ? attach(self, problem) : open_on(self, &command, problem)) != 0)
        return -1;
    for (size_t index = 0; index < self->tally_count; index++)
        start(&self->tallies[index]);
    return 0;
}

void pmk_linux_counters_close(pmk_linux_counters *self)
{
    struct rlimit limit;
    close_counters(self);
    for (size_t index = 0; index < self->tally_count; index++) {
        pmk_linux_event_free(&self->tallies[index].event);
        free(self->tallies[index].counters);
        free(self->tallies[index].doubt);
    }
    free(self->tallies);
    /* The next command must not inherit the raised limit. */
    if (self->usual_descriptors != 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = self->usual_descriptors;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}
