/* Prints what the reader of a trace yields, as a JSON object for each entry and one for the set.
 *
 *     ring_entries LOG
 *     ring_entries TARGET ELF stream|frozen|again MILLISECONDS */
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "measure/session.h"
#include "measure/tracing.h"
#include "os/lib/clock.h"
#include "results/reader.h"
#include "ring/log.h"
#include "targets/schemes.h"

static pmk_writer out;

static int print(void *user, const char *text, size_t length)
{
    return fwrite(text, 1, length, user) != length;
}

static void put_numbers(const char *key, const uint64_t *numbers, size_t length)
{
    if (numbers == NULL)
        return;
    pmk_json_open(&out, key, '[');
    for (size_t index = 0; index < length; index++)
        pmk_json_unsigned(&out, NULL, numbers[index]);
    pmk_json_close(&out, ']');
}

static void take(void *user, const trace_set *set, const trace_entry *entry)
{
    static const char *const kinds[] = {"begin", "end",   "drop",   "switch", "enter",
                                        "exit",  "start", "freeze", "gap"};
    static const char *const causes[] = {"overwritten", "frozen", "damaged", "restart"};
    (void)user;
    pmk_record_begin(&out, kinds[entry->kind],
                     entry->kind == TRACE_GAP ? causes[entry->cause]
                                              : set->accounts[entry->account].name);
    if (entry->kind == TRACE_GAP) {
        pmk_json_unsigned(&out, "lost", entry->lost);
        pmk_json_unsigned(&out, "has_length", entry->has_length);
    } else {
        pmk_json_string(&out, "running", set->accounts[entry->running].name);
        put_numbers("counts", entry->counts, set->event_count);
        put_numbers("pass", entry->pass, set->event_count);
        pmk_json_unsigned(&out, "overran", entry->overran);
        pmk_json_string(&out, "doubt", entry->doubts != NULL ? entry->doubts[0] : NULL);
    }
    pmk_record_end(&out);
}

static void put_set(const trace_set *set)
{
    pmk_record_begin(&out, "set", set->chip);
    pmk_json_unsigned(&out, "clock_hz", set->clock_hz);
    pmk_json_string(&out, "doubt", set->events->doubt);
    pmk_json_open(&out, "overheads", '{');
    for (size_t event = 0; event < set->event_count; event++)
        pmk_json_unsigned(&out, set->events[event].name, set->events[event].overhead);
    pmk_json_close(&out, '}');
    pmk_json_open(&out, "budgets", '{');
    for (size_t account = 0; account < set->account_count; account++) {
        if (set->accounts[account].is_watched)
            pmk_json_unsigned(&out, set->accounts[account].name, set->accounts[account].budget);
    }
    pmk_json_close(&out, '}');
    pmk_record_end(&out);
}

static int take_record(void *user, record *found, pmk_problem *problem)
{
    return ring_log_take(user, found, problem);
}

static int read_log(const char *path, trace_reader *reader, pmk_problem *problem)
{
    pmk_problem later;
    ring_log *log = ring_log_of_trace(reader);
    int result = read_record_file(path, take_record, NULL, log, problem);
    return ring_log_finish(log, NULL, result == 0 ? problem : &later) | result;
}

static int read_target(char **arguments, trace_reader *reader, pmk_problem *problem)
{
    target_options options = {.target = arguments[0], .elf = arguments[1], .only_samples = true};
    enum trace_mode mode = strcmp(arguments[2], "stream") == 0   ? TRACE_STREAM
                           : strcmp(arguments[2], "frozen") == 0 ? TRACE_UNTIL_FROZEN
                                                                 : TRACE_UNTIL_FROZEN_AGAIN;
    session run = {.on = target_open(&options, problem),
                   .schedule.duration_ns = strtoull(arguments[3], NULL, 10) * PMK_NS_PER_MS};
    source *tracing = run.on != NULL ? tracing_source(run.on, mode, reader, problem) : NULL;
    int result = tracing != NULL ? session_add(&run, tracing, problem) : -1;
    if (result == 0) {
        session_begin(&run);
        enum ending ending = session_run(&run, NULL, NULL, problem);
        result = ending == BROKEN ? -1 : session_require_reading(&run, ending, problem);
    }
    pmk_problem later;
    result |= session_remove(&run, tracing, result == 0 ? problem : &later);
    return target_close(run.on, result == 0 ? problem : &later) | result;
}

int main(int given, char **arguments)
{
    pmk_problem problem;
    if (given != 2 && given != 5)
        return EXIT_FAILURE;
    trace_reader *reader = trace_reader_new((trace_sink){take, NULL});
    pmk_writer_start(&out, print, stdout);
    int result = given == 2 ? read_log(arguments[1], reader, &problem)
                            : read_target(arguments + 1, reader, &problem);
    if (trace_reader_set(reader) != NULL)
        put_set(trace_reader_set(reader));
    trace_reader_free(reader);
    return result == 0 ? 0 : complain(&problem);
}
