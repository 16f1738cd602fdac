#include "cli/top/functions.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/top/terminal.h"
#include "os/terminal.h"
#include "results/figures.h"
#include "targets/schemes.h"

enum {
    ENOUGH_SAMPLES = 2000, /* for margins of about 2 points; older updates are then left out */
    PLAIN_ROWS = 20
};

static void join_recent(function_monitor *self)
{
    profile_free(&self->recent);
    profile_start(&self->recent, &self->updates[0].facts);
    uint64_t elapsed_ns = 0;
    for (size_t index = 0; index < self->kept && self->recent.total.samples < ENOUGH_SAMPLES;
         index++) {
        profile_merge(&self->recent, &self->updates[index]);
        elapsed_ns += self->updates[index].facts.elapsed_ns;
    }
    self->recent.facts.elapsed_ns = elapsed_ns;
}

static enum ending take_update(void *owner, pmk_problem *problem)
{
    function_monitor *self = owner;
    uint64_t now = pmk_now_ns();
    (void)problem;
    profile_free(&self->updates[KEPT_UPDATES - 1]);
    memmove(self->updates + 1, self->updates, (KEPT_UPDATES - 1) * sizeof *self->updates);
    self->kept += self->kept < KEPT_UPDATES;
    sampling_resolve(&self->taking, self->session.on, self->updates);
    stacks_clear(&self->taking.stacks);
    self->updates[0].facts.elapsed_ns = now - self->read_ns;
    self->read_ns = now;
    if (!self->paused)
        join_recent(self);
    return ++self->reads == self->settings->updates ? FINISHED : GOING_ON;
}

void functions_reset(function_monitor *self)
{
    for (; self->kept > 0; self->kept--)
        profile_free(&self->updates[self->kept - 1]);
    profile_free(&self->recent);
    stacks_clear(&self->taking.stacks);
    self->read_ns = pmk_now_ns();
}

char *functions_heading(const function_monitor *of)
{
    if (source_is_failing(of->taking.source))
        return format_string("no new samples: %s", of->taking.source->trouble.text);
    if (target_has_ended(of->session.on) && of->recent.total.samples == 0)
        return copy_string("the processes have ended");
    if (of->recent.facts.elapsed_ns == 0)
        return format_string("sampling by %s", of->taking.stacks.facts.way_title);
    char *summary = profile_summary(&of->recent);
    char *heading = format_string(
        "last %s s: %s", figure_fixed((double)of->recent.facts.elapsed_ns / 1e9, 1).text, summary);
    free(summary);
    return heading;
}

char *functions_table(const function_monitor *of, uint64_t rows)
{
    buffer text = {0};
    table shown;
    profile_table(&shown, &of->recent, &(profile_view){of->by, rows});
    table_write_text(&shown, 1, &text);
    table_free(&shown);
    return buffer_take(&text);
}

typedef struct printer {
    function_monitor *of;
    uint64_t printed; /* how many updates */
    int error;        /* an errno value, once writing has failed */
} printer;

static void add_remark(void *user, const char *sentence)
{
    buffer_put(user, " ! ");
    buffer_sanitized(user, sentence);
    buffer_put(user, "\n");
}

static void print_new_update(printer *self)
{
    if (self->printed == self->of->reads || self->error != 0)
        return;
    char *heading = functions_heading(self->of);
    char *rows = functions_table(self->of, PLAIN_ROWS);
    buffer text = {0};
    buffer_sanitized(&text, heading);
    buffer_print(&text, "\n%s", rows);
    profile_remarks(&self->of->recent, add_remark, &text);
    self->error = puts(text.text) == EOF || fflush(stdout) != 0 ? errno : 0;
    self->printed = self->of->reads;
    buffer_free(&text);
    free(heading);
    free(rows);
}

static enum ending print_and_wait(void *user, uint64_t deadline_ns)
{
    printer *self = user;
    print_new_update(self);
    if (self->error != 0 || target_has_ended(self->of->session.on))
        return FINISHED;
    return sleep_until(deadline_ns) ? GOING_ON : INTERRUPTED;
}

/* Whether the run ended before its first update, as one was due, or with its processes' last
 * samples not yet shown. */
static bool owes_update(const function_monitor *self, enum ending ending)
{
    if (self->reads == 0)
        return true;
    if (ending == DURATION_OVER)
        return pmk_now_ns() >= self->session.reading_due;
    return ending == FINISHED && self->reads != self->settings->updates &&
           !self->session.read_to_end && target_has_ended(self->session.on);
}

static int print_updates(function_monitor *self, pmk_problem *problem)
{
    printer out = {.of = self};
    enum ending ending = session_run(&self->session, print_and_wait, &out, problem);
    if (ending != BROKEN && owes_update(self, ending))
        session_read(&self->session, problem);
    print_new_update(&out);
    if (out.error != 0 && out.error != EPIPE && out.error != EINTR)
        return pmk_fail(problem, PMK_FAILED, "cannot write to standard output: %s",
                        strerror(out.error));
    return ending == BROKEN ? -1 : 0;
}

static int show(function_monitor *self, const view *setup, pmk_problem *problem)
{
    session_begin(&self->session);
    self->read_ns = self->session.started_ns;
#ifdef PMK_WITH_CURSES
    if (!self->settings->plain && tty_is_interactive()) {
        if (terminal_open(problem) != 0)
            return -1;
        terminal_set_theme(setup->theme);
        self->session.quiet = true;
        enum ending ending = functions_screen_run(self, problem);
        terminal_close();
        return ending == BROKEN ? -1 : 0;
    }
#endif
    (void)setup;
    return print_updates(self, problem);
}

int functions_run(const top_settings *settings, const view *setup, pmk_problem *problem)
{
    function_monitor self = {.settings = settings};
    sampling_options options = settings->sampling;
    pmk_problem later;
    options.events = settings->events;
    const target_scheme *scheme = target_find_scheme(&settings->target, problem);
    if (scheme == NULL || sampling_check(&options, &settings->target, scheme, problem) != 0 ||
        grouping_parse(settings->by, &self.by, problem) != 0)
        return -1;
    self.session = (session){.on = target_open(&settings->target, problem),
                             .schedule = {.interval_ns = setup->interval_ns,
                                          .duration_ns = settings->duration_ns,
                                          .timeout_ns = settings->target.timeout_ns},
                             .on_reading = take_update,
                             .owner = &self};
    bool ready = self.session.on != NULL &&
                 sampling_prepare(&self.taking, self.session.on, &options, NULL, problem) == 0 &&
                 session_add(&self.session, self.taking.source, problem) == 0;
    int result = ready ? show(&self, setup, problem) : -1;
    result |= session_remove(&self.session, self.taking.source, result == 0 ? problem : &later);
    functions_reset(&self);
    sampling_free(&self.taking);
    return result | target_close(self.session.on, result == 0 ? problem : &later);
}
