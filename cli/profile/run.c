/* Taking one profile: of a command, of processes or of a stretch of time. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/profile/profile.h"
#include "os/progress.h"
#include "profile/sources.h"
#include "results/figures.h"
#include "targets/run_control.h"
#include "targets/schemes.h"
#include "util/buffer.h"

#define PROGRESS_NS (PMK_NS_PER_SECOND / 2)
#define LONGEST_SILENCE_NS (PMK_NS_PER_SECOND / 2)

typedef struct run {
    const profile_settings *settings;
    char **command;
    session session;
    sampling taking;
    child child;
    uint64_t progress_due, ended_ns;
    int command_status;
} run;

static void show_progress(run *self, uint64_t now)
{
    const stack_table *stacks = &self->taking.stacks;
    uint64_t duration_ns = self->settings->duration_ns;
    char limit[32] = "";
    char samples[80] = "";
    if (duration_ns != 0)
        snprintf(limit, sizeof limit, " of %" PRIu64,
                 (duration_ns + PMK_NS_PER_SECOND - 1) / PMK_NS_PER_SECOND);
    if (!stacks->facts.exact)
        snprintf(samples, sizeof samples, ", %s samples", figure_whole(stacks->total.samples).text);
    /* Ends in a space, since the command may write straight after it. */
    progress_show("profiling: %" PRIu64 "%s s%s; Ctrl-C ends it ",
                  (now - self->session.started_ns) / PMK_NS_PER_SECOND, limit, samples);
    self->progress_due = now + PROGRESS_NS;
}

static enum ending wait_for_end(void *user, uint64_t deadline_ns)
{
    run *self = user;
    uint64_t now = pmk_now_ns();
    if (now >= self->progress_due)
        show_progress(self, now);
    deadline_ns = pmk_earliest(deadline_ns, self->progress_due);
    if (self->command != NULL) {
        if (!child_wait(&self->child, deadline_ns))
            return GOING_ON;
        return stop_signal() != 0 ? INTERRUPTED : FINISHED;
    }
    if (!sleep_until(deadline_ns))
        return INTERRUPTED;
    const target *on = self->session.on;
    return target_has_ended(on) || target_firmware_has_ended(on) ? FINISHED : GOING_ON;
}

/* A command that pmukit itself had to end has not failed, unless the --timeout was the cause. */
static void end_command(run *self, enum ending ending)
{
    child *ran = &self->child;
    bool by_itself = ran->ended;
    child_end(ran);
    if (ending == TIMED_OUT)
        note("%s was still running at the --timeout, and was ended", self->command[0]);
    else if (by_itself && ran->signal != 0 && ending != INTERRUPTED)
        note("%s was killed by signal %d (%s)", self->command[0], ran->signal,
             strsignal(ran->signal));
    if (by_itself || ending == TIMED_OUT)
        self->command_status = ran->status == 0 && ending == TIMED_OUT ? PMK_FAILED : ran->status;
}

static enum ending sample(run *self, pmk_problem *problem)
{
    if (session_add(&self->session, self->taking.source, problem) != 0)
        return BROKEN;
    session_begin(&self->session);
    self->progress_due = self->session.started_ns + PMK_NS_PER_SECOND;
    if (self->command != NULL && child_release(&self->child, problem) != 0)
        return BROKEN;
    return session_run(&self->session, wait_for_end, self, problem);
}

/* While a server is away few samples are tried, so [lost] does not show how much is missing. */
static void tell_of_outages(run *self)
{
    profile_facts *facts = &self->taking.stacks.facts;
    uint64_t outage_ns = self->taking.source->outage_ns;
    uint64_t elapsed_ns = self->ended_ns - self->session.started_ns;
    if (outage_ns == 0)
        return;
    char *text = format_string("the target was out of reach for %.1f of %.1f s, and the shares "
                               "leave out what ran then",
                               (double)outage_ns / 1e9, (double)elapsed_ns / 1e9);
    if ((double)outage_ns > MOST_LOST * (double)elapsed_ns)
        facts_doubt(facts, text);
    else
        facts_note(facts, "%s", text);
    free(text);
}

static enum ending check_not_cut_off(run *self, enum ending ending, pmk_problem *problem)
{
    const source *from = self->taking.source;
    if (ending == BROKEN || ending == FINISHED || from->failed_ns == 0 ||
        self->ended_ns - from->failed_ns < LONGEST_SILENCE_NS)
        return ending;
    char *doubt = format_string("the target was lost after %.1f s, and gave no more samples",
                                (double)(from->failed_ns - self->session.started_ns) / 1e9);
    facts_doubt(&self->taking.stacks.facts, doubt);
    free(doubt);
    *problem = from->trouble;
    return BROKEN;
}

static enum ending sample_to_the_end(run *self, pmk_problem *problem)
{
    sample_request *request = &self->taking.request;
    pmk_problem later;
    if (self->command != NULL && child_prepare(&self->child, request->arguments, problem) != 0)
        return BROKEN;
    request->command = self->command != NULL ? &self->child : NULL;
    enum ending ending = sample(self, problem);
    self->ended_ns = pmk_now_ns();
    progress_clear();
    if (self->command != NULL)
        end_command(self, ending);
    tell_of_outages(self);
    ending = check_not_cut_off(self, ending, problem);
    if (self->taking.source->started &&
        session_require_reading(&self->session, ending, ending == BROKEN ? &later : problem) != 0)
        return BROKEN;
    return ending;
}

static char *name_of(const run *self)
{
    const target_options *place = &self->settings->target;
    if (place->elf != NULL)
        return copy_string(place->elf);
    if (place->scope.pids != NULL)
        return format_string("process %s", place->scope.pids);
    if (place->scope.cpus != NULL || place->scope.all_cpus)
        return format_string("CPU %s", place->scope.cpus != NULL ? place->scope.cpus : "all");
    return self->command != NULL ? join_words(self->command) : copy_string("");
}

static void describe(const run *self, enum ending ending, profile_facts *facts)
{
    free(facts->name);
    facts->name = name_of(self);
    facts_set(&facts->build, self->settings->build);
    facts->whole = ending == FINISHED && self->command != NULL;
    if (self->session.started_ns != 0)
        facts->elapsed_ns = self->ended_ns - self->session.started_ns;
    if (facts->whole)
        facts->exit = (exit_status){true, (uint64_t)self->command_status};
    if (facts->exit.value != 0)
        facts_note(facts, "the command ended with status %d", self->command_status);
}

int profile_run(const profile_settings *settings, char **command, profile *made,
                int *command_status, pmk_problem *problem)
{
    run self = {.settings = settings, .command = command};
    target *on = target_open(&settings->target, problem);
    pmk_problem later;
    if (on == NULL)
        return -1;
    self.session = (session){.on = on,
                             .schedule = {.duration_ns = settings->duration_ns,
                                          .timeout_ns = settings->target.timeout_ns}};
    enum ending ending =
        sampling_prepare(&self.taking, on, &settings->sampling, command, problem) == 0
            ? sample_to_the_end(&self, problem)
            : BROKEN;
    int result = ending == BROKEN ? -1 : 0;
    result |= session_remove(&self.session, self.taking.source, result == 0 ? problem : &later);
    /* The core runs on while the names are looked up. */
    result |= target_leave(on, result == 0 ? problem : &later);
    sampling_resolve(&self.taking, on, made);
    if (!settings->no_source)
        profile_read_sources(made, &self.taking.stacks);
    describe(&self, ending, &made->facts);
    sampling_free(&self.taking);
    result |= target_close(on, result == 0 ? problem : &later);
    *command_status = self.command_status;
    if (result == 0 && ending == TIMED_OUT && command == NULL && settings->duration_ns != 0)
        return pmk_fail(problem, PMK_FAILED, "the --timeout came before the end of the --duration");
    return result;
}
