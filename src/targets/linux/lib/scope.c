#include "targets/linux/lib/scope.h"

#include <stdlib.h>
#include <unistd.h>

#include "os/lib/clock.h"
#include "targets/linux/lib/counters.h"

/* What stands behind one slot. */
typedef struct scoped_event {
    pmk_linux_counters counters;
    char place[16];
    uint64_t total;
    uint64_t *parts;
} scoped_event;

static scoped_event *event_of(const pmk_slot *slot)
{
    return (scoped_event *)(uintptr_t)slot->saved[0];
}

static int probe(pmk_unit *unit)
{
    unit->counters = UINT32_MAX;
    return 0;
}

static int plan(pmk_slot *slot)
{
    slot->allowed = UINT32_MAX;
    slot->width = 64;
    return 0;
}

static int acquire(pmk_unit *unit)
{
    (void)unit;
    return 0;
}

static int resolve(pmk_linux_scope *scope, const pmk_slot *slot, pmk_linux_event *event)
{
    pmk_spec spec = {0};
    if (slot->portable != 0)
        spec.whole = spec.name = pmk_text_of(pmk_portable_name(slot->portable - 1U));
    if (pmk_linux_resolve(&scope->machine, slot->portable != 0 ? &spec : scope->event, event,
                          &scope->refusal.why) != 0)
        return -1;
    if (event->code_count == 0 || event->class == PMK_LINUX_TIME)
        return pmk_fail(&scope->refusal.why, PMK_FAILED, "%s",
                        event->code_count == 0 ? event->absence : "only pmukit stat measures that");
    return 0;
}

static int open_counters(pmk_linux_scope *scope, const pmk_slot *slot, scoped_event *made)
{
    pmk_linux_counters *counters = &made->counters;
    pmk_linux_tally *tally = counters->tallies = calloc(1, sizeof *tally);
    if (tally == NULL)
        return -1;
    counters->tally_count = 1;
    scope->refusal.cause = PMK_CAUSE_NO_EVENT;
    if (resolve(scope, slot, &tally->event) != 0)
        return -1;
    scope->refusal.cause = PMK_CAUSE_RESOURCES;
    made->parts = calloc(tally->event.code_count, sizeof *made->parts);
    pid_t process = scope->process != 0 ? scope->process : getpid();
    snprintf(made->place, sizeof made->place, "%d", scope->cpu >= 0 ? scope->cpu : (int)process);
    *(scope->cpu >= 0 ? &counters->cpus : &counters->pids) = made->place;
    counters->machine = &scope->machine;
    counters->keep_limit = true;
    counters->threads_only = scope->threads_only;
    if (made->parts == NULL)
        return -1;
    if (pmk_linux_counters_open(counters, &scope->refusal.why) != 0) {
        if (scope->refusal.why.blame == PMK_BAD_INPUT)
            scope->refusal.cause = PMK_CAUSE_TASK_GONE;
        return -1;
    }
    scope->narrowed = tally->event.narrowed;
    if (tally->counter_count != 0)
        return 0;
    scope->refusal.cause = tally->refusal != NULL ? tally->cause : PMK_CAUSE_TASK_GONE;
    return pmk_fail(&scope->refusal.why, PMK_FAILED, "%s",
                    tally->refusal != NULL ? tally->refusal : "the process or CPU is gone");
}

static int program(pmk_slot *slot)
{
    pmk_linux_scope *scope = slot->unit->link;
    scoped_event *made = calloc(1, sizeof *made);
    slot->saved[0] = (uintptr_t)made;
    scope->refusal.cause = PMK_CAUSE_RESOURCES;
    pmk_describe(&scope->refusal.why, PMK_FAILED, "out of memory");
    if (made == NULL || open_counters(scope, slot, made) != 0)
        return pmk_linux_reason_of(scope->refusal.cause);
    slot->unproven = made->counters.tallies->event.codes->unproven;
    return 0;
}

static uint64_t read_total(pmk_slot *slot)
{
    scoped_event *event = event_of(slot);
    pmk_linux_tally *tally = event->counters.tallies;
    pmk_linux_reading reading;
    pmk_linux_tally_read(tally, &reading, event->parts);
    if (slot->set->running && tally->doubt != NULL)
        slot->doubt = PMK_WHY(PART_MISSING);
    else if (slot->set->running && reading.coverage < 1)
        slot->doubt = PMK_WHY(OFF_COUNTERS);
    return event->total += reading.value;
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    (void)unit;
    *wrapped &= ~counters;
    return 0;
}

static void restore(pmk_slot *slot)
{
    scoped_event *event = event_of(slot);
    if (event == NULL)
        return;
    pmk_linux_counters_close(&event->counters);
    free(event->parts);
    free(event);
}

static void release(pmk_unit *unit)
{
    pmk_linux_scope *scope = unit->link;
    pmk_linux_machine_free(&scope->machine);
}

int pmk_linux_scope_context(pmk_context **context, pmk_linux_scope *scope, pmk_arena arena)
{
    /* Whether the CPU has each is found out on opening it. */
#define EVERY                                                                                      \
    {                                                                                              \
        0, PMK_ANY_COUNTER                                                                         \
    }
    static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {
        EVERY, EVERY, EVERY, EVERY, EVERY, EVERY, EVERY, EVERY, EVERY, EVERY};
    static const pmk_driver driver = {probe,      plan,   acquire, program,
                                      read_total, status, restore, release};
    static const pmk_unit_type type = {.driver = &driver, .portable = portable};
    static const pmk_route route = {0};
    pmk_config config = {
        .size = sizeof config, .clock = pmk_host_clock, .clock_hz = PMK_NS_PER_SECOND};
    int error = pmk_context_make(context, &config, arena);
    pmk_unit *unit = error == 0 ? pmk_context_append(*context, &type) : NULL;
    if (unit == NULL)
        return PMK_E_STORAGE;
    unit->route = &route;
    unit->link = scope;
    return 0;
}
