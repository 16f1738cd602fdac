#include "targets/linux/sampling/sampler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "results/figures.h"
#include "targets/linux/events.h"
#include "targets/linux/lib/kernel.h"
#include "targets/linux/sampling/records.h"
#include "targets/linux/scope.h"
#include "util/buffer.h"

typedef struct linux_sampler {
    sampler base;
    pmk_linux_sampling sampling;
    target *on;
    const sample_request *request;
    linux_events events;
    pmk_linux_counter *counter; /* the only one of those */
    ring_set rings;
    record_reader reader;
    uint64_t lost; /* of the kernel's samples, as far as the table has them */
    bool finished;
} linux_sampler;

static uint64_t usual_weight(const linux_sampler *self)
{
    const record_reader *reader = &self->reader;
    uint64_t weight = reader->rate.is_frequency ? 1 : reader->rate.first;
    if (reader->samples > 0)
        weight = (reader->weight + reader->samples / 2) / reader->samples;
    return weight != 0 ? weight : 1;
}

/* Brings the row up to that many of the kernel's samples. */
static void show_lost(linux_sampler *self, uint64_t lost)
{
    uint64_t every = self->reader.rate.keep_every;
    uint64_t more = (lost - self->lost) / every;
    stacks_add(self->request->stacks, &(stack_sample){.row = ROW_LOST,
                                                      .samples = more,
                                                      .weight = more * every * usual_weight(self)});
    self->lost += more * every;
}

static int collect(sampler *base, uint64_t deadline_ns, pmk_problem *problem)
{
    linux_sampler *self = (linux_sampler *)base;
    (void)problem;
    rings_wait(&self->rings, deadline_ns);
    self->reader.processes.round++;
    rings_drain(&self->rings, records_take, &self->reader);
    rate_vary(&self->reader.rate);
    show_lost(self, self->reader.overflowed + self->reader.throttled);
    return 0;
}

/* The events that were counted and that no sample stands for, beyond the unfinished periods. The
 * kernel does not report every loss: not the last, nor an interrupt that never came, nor a task
 * that ended within its first period. */
static uint64_t unsampled_events(const linux_sampler *self, uint64_t *counted)
{
    const record_reader *reader = &self->reader;
    uint64_t unfinished = reader->rate.change_count;
    for (size_t index = 0; index < self->counter->descriptor_count; index++) {
        uint64_t words[3];
        if (pmk_kernel_read(self->counter->descriptors[index].fd, words, 3) != sizeof words)
            continue;
        *counted += words[0];
        unfinished += words[0] != 0;
    }
    uint64_t longest = reader->samples > 0 ? reader->heaviest : reader->rate.first;
    /* A throttled counter stops, and a clock runs on. */
    uint64_t told = reader->overflowed + (reader->rate.is_clock ? reader->throttled : 0);
    uint64_t covered = reader->weight + told * usual_weight(self) + unfinished * (longest - 1);
    return *counted > covered + *counted / 50 ? *counted - covered : 0;
}

static void note_losses(linux_sampler *self)
{
    const record_reader *reader = &self->reader;
    profile_facts *facts = &self->request->stacks->facts;
    uint64_t counted = 0;
    uint64_t unsampled = unsampled_events(self, &counted);
    /* A clock counts in all modes, whichever it samples. */
    if (reader->rate.is_clock && self->counter->event.naming.spec.modes != 0) {
        if (unsampled != 0)
            facts_note(facts, "about %.0f%% of the CPU time was in modes that were not sampled",
                       100 * (double)unsampled / (double)counted);
    } else if (reader->samples > 0 && unsampled >= usual_weight(self)) {
        show_lost(self, reader->overflowed + reader->throttled + unsampled / usual_weight(self));
        facts_note(facts,
                   "%.0f%% of the events led to no sample, as when tasks end within one period, "
                   "interrupts come late or a buffer is full; they are in [lost]",
                   100 * (double)unsampled / (double)counted);
    }
    if (reader->overflowed > 0)
        facts_note(facts, "a buffer had no room for %s samples: lower -F, or raise -c",
                   figure_whole(reader->overflowed).text);
    if (reader->throttled > 0)
        facts_note(facts,
                   "the kernel throttled sampling, and about %s samples are in [lost]: lower -F, "
                   "or raise -c",
                   figure_whole(reader->throttled).text);
}

static void note_short_stacks(const linux_sampler *self)
{
    const record_reader *reader = &self->reader;
    profile_facts *facts = &self->request->stacks->facts;
    /* A program's start and end always have a few. */
    uint64_t few = reader->samples / reader->rate.keep_every / 20 + 10;
    if (reader->broken > few)
        facts_note(facts, "stacks are cut short, so totals are too low: build the program and the "
                          "libraries that it runs in with -fno-omit-frame-pointer");
    if (reader->too_deep > few)
        facts_note(facts,
                   "the kernel walks only %zu frames of a stack, so totals are too low: raise "
                   "sysctl kernel.perf_event_max_stack",
                   reader->deepest);
}

static int finish(sampler *base, pmk_problem *problem)
{
    linux_sampler *self = (linux_sampler *)base;
    if (self->finished)
        return 0;
    self->finished = true;
    for (size_t index = 0; index < self->counter->descriptor_count; index++)
        ioctl(self->counter->descriptors[index].fd, PERF_EVENT_IOC_DISABLE, 0);
    collect(base, 0, problem);
    note_losses(self);
    note_short_stacks(self);
    return 0;
}

static void close_sampler(sampler *base)
{
    linux_sampler *self = (linux_sampler *)base;
    rings_close(&self->rings);
    linux_events_free(&self->events);
    records_free(&self->reader);
    free(self);
}

static int resolve(linux_sampler *self, pmk_spec wanted, pmk_problem *problem)
{
    linux_events_free(&self->events);
    if (linux_events_resolve(&self->events, self->on, &(event_list){&wanted, 1}, problem) != 0)
        return -1;
    if (self->events.count > 1)
        return pmk_fail(problem, PMK_BAD_INPUT, "%.*s matches %zu events, and a profile is of one",
                        PMK_TEXT(wanted.whole), self->events.count);
    self->counter = self->events.counters.items;
    if (self->events.mapped.count > 0 || self->counter->event.whole_system ||
        self->counter->event.class == PMK_LINUX_TIME)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%.*s does not happen at a place in the code, so it cannot be sampled: "
                        "count it with pmukit stat, or sample cpu-clock",
                        PMK_TEXT(wanted.whole));
    return 0;
}

static void request_samples(const pmk_linux_sampling *member, struct perf_event_attr *attributes)
{
    const linux_sampler *self =
        (const void *)((const char *)member - offsetof(linux_sampler, sampling));
    records_request(&self->reader.rate, attributes);
}

/* An event that the kernel refuses is no failure here: it has no descriptors. */
static int try_sampling(linux_sampler *self, pmk_spec wanted, pmk_problem *problem)
{
    if (resolve(self, wanted, problem) != 0 ||
        rate_choose(&self->reader.rate, &self->counter->event, self->request, problem) != 0)
        return -1;
    self->sampling.request = request_samples;
    self->events.counters.sampling = &self->sampling;
    return linux_events_open(&self->events, &self->on->options->scope, self->request->command,
                             problem);
}

static int refuse(linux_sampler *self, pmk_spec wanted, pmk_problem *problem)
{
    pmk_problem ignored;
    pmk_describe(problem, PMK_FAILED, "cannot sample %.*s: %s", PMK_TEXT(wanted.whole),
                 self->counter->event.refusal.text);
    /* Other refusals, such as of a permission, say more than that it can be counted. */
    if (self->counter->event.refusal.code == PMK_WHY(NO_EVENT) &&
        resolve(self, wanted, &ignored) == 0 &&
        linux_events_open(&self->events, &self->on->options->scope, self->request->command,
                          &ignored) == 0 &&
        self->counter->descriptor_count > 0)
        pmk_describe(problem, PMK_FAILED,
                     "%.*s can be counted but not sampled, as its unit has no interrupt: count it "
                     "with pmukit stat, or sample cpu-clock",
                     PMK_TEXT(wanted.whole));
    return -1;
}

static int open_event(linux_sampler *self, pmk_problem *problem)
{
    const sample_request *request = self->request;
    pmk_spec wanted = request->event != NULL ? *request->event : pmk_linux_plain_spec("cycles");
    if (try_sampling(self, wanted, problem) != 0)
        return -1;
    if (request->event == NULL && self->counter->descriptor_count == 0) {
        wanted = pmk_linux_plain_spec("cpu-clock");
        if (try_sampling(self, wanted, problem) != 0)
            return -1;
        if (request->period != 0)
            facts_note(
                &request->stacks->facts,
                "this machine cannot sample cycles, so -c is in nanoseconds of its CPU clock");
    }
    return self->counter->descriptor_count > 0 ? 0 : refuse(self, wanted, problem);
}

static void describe(const linux_sampler *self, profile_facts *facts)
{
    const pmk_linux_event *event = &self->counter->event;
    buffer id = {0};
    pmk_writer writer;
    pmk_writer_start(&writer, buffer_write, &id);
    pmk_linux_write_id(&writer, &event->naming);
    facts_set(&facts->event, id.text);
    buffer_free(&id);
    facts_set(&facts->unit, event->class == PMK_LINUX_CLOCK ? "ns" : NULL);
    facts->has_stacks = facts->weighted = true;
    facts->emulated = self->events.counters.machine.emulated;
    if (event->user_only) {
        pmk_problem why;
        pmk_linux_explain_user_only(&why);
        facts_note(facts, "%s", why.text);
    }
    if (event->some_cores)
        facts_note(facts, "only some of the machine's cores have this event");
    if (self->counter->loss == PMK_LOSS_NEW_THREADS)
        facts_set(&facts->doubt, "threads kept starting while pmukit attached, so some may be "
                                 "missing: run the program under pmukit profile");
    else if (self->counter->loss != PMK_LOSS_NONE)
        facts->doubt = format_string("some threads or CPUs are missing: %s",
                                     self->counter->loss == PMK_LOSS_NOT_STARTED
                                         ? strerror(self->counter->loss_detail)
                                         : event->refusal.text);
}

static void learn_processes(linux_sampler *self, const char *pids)
{
    pmk_task_list processes = {0};
    pmk_task_list threads = {0};
    pmk_problem checked_already;
    pmk_task_list_parse(&processes, pids, &checked_already);
    for (pid_t *process = processes.ids; process != processes.ids + processes.count; process++) {
        pmk_task_list_threads(&(pmk_task_list){process, 1}, &threads, &checked_already);
        for (size_t index = 0; index < threads.count; index++)
            processes_learn(&self->reader.processes,
                            (task_id){(uint32_t)*process, (uint32_t)threads.ids[index]});
    }
    free(processes.ids);
    free(threads.ids);
}

sampler *linux_sampler_open(target *on, const sample_request *request, pmk_problem *problem)
{
    linux_sampler *self = allocate(1, sizeof *self);
    self->base = (sampler){.collect = collect, .finish = finish, .close = close_sampler};
    self->on = on;
    self->request = request;
    pmk_problem children;
    if (linux_explain_children(&on->options->scope, &children))
        facts_note(&request->stacks->facts, "%s", children.text);
    if (open_event(self, problem) != 0 ||
        rings_open(&self->rings, self->counter, !self->reader.rate.changes, problem) != 0) {
        close_sampler(&self->base);
        return NULL;
    }
    rate_follow(&self->reader.rate, self->counter);
    records_start(&self->reader, request->stacks, self->rings.count);
    describe(self, &request->stacks->facts);
    if (on->options->scope.pids != NULL)
        learn_processes(self, on->options->scope.pids);
    return &self->base;
}
