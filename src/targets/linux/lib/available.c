#include "targets/linux/lib/available.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

#include "hosted/nearest.h"
#include "targets/linux/lib/built_in.h"
#include "targets/linux/lib/format.h"
#include "targets/linux/lib/open.h"
#include "targets/linux/lib/pfm.h"
#include "targets/linux/lib/resolve.h"
#include "targets/linux/lib/tracepoints.h"

static enum pmk_linux_access try_code(pmk_linux_machine *machine, pmk_linux_event *event,
                                      bool on_cpu, pmk_problem *why)
{
    const pmk_linux_pmu *pmu = event->codes->pmu;
    pmk_linux_place place = {.cpu = -1, .leader = -1};
    pmk_linux_refusal refusal;
    if (on_cpu || event->whole_system) {
        pmk_cpu_list online;
        pmk_cpu_list_online(&online);
        place.task = -1;
        place.cpu = pmk_cpu_list_next(pmu != NULL && pmu->has_cpus ? &pmu->cpus : &online, -1);
    }
    int counter = pmk_linux_open(machine, event, event->codes, &place, &refusal);
    if (counter < 0) {
        pmk_describe(why, PMK_FAILED, "%s", refusal.text);
        return refusal.code == PMK_WHY(FORBIDDEN) ? PMK_LINUX_FORBIDDEN : PMK_LINUX_ABSENT;
    }
    close(counter);
    if (event->user_only)
        pmk_linux_explain_user_only(why);
    return event->user_only ? PMK_LINUX_USER_ONLY : PMK_LINUX_ALL_MODES;
}

static enum pmk_linux_access try_spec(pmk_linux_machine *machine, const pmk_spec *spec, bool on_cpu,
                                      pmk_problem *why)
{
    enum pmk_linux_access access = PMK_LINUX_ABSENT;
    pmk_linux_event event;
    bool resolved = pmk_linux_resolve(machine, spec, &event, why) == 0;
    if (resolved && event.code_count == 0)
        pmk_describe(why, PMK_FAILED, "%s", event.refusal.text);
    else if (resolved && event.class == PMK_LINUX_TIME)
        access = PMK_LINUX_ALL_MODES;
    else if (resolved)
        access = try_code(machine, &event, on_cpu, why);
    pmk_linux_event_free(&event);
    return access;
}

enum pmk_linux_access pmk_linux_try_spec(const pmk_spec *spec, bool on_cpu, pmk_problem *why)
{
    pmk_linux_machine machine = {0};
    enum pmk_linux_access access = try_spec(&machine, spec, on_cpu, why);
    pmk_linux_machine_free(&machine);
    return access;
}

enum pmk_linux_access pmk_linux_try_event(const char *name, pmk_problem *why)
{
    pmk_spec spec = pmk_linux_plain_spec(name);
    return pmk_linux_try_spec(&spec, false, why);
}

unsigned pmk_linux_group_capacity(const char *name, unsigned most, bool *user_only)
{
    pmk_linux_machine machine = {0};
    pmk_spec spec = pmk_linux_plain_spec(name);
    pmk_linux_place place = {.cpu = -1, .leader = -1};
    pmk_linux_refusal refusal;
    pmk_linux_event event;
    pmk_problem ignored;
    int descriptors[PMK_MAX_COUNTERS];
    unsigned fitted = 0;
    assert(most <= PMK_LENGTH(descriptors));
    bool exists = pmk_linux_resolve(&machine, &spec, &event, &ignored) == 0 && event.code_count > 0;
    for (; exists && fitted < most; fitted++) {
        descriptors[fitted] = pmk_linux_open(&machine, &event, event.codes, &place, &refusal);
        if (descriptors[fitted] < 0)
            break;
        place.leader = descriptors[0];
    }
    for (unsigned index = fitted; index > 0; index--)
        close(descriptors[index - 1]);
    *user_only = event.user_only;
    pmk_linux_event_free(&event);
    pmk_linux_machine_free(&machine);
    return fitted;
}

static void list_built_in(pmk_linux_machine *machine, pmk_linux_visitor visit, void *user)
{
    const char *core = "cpu";
    const pmk_built_in *event;
    pmk_problem why;
    PMK_EACH_PMU (pmu, machine) {
        if (pmu->role == PMK_PMU_CORE && machine->core_count == 1)
            core = pmu->name;
    }
    for (size_t index = 0; (event = pmk_built_in_at(index)) != NULL; index++) {
        pmk_spec spec = pmk_linux_plain_spec(event->name);
        bool hardware = event->class == PMK_LINUX_HARDWARE;
        /* A kernel that forbids the test gives no answer, so also check that the unit exists. */
        if ((hardware && machine->core_count == 0) ||
            try_spec(machine, &spec, false, &why) == PMK_LINUX_ABSENT)
            continue;
        visit(user,
              &(pmk_linux_listing){event->name, hardware ? core : "software", NULL, event->help});
    }
}

static void list_unit(const pmk_linux_pmu *pmu, bool bare, pmk_linux_visitor visit, void *user)
{
    pmk_folder events;
    pmk_folder_open(&events, PMK_PMU_FOLDER "/%s/events", pmu->name);
    for (size_t index = 0; index < events.count; index++) {
        const char *file = events.entries[index]->d_name;
        char name[2 * PMK_FILE_NAME_SIZE + 2];
        char encoding[1024];
        pmk_request request = {0};
        if (!pmk_format_is_event(file) ||
            !pmk_read_file(encoding, sizeof encoding, PMK_PMU_FOLDER "/%s/events/%s", pmu->name,
                           file))
            continue;
        bool known =
            pmu->kind != NULL && pmk_find_event(pmu->kind, pmk_text_of(file), &request) == 0;
        const pmk_event_name *row = known ? pmk_event_of(pmu->kind, &request) : NULL;
        snprintf(name, sizeof name, "%s/%s/", pmu->name, file);
        visit(user, &(pmk_linux_listing){bare ? file : name, pmu->name, encoding,
                                         row != NULL ? row->help : NULL});
    }
    pmk_folder_close(&events);
}

void pmk_linux_list_events(unsigned sources, pmk_linux_visitor visit, void *user)
{
    pmk_linux_machine machine = {0};
    pmk_linux_machine_load(&machine);
    if ((sources & PMK_LINUX_LIST_BUILT_IN) != 0)
        list_built_in(&machine, visit, user);
    PMK_EACH_PMU (pmu, &machine) {
        if ((sources & PMK_LINUX_LIST_SYSFS) != 0)
            list_unit(pmu, false, visit, user);
    }
    if ((sources & PMK_LINUX_LIST_MODEL) != 0 && machine.core_count > 0)
        pmk_pfm_list(visit, user);
    if ((sources & PMK_LINUX_LIST_TRACEPOINTS) != 0)
        pmk_tracepoint_list(visit, user);
    pmk_linux_machine_free(&machine);
}

static void offer(void *nearest, const pmk_linux_listing *event)
{
    pmk_nearest_offer(nearest, event->name);
}

static void offer_kind(pmk_nearest *nearest, const pmk_kind *kind)
{
    size_t position = 0;
    for (const pmk_event_name *row; kind && (row = pmk_next_event(kind, &position)) != NULL;)
        pmk_nearest_offer(nearest, row->name);
}

void pmk_linux_suggest(pmk_linux_machine *machine, const pmk_spec *spec, pmk_problem *problem)
{
    pmk_nearest nearest;
    const pmk_kind *kind;
    pmk_nearest_start(&nearest, spec->name);
    for (size_t index = 0; pmk_built_in_at(index) != NULL; index++)
        pmk_nearest_offer(&nearest, pmk_built_in_at(index)->name);
    offer_kind(&nearest, pmk_linux_core_kind(machine->chip));
    for (size_t index = 0; (kind = pmk_linux_kind_at(machine, index)) != NULL; index++)
        offer_kind(&nearest, kind->linux_pmu != NULL ? kind : NULL);
    PMK_EACH_PMU (pmu, machine)
        list_unit(pmu, true, offer, &nearest);
    if (memchr(spec->name.at, ':', spec->name.length) != NULL)
        pmk_tracepoint_list(offer, &nearest);
    if (machine->core_count > 0)
        pmk_pfm_list(offer, &nearest);
    if (pmk_nearest_suggest(&nearest, problem))
        return;
    pmk_problem_append(problem, "; pmukit list shows them");
    if (machine->core_count > 0 && pmk_pfm_remedy() != NULL)
        pmk_problem_append(problem, ", and %s", pmk_pfm_remedy());
}
