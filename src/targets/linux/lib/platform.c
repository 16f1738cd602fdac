/* The library's platform on Linux: unit 0 is the kernel, counting the calling thread. A snapshot
 * reads the counters from user space where it can, and otherwise with one system call. */
#include <sys/syscall.h>
#include <unistd.h>

#include "os/lib/clock.h"
#include "targets/linux/lib/thread_group.h"
#include "targets/linux/lib/unit.h"
#include "targets/linux/lib/user_read.h"

static PMK_NOINLINE pmk_word snapshot_by_call(pmk_set *set, pmk_word *values)
{
    pmk_slot *leader = set->slots;
    while (leader->dead != 0)
        leader++;
    const pmk_thread_counter *group = pmk_thread_counter_of(leader);
    pmk_thread_group_read(leader);
    PMK_EACH_SLOT (slot, set)
        *values++ = slot->dead == 0 ? pmk_thread_counter_of(slot)->value : 0;
    return group->doubt != 0 || !pmk_counts_caller(group);
}

/* Any thread may look at the totals, but its regions and tasks would get another's counts. */
static int check_caller(pmk_slot *slot)
{
    return pmk_counts_caller(pmk_thread_counter_of(slot)) ? 0 : PMK_WHY(OTHER_THREAD);
}

#if PMK_HAS_USER_READ

static pmk_word snapshot_of_one(pmk_set *set, pmk_word *values)
{
    const pmk_thread_counter *counter = pmk_thread_counter_of(set->slots);
    if (pmk_counts_caller(counter) && pmk_user_read(counter->page, pmk_read_own_counter, values))
        return 0;
    return snapshot_by_call(set, values);
}

static int peek_first(pmk_set *set, uint64_t *value)
{
    const pmk_thread_counter *counter = pmk_thread_counter_of(set->slots);
    uint64_t now;
    if (PMK_UNLIKELY(!pmk_counts_caller(counter) ||
                     !pmk_user_read(counter->page, pmk_read_own_counter, &now))) {
        set->peekable = 0;
        return pmk_peek(set, value, 1);
    }
    *value = set->lanes->offset + set->lanes->base + now;
    return PMK_OK;
}

static pmk_word snapshot_of_many(pmk_set *set, pmk_word *values)
{
    pmk_word *value = values;
    PMK_EACH_SLOT (slot, set) {
        const pmk_thread_counter *counter = pmk_thread_counter_of(slot);
        if (slot->dead == 0 && (!pmk_counts_caller(counter) ||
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

/* Unlike a thread's id, a number is never given to another thread once the first has ended. */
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
    static const pmk_route route = {.choose_snapshot = choose_snapshot,
                                    .check_caller = check_caller};
    if (pmk_linux_add_unit(context, &route) == NULL)
        return PMK_E_STORAGE;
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
