#include "targets/linux/lib/thread_group.h"

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "targets/linux/lib/kernel.h"
#include "targets/linux/lib/open.h"
#include "targets/linux/lib/user_read.h"

enum {
    HEADER_WORDS = 3, /* of a group read: members, time enabled, time running */
    ARM_ASKS_64_BITS = 1,
    ARM_ASKS_USER_READ = 2 /* both in config1 */
};

_Thread_local uint64_t pmk_thread_token __attribute__((tls_model("initial-exec")));

typedef struct opening {
    pmk_linux_machine machine;
    pmk_slot *leader;
    int cpu;
    bool user_reads;
} opening;

static void forget_token(void)
{
    pmk_thread_token = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_token);
}

static uint64_t own_token(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static unsigned long issued;
    pthread_once(&once, watch_forks);
    if (pmk_thread_token == 0)
        pmk_thread_token = __atomic_add_fetch(&issued, 1, __ATOMIC_RELAXED);
    return pmk_thread_token;
}

int pmk_thread_event_check(const pmk_linux_event *event)
{
    if (event->whole_system)
        return PMK_WHY(WHOLE_SYSTEM);
    if (event->code_count == 0 && event->class == PMK_LINUX_KERNEL_SIDE)
        return PMK_WHY(NO_TRACEFS);
    return event->code_count == 0 || event->class == PMK_LINUX_TIME ? PMK_WHY(NO_EVENT) : 0;
}

/* A slot has no room for a whole event, so it is looked up again. */
static int resolve_again(opening *job, pmk_slot *slot, pmk_linux_event *event)
{
    char text[512];
    pmk_spec_reader reader;
    pmk_spec spec;
    pmk_problem problem;
    if (slot->label_length >= sizeof text)
        return PMK_WHY(SYNTAX);
    if (slot->label != NULL)
        snprintf(text, sizeof text, "%.*s", (int)slot->label_length, slot->label);
    else if (slot->portable != 0)
        snprintf(text, sizeof text, "%s", pmk_portable_name(slot->portable - 1U));
    else
        snprintf(text, sizeof text, "r%" PRIx32, slot->request.code);
    pmk_spec_reader_start(&reader, text);
    if (pmk_next_spec(&reader, &spec) != 1)
        return PMK_WHY(SYNTAX);
    slot->modes_unwritten = spec.modes != slot->request.modes;
    spec.modes = slot->request.modes;
    int error = pmk_linux_resolve(&job->machine, &spec, event, &problem);
    return error != 0 ? error : pmk_thread_event_check(event);
}

/* A group is on one unit, so of several kinds of core it gets the one that the thread is on. */
static pmk_linux_code choose_code(const opening *job, const pmk_linux_event *event)
{
    for (size_t index = 1; index < event->code_count; index++) {
        if (pmk_cpu_list_has(&event->codes[index].pmu->cpus, job->cpu))
            return event->codes[index];
    }
    return event->codes[0];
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

static int open_event(opening *job, pmk_slot *slot, pmk_linux_event *event)
{
    pmk_thread_counter *counter = pmk_thread_counter_of(slot);
    pmk_linux_code code = choose_code(job, event);
    pmk_linux_refusal refusal;
    pmk_linux_place place = {.cpu = -1, .leader = -1, .pinned = true, .read_group = true};
    bool readable = job->user_reads && code.pmu != NULL && code.pmu->role == PMK_PMU_CORE;
    if (job->leader != NULL)
        place.leader = pmk_thread_counter_of(job->leader)->descriptor;
#ifdef __aarch64__
    /* Two chained counters cannot be read as one. */
    readable &= (code.config[1] & ARM_ASKS_64_BITS) == 0;
    code.config[1] |= readable ? ARM_ASKS_USER_READ : 0;
#endif
    counter->descriptor = pmk_linux_open(&job->machine, event, &code, &place, &refusal);
    if (counter->descriptor < 0)
        return pmk_linux_reason_of(refusal.cause);
    void *page = !readable ? MAP_FAILED
                           : mmap(NULL, (size_t)sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED,
                                  counter->descriptor, 0);
    counter->page = page != MAP_FAILED ? page : NULL;
    counter->leads = job->leader == NULL;
    job->leader = counter->leads ? slot : job->leader;
    slot->unproven = code.unproven;
    slot->modes_unwritten |= event->narrowed;
    slot->request.modes = event->modes;
    return 0;
}

static int open_slot(opening *job, pmk_slot *slot)
{
    pmk_thread_counter *counter = pmk_thread_counter_of(slot);
    pmk_linux_event event = {0};
    *counter = (pmk_thread_counter){
        .owner = own_token(), .descriptor = -1, .process = getpid(), .settled = true};
    int error = resolve_again(job, slot, &event);
    if (error == 0)
        error = open_event(job, slot, &event);
    pmk_linux_event_free(&event);
    counter->refusal = (int8_t)error;
    return error == 0 || pmk_means_unavailable(error) ? 0 : pmk_set_fail(slot->set, slot, error);
}

/* A pinned group that finds no room on the counters stops, and reads as the end of a file. */
static int start(pmk_slot *leader)
{
    pmk_thread_counter *counter = pmk_thread_counter_of(leader);
    if (pmk_kernel_enable(counter->descriptor) != 0)
        return PMK_E_ACCESS;
    pmk_thread_group_read(leader);
    bool placed = counter->doubt != PMK_WHY(OFF_COUNTERS) || counter->lost_ns != 0;
    counter->doubt = 0;
    return placed ? 0 : PMK_E_BUSY;
}

int pmk_thread_group_open(pmk_set *set, const pmk_unit *unit)
{
    opening job = {.cpu = sched_getcpu(), .user_reads = allows_user_reads()};
    int error = 0;
    PMK_EACH_SLOT (slot, set) {
        if (error == 0 && pmk_slot_is_on(slot, unit))
            error = open_slot(&job, slot);
    }
    pmk_linux_machine_free(&job.machine);
    if (error == 0 && job.leader != NULL)
        error = start(job.leader);
    PMK_EACH_SLOT (slot, set) {
        if (error != 0 && slot->unit == unit)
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
        if (pmk_slot_is_on(slot, leader->unit) && pmk_thread_counter_of(slot)->refusal == 0)
            pmk_thread_counter_of(slot)->value = *value++;
    }
}

void pmk_thread_counter_close(pmk_slot *slot)
{
    pmk_thread_counter *counter = pmk_thread_counter_of(slot);
    /* A forked child has no such page, and may have put something else at its address. */
    if (counter->page != NULL && counter->process == getpid())
        munmap(counter->page, (size_t)sysconf(_SC_PAGESIZE));
    if (counter->settled && counter->descriptor >= 0)
        close(counter->descriptor);
    *counter = (pmk_thread_counter){0};
}
