#include "measure/live_answer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/live_area.h"
#include "core/load.h"
#include "core/names.h"
#include "core/report.h"
#include "core/watch.h"
#include "events/list.h"

enum {
    LONGEST_RECORDS = 64 << 20 /* each repeats the names of the events */
};

typedef struct answer_reader {
    pmk_text rest;
    bool damaged;
    uint64_t unavailable_after, suspect_after; /* in the firmware's numbering of reasons */
    char *chip, *build;
    unsigned cpu_plus_one;
    bool is_slower;
    pmk_config config;
    size_t event_count;
    char **events; /* each one's first members in a record */
    pmk_writer out;
    const buffer *written;
} answer_reader;

static uint64_t take_number(answer_reader *self)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && self->rest.length > 0; shift += 7) {
        uint8_t byte = (uint8_t)*self->rest.at++;
        self->rest.length--;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    self->damaged = true;
    return 0;
}

static unsigned take_up_to(answer_reader *self, size_t highest)
{
    uint64_t number = take_number(self);
    self->damaged |= number > highest || self->written->length > LONGEST_RECORDS;
    return self->damaged ? 0 : (unsigned)number;
}

/* Null for none. The caller frees it. */
static char *take_string(answer_reader *self)
{
    size_t size = take_up_to(self, self->rest.length);
    self->damaged |= size > self->rest.length + 1;
    if (size == 0 || self->damaged)
        return NULL;
    buffer copy = {0};
    buffer_add(&copy, self->rest.at, size - 1);
    self->rest.at += size - 1;
    self->rest.length -= size - 1;
    return buffer_take(&copy);
}

/* Each class of reasons only grows at its end. One that is not known here gives a code that
 * pmk_strerror() does not know either. */
static int take_reason(answer_reader *self)
{
    uint64_t number = take_number(self);
    uint64_t end = PMK_REASON_UNAVAILABLE_AFTER;
    if (number > self->suspect_after) {
        number -= self->suspect_after - PMK_REASON_SUSPECT_AFTER;
        end = PMK_REASON_END;
    } else if (number > self->unavailable_after) {
        number -= self->unavailable_after - PMK_REASON_UNAVAILABLE_AFTER;
        end = PMK_REASON_SUSPECT_AFTER;
    }
    return number < end ? -(int)number : -PMK_REASON_END;
}

static const char *sentence_of(int reason)
{
    if (reason == -PMK_REASON_END)
        return "for a reason that only the firmware's own release of pmukit can name";
    return reason != 0 ? pmk_strerror(reason) : NULL;
}

static void put_term(buffer *id, const char *key, uint64_t value)
{
    buffer_print(id, ",%s=%s%" PRIx64, key, value > 9 ? "0x" : "", value);
}

static void put_modes(buffer *id, unsigned modes)
{
    pmk_writer writer;
    pmk_writer_start(&writer, buffer_write, id);
    pmk_write_modes(&writer, modes);
}

/* As pmk_write_event_id() would write it. */
static char *take_id(answer_reader *self, const char *pmu)
{
    buffer id = {0};
    char *name = take_string(self);
    bool with_unit = take_number(self) != 0 && pmu != NULL;
    uint64_t code = take_number(self);
    unsigned modes = take_up_to(self, UINT8_MAX);
    unsigned counters = take_up_to(self, UINT32_MAX);
    if (with_unit)
        buffer_print(&id, "%s/", pmu);
    if (name != NULL)
        buffer_put(&id, name);
    else
        buffer_print(&id, "r%" PRIx64, code);
    put_modes(&id, with_unit ? 0 : modes);
    if (name == NULL && counters != 0)
        put_term(&id, "counter", (unsigned)__builtin_ctz(counters));
    for (char *key; (key = take_string(self)) != NULL; free(key))
        put_term(&id, key, take_number(self));
    if (with_unit) {
        buffer_put(&id, "/");
        put_modes(&id, modes);
    }
    free(name);
    return buffer_take(&id);
}

static char *take_event(answer_reader *self)
{
    buffer members = {0};
    pmk_writer writer;
    char *label = take_string(self);
    char *pmu = take_string(self);
    char *id = take_id(self, pmu);
    pmk_writer_start(&writer, buffer_write, &members);
    pmk_json_string(&writer, "event", label != NULL ? label : id);
    if (label != NULL && !pmk_same_name(pmk_text_of(label), id))
        pmk_json_string(&writer, "id", id);
    pmk_json_string(&writer, "pmu", pmu);
    free(label);
    free(pmu);
    free(id);
    return buffer_take(&members);
}

static void take_set(answer_reader *self)
{
    self->chip = take_string(self);
    /* It is an identifier, and goes into records without escapes. */
    for (const char *at = self->chip; at != NULL && *at != '\0'; at++)
        self->damaged |= (unsigned char)*at < ' ' || *at == '"' || *at == '\\';
    self->config.build = self->build = take_string(self);
    self->cpu_plus_one = take_up_to(self, UINT32_MAX);
    self->config.emulated = take_number(self) != 0;
    self->config.cycles_hz = take_number(self);
    self->is_slower = take_number(self) != 0;
    self->event_count = take_up_to(self, MOST_EVENTS);
    self->events = allocate(self->event_count, sizeof *self->events);
    for (size_t index = 0; index < self->event_count; index++)
        self->events[index] = take_event(self);
}

static void format_watch(answer_reader *self)
{
    unsigned figure;
    do {
        figure = take_up_to(self, PMK_FIGURE_LATER_LIMIT);
        pmk_write_string(&self->out, pmk_nth_string(PMK_FIGURE_LEAD_INS, figure));
        if (figure > PMK_FIGURE_END_OF_BUCKETS)
            pmk_write_digits(&self->out, take_number(self), 10);
    } while (figure > PMK_FIGURE_END_OF_BUCKETS);
}

static void format_count(answer_reader *self, unsigned item)
{
    pmk_count count;
    count.status = (int)take_up_to(self, PMK_UNAVAILABLE);
    count.reason = take_reason(self);
    count.value = take_number(self);
    count.samples = take_number(self);
    count.min = take_number(self);
    count.max = take_number(self);
    count.overhead = take_number(self);
    count.dropped = take_number(self);
    pmk_record_count(&self->out, &count, sentence_of(count.reason),
                     item != PMK_LIVE_TOTALS && item != PMK_LIVE_TASK);
    if (item == PMK_LIVE_WATCHED_REGION && count.status != PMK_UNAVAILABLE)
        format_watch(self);
}

static void format_account(answer_reader *self, unsigned item)
{
    static const char *const scopes[] = {[PMK_LIVE_TOTALS] = "duration",
                                         [PMK_LIVE_WATCHED_REGION] = "region",
                                         [PMK_LIVE_REGION] = "region",
                                         [PMK_LIVE_TASK] = "task",
                                         [PMK_LIVE_INTERRUPT] = "interrupt"};
    pmk_writer *out = &self->out;
    char *name = take_string(self);
    pmk_record_begin(out, scopes[item], name != NULL ? name : "total");
    free(name);
    pmk_report_chip(out, self->chip);
    if (self->cpu_plus_one != 0)
        pmk_record_number(out, "cpu", self->cpu_plus_one - 1);
    if (self->config.emulated != 0)
        pmk_json_literal(out, "emulated", "true");
    if (self->config.cycles_hz != 0)
        pmk_record_number(out, "clock_hz", self->config.cycles_hz);
    if (self->is_slower)
        pmk_json_literal(out, "clock_hz_assumed", "true");
    pmk_record_string(out, "build", self->build);
    pmk_json_literal(out, "cumulative", "true");
    pmk_json_open(out, "counts", '[');
    for (size_t event = 0; event < self->event_count && !self->damaged; event++) {
        pmk_json_open(out, NULL, '{');
        pmk_write_string(out, self->events[event]);
        format_count(self, item);
        pmk_json_close(out, '}');
    }
    pmk_json_close(out, ']');
    pmk_record_end(out);
}

static void format_load(answer_reader *self)
{
    pmk_load_stats stats = {0};
    self->config.clock_hz = take_number(self);
    stats.elapsed_ticks = take_number(self);
    stats.busy_ticks = take_number(self);
    stats.last = take_up_to(self, PMK_LOAD_FULL);
    stats.mean = take_up_to(self, PMK_LOAD_FULL);
    stats.min = take_up_to(self, PMK_LOAD_FULL);
    stats.max = take_up_to(self, PMK_LOAD_FULL);
    stats.status = (int)take_up_to(self, PMK_UNAVAILABLE);
    stats.reason = take_reason(self);
    self->damaged |= self->config.clock_hz == 0;
    self->out.check = self->out.piece = 0;
    if (!self->damaged)
        pmk_load_write_record(&self->out, &stats, self->chip, &self->config, self->cpu_plus_one);
}

static int explain_failure(answer_reader *self, int failure, pmk_problem *problem)
{
    char *culprit = take_string(self);
    bool is_named = culprit != NULL && *culprit != '\0';
    pmk_describe(problem, PMK_FAILED, "the firmware's set is not open: %s%s%s",
                 is_named ? culprit : "", is_named ? ": " : "", sentence_of(failure));
    free(culprit);
    return -1;
}

int live_answer_format(const char *answer, size_t length, buffer *records, pmk_problem *problem)
{
    answer_reader self = {.rest = {answer, length}, .written = records};
    self.unavailable_after = take_number(&self);
    self.suspect_after = take_number(&self);
    int failure = take_reason(&self);
    if (failure != 0)
        return explain_failure(&self, failure, problem);
    pmk_writer_start(&self.out, buffer_write, records);
    take_set(&self);
    for (unsigned item; (item = take_up_to(&self, PMK_LIVE_INTERRUPT)) != PMK_LIVE_END;) {
        if (item == PMK_LIVE_LOAD)
            format_load(&self);
        else
            format_account(&self, item);
    }
    for (size_t index = 0; index < self.event_count; index++)
        free(self.events[index]);
    free((void *)self.events);
    free(self.chip);
    free(self.build);
    if (records->length > LONGEST_RECORDS)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the firmware's results come to over %d MiB of records: publish fewer "
                        "regions or events",
                        LONGEST_RECORDS >> 20);
    if (self.damaged || self.rest.length != 0)
        return pmk_fail(problem, PMK_FAILED,
                        "the firmware's answer makes no sense: check that calls of one PMK_LIVE "
                        "do not interrupt each other");
    return 0;
}
