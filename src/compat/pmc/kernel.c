/* The Linux kernel's events as libpmc's classes. */
#include <errno.h>

#include "compat/pmc/library.h"

#ifdef PMK_WITH_LINUX

#include <string.h>

#include "drivers/arm_pmu.h"
#include "drivers/e500.h"
#include "targets/linux/lib/available.h"
#include "targets/linux/lib/built_in.h"
#include "targets/linux/lib/resolve.h"

enum {
    SOFT_ROWS = 16,
    MOST_CPU_ROWS = 32
};

static void add_kernel_class(enum pmc_class class, const char *event, unsigned most_rows)
{
    bool user_only;
    unsigned rows = pmk_linux_group_capacity(event, most_rows, &user_only);
    uint32_t caps = PMC_CAP_USER | PMC_CAP_READ | PMC_CAP_WRITE;
    if (rows != 0)
        pmk_pmc_add_class(class, caps | (user_only ? 0 : PMC_CAP_SYSTEM), 64, rows);
}

static void identify_cpu(const pmk_chip_names *chip)
{
    const pmk_kind *kind = pmk_pmc.cpu_kind = pmk_linux_core_kind(chip);
    if (kind == NULL)
        return;
    if (kind->type->driver == &pmk_e500_driver)
        pmk_pmc.cpu_class = PMC_CLASS_E500;
    if (kind->type->driver == &pmk_arm_driver)
        pmk_pmc.cpu_class = PMC_CLASS_ARMV8;
    PMK_EACH_PMU (pmu, &pmk_pmc.machine) {
        if (strncmp(pmu->name, "armv7", strlen("armv7")) == 0)
            pmk_pmc.cpu_class = PMC_CLASS_ARMV7;
    }
    /* The types are named after their cores: ARMV7_CORTEX_A9 is cortex-a9. */
    for (int type = PMC_CPU_ARMV7_CORTEX_A5; type <= PMC_CPU_ARMV8_CORTEX_A76;
         type = type == PMC_CPU_ARMV7_CORTEX_A17 ? PMC_CPU_ARMV8_CORTEX_A53 : type + 1) {
        const char *name = pmc_name_of_cputype((enum pmc_cputype)type);
        if (pmk_same_name(pmk_text_of(name + strlen("ARMV7_")), chip->name))
            pmk_pmc.info.pm_cputype = (enum pmc_cputype)type;
    }
}

void pmk_pmc_add_kernel_classes(void)
{
    pmk_linux_machine_load(&pmk_pmc.machine);
    identify_cpu(pmk_pmc.machine.chip);
    add_kernel_class(pmk_pmc.cpu_class, "instructions", MOST_CPU_ROWS);
    add_kernel_class(PMC_CLASS_SOFT, "page-faults", SOFT_ROWS);
    PMK_EACH_PMU (pmu, &pmk_pmc.machine) {
        if (pmu->kind == pmk_dmc620() && pmk_pmc.controller_count < PMC_MOST_CONTROLLERS)
            pmk_pmc.controllers[pmk_pmc.controller_count++] = (pmc_controller){pmu->name, NULL};
    }
}

static void drop_class_prefix(pmk_text *name, enum pmc_class class)
{
    pmk_text rest = *name;
    if (pmk_skip_prefix(&rest, pmc_name_of_class(class)) && pmk_skip_prefix(&rest, "-"))
        *name = rest;
}

int pmk_pmc_classify_on_kernel(pmc_counter *counter)
{
    pmk_linux_event event;
    pmk_problem problem;
    drop_class_prefix(&counter->spec.name, pmk_pmc.cpu_class);
    drop_class_prefix(&counter->spec.name, PMC_CLASS_SOFT);
    int error = pmk_linux_resolve(&pmk_pmc.machine, &counter->spec, &event, &problem);
    const pmk_linux_pmu *pmu = event.code_count != 0 ? event.codes->pmu : NULL;
    counter->whole_system = event.whole_system;
    counter->class = event.class != PMK_LINUX_HARDWARE          ? PMC_CLASS_SOFT
                     : pmu != NULL && pmu->role != PMK_PMU_CORE ? PMC_CLASS_OTHER
                                                                : pmk_pmc.cpu_class;
    pmk_linux_event_free(&event);
    if (error == PMK_E_EVENT)
        pmk_linux_suggest(&pmk_pmc.machine, &counter->spec, &problem);
    return error == 0 ? 0 : pmk_pmc_fail(EINVAL, "%s", problem.text);
}

static int errno_of(int refusal, bool on_cpu)
{
    switch (refusal) {
    case PMK_WHY(FORBIDDEN):
        return EPERM;
    case PMK_WHY(NO_FILTER):
    case PMK_WHY(KERNEL_SIDE):
        return EOPNOTSUPP;
    case PMK_E_ACCESS:
        return on_cpu ? ENXIO : ESRCH;
    case PMK_WHY(NO_DESCRIPTORS):
        return ENOMEM;
    default:
        return EINVAL;
    }
}

int pmk_pmc_open_on_kernel(const pmc_counter *counter, pmc_source *source)
{
    pmk_linux_wide_unit *unit = &source->kernel;
    pmk_context *context;
    pmk_set *set = NULL;
    unit->cpu = counter->cpu;
    unit->process = source->process;
    unit->threads_only = !counter->descendants;
    unit->event = &counter->spec;
    size_t words = PMK_CONTEXT_WORDS(0);
    if (pmk_linux_wide_context(&context, unit, (pmk_arena){source->memory, words}) == 0)
        pmk_set_make(&set, context, source->memory + words, sizeof source->memory - 8 * words);
    pmk_slot *slot = set != NULL ? pmk_set_append(set) : NULL;
    if (slot == NULL)
        return pmk_pmc_fail(ENOMEM, "%s", pmk_strerror(PMK_E_STORAGE));
    slot->unit = context->units;
    int error = pmk_set_start(set);
    source->set = set;
    if (error == 0 && slot->dead == 0)
        return 0;
    return pmk_pmc_fail(errno_of(unit->refusal.code, counter->cpu >= 0), "%s", unit->refusal.text);
}

bool pmk_pmc_is_online(int cpu)
{
    pmk_cpu_list online;
    pmk_cpu_list_online(&online);
    return pmk_cpu_list_has(&online, cpu);
}

const char *pmk_pmc_next_kernel_event(enum pmc_class class, size_t *position)
{
    for (const pmk_built_in *event; (event = pmk_built_in_at((*position)++)) != NULL;) {
        enum pmc_class own =
            event->class == PMK_LINUX_HARDWARE ? pmk_pmc.cpu_class : PMC_CLASS_SOFT;
        if (own == class && event->class != PMK_LINUX_TIME && !pmk_built_in_is_cache_event(event))
            return event->name;
    }
    return NULL;
}

#else

void pmk_pmc_add_kernel_classes(void)
{
}

int pmk_pmc_classify_on_kernel(pmc_counter *counter)
{
    return pmk_pmc_open_on_kernel(counter, NULL);
}

int pmk_pmc_open_on_kernel(const pmc_counter *counter, pmc_source *source)
{
    (void)source;
    return pmk_pmc_fail(EINVAL,
                        "no unit of pmc_use_context has '%s', and the kernel's events need Linux "
                        "and -DPMUKIT_LINUX=ON",
                        counter->text);
}

bool pmk_pmc_is_online(int cpu)
{
    return cpu >= 0;
}

const char *pmk_pmc_next_kernel_event(enum pmc_class class, size_t *position)
{
    (void)class;
    (void)position;
    return NULL;
}

#endif
