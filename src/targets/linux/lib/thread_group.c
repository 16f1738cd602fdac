#include "targets/linux/lib/thread_group.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "targets/linux/lib/counters.h"
#include "targets/linux/lib/kernel.h"
#include "targets/linux/lib/slot_event.h"
#include "targets/linux/lib/user_read.h"

enum {
    HEADER_WORDS = 3, /* of a group read: members, time enabled, time running */
    ARM_ASKS_64_BITS = 1,
    ARM_ASKS_USER_READ = 2 /* both in config1 */
};

_Thread_local uint64_t pmk_thread_token __attribute__((tls_model("initial-exec")));

/* Until a set opens, and on kernels before 4.14, where only fork() is noticed. */
static uint64_t unwiped_token;
static uint64_t *process_token = &unwiped_token;
const volatile uint64_t *pmk_process_token = &unwiped_token;

static void forget_process(void)
{
    *process_token = 0;
}

static void watch_forks(void)
{
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED) {
        (void)madvise(page, size, MADV_WIPEONFORK);
        pmk_process_token = process_token = page;
    }
    pthread_atfork(NULL, NULL, forget_process);
}

static uint64_t own_token(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static unsigned long issued;
    pthread_once(&once, watch_forks);
    if (pmk_thread_token == 0)
        pmk_thread_token = __atomic_add_fetch(&issued, 1, __ATOMIC_RELAXED);
    *process_token = (uint64_t)getpid() << 32;
    return pmk_thread_token + *process_token;
}

static bool allows_user_reads(void)
{
#ifdef __aarch64__
    char setting[8];
    return pmk_read_file(setting, sizeof setting, "/proc/sys/kernel/perf_user_access") &&
           *setting == '1';
#else
    return PMK_HAS_USER_READ;
#endif
}

static bool is_user_readable(const pmk_linux_code *code)
{
    if (code->pmu == NULL || code->pmu->role != PMK_PMU_CORE)
        return false;
#ifdef __aarch64__
    /* Two chained counters cannot be read as one. */
    if ((code->config[1] & ARM_ASKS_64_BITS) != 0)
        return false;
#endif
    return allows_user_reads();
}

/* A group is on one unit, so of several kinds of core it gets the one that the thread is on. */
static void keep_one_code(pmk_linux_event *event, int cpu)
{
    for (size_t index = 1; index < event->code_count; index++) {
        if (pmk_cpu_list_has(&event->codes[index].pmu->cpus, cpu))
            event->codes[0] = event->codes[index];
    }
    event->code_count = 1;
#ifdef __aarch64__
    event->codes->config[1] |= is_user_readable(event->codes) ? ARM_ASKS_USER_READ : 0;
#endif
}

static int add_events(pmk_slot *first, pmk_linux_counters *counters,
                      char raw_names[][PMK_RAW_NAME_SIZE])
{
    int cpu = sched_getcpu();
    pmk_problem ignored;
    PMK_EACH_SLOT (slot, first->set) {
        if (!pmk_slot_is_on(slot, first->unit))
            continue;
        assert(counters->count < PMK_MAX_COUNTERS);
        pmk_spec spec = pmk_linux_slot_spec(slot, raw_names[counters->count]);
        int error = pmk_linux_counters_add(counters, &spec, &ignored);
        if (error != 0)
            return pmk_set_fail(slot->set, slot, error);
        pmk_linux_event *event = &counters->items[counters->count - 1].event;
        if (event->code_count > 0)
            keep_one_code(event, cpu);
    }
    return 0;
}

static void *map_page(const pmk_linux_counter *from)
{
    if (!is_user_readable(from->event.codes))
        return NULL;
    void *page =
        mmap(NULL, (size_t)sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, from->descriptors->fd, 0);
    return page != MAP_FAILED ? page : NULL;
}

/* Moves the descriptor into the slot. A refusal fails the set unless it is a gap in the hardware.
 */
static int adopt(pmk_slot *slot, pmk_linux_counter *from)
{
    pmk_thread_counter *counter = pmk_thread_counter_of(slot);
    int refusal = from->event.refusal.code;
    *counter = (pmk_thread_counter){
        .owner = own_token(), .process = getpid(), .tried = true, .refusal = (int8_t)refusal};
    pmk_linux_slot_update(slot, &from->event);
    if (from->descriptor_count == 0)
        return pmk_means_unavailable(refusal) ? 0 : pmk_set_fail(slot->set, slot, refusal);
    assert(from->descriptor_count == 1 && refusal == 0);
    counter->page = map_page(from);
    counter->descriptor = from->descriptors->fd;
    counter->leads = from->descriptors->leader < 0;
    counter->is_open = true;
    from->descriptor_count = 0;
    return from->loss == PMK_LOSS_NOT_STARTED ? PMK_E_ACCESS : 0;
}

/* A pinned group that finds no room on the counters stops, and reads as the end of a file. */
static bool found_room(pmk_slot *leader)
{
    pmk_thread_counter *counter = pmk_thread_counter_of(leader);
    pmk_thread_group_read(leader);
    bool placed = counter->doubt != PMK_WHY(OFF_COUNTERS) || counter->lost_ns != 0;
    counter->doubt = 0;
    return placed;
}

static int adopt_all(pmk_slot *first, pmk_linux_counters *counters)
{
    pmk_linux_counter *next = counters->items;
    pmk_slot *leader = NULL;
    PMK_EACH_SLOT (slot, first->set) {
        if (!pmk_slot_is_on(slot, first->unit))
            continue;
        int error = adopt(slot, next++);
        if (error != 0)
            return error;
        leader = pmk_thread_counter_of(slot)->leads ? slot : leader;
    }
    return leader == NULL || found_room(leader) ? 0 : PMK_E_BUSY;
}

int pmk_thread_group_open(pmk_slot *first)
{
    pmk_linux_counters counters = {.scope = {.kind = PMK_SCOPE_OWN_THREAD}};
    char raw_names[PMK_MAX_COUNTERS][PMK_RAW_NAME_SIZE];
    pmk_problem ignored;
    int error = add_events(first, &counters, raw_names);
    if (error == 0)
        error = pmk_linux_counters_open(&counters, &ignored);
    if (error == 0)
        error = adopt_all(first, &counters);
    pmk_linux_counters_close(&counters);
    PMK_EACH_SLOT (slot, first->set) {
        if (error != 0 && slot->unit == first->unit)
            pmk_thread_counter_close(slot);
    }
    return error;
}

void pmk_thread_group_read(pmk_slot *leader)
{
    pmk_thread_counter *group = pmk_thread_counter_of(leader);
    uint64_t words[HEADER_WORDS + PMK_MAX_COUNTERS];
    ssize_t length = pmk_kernel_read(group->descriptor, words, PMK_LENGTH(words));
    if (length < (ssize_t)(HEADER_WORDS * sizeof *words)) {
        group->doubt = (int8_t)(length == 0 ? PMK_WHY(OFF_COUNTERS) : PMK_WHY(NO_ANSWER));
        return;
    }
    if (words[1] - words[2] != group->lost_ns)
        group->doubt = (int8_t)PMK_WHY(OFF_COUNTERS);
    group->lost_ns = words[1] - words[2];
    const uint64_t *value = words + HEADER_WORDS;
    const uint64_t *end = words + (size_t)length / sizeof *words;
    pmk_slot *slots_end = leader->set->slots + leader->set->count;
    for (pmk_slot *slot = leader; slot != slots_end && value != end; slot++) {
        if (slot->unit == leader->unit && pmk_thread_counter_of(slot)->is_open)
            pmk_thread_counter_of(slot)->value = *value++;
    }
}

void pmk_thread_counter_close(pmk_slot *slot)
{
    pmk_thread_counter *counter = pmk_thread_counter_of(slot);
    /* A forked child has no such page, and may have put something else at its address. */
    if (counter->page != NULL && counter->process == getpid())
        munmap(counter->page, (size_t)sysconf(_SC_PAGESIZE));
    if (counter->is_open)
        close(counter->descriptor);
    *counter = (pmk_thread_counter){0};
}
