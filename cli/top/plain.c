#include "cli/top/plain.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/top/accounts.h"
#include "cli/top/words.h"
#include "os/signals.h"
#include "results/table.h"

#define LONGEST_FIRMWARE_WAIT_NS (100 * PMK_NS_PER_MS) /* counters go untended meanwhile */

enum {
    FIRST_FIGURE = 2 /* after the number and the event */
};

static void add_counters(const session *of, buffer *to)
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
    buffer_harmless(to, text);
    buffer_put(to, "\n");
    free(text);
}

char *plain_text(const session *of)
{
    char *place = words_place(of);
    char *reading = words_reading(of);
    char *metrics = words_metrics(of);
    account_table accounts = accounts_of(of, INT_MAX);
    remarks causes = words_remarks(of);
    buffer text = {0};
    add_line(&text, format_string("%s at %.3f s: %s; %s", place,
                                  (double)(pmk_now_ns() - of->started_ns) / PMK_NS_PER_SECOND,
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

/* Returns 0, or the error number. */
static int print_table(const session *of)
{
    char *text = plain_text(of);
    int error = fputs(text, stdout) == EOF || fflush(stdout) != 0 ? errno : 0;
    free(text);
    return error;
}

int plain_run(session *running, pmk_problem *problem)
{
    /* There is no key to ask for an update with. */
    running->setup.automatic = true;
    running->firmware_wait_ns = running->setup.interval_ns / 2;
    if (running->firmware_wait_ns > LONGEST_FIRMWARE_WAIT_NS)
        running->firmware_wait_ns = LONGEST_FIRMWARE_WAIT_NS;
    if (running->counters == NULL && running->firmware == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "no counter is on: name events with -e, which pmukit list shows");
    while (running->reading != READING_ENDED && sleep_until(session_due(running))) {
        bool updated = session_work(running);
        bool over = session_is_over(running);
        if (over && running->reads == 0) {
            session_update(running);
            updated = true;
        }
        int error = updated ? print_table(running) : 0;
        if (error == EPIPE || error == EINTR)
            return 0;
        if (error != 0)
            return pmk_fail(problem, PMK_FAILED, "cannot write to standard output: %s",
                            strerror(error));
        if (over)
            break;
    }
    if (running->counted || running->reads == 0)
        return 0;
    return pmk_fail(problem, PMK_FAILED, "nothing could be counted: pmukit doctor tells why");
}
