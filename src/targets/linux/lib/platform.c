/* The library's platform on Linux: the kernel as unit 0, in place of a driver and a route.
 *
 * Its counters are only places in a group. The kernel keeps them 64 bits wide. */
#include <sys/syscall.h>
#include <unistd.h>

#include "os/lib/clock.h"
#include "targets/linux/lib/thread_group.h"
#include "targets/linux/lib/user_read.h"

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
    unit->link = NULL;
}

/* The first call opens the whole group, so that all of it starts together. */
static int program(pmk_slot *slot)
{
    if (!pmk_thread_counter_of(slot)->settled)
        slot->unit->fault = pmk_thread_group_open(slot->set, slot->unit);
    return pmk_thread_counter_of(slot)->refusal;
}

/* Slots are read in order, and the leader comes first. */
static uint64_t read_slot(pmk_slot *slot)
{
    if (pmk_thread_counter_of(slot)->leads) {
        pmk_thread_group_read(slot);
        slot->unit->link = slot;
    }
    return pmk_thread_counter_of(slot)->value;
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    pmk_thread_counter *group = pmk_thread_counter_of(unit->link);
    bool forked = group->owner != pmk_thread_token && group->process != getpid();
    int doubt = forked && group->doubt == 0 ? PMK_WHY(OTHER_THREAD) : group->doubt;
    (void)counters;
    *wrapped = 0;
    group->doubt = 0;
    return doubt;
}

static PMK_NOINLINE pmk_word snapshot_by_call(pmk_set *set, pmk_word *values)
{
    bool begins_pass = values != set->now;
    pmk_slot *leader = set->slots;
    while (leader->dead != 0)
        leader++;
    pmk_thread_counter *group = pmk_thread_counter_of(leader);
    pmk_thread_group_read(leader);
    PMK_EACH_SLOT (slot, set)
        *values++ = slot->dead == 0 ? pmk_thread_counter_of(slot)->value : 0;
    /* Any thread may look at the totals, but its regions would get another's counts. */
    if (PMK_UNLIKELY(group->owner != pmk_thread_token) && group->doubt == 0 &&
        (begins_pass || set->innermost != NULL || group->process != getpid()))
        group->doubt = (int8_t)PMK_WHY(OTHER_THREAD);
    /* A pass cannot begin while its snapshot asks for a fold, and a doubt may last. So the doubt
     * waits for the end of the pass. */
    return group->doubt != 0 && !begins_pass;
}

#if PMK_HAS_USER_READ

static pmk_word snapshot_of_one(pmk_set *set, pmk_word *values)
{
    const pmk_thread_counter *counter = pmk_thread_counter_of(set->slots);
    if (counter->owner == pmk_thread_token &&
        pmk_user_read(counter->page, pmk_read_own_counter, values))
        return 0;
    return snapshot_by_call(set, values);
}

static int peek_first(pmk_set *set, uint64_t *value)
{
    pmk_slot *slot = set->slots;
    const pmk_thread_counter *counter = pmk_thread_counter_of(slot);
    uint64_t now;
    if (PMK_UNLIKELY(counter->owner != pmk_thread_token ||
                     !pmk_user_read(counter->page, pmk_read_own_counter, &now))) {
        set->peekable = 0;
        return pmk_peek(set, value, 1);
    }
    *value = slot->offset + slot->total + (now - slot->last);
    return PMK_OK;
}

static pmk_word snapshot_of_many(pmk_set *set, pmk_word *values)
{
    pmk_word *value = values;
    PMK_EACH_SLOT (slot, set) {
        const pmk_thread_counter *counter = pmk_thread_counter_of(slot);
        if (slot->dead == 0 && (counter->owner != pmk_thread_token ||
                                !pmk_user_read(counter->page, pmk_read_own_counter, value)))
            return snapshot_by_call(set, values);
        value++;
    }
    return 0;
}

#endif

static pmk_snapshot choose_snapshot(pmk_set *set)
{
#if PMK_HAS_USER_READ
    bool mapped = true;
    PMK_EACH_SLOT (slot, set)
        mapped &= slot->dead != 0 || pmk_thread_counter_of(slot)->page != NULL;
    if (set->slots->dead == 0 && pmk_thread_counter_of(set->slots)->page != NULL)
        set->peek_first = peek_first;
    if (mapped)
        return set->count == 1 ? snapshot_of_one : snapshot_of_many;
#endif
    (void)set;
    return snapshot_by_call;
}

static int resolve(const pmk_spec *spec, pmk_request *request)
{
    pmk_linux_machine machine = {0};
    pmk_linux_event event;
    pmk_problem problem;
    (void)request;
    int error = pmk_linux_resolve(&machine, spec, &event, &problem);
    if (error == 0)
        error = pmk_thread_event_check(&event);
    pmk_linux_event_free(&event);
    pmk_linux_machine_free(&machine);
    return error;
}

static const pmk_driver driver = {.probe = probe,
                                  .plan = plan,
                                  .acquire = acquire,
                                  .program = program,
                                  .read = read_slot,
                                  .status = status,
                                  .restore = pmk_thread_counter_close,
                                  .release = release};

static const pmk_route route = {.choose_snapshot = choose_snapshot};

/* Every portable event is looked up by its name when the set opens. The mask of counters only
 * keeps a raw code of 0 from being taken for one of them. */
#define BY_NAME                                                                                    \
    {                                                                                              \
        0, 1                                                                                       \
    }
static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {
    BY_NAME, BY_NAME, BY_NAME, BY_NAME, BY_NAME, BY_NAME, BY_NAME, BY_NAME, BY_NAME, BY_NAME};

static const pmk_unit_type type = {.driver = &driver, .portable = portable, .counters = UINT32_MAX};

static const pmk_kind kind = {
    .type = &type, .name = "linux", .title = "Linux kernel", .resolve = resolve};

/* Unlike a thread's id, these numbers recur in the next run, so results can be compared. */
static unsigned thread_number(void)
{
    static unsigned issued;
    static _Thread_local unsigned own;
    if (syscall(SYS_gettid) == getpid())
        return 0;
    if (own == 0)
        own = __atomic_add_fetch(&issued, 1, __ATOMIC_RELAXED);
    return own;
}

int pmk_platform_add_units(pmk_context *context)
{
    pmk_unit *unit = pmk_context_append(context, &type);
    if (unit == NULL)
        return PMK_E_STORAGE;
    unit->route = &route;
    unit->kind = &kind;
    unit->name = kind.name;
    context->thread = thread_number();
    if (context->config.clock == NULL) {
        context->config.clock = pmk_host_clock;
        context->config.clock_hz = PMK_NS_PER_SECOND;
        context->config.clock_bits = 0;
    }
    return 0;
}

void pmk_platform_name_units(pmk_context *context)
{
    (void)context;
}
