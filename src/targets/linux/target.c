/* The target linux: this machine's kernel counts, and the units of --pmu are mapped beside it. */
#include "targets/mem/target.h"

#ifdef PMK_WITH_LINUX

#include <stdlib.h>
#include <unistd.h>

#include "targets/linux/events.h"
#include "targets/linux/imported.h"
#include "targets/linux/lib/available.h"
#include "targets/linux/meter.h"
#include "targets/linux/sampling/sampler.h"
#include "targets/mem/kernel.h"
#include "targets/offer.h"

#define DEFAULT_EVENTS                                                                             \
    "task-clock,context-switches,cpu-migrations,page-faults,"                                      \
    "cycles,instructions,branches,branch-misses"

typedef struct linux_link {
    mem_link mapped;
    const pmk_chip_names *chip; /* that of --chip, or what the machine is known to be; or null */
    int *processes;             /* a descriptor for each of -p or -t, or -1 */
    size_t process_count;
} linux_link;

static void watch_processes(linux_link *link, const char *pids)
{
    pmk_task_list list = {0};
    pmk_problem ignored; /* opening the meter reports it */
    pmk_task_list_parse(&list, pids, &ignored);
    link->processes = allocate(list.count, sizeof *link->processes);
    for (size_t index = 0; index < list.count; index++)
        link->processes[link->process_count++] = pmk_process_open(list.ids[index]);
    free(list.ids);
}

static bool has_ended(const target *self)
{
    const linux_link *link = self->link;
    for (size_t index = 0; index < link->process_count; index++) {
        if (pmk_process_alive(link->processes[index]))
            return false;
    }
    return link->process_count > 0;
}

/* The chip's memory-mapped units lend their names and events to those of --pmu. */
static void add_unaddressed_units(target *self)
{
    for (size_t index = 0; index < PMK_CHIP_UNITS; index++) {
        const pmk_kind *kind = self->chip->units[index].kind;
        if (kind == NULL || kind->type->span == 0)
            continue;
        pmk_unit *unit = pmk_context_append(self->context, kind->type);
        unit->kind = kind;
        unit->name = self->chip->units[index].name;
    }
}

static int attach(target *self, const char *address, pmk_problem *problem)
{
    pmk_linux_machine machine = {.chip_at = catalogue_chip_at};
    linux_link *link = self->link = allocate(1, sizeof *link);
    link->mapped = (mem_link){.path = physical_memory_path(), .physical = true};
    if (*address != '\0')
        return pmk_fail(problem, PMK_BAD_INPUT, "--target linux takes no address: drop ':%s'",
                        address);
    link->chip = self->chip != NULL ? self->chip : pmk_linux_identify(&machine, -1);
    self->context->chip = link->chip != NULL ? link->chip->name : NULL;
    if (self->chip != NULL && self->options->pmus.count > 0)
        add_unaddressed_units(self);
    if (scope_tasks(&self->options->scope) != NULL)
        watch_processes(link, scope_tasks(&self->options->scope));
    return 0;
}

static int detach(target *self, pmk_problem *problem)
{
    linux_link *link = self->link;
    for (size_t index = 0; index < link->process_count; index++) {
        if (link->processes[index] >= 0)
            close(link->processes[index]);
    }
    free(link->processes);
    return mem_detach(self, problem);
}

/* The metrics of every unit that the kernel could have are known, whether or not it has one here:
 * then the missing events say why. */
static const pmk_kind **kinds(const target *on)
{
    const pmk_kind **all = target_kinds(on);
    const pmk_kind *kind = pmk_linux_core_kind(((const linux_link *)on->link)->chip);
    size_t known = 0;
    while (all[known] != NULL)
        known++;
    for (size_t index = 0; index == 0 || kind != NULL; kind = catalogue_kind_at(index++)) {
        if (kind == NULL || (index > 0 && kind->linux_pmu == NULL))
            continue;
        all = reallocate(all, known + 2, sizeof(void *));
        all[known++] = kind;
        all[known] = NULL;
    }
    return all;
}

static void add_defaults(const target *on, const event_list *needed, event_list *into)
{
    pmk_problem impossible;
    if (needed->count == 0 ? on->options->pmus.count == 0 : !linux_is_about_cores(on, needed))
        (void)event_list_parse(into, DEFAULT_EVENTS, &impossible);
}

typedef struct relay {
    event_visitor visit;
    void *user;
} relay;

static void pass_on(void *user, const pmk_linux_listing *event)
{
    const relay *to = user;
    if (pmk_portable_index(pmk_text_of(event->name)) < 0)
        to->visit(to->user, event->name, event->help != NULL ? event->help : event->pmu, true);
}

static void offer(const target *on, event_visitor visit, void *user)
{
    units_offer(on, visit, user);
    linux_list_imported(pass_on, &(relay){visit, user});
    pmk_linux_list_events(PMK_LINUX_LIST_ALL, pass_on, &(relay){visit, user});
}

static char *lack(target *on, const pmk_spec *event)
{
    pmk_problem why;
    for (const pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next) {
        if (pmk_same_name(event->unit, unit->name))
            return units_lack(on, event);
    }
    bool by_cpu = on->options->scope.pids == NULL;
    pmk_spec expanded = *event;
    pmk_linux_machine machine = {0};
    int error = linux_expand_imported(&machine, &expanded, &why);
    pmk_linux_machine_free(&machine);
    return error != 0 || pmk_linux_try_spec(&expanded, by_cpu, &why) > PMK_LINUX_USER_ONLY
               ? copy_string(why.text)
               : NULL;
}

static const counter_operations counters = {kinds, add_defaults, linux_meter_open, offer, lack};

const target_scheme linux_scheme = {.name = "linux",
                                    .has_processes = true,
                                    .maps_units = true,
                                    .counters = &counters,
                                    .attach = attach,
                                    .map_unit = mem_map_unit,
                                    .open_sampler = linux_sampler_open,
                                    .has_ended = has_ended,
                                    .detach = detach};

#else

static int refuse(target *self, const char *address, pmk_problem *problem)
{
    (void)self, (void)address;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "this pmukit cannot count Linux events: give --target, or build it on Linux "
                    "with -DPMUKIT_LINUX=ON");
}

const target_scheme linux_scheme = {
    .name = "linux", .has_processes = true, .maps_units = true, .attach = refuse};

#endif
