#include "cli/top/plain.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/top/accounts.h"
#include "cli/top/words.h"
#include "os/signals.h"
#include "results/table.h"

#define LONGEST_FIRMWARE_WAIT_NS (100 * PMK_NS_PER_MS) /* counters are not polled meanwhile */

enum {
    FIRST_FIGURE = 2 /* after the number and the event */
};

static void add_counters(const monitor *of, buffer *to)
{
    table_column columns[FIRST_FIGURE + COLUMN_HISTORY] = {{"#", true}, {"EVENT", false}};
    cell titles[COLUMN_HISTORY];
    table counters;
    for (enum column which = 0; which < COLUMN_HISTORY; which++) {
        titles[which] = words_title(which);
        columns[FIRST_FIGURE + which] =
            (table_column){titles[which].text, !words_align_left(which)};
    }
    table_start(&counters, columns, PMK_LENGTH(columns));
    for (size_t row = 0; row < of->setup.count; row++) {
        table_add_row(&counters);
        table_print(&counters, 0, "%zu", row + 1);
        table_set(&counters, 1, words_event(of, row));
        for (enum column which = 0; which < COLUMN_HISTORY; which++) {
            cell shown = words_cell(of, row, which);
            if (!of->setup.hidden[which] && *shown.text != '\0')
                table_set(&counters, FIRST_FIGURE + which, shown.text);
        }
    }
    if (of->setup.count > 0)
        table_write_text(&counters, 1, to);
    table_free(&counters);
}

/* Frees the text. */
static void add_line(buffer *to, char *text)
{
    buffer_sanitized(to, text);
    buffer_put(to, "\n");
    free(text);
}

/* The caller frees it. */
static char *plain_text(const monitor *of)
{
    char *place = words_place(of);
    char *reading = words_reading(of);
    char *metrics = words_metrics(of);
    account_table accounts = accounts_of(of, INT_MAX);
    remarks causes = words_remarks(of);
    buffer text = {0};
    add_line(&text,
             format_string("%s at %.3f s: %s; %s", place,
                           (double)(pmk_now_ns() - of->session.started_ns) / PMK_NS_PER_SECOND,
                           words_state(of), reading));
    add_counters(of, &text);
    if (*metrics != '\0')
        add_line(&text, format_string("    %s", metrics));
    for (size_t index = 0; index < accounts.count; index++) {
        const account_line *each = &accounts.lines[index];
        add_line(&text, format_string(" %-*s%-*s%s", ACCOUNT_SCOPE_WIDTH, each->scope,
                                      accounts.name_width, each->name, each->figures));
    }
    for (size_t index = 0; index < causes.count; index++)
        add_line(&text, format_string(" ! %s: %s", causes.items[index].subjects,
                                      causes.items[index].cause));
    buffer_put(&text, "\n");
    remarks_free(&causes);
    accounts_free(&accounts);
    free(metrics);
    free(reading);
    free(place);
    return buffer_take(&text);
}

typedef struct printer {
    monitor *of;
    uint64_t printed; /* how many updates */
    int error;        /* an errno value, once writing has failed */
} printer;

static void print_update(printer *self)
{
    if (self->printed == self->of->reads || self->error != 0)
        return;
    char *text = plain_text(self->of);
    self->error = fputs(text, stdout) == EOF || fflush(stdout) != 0 ? errno : 0;
    self->printed = self->of->reads;
    free(text);
}

static enum ending print_and_sleep(void *user, uint64_t deadline_ns)
{
    printer *self = user;
    print_update(self);
    if (self->error != 0 || self->of->ended)
        return FINISHED;
    (void)monitor_follow_firmware(self->of);
    return sleep_until(deadline_ns) ? GOING_ON : INTERRUPTED;
}

int plain_run(monitor *running, pmk_problem *problem)
{
    session *measuring = &running->session;
    printer out = {.of = running};
    view setup = running->setup;
    if (monitor_link(running) == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "no counter is on: name events with -e, which pmukit list shows");
    /* There is no key to ask for an update with, and no screen to show a late answer on. */
    setup.automatic = true;
    (void)monitor_apply(running, &setup, problem);
    measuring->schedule.answer_ns = pmk_earliest(setup.interval_ns / 2, LONGEST_FIRMWARE_WAIT_NS);
    if (session_run(measuring, print_and_sleep, &out, problem) == DURATION_OVER &&
        (running->reads == 0 || pmk_now_ns() >= measuring->reading_due))
        (void)monitor_update(running);
    print_update(&out);
    if (out.error != 0 && out.error != EPIPE && out.error != EINTR)
        return pmk_fail(problem, PMK_FAILED, "cannot write to standard output: %s",
                        strerror(out.error));
    bool heard = running->firmware != NULL && running->firmware->records.count > 0;
    if (out.error != 0 || running->counted || heard || running->reads == 0)
        return 0;
    return pmk_fail(problem, PMK_FAILED, "nothing could be counted: pmukit doctor tells why");
}
