/* A unit's counters are only places in a list, and the kernel keeps them 64 bits wide. */
#include "targets/linux/lib/unit.h"

#include <stdlib.h>
#include <unistd.h>

#include "os/lib/clock.h"
#include "targets/linux/lib/reading.h"
#include "targets/linux/lib/slot_event.h"
#include "targets/linux/lib/thread_group.h"

static int probe(pmk_unit *unit)
{
    unit->counters = UINT32_MAX;
    return 0;
}

static int plan(pmk_slot *slot)
{
    slot->allowed = UINT32_MAX;
    slot->width = 64;
    slot->request.counters = 0;
    return slot->request.pinned ? PMK_WHY(QUALIFIER) : 0;
}

static int acquire(pmk_unit *unit)
{
    (void)unit;
    return 0;
}

static void release(pmk_unit *unit)
{
    (void)unit;
}

/* Every portable event is looked up by its name when the set opens. The mask of counters only
 * keeps a raw code of 0 from being taken for one of them. */
static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {
    {0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 1}};

/* ---- The calling thread. The unit's link is the leader that was read last. ---- */

/* The first call opens the whole group, so that all of it starts together. */
static int program_thread(pmk_slot *slot)
{
    if (!pmk_thread_counter_of(slot)->tried)
        slot->unit->fault = pmk_thread_group_open(slot);
    return pmk_thread_counter_of(slot)->refusal;
}

/* Slots are read in order, and the leader comes first. */
static uint64_t read_thread(pmk_slot *slot)
{
    if (pmk_thread_counter_of(slot)->leads) {
        pmk_thread_group_read(slot);
        slot->unit->link = slot;
    }
    return pmk_thread_counter_of(slot)->value;
}

static int thread_status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    pmk_thread_counter *group = pmk_thread_counter_of(unit->link);
    bool forked = !pmk_counts_caller(group) && group->process != getpid();
    int doubt = forked && group->doubt == 0 ? PMK_WHY(OTHER_THREAD) : group->doubt;
    (void)counters;
    *wrapped = 0;
    group->doubt = 0;
    return doubt;
}

pmk_unit *pmk_linux_add_unit(pmk_context *context, const pmk_route *route)
{
    static const pmk_driver driver = {.probe = probe,
                                      .plan = plan,
                                      .acquire = acquire,
                                      .program = program_thread,
                                      .read = read_thread,
                                      .status = thread_status,
                                      .restore = pmk_thread_counter_close,
                                      .release = release};
    static const pmk_unit_type type = {
        .driver = &driver, .portable = portable, .counters = UINT32_MAX};
    static const pmk_kind kind = {.type = &type,
                                  .name = "linux",
                                  .title = "Linux kernel",
                                  .resolve = pmk_linux_slot_resolve,
                                  .write_id = pmk_linux_slot_write_id,
                                  .write_unit = pmk_linux_slot_write_unit,
                                  .label = pmk_linux_slot_label,
                                  .note = pmk_linux_slot_note};
    pmk_unit *unit = pmk_context_append(context, &type);
    if (unit == NULL)
        return NULL;
    unit->route = route;
    unit->kind = &kind;
    unit->name = kind.name;
    return unit;
}

/* ---- A process or a CPU. The unit's link is its pmk_linux_wide_unit. ---- */

/* What stands behind one slot. */
typedef struct wide_event {
    pmk_linux_counters counters; /* of that one event */
    uint64_t total;
} wide_event;

static wide_event *wide_event_of(const pmk_slot *slot)
{
    return (wide_event *)(uintptr_t)slot->saved[0];
}

static int open_wide(pmk_linux_wide_unit *wide, const pmk_spec *spec, pmk_linux_counters *counters)
{
    pid_t process = wide->process != 0 ? wide->process : getpid();
    pmk_linux_scope *scope = &counters->scope;
    pmk_problem problem;
    if (pmk_linux_counters_add(counters, spec, &problem) != 0)
        return pmk_linux_refuse(&wide->refusal, PMK_WHY(NO_EVENT), "%s", problem.text);
    scope->kind = wide->cpu >= 0 ? PMK_SCOPE_CPUS : PMK_SCOPE_PROCESSES;
    scope->inheritance = wide->threads_only ? PMK_INHERIT_THREADS : PMK_INHERIT_ALL;
    scope->tasks = (pmk_task_list){&process, wide->cpu < 0};
    if (wide->cpu >= 0)
        pmk_cpu_list_add(&scope->cpus, wide->cpu);
    int error = pmk_linux_counters_open(counters, &problem);
    scope->tasks = (pmk_task_list){0};
    if (error != 0)
        return pmk_linux_refuse(&wide->refusal, error, "%s", problem.text);
    wide->user_only = counters->items->event.user_only;
    if (counters->items->descriptor_count > 0)
        return 0;
    wide->refusal = counters->items->event.refusal;
    return wide->refusal.code;
}

static int program_wide(pmk_slot *slot)
{
    pmk_linux_wide_unit *wide = slot->unit->link;
    wide_event *made = calloc(1, sizeof *made);
    slot->saved[0] = (uintptr_t)made;
    if (made == NULL)
        return pmk_linux_refuse(&wide->refusal, PMK_WHY(NO_DESCRIPTORS), "out of memory");
    pmk_spec spec = slot->portable != 0
                        ? pmk_linux_plain_spec(pmk_portable_name(slot->portable - 1U))
                        : *wide->event;
    int error = open_wide(wide, &spec, &made->counters);
    slot->unproven = error == 0 && made->counters.items->event.codes->unproven;
    return error;
}

static uint64_t read_wide(pmk_slot *slot)
{
    wide_event *event = wide_event_of(slot);
    pmk_linux_counter *counter = event->counters.items;
    pmk_linux_counter_read(counter);
    pmk_linux_sum sum = pmk_linux_counter_sum(counter, NULL);
    if (slot->set->running && counter->loss != PMK_LOSS_NONE)
        slot->doubt = PMK_WHY(PART_MISSING);
    else if (slot->set->running && sum.multiplexed)
        slot->doubt = PMK_WHY(OFF_COUNTERS);
    return event->total += sum.value;
}

static int wide_status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    (void)unit;
    *wrapped &= ~counters;
    return 0;
}

static void restore_wide(pmk_slot *slot)
{
    wide_event *event = wide_event_of(slot);
    if (event != NULL)
        pmk_linux_counters_close(&event->counters);
    free(event);
}

int pmk_linux_wide_context(pmk_context **context, pmk_linux_wide_unit *unit, pmk_arena arena)
{
    static const pmk_driver driver = {.probe = probe,
                                      .plan = plan,
                                      .acquire = acquire,
                                      .program = program_wide,
                                      .read = read_wide,
                                      .status = wide_status,
                                      .restore = restore_wide,
                                      .release = release};
    static const pmk_unit_type type = {.driver = &driver, .portable = portable};
    static const pmk_route route = {0};
    pmk_config config = {
        .size = sizeof config, .clock = pmk_host_clock, .clock_hz = PMK_NS_PER_SECOND};
    int error = pmk_context_make(context, &config, arena);
    pmk_unit *added = error == 0 ? pmk_context_append(*context, &type) : NULL;
    if (added == NULL)
        return PMK_E_STORAGE;
    added->route = &route;
    added->link = unit;
    return 0;
}
