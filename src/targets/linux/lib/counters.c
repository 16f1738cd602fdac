#include "targets/linux/lib/counters.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/lib/clock.h"
#include "targets/linux/lib/kernel.h"
#include "targets/linux/lib/resolve.h"

enum {
    ATTACH_TRIES = 5
};

#define EACH_COUNTER(counter, self)                                                                \
    for (pmk_linux_counter * (counter) = (self)->items;                                            \
         (counter) != PMK_END((self)->items, (self)->count); (counter)++)

void pmk_linux_counter_note_loss(pmk_linux_counter *counter, enum pmk_linux_loss loss, int detail)
{
    if (counter->loss != PMK_LOSS_NONE)
        return;
    counter->loss = loss;
    counter->loss_detail = detail;
}

int pmk_linux_counters_add(pmk_linux_counters *self, const pmk_spec *spec, pmk_problem *problem)
{
    pmk_linux_counter *items = realloc(self->items, (self->count + 1) * sizeof *items);
    if (items == NULL) {
        pmk_describe(problem, PMK_FAILED, "out of memory");
        return PMK_E_STORAGE;
    }
    self->items = items;
    items[self->count] = (pmk_linux_counter){.cgroup = -1};
    return pmk_linux_resolve(&self->machine, spec, &items[self->count++].event, problem);
}

/* The kernel keeps a group on one unit of hardware, so braces give a group for each such unit.
 * Software events (null) share the cores' group. With several kinds of core they get their own,
 * or they would miss whatever runs on the other kinds. */
static const pmk_linux_pmu *group_unit(const pmk_linux_counters *self, const pmk_linux_event *event,
                                       size_t code)
{
    const pmk_linux_pmu *pmu = event->codes[code].pmu;
    bool hybrid = pmu != NULL && pmu->role == PMK_PMU_CORE && self->machine.core_count > 1;
    return event->whole_system || hybrid ? pmu : NULL;
}

static int find_leader(const pmk_linux_counters *self, const pmk_linux_counter *counter,
                       const pmk_linux_descriptor *member)
{
    bool one_group = self->scope.kind == PMK_SCOPE_OWN_THREAD;
    unsigned group = counter->event.naming.spec.group;
    const pmk_linux_pmu *unit = group_unit(self, &counter->event, member->code);
    while (counter != self->items) {
        const pmk_linux_event *event = &(--counter)->event;
        if (!one_group && (group == 0 || event->naming.spec.group != group))
            break;
        for (size_t index = 0; index < counter->descriptor_count; index++) {
            const pmk_linux_descriptor *other = &counter->descriptors[index];
            if (other->task == member->task && other->cpu == member->cpu &&
                (one_group || group_unit(self, event, other->code) == unit))
                return other->leader >= 0 ? other->leader : other->fd;
        }
    }
    return -1;
}

static bool starts_at_exec(const pmk_linux_counters *self, const pmk_linux_descriptor *each)
{
    return self->scope.kind == PMK_SCOPE_COMMAND && each->task > 0 && !self->scope.starts_off;
}

/* Fails only for want of resources. The event keeps any other refusal. */
static int open_descriptor(pmk_linux_counters *self, pmk_linux_counter *counter, size_t code,
                           pid_t task, int cpu, pmk_problem *problem)
{
    pmk_linux_event *event = &counter->event;
    pmk_linux_descriptor *all =
        realloc(counter->descriptors, (counter->descriptor_count + 1) * sizeof *all);
    if (all == NULL) {
        pmk_describe(problem, PMK_FAILED, "out of memory");
        return PMK_WHY(NO_DESCRIPTORS);
    }
    counter->descriptors = all;
    pmk_linux_descriptor made = {.task = task, .cpu = cpu, .code = code};
    pmk_linux_refusal refusal;
    made.leader = find_leader(self, counter, &made);
    bool in_cgroup = counter->cgroup >= 0;
    pmk_linux_place place = {.task = in_cgroup ? counter->cgroup : task,
                             .in_cgroup = in_cgroup,
                             .pinned = counter->pinned,
                             .by_hand = self->scope.switchable && !starts_at_exec(self, &made),
                             .cpu = cpu,
                             .leader = made.leader,
                             .inheritance = task > 0 ? self->scope.inheritance : PMK_INHERIT_NONE,
                             .read_as_group = self->scope.kind == PMK_SCOPE_OWN_THREAD};
    place.sampling = self->sampling;
    made.fd = pmk_linux_open(&self->machine, event, &event->codes[code], &place, &refusal);
    if (made.fd >= 0) {
        all[counter->descriptor_count++] = made;
        return 0;
    }
    /* A thread that has ended has nothing more to count. */
    if (event->refusal.code == 0 && refusal.code != PMK_E_ACCESS)
        event->refusal = refusal;
    if (refusal.code != PMK_WHY(NO_DESCRIPTORS))
        return 0;
    pmk_describe(problem, PMK_FAILED, "%s", refusal.text);
    return refusal.code;
}

/* Opens each instance once; or, if it names several CPUs, such as one in each package, on those. */
static int open_system_event(pmk_linux_counters *self, pmk_linux_counter *counter,
                             pmk_problem *problem)
{
    bool chosen_cpus = self->scope.kind == PMK_SCOPE_CPUS && !self->on_all_cpus;
    int error = 0;
    for (size_t code = 0; error == 0 && code < counter->event.code_count; code++) {
        const pmk_linux_pmu *pmu = counter->event.codes[code].pmu;
        int first = pmu->has_cpus ? pmk_cpu_list_next(&pmu->cpus, -1) : -1;
        if (first < 0 || pmk_cpu_list_next(&pmu->cpus, first) < 0) {
            first = first >= 0 ? first : pmk_cpu_list_next(&self->online, -1);
            error = open_descriptor(self, counter, code, -1, first, problem);
            continue;
        }
        PMK_EACH_CPU (cpu, &pmu->cpus) {
            if (error == 0 && (!chosen_cpus || pmk_cpu_list_has(&self->scope.cpus, cpu)))
                error = open_descriptor(self, counter, code, -1, cpu, problem);
        }
    }
    return error;
}

static int open_on_each_cpu(pmk_linux_counters *self, pmk_linux_counter *counter, pid_t task,
                            const pmk_cpu_list *cpus, pmk_problem *problem)
{
    int error = 0;
    PMK_EACH_CPU (cpu, cpus) {
        for (size_t code = 0; error == 0 && code < counter->event.code_count; code++) {
            const pmk_linux_pmu *pmu = counter->event.codes[code].pmu;
            if (pmu == NULL || !pmu->has_cpus || pmk_cpu_list_has(&pmu->cpus, cpu))
                error = open_descriptor(self, counter, code, task, cpu, problem);
        }
    }
    return error;
}

static int open_event(pmk_linux_counters *self, pmk_linux_counter *counter,
                      const pmk_task_list *tasks, pmk_problem *problem)
{
    const pmk_linux_event *event = &counter->event;
    int error = 0;
    if (event->class == PMK_LINUX_TIME)
        return 0;
    if (event->whole_system)
        return open_system_event(self, counter, problem);
    for (size_t task = 0; error == 0 && task < tasks->count; task++) {
        /* The kernel shares a buffer of samples among tasks only on one CPU. */
        if (self->sampling != NULL)
            error = open_on_each_cpu(self, counter, tasks->ids[task], &self->online, problem);
        for (size_t code = 0; error == 0 && !self->sampling && code < event->code_count; code++)
            error = open_descriptor(self, counter, code, tasks->ids[task], -1, problem);
    }
    return error != 0 ? error : open_on_each_cpu(self, counter, -1, &self->scope.cpus, problem);
}

static bool are_grouped(const pmk_linux_counter *one, const pmk_linux_counter *other)
{
    unsigned group = one->event.naming.spec.group;
    return one == other || (group != 0 && group == other->event.naming.spec.group);
}

/* Whether the event, or another of its group, has the modifier. */
static bool group_has(const pmk_linux_counters *self, const pmk_linux_counter *member,
                      unsigned modifier)
{
    while (member != self->items && are_grouped(member, member - 1))
        member--;
    for (const pmk_linux_counter *each = member;
         each != self->items + self->count && are_grouped(member, each); each++) {
        if ((each->event.naming.spec.modifiers & modifier) != 0)
            return true;
    }
    return false;
}

/* Members go before their leaders, or each would start counting as a group of its own. */
static void close_descriptors(pmk_linux_counters *self, size_t first)
{
    for (size_t index = self->count; index-- > first;) {
        pmk_linux_counter *counter = &self->items[index];
        while (counter->descriptor_count > 0)
            close(counter->descriptors[--counter->descriptor_count].fd);
        if (counter->event.code_count > 0)
            counter->event.refusal.code = 0;
    }
}

/* Closes the member's group and dissolves it. Returns the position of its first event. */
static size_t break_up_group(pmk_linux_counters *self, size_t member)
{
    unsigned group = self->items[member].event.naming.spec.group;
    while (member > 0 && self->items[member - 1].event.naming.spec.group == group)
        member--;
    close_descriptors(self, member);
    EACH_COUNTER (counter, self) {
        if (counter->event.naming.spec.group == group)
            counter->event.naming.spec.group = 0;
    }
    return member;
}

static int open_all(pmk_linux_counters *self, const pmk_task_list *tasks, pmk_problem *problem)
{
    int error = 0;
    for (size_t index = 0; error == 0 && index < self->count;) {
        pmk_linux_counter *counter = &self->items[index];
        counter->pinned = group_has(self, counter, PMK_MODIFIER_PINNED);
        error = open_event(self, counter, tasks, problem);
        bool breaks = counter->event.refusal.code == PMK_WHY(COLLISION) &&
                      counter->event.naming.spec.group != 0 &&
                      group_has(self, counter, PMK_MODIFIER_WEAK);
        index = breaks ? break_up_group(self, index) : index + 1;
    }
    return error;
}

/* A thread that starts while the events are being opened inherits some of them and not others.
 * So this starts over until the processes have no new thread afterwards. */
static int open_on_processes(pmk_linux_counters *self, pmk_problem *problem)
{
    const pmk_task_list *processes = &self->scope.tasks;
    pmk_task_list before = {0};
    pmk_task_list after = {0};
    bool complete = false;
    int error = pmk_task_list_check(processes, "process", problem) == 0 ? 0 : PMK_E_ACCESS;
    for (int tries = 0; error == 0 && !complete && tries < ATTACH_TRIES; tries++) {
        close_descriptors(self, 0);
        if (pmk_task_list_threads(processes, &before, problem) != 0 ||
            open_all(self, &before, problem) != 0 ||
            pmk_task_list_threads(processes, &after, problem) != 0)
            error = PMK_WHY(NO_DESCRIPTORS);
        complete = true;
        for (size_t index = 0; index < after.count; index++)
            complete &= pmk_task_list_has(&before, after.ids[index]);
    }
    for (size_t index = 0; !complete && index < self->count; index++)
        pmk_linux_counter_note_loss(&self->items[index], PMK_LOSS_NEW_THREADS, 0);
    free(before.ids);
    free(after.ids);
    return error;
}

static int open_on_cpus(pmk_linux_counters *self, pmk_problem *problem)
{
    self->on_all_cpus = pmk_cpu_list_next(&self->scope.cpus, -1) < 0;
    if (self->on_all_cpus)
        self->scope.cpus = self->online;
    PMK_EACH_CPU (cpu, &self->scope.cpus) {
        if (pmk_cpu_list_has(&self->online, cpu))
            continue;
        pmk_describe(problem, PMK_BAD_INPUT,
                     "CPU %d is not online: /sys/devices/system/cpu/online lists those that are",
                     cpu);
        return PMK_E_ACCESS;
    }
    return open_all(self, &(pmk_task_list){0}, problem);
}

static int open_in_scope(pmk_linux_counters *self, pmk_problem *problem)
{
    switch (self->scope.kind) {
    case PMK_SCOPE_OWN_THREAD:
        return open_all(self, &(pmk_task_list){&(pid_t){0}, 1}, problem);
    case PMK_SCOPE_COMMAND:
    case PMK_SCOPE_THREADS:
        return open_all(self, &self->scope.tasks, problem);
    case PMK_SCOPE_PROCESSES:
        return open_on_processes(self, problem);
    default:
        return open_on_cpus(self, problem);
    }
}

static void switch_descriptor(pmk_linux_counter *counter, pmk_linux_descriptor *each, bool on)
{
    if (each->on_since_ns != 0)
        each->on_ns += pmk_now_ns() - each->on_since_ns;
    if (each->leader < 0 && (on ? pmk_kernel_enable : pmk_kernel_disable)(each->fd) != 0)
        pmk_linux_counter_note_loss(counter, PMK_LOSS_NOT_STARTED, errno);
    each->on_since_ns = on && each->cpu >= 0 ? pmk_now_ns() : 0;
}

void pmk_linux_counters_switch(pmk_linux_counters *self, bool on)
{
    assert(self->scope.switchable);
    EACH_COUNTER (counter, self) {
        for (size_t index = 0; index < counter->descriptor_count; index++)
            switch_descriptor(counter, &counter->descriptors[index], on);
    }
}

static void start(const pmk_linux_counters *self, pmk_linux_counter *counter)
{
    pmk_linux_refusal *refusal = &counter->event.refusal;
    for (size_t index = 0; index < counter->descriptor_count; index++) {
        pmk_linux_descriptor *each = &counter->descriptors[index];
        if (!self->scope.starts_off && !starts_at_exec(self, each))
            switch_descriptor(counter, each, true);
    }
    if (counter->descriptor_count > 0 && refusal->code != 0)
        pmk_linux_counter_note_loss(counter, PMK_LOSS_REFUSED, 0);
    if (counter->descriptor_count > 0 || refusal->code != 0)
        return;
    if (counter->event.class == PMK_LINUX_TIME)
        pmk_linux_refuse(refusal, PMK_WHY(NO_EVENT), "only pmukit stat measures that");
    else
        pmk_linux_refuse(refusal, PMK_E_ACCESS,
                         "its unit counts on none of those CPUs, or the process has ended");
}

int pmk_linux_counters_open(pmk_linux_counters *self, pmk_problem *problem)
{
    bool needs_cpus = self->scope.kind == PMK_SCOPE_CPUS;
    assert(needs_cpus || pmk_cpu_list_next(&self->scope.cpus, -1) < 0);
    assert(self->scope.kind != PMK_SCOPE_COMMAND || self->scope.tasks.count == 1);
    EACH_COUNTER (counter, self)
        needs_cpus |= counter->event.whole_system;
    if (needs_cpus || self->sampling != NULL)
        pmk_cpu_list_online(&self->online);
    int error = open_in_scope(self, problem);
    for (size_t index = 0; error == 0 && index < self->count; index++)
        start(self, &self->items[index]);
    return error;
}

void pmk_linux_counters_close(pmk_linux_counters *self)
{
    close_descriptors(self, 0);
    EACH_COUNTER (counter, self) {
        pmk_linux_event_free(&counter->event);
        free(counter->descriptors);
    }
    free(self->items);
    pmk_linux_machine_free(&self->machine);
    *self = (pmk_linux_counters){0};
}
