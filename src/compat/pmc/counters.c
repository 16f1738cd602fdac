/* The calls on an allocated counter. */
#include <errno.h>

#include "compat/pmc/library.h"
#include "os/lib/process.h"

/* Takes the lock whatever it returns. Null leaves the errno value in *error. */
static pmc_counter *enter(pmc_id_t id, int *error)
{
    *error = pmk_pmc_enter();
    pmc_counter *counter = pmk_pmc.counters;
    while (counter != NULL && counter->id != id)
        counter = counter->next;
    if (*error == 0 && counter == NULL)
        *error = pmk_pmc_fail(pmk_pmc.counters != NULL ? EINVAL : ESRCH,
                              "this process has no counter 0x%x: use an id from pmc_allocate", id);
    return counter;
}

int pmc_release(pmc_id_t id)
{
    int error;
    pmc_counter *counter = enter(id, &error);
    if (counter != NULL) {
        pmc_counter **link = &pmk_pmc.counters;
        while (*link != counter)
            link = &(*link)->next;
        *link = counter->next;
        pmk_pmc_free_counter(counter);
    }
    return pmk_pmc_leave(error);
}

/* Adds what the source has counted since it was last started. */
static void add_source(pmc_source *source, uint64_t *value, int *doubt)
{
    pmk_count count;
    (void)pmk_read(source->set, &count, 1); /* a failure shows in the count */
    if (count.reason == PMK_WHY(UNPROVEN))
        pmk_pmc_read_beside_clock(source, &count);
    *value += count.value;
    /* An earlier 0 is vouched for once the counter is known to work. */
    *doubt = *doubt != 0 && *doubt != PMK_WHY(UNPROVEN) ? *doubt : count.reason;
}

static int refuse_offline(const pmc_counter *counter)
{
    bool gone = !counter->whole_system && counter->cpu >= 0 && !pmk_pmc_is_online(counter->cpu);
    return gone ? pmk_pmc_fail(ENXIO, "CPU %d is offline", counter->cpu) : 0;
}

int pmc_start(pmc_id_t id)
{
    int error;
    pmc_counter *counter = enter(id, &error);
    if (counter == NULL || counter->running || (error = refuse_offline(counter)) != 0)
        return pmk_pmc_leave(error);
    if (counter->sources == NULL)
        error = pmk_pmc_open_source(counter, pmk_own_process());
    for (pmc_source *source = counter->sources; source != NULL; source = source->next) {
        int failure = pmk_reset(source->set);
        if (failure != 0 || (failure = pmk_start(source->set)) != 0)
            error = pmk_pmc_fail(EIO, "%s", pmk_strerror(failure));
    }
    counter->running = error == 0;
    return pmk_pmc_leave(error);
}

int pmc_stop(pmc_id_t id)
{
    int error;
    pmc_counter *counter = enter(id, &error);
    if (counter == NULL)
        return pmk_pmc_leave(error);
    for (pmc_source *each = counter->sources; counter->running && each != NULL; each = each->next) {
        (void)pmk_stop(each->set);
        add_source(each, &counter->value, &counter->doubt);
    }
    counter->running = false;
    return pmk_pmc_leave(refuse_offline(counter));
}

static int read_counter(const pmc_counter *counter, pmc_value_t *value)
{
    int doubt = counter->doubt;
    *value = counter->value;
    for (pmc_source *each = counter->sources; counter->running && each != NULL; each = each->next)
        add_source(each, value, &doubt);
    if (doubt == 0)
        return 0;
    return pmk_pmc_fail(doubt == PMK_WHY(MAY_HAVE_WRAPPED) ? EOVERFLOW : EIO, "%s",
                        pmk_strerror(doubt));
}

/* Reads unless `old` is null, and writes unless `new` is. */
static int exchange(pmc_id_t id, const pmc_value_t *new, pmc_value_t *old, bool must_read)
{
    int error;
    pmc_counter *counter = enter(id, &error);
    if (counter == NULL)
        return pmk_pmc_leave(error);
    if (must_read && old == NULL)
        return pmk_pmc_leave(pmk_pmc_fail(EINVAL, "the value's pointer is null"));
    if (new != NULL && counter->running)
        return pmk_pmc_leave(pmk_pmc_fail(EBUSY, "the counter is running: stop it first"));
    if (old != NULL)
        error = read_counter(counter, old);
    if (new != NULL) {
        counter->value = *new;
        counter->doubt = 0;
    }
    return pmk_pmc_leave(error);
}

int pmc_read(pmc_id_t id, pmc_value_t *value)
{
    return exchange(id, NULL, value, true);
}

int pmc_rw(pmc_id_t id, pmc_value_t newvalue, pmc_value_t *oldvalue)
{
    return exchange(id, &newvalue, oldvalue, true);
}

int pmc_write(pmc_id_t id, pmc_value_t value)
{
    return exchange(id, &value, NULL, false);
}

int pmc_set(pmc_id_t id, pmc_value_t value)
{
    return pmc_write(id, value);
}

static int change_targets(pmc_counter *counter, pid_t pid, bool attach)
{
    pmc_source **link = &counter->sources;
    if (counter->cpu != PMC_CPU_ANY || pid < 0)
        return pmk_pmc_fail(EINVAL, "targets need PMC_MODE_TC, and a process id or 0");
    while (*link != NULL && (*link)->process != pid)
        link = &(*link)->next;
    if (attach && counter->running)
        return pmk_pmc_fail(EBUSY, "the counter is running: stop it first");
    if (*link == NULL && !pmk_process_exists(pid))
        return pmk_pmc_fail(ESRCH, "there is no process %ld", (long)pid);
    if (attach)
        return *link == NULL ? pmk_pmc_open_source(counter, pid)
                             : pmk_pmc_fail(EEXIST, "process %ld is attached already", (long)pid);
    if (*link == NULL)
        return pmk_pmc_fail(EINVAL, "process %ld is not attached", (long)pid);
    if (counter->running)
        add_source(*link, &counter->value, &counter->doubt);
    pmk_pmc_close_source(link);
    counter->running &= counter->sources != NULL;
    return 0;
}

static int target(pmc_id_t id, pid_t pid, bool attach)
{
    int error;
    pmc_counter *counter = enter(id, &error);
    if (counter != NULL)
        error = change_targets(counter, pid != 0 ? pid : pmk_own_process(), attach);
    return pmk_pmc_leave(error);
}

int pmc_attach(pmc_id_t id, pid_t pid)
{
    return target(id, pid, true);
}

int pmc_detach(pmc_id_t id, pid_t pid)
{
    return target(id, pid, false);
}
