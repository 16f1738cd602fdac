/* Starting the library, and what it says of the machine. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "compat/pmc/library.h"
#include "drivers/dmc620.h"
#include "os/lib/process.h"

/* As the manual page has them; FreeBSD's driver differs. */
#define DMC620_CAPS                                                                                \
    (PMC_CAP_INTERRUPT | PMC_CAP_INVERT | PMC_CAP_READ | PMC_CAP_SYSTEM | PMC_CAP_THRESHOLD |      \
     PMC_CAP_WRITE)

enum {
    OTHER_ROWS = 32,
    MOST_CPUS = 0xFFF /* all that a handle can tell from PMC_CPU_ANY */
};

pmc_library pmk_pmc = {.lock = PMK_MUTEX_FREE};
static _Thread_local char explanation[320];

int pmk_pmc_fail(int error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(explanation, sizeof explanation, format, arguments);
    va_end(arguments);
    return error;
}

const char *pmc_explain(void)
{
    return explanation[0] != '\0' ? explanation : "no error";
}

static void lock(void)
{
    pmk_mutex_lock(&pmk_pmc.lock);
}

static void unlock(void)
{
    pmk_mutex_unlock(&pmk_pmc.lock);
}

int pmk_pmc_enter(void)
{
    lock();
    return pmk_pmc.ready ? 0 : pmk_pmc_fail(ENXIO, "call pmc_init first");
}

int pmk_pmc_leave(int error)
{
    unlock();
    if (error != 0)
        errno = error;
    return error != 0 ? -1 : 0;
}

int pmc_use_context(pmk_context *context)
{
    lock();
    if (pmk_pmc.ready)
        return pmk_pmc_leave(pmk_pmc_fail(EBUSY, "call pmc_use_context before pmc_init"));
    if (context != NULL && context->config.clock == NULL)
        return pmk_pmc_leave(pmk_pmc_fail(EINVAL, "%s", pmk_strerror(PMK_WHY(NO_CLOCK))));
    pmk_pmc.context = context;
    return pmk_pmc_leave(0);
}

void pmk_pmc_add_class(enum pmc_class class, uint32_t caps, uint32_t width, uint32_t rows)
{
    struct pmc_cpuinfo *info = &pmk_pmc.info;
    info->pm_classes[info->pm_nclass++] = (struct pmc_classinfo){class, caps, width, rows};
    info->pm_npmc += rows;
}

const struct pmc_classinfo *pmk_pmc_class(unsigned class, unsigned *first_row)
{
    *first_row = 0;
    for (uint32_t index = 0; index < pmk_pmc.info.pm_nclass; index++) {
        if (pmk_pmc.info.pm_classes[index].pm_class == class)
            return &pmk_pmc.info.pm_classes[index];
        *first_row += pmk_pmc.info.pm_classes[index].pm_num;
    }
    return NULL;
}

static void after_fork_in_child(void)
{
    pmk_pmc_forget_inherited();
    unlock();
}

static int initialize(void)
{
    unsigned cpus = pmk_configured_cpus();
    if (!pmk_on_fork(lock, unlock, after_fork_in_child))
        return pmk_pmc_fail(ENOMEM, "out of memory");
    pmk_pmc.info.pm_cputype = PMC_CPU_GENERIC;
    pmk_pmc.info.pm_ncpu = cpus > MOST_CPUS ? MOST_CPUS : cpus;
    pmk_pmc.cpu_class = PMC_CLASS_GENERIC;
    for (pmk_unit *unit = pmk_pmc.context ? pmk_pmc.context->units : NULL; unit;
         unit = unit->next) {
        if (unit->type->driver == &pmk_dmc620_driver && unit->route != NULL &&
            pmk_pmc.controller_count < PMC_MOST_CONTROLLERS)
            pmk_pmc.controllers[pmk_pmc.controller_count++] = (pmc_controller){unit->name, unit};
    }
    pmk_pmc_add_kernel_classes();
    unsigned controllers = pmk_pmc.controller_count;
    if (controllers != 0) {
        pmk_pmc_add_class(PMC_CLASS_DMC620_PMU_CD2, DMC620_CAPS, 32, controllers * PMC_CD2_ROWS);
        pmk_pmc_add_class(PMC_CLASS_DMC620_PMU_C, DMC620_CAPS, 32, controllers * PMC_C_ROWS);
    }
    pmk_pmc_add_class(PMC_CLASS_OTHER, PMC_CAP_SYSTEM | PMC_CAP_READ | PMC_CAP_WRITE, 64,
                      OTHER_ROWS);
    pmk_pmc.ready = true;
    return 0;
}

int pmc_init(void)
{
    lock();
    return pmk_pmc_leave(pmk_pmc.ready ? 0 : initialize());
}

static int refuse_null(const void *pointer)
{
    return pointer != NULL ? 0 : pmk_pmc_fail(EINVAL, "a pointer for a result is null");
}

int pmc_cpuinfo(const struct pmc_cpuinfo **info)
{
    int error = pmk_pmc_enter();
    if (error == 0 && (error = refuse_null(info)) == 0)
        *info = &pmk_pmc.info;
    return pmk_pmc_leave(error);
}

/* What pmc_init() found never changes, so these read it without the lock. */
int pmc_ncpu(void)
{
    return pmk_pmc_leave(pmk_pmc_enter()) == 0 ? (int)pmk_pmc.info.pm_ncpu : -1;
}

int pmc_npmc(int cpu)
{
    int error = pmk_pmc_enter();
    if (error == 0 && (cpu < 0 || cpu >= (int)pmk_pmc.info.pm_ncpu))
        error = pmk_pmc_fail(EINVAL, "there is no CPU %d: see pmc_ncpu", cpu);
    return pmk_pmc_leave(error) == 0 ? (int)pmk_pmc.info.pm_npmc : -1;
}

static int describe_class(pmc_id_t id, uint32_t *result, bool width)
{
    unsigned first_row;
    int error = pmk_pmc_enter();
    const struct pmc_classinfo *class = pmk_pmc_class(PMC_ID_TO_CLASS(id), &first_row);
    if (error != 0 || (error = refuse_null(result)) != 0)
        return pmk_pmc_leave(error);
    if (class == NULL)
        return pmk_pmc_leave(pmk_pmc_fail(EINVAL, "this machine lacks the class: see pmc_cpuinfo"));
    *result = width ? class->pm_width : class->pm_caps;
    return pmk_pmc_leave(0);
}

int pmc_capabilities(pmc_id_t id, uint32_t *caps)
{
    return describe_class(id, caps, false);
}

int pmc_width(pmc_id_t id, uint32_t *width)
{
    return describe_class(id, width, true);
}

/* These two count names, and store them unless `names` is null. */
static int list_kind(const pmk_kind *kind, uint32_t counters, const char **names, int count)
{
    size_t position = 0;
    for (const pmk_event_name *row; kind != NULL && (row = pmk_next_event(kind, &position));) {
        pmk_request request = {.code = row->code, .counters = row->counters};
        if ((counters != 0 && row->counters != counters) || pmk_event_of(kind, &request) != row)
            continue;
        if (names != NULL)
            names[count] = row->name;
        count++;
    }
    return count;
}

static int list_class(enum pmc_class class, const char **names)
{
    size_t position = 0;
    int count = 0;
    if (class == PMC_CLASS_DMC620_PMU_CD2)
        return list_kind(pmk_dmc620(), DMC620_CLKDIV2_COUNTERS, names, 0);
    if (class == PMC_CLASS_DMC620_PMU_C)
        return list_kind(pmk_dmc620(), DMC620_CLK_COUNTERS, names, 0);
    for (const char *name; (name = pmk_pmc_next_kernel_event(class, &position)) != NULL; count++) {
        if (names != NULL)
            names[count] = name;
    }
    if (class == pmk_pmc.cpu_class)
        return list_kind(pmk_pmc.cpu_kind, 0, names, count);
    for (pmk_unit *unit = pmk_pmc.context ? pmk_pmc.context->units : NULL; unit;
         unit = unit->next) {
        if (class == PMC_CLASS_OTHER && unit->type->driver != &pmk_dmc620_driver)
            count = list_kind(unit->kind, 0, names, count);
    }
    return count;
}

int pmc_event_names_of_class(enum pmc_class cl, const char ***names, int *count)
{
    unsigned first_row;
    int error = 0;
    lock();
    if (cl != PMC_CLASS_DMC620_PMU_CD2 && cl != PMC_CLASS_DMC620_PMU_C &&
        pmk_pmc_class(cl, &first_row) == NULL)
        error = pmk_pmc_fail(EINVAL, "the class is not among those that pmc_init found");
    if (error != 0 || (error = refuse_null(names)) != 0 || (error = refuse_null(count)) != 0)
        return pmk_pmc_leave(error);
    *names = calloc((size_t)list_class(cl, NULL) + 1, sizeof **names);
    if (*names == NULL)
        return pmk_pmc_leave(pmk_pmc_fail(ENOMEM, "out of memory"));
    *count = list_class(cl, *names);
    return pmk_pmc_leave(0);
}
