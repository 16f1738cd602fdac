#include "results/parse.h"

#ifdef PMK_WITH_JSON

#include <ctype.h>
#include <json-c/json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/check_value.h"
#include "results/contradictions.h"
#include "util/json_file.h"

enum {
    DEEPEST_RECORD = 64
};

struct record_parser {
    json_tokener *tokener;
    enum parse_result result;
    pmk_problem *why;
    const char *unclaimed; /* the text after the last 2^64 - 1 that was accounted for */
};

record_parser *record_parser_new(pmk_problem *problem)
{
    json_tokener *tokener = json_tokener_new_ex(DEEPEST_RECORD);
    (void)problem;
    if (tokener == NULL)
        out_of_memory();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    record_parser *made = allocate(1, sizeof *made);
    made->tokener = tokener;
    return made;
}

void record_parser_free(record_parser *gone)
{
    json_tokener_free(gone->tokener);
    free(gone);
}

/* The first fault of the worst kind stays. */
static void reject(record_parser *self, enum parse_result result, const char *key,
                   const char *fault)
{
    if (result <= self->result)
        return;
    self->result = result;
    pmk_describe(self->why, PMK_BAD_INPUT, "\"%s\" %s", key, fault);
}

static void damaged(record_parser *self, const char *key, const char *fault)
{
    reject(self, PARSE_DAMAGED, key, fault);
}

static json_object *typed_member(record_parser *self, json_object *object, const char *key,
                                 json_type type)
{
    json_object *value = json_member(object, key);
    if (value == NULL || json_object_is_type(value, type))
        return value;
    damaged(self, key, "has the wrong type");
    return NULL;
}

/* json-c reads any larger integer as 2^64 - 1, so each such value must be found in the text. */
static bool is_exact(record_parser *self, uint64_t value)
{
    static const char largest[] = "18446744073709551615";
    for (const char *at = self->unclaimed; value == UINT64_MAX; at++) {
        if ((at = strstr(at, largest)) == NULL)
            return false;
        self->unclaimed = at + strlen(largest);
        if (!isdigit((unsigned char)at[-1]) && !isdigit((unsigned char)*self->unclaimed))
            break;
    }
    return true;
}

static uint64_t as_whole(record_parser *self, json_object *value, const char *key)
{
    bool is_integer = json_object_is_type(value, json_type_int);
    if (is_integer && json_object_get_int64(value) >= 0 &&
        is_exact(self, json_object_get_uint64(value)))
        return json_object_get_uint64(value);
    double real = is_integer || json_object_is_type(value, json_type_double)
                      ? json_object_get_double(value)
                      : -1;
    if (real >= 0x1p64)
        reject(self, PARSE_REFUSED, key, "is larger than 2^64 - 1, the most that a count holds");
    else if (real > 0x1p53)
        reject(self, PARSE_REFUSED, key,
               "was rounded by a tool that reads numbers as doubles; use the original file");
    else if (real >= 0 && real == floor(real))
        return (uint64_t)real;
    damaged(self, key, "is not a whole number from 0 up");
    return 0;
}

/* These leave *into alone and return false if the key is missing. */
static bool get_whole(record_parser *self, json_object *object, const char *key, uint64_t *into)
{
    json_object *value = json_member(object, key);
    if (value != NULL)
        *into = as_whole(self, value, key);
    return value != NULL;
}

static bool get_real(record_parser *self, json_object *object, const char *key, double *into)
{
    json_object *value = json_member(object, key);
    if (value == NULL)
        return false;
    bool is_number =
        json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    if (is_number && isfinite(json_object_get_double(value)))
        *into = json_object_get_double(value);
    else
        damaged(self, key, "is not a number");
    return true;
}

static bool get_flag(record_parser *self, json_object *object, const char *key)
{
    return json_object_get_boolean(typed_member(self, object, key, json_type_boolean)) != 0;
}

static char *get_text(record_parser *self, json_object *object, const char *key)
{
    json_object *value = typed_member(self, object, key, json_type_string);
    if (value == NULL)
        return NULL;
    size_t length = (size_t)json_object_get_string_len(value);
    char *text = copy_text(json_object_get_string(value), length);
    for (size_t at = strlen(text); at < length; at += strlen(text + at))
        text[at] = '?';
    return text;
}

static char *need_text(record_parser *self, json_object *object, const char *key)
{
    char *text = get_text(self, object, key);
    if (text == NULL)
        damaged(self, key, "is missing");
    return text != NULL ? text : copy_string("");
}

/* An object, as text. */
static char *get_json(record_parser *self, json_object *object, const char *key)
{
    json_object *value = typed_member(self, object, key, json_type_object);
    return value != NULL ? copy_string(json_as_text(value, JSON_C_TO_STRING_PLAIN)) : NULL;
}

/* Returns the length of an array, which is 0 if it is missing. */
static size_t get_list(record_parser *self, json_object *object, const char *key,
                       json_object **list)
{
    *list = typed_member(self, object, key, json_type_array);
    size_t length = *list != NULL ? json_object_array_length(*list) : 0;
    if (length <= LONGEST_LIST)
        return length;
    reject(self, PARSE_REFUSED, key, "has more than 4,096 items; split the record");
    return 0;
}

static int get_status(record_parser *self, json_object *object)
{
    json_object *value = typed_member(self, object, "status", json_type_string);
    for (int status = PMK_OK; value != NULL && status <= PMK_UNAVAILABLE; status++) {
        if (strcmp(json_object_get_string(value), pmk_status_name(status)) == 0)
            return status;
    }
    damaged(self, "status", "is not ok, estimated, suspect or unavailable");
    return PMK_UNAVAILABLE;
}

/* Borrows from the object. */
static status_reason get_reason(record_parser *self, json_object *object)
{
    return reason_parse(
        json_object_get_string(typed_member(self, object, "reason", json_type_string)));
}

static void read_watch(record_parser *self, json_object *object, count_watch *into)
{
    json_object *list;
    into->has_worst = get_whole(self, object, "worst", &into->worst);
    if (get_whole(self, object, "budget", &into->budget))
        get_whole(self, object, "overruns", &into->overruns);
    into->has_percentiles = true;
    for (size_t index = 0; into->has_percentiles && index < PERCENTILE_COUNT; index++)
        into->has_percentiles =
            get_whole(self, object, percentiles[index].key, &into->percentiles[index]);
    size_t length = get_list(self, object, "histogram", &list);
    if (length > 0)
        into->buckets = allocate(length, sizeof *into->buckets);
    for (size_t index = 0; index < length; index++) {
        json_object *pair = json_object_array_get_idx(list, index);
        if (!json_object_is_type(pair, json_type_array) || json_object_array_length(pair) < 2) {
            damaged(self, "histogram", "is not a list of pairs");
            return;
        }
        histogram_bucket *bucket = &into->buckets[into->bucket_count++];
        bucket->highest = as_whole(self, json_object_array_get_idx(pair, 0), "histogram");
        bucket->passes = as_whole(self, json_object_array_get_idx(pair, 1), "histogram");
        if (index > 0 && bucket->highest <= bucket[-1].highest)
            damaged(self, "histogram", "is not in ascending order");
    }
}

static void read_parts(record_parser *self, json_object *object, count *into)
{
    json_object *list;
    size_t length = get_list(self, object, "parts", &list);
    if (length > 0)
        into->parts = allocate(length, sizeof *into->parts);
    for (; into->part_count < length; into->part_count++) {
        json_object *item = json_object_array_get_idx(list, into->part_count);
        count_part *part = &into->parts[into->part_count];
        part->pmu = need_text(self, item, "pmu");
        if (!get_whole(self, item, "value", &part->value))
            damaged(self, "parts", "has one with no value");
    }
}

static void read_numbers(record_parser *self, json_object *object, count *into)
{
    pmk_count *numbers = &into->numbers;
    double stddev = 0;
    numbers->samples = 1;
    if (!get_whole(self, object, "value", &numbers->value))
        damaged(self, "value", "is missing from a count that is not unavailable");
    get_whole(self, object, "samples", &numbers->samples);
    get_whole(self, object, "overhead", &numbers->overhead);
    get_whole(self, object, "elapsed_ns", &into->elapsed_ns);
    into->has_extremes = get_whole(self, object, "min", &numbers->min);
    into->has_extremes &= get_whole(self, object, "max", &numbers->max);
    if (numbers->samples == 1 && !into->has_extremes) {
        numbers->min = numbers->max = numbers->value;
        into->has_extremes = true;
    }
    if (get_real(self, object, "stddev", &stddev) && numbers->samples > 1)
        into->squares = stddev * stddev * (double)(numbers->samples - 1);
    else if (!into->has_extremes || numbers->min != numbers->max)
        into->squares = NAN;
    if (stddev < 0 || stddev > HIGHEST_STDDEV)
        damaged(self, "stddev", "is out of range");
    get_real(self, object, "coverage", &into->coverage);
    if (into->coverage < 0 || into->coverage > 1)
        damaged(self, "coverage", "is not between 0 and 1");
}

static void read_count(record_parser *self, json_object *object, count *into)
{
    *into = (count){.has_extremes = true, .coverage = 1, .scale = 1};
    into->event = need_text(self, object, "event");
    into->id = get_text(self, object, "id");
    into->pmu = get_text(self, object, "pmu");
    into->unit = get_text(self, object, "unit");
    count_set_reason(into, get_reason(self, object));
    into->numbers.status = get_status(self, object);
    get_whole(self, object, "dropped", &into->numbers.dropped);
    get_real(self, object, "scale", &into->scale);
    if (into->scale < 1e-100 || into->scale > 1e100)
        damaged(self, "scale", "is out of range");
    if (into->numbers.status == PMK_UNAVAILABLE)
        return;
    read_numbers(self, object, into);
    read_parts(self, object, into);
    read_watch(self, object, &into->watch);
}

static void read_metric(record_parser *self, json_object *object, metric *into)
{
    json_object *list;
    into->name = need_text(self, object, "name");
    reason_keep(&into->reason, get_reason(self, object));
    into->formula = get_text(self, object, "formula");
    into->status = get_status(self, object);
    if (into->status != PMK_UNAVAILABLE && !get_real(self, object, "value", &into->value))
        damaged(self, "value", "is missing from a metric that is not unavailable");
    size_t length = get_list(self, object, "parameters", &list);
    for (size_t index = 0; index < length; index++) {
        json_object *item = json_object_array_get_idx(list, index);
        char *name = need_text(self, item, "name");
        double value = 0;
        if (!get_real(self, item, "value", &value))
            damaged(self, "parameters", "has one with no value");
        metric_add_parameter(into, name, value);
        free(name);
    }
}

static void read_load(record_parser *self, json_object *object, record *into)
{
    json_object *load = typed_member(self, object, "load", json_type_object);
    into->has_load = load != NULL;
    if (load != NULL && !(get_real(self, load, "last", &into->load.last) &&
                          get_real(self, load, "mean", &into->load.mean) &&
                          get_real(self, load, "min", &into->load.min) &&
                          get_real(self, load, "max", &into->load.max)))
        damaged(self, "load", "lacks one of last, mean, min and max");
}

/* Nothing else would tell that one of its digits is wrong, so the check value is required. */
static void read_ring_part(record_parser *self, json_object *object, record *into)
{
    record_ring_part *part = into->ring_part = allocate(1, sizeof *part);
    part->hex = need_text(self, object, "bytes");
    part->is_entries = get_whole(self, object, "position", &part->place);
    if (!get_whole(self, object, "copy", &part->copy) ||
        !get_whole(self, object, "part", &part->number) ||
        !get_whole(self, object, "head", &part->head) ||
        !(part->is_entries || get_whole(self, object, "address", &part->place)) ||
        json_member(object, "check") == NULL)
        damaged(self, "bytes", "lacks one of the keys that go with it");
}

static void read_record(record_parser *self, json_object *object, record *into)
{
    json_object *list;
    uint64_t cpu;
    uint64_t sequence = 0;
    into->scope = need_text(self, object, "scope");
    into->name = get_text(self, object, "name");
    into->chip = get_text(self, object, "chip");
    into->build = get_text(self, object, "build");
    into->emulated = get_flag(self, object, "emulated");
    into->clock_hz_assumed = get_flag(self, object, "clock_hz_assumed");
    into->cumulative = get_flag(self, object, "cumulative");
    into->cpu = get_whole(self, object, "cpu", &cpu) ? (int64_t)(cpu & INT64_MAX) : -1;
    get_whole(self, object, "time_ns", &into->time_ns);
    get_whole(self, object, "elapsed_ns", &into->elapsed_ns);
    get_whole(self, object, "halted_ns", &into->halted_ns);
    into->exit.is_known = get_whole(self, object, "exit_status", &into->exit.value);
    get_whole(self, object, "clock_hz", &into->clock_hz);
    get_whole(self, object, "runs", &into->runs);
    get_whole(self, object, "thread", &into->thread);
    get_whole(self, object, "restarts", &into->restarts);
    get_whole(self, object, "sequence", &sequence);
    into->sequence = (uint32_t)sequence;
    get_whole(self, object, "records", &into->records);
    read_load(self, object, into);
    into->profile = get_json(self, object, "profile");
    if (into->scope != NULL && record_is_of_ring(into))
        read_ring_part(self, object, into);
    into->trace = get_json(self, object, "trace");
    into->count_count = get_list(self, object, "counts", &list);
    into->counts = allocate(into->count_count, sizeof *into->counts);
    for (size_t index = 0; index < into->count_count; index++) {
        read_count(self, json_object_array_get_idx(list, index), &into->counts[index]);
        into->counts[index].sequence = into->sequence;
    }
    into->metric_count = get_list(self, object, "metrics", &list);
    into->metrics = allocate(into->metric_count, sizeof *into->metrics);
    for (size_t index = 0; index < into->metric_count; index++)
        read_metric(self, json_object_array_get_idx(list, index), &into->metrics[index]);
}

static size_t count_members(json_object *value)
{
    size_t members = 0;
    if (json_object_is_type(value, json_type_array)) {
        for (size_t index = json_object_array_length(value); index > 0; index--)
            members += count_members(json_object_array_get_idx(value, index - 1));
    } else if (json_object_is_type(value, json_type_object)) {
        json_object_iter each;
        json_object_object_foreachC(value, each) members += 1 + count_members(each.val);
    }
    return members;
}

static bool fails_check(json_object *object)
{
    json_object *given = json_member(object, "check");
    return given != NULL && json_object_get_double(given) != (double)check_value_of(object);
}

static void read_object(record_parser *self, json_object *object, size_t members, record *into)
{
    uint64_t version = 0;
    get_whole(self, object, "pmukit", &version);
    if (!json_object_object_get_ex(object, "pmukit", NULL)) {
        self->result = PARSE_NOT_A_RECORD;
    } else if (fails_check(object)) {
        self->result = PARSE_DAMAGED;
        pmk_describe(self->why, PMK_BAD_INPUT,
                     "its check value does not match what it says (after editing a record on "
                     "purpose, remove its \"check\")");
    } else if (version > PMK_RECORD_VERSION) {
        self->result = PARSE_REFUSED;
        pmk_describe(self->why, PMK_BAD_INPUT,
                     "the record is of format version %llu, and pmukit " PMK_VERSION
                     " reads version %d; use a newer pmukit",
                     (unsigned long long)version, PMK_RECORD_VERSION);
    } else if (version == 0) {
        damaged(self, "pmukit", "is not a format version");
    } else if (count_members(object) != members) {
        /* Bytes lost on a serial line can splice two counts into one that is valid JSON. */
        self->result = PARSE_DAMAGED;
        pmk_describe(self->why, PMK_BAD_INPUT, "a key is repeated, as when bytes are lost");
    } else {
        read_record(self, object, into);
        static const enum parse_result results[] = {PARSE_OK, PARSE_IN_DOUBT, PARSE_DAMAGED};
        if (self->result == PARSE_OK)
            self->result = results[record_find_contradiction(into, self->why)];
    }
}

enum parse_result record_parse(record_parser *parser, pmk_text text, size_t members, record *into,
                               pmk_problem *why)
{
    json_object *object = json_parse_or_exit(parser->tokener, text.at, text.length);
    enum json_tokener_error error = json_tokener_get_error(parser->tokener);
    if (error == json_tokener_error_depth) {
        pmk_describe(why, PMK_BAD_INPUT, "the JSON is nested deeper than %d levels",
                     DEEPEST_RECORD);
        return PARSE_REFUSED;
    }
    if (object == NULL) {
        pmk_describe(why, PMK_BAD_INPUT, "it is not valid JSON (%s)",
                     json_tokener_error_desc(error));
        return PARSE_DAMAGED;
    }
    parser->result = PARSE_OK;
    parser->why = why;
    parser->unclaimed = text.at;
    read_object(parser, object, members, into);
    json_object_put(object);
    return parser->result;
}

#else

record_parser *record_parser_new(pmk_problem *problem)
{
    (void)can_read_records(problem);
    return NULL;
}

void record_parser_free(record_parser *gone)
{
    (void)gone;
}

enum parse_result record_parse(record_parser *parser, pmk_text text, size_t members, record *into,
                               pmk_problem *why)
{
    (void)parser, (void)text, (void)members, (void)into;
    record_parser_new(why);
    return PARSE_REFUSED;
}

#endif
