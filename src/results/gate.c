#include "results/gate.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "hosted/nearest.h"
#include "results/figures.h"
#include "results/rows.h"
#include "results/verdict.h"

static bool parse_amount(const char *text, limit *into)
{
    const char *number = text + (*text == '+');
    size_t length = strspn(number, "0123456789.");
    const char *rest = number + length + (number[length] == ' ');
    char *end;
    into->kind = *rest == '%' ? LIMIT_PERCENT : *text == '+' ? LIMIT_RISE : LIMIT_CEILING;
    into->amount = strtod(number, &end);
    into->is_whole = pmk_parse_unsigned((pmk_text){number, length}, 10, &into->whole);
    return length > 0 && end == number + length && isfinite(into->amount) &&
           rest[*rest == '%'] == '\0';
}

static int add_limit(gate *to, pmk_text typed, bool on_worst, pmk_problem *problem)
{
    to->limits = reallocate(to->limits, to->count + 1, sizeof *to->limits);
    limit *added = &to->limits[to->count++];
    *added = (limit){.text = copy_text(typed.at, typed.length), .on_worst = on_worst};
    const char *text = added->text;
    const char *equals = strrchr(text, '=');
    size_t subject = equals != NULL ? (size_t)(equals - text) : 0;
    const char *at_sign = memchr(text, '@', subject);
    size_t event = at_sign != NULL ? (size_t)(at_sign - text) : subject;
    if (event > 0)
        added->event = copy_text(text, event);
    if (at_sign != NULL)
        added->pattern = copy_text(at_sign + 1, subject - event - 1);
    if (!parse_amount(equals != NULL ? equals + 1 : text, added))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "'%s' is not a limit; write 2%%, instructions=1%%, cycles=+100 or "
                        "cycles@fir=5000",
                        text);
    if (added->event == NULL && added->kind != LIMIT_PERCENT)
        return pmk_fail(
            problem, PMK_BAD_INPUT,
            "the limit '%s' needs a %% sign, or the event that it is a number of, as in "
            "cycles=5000",
            text);
    return 0;
}

/* Events and names can hold commas, but a comma after a percentage can only end a limit. */
int gate_add_limits(gate *to, const string_list *items, bool on_worst, pmk_problem *problem)
{
    for (size_t index = 0; index < items->count; index++) {
        for (const char *at = items->items[index]; at != NULL;) {
            const char *end = strstr(at, "%,");
            pmk_text typed = {at, end != NULL ? (size_t)(end + 1 - at) : strlen(at)};
            if (add_limit(to, typed, on_worst, problem) != 0)
                return -1;
            at = end != NULL ? end + 2 + strspn(end + 2, " ") : NULL;
        }
    }
    return 0;
}

static bool names_record(const limit *rule, const record *of)
{
    const char *name = of->name != NULL ? of->name : of->scope;
    if (rule->pattern == NULL)
        return true;
    /* A C++ function's parameters may be left out. */
    size_t length = strlen(rule->pattern);
    return (strncmp(rule->pattern, name, length) == 0 &&
            (name[length] == '\0' || name[length] == '(')) ||
           fnmatch(rule->pattern, name, 0) == 0;
}

static bool names_event(const limit *rule, const change *each)
{
    /* A rise in a metric can be good, so only a metric that is named is gated. */
    if (rule->event == NULL)
        return !each->is_metric;
    pmk_text event = pmk_text_of(rule->event);
    return same_event(event, pmk_text_of(each->name)) || same_event(event, pmk_text_of(each->id)) ||
           (each->older.counted && same_event(event, pmk_text_of(each->older.counted->event)));
}

static bool applies(const limit *rule, const change *each)
{
    return names_event(rule, each) && names_record(rule, each->of) &&
           !(rule->on_worst && each->is_metric);
}

bool gate_covers(const gate *self, const change *each, bool by_name)
{
    for (const limit *rule = self->limits; rule != PMK_END(self->limits, self->count); rule++) {
        bool has_name = rule->pattern != NULL && (strpbrk(rule->pattern, "*?[") == NULL ||
                                                  strchr(rule->pattern, '(') != NULL);
        if ((has_name || !by_name) && applies(rule, each))
            return true;
    }
    return false;
}

static int narrowness(const limit *rule)
{
    return (rule->event != NULL) + 2 * (rule->pattern != NULL);
}

/* A narrower limit on the rise makes an exception to a wider one. Ceilings always hold. */
static bool is_overridden(const gate *self, const limit *rule, const change *each)
{
    for (const limit *other = self->limits; other != PMK_END(self->limits, self->count); other++) {
        if (rule->kind != LIMIT_CEILING && other->kind != LIMIT_CEILING &&
            other->on_worst == rule->on_worst && narrowness(other) > narrowness(rule) &&
            applies(other, each))
            return true;
    }
    return false;
}

static bool is_trusted(const side *of, bool on_worst)
{
    return of->has_value && of->status <= PMK_ESTIMATED && !(on_worst && isnan(side_worst(of)));
}

static figure figure_of(const side *of, bool worst)
{
    if (of->counted == NULL)
        return figure_real(of->mean);
    return worst ? figure_scaled(of->counted, count_worst(of->counted)) : figure_mean(of->counted);
}

static char *describe_loss(const side *newer)
{
    if (!newer->present)
        return copy_string("is missing from the new results");
    if (newer->status > PMK_ESTIMATED)
        return format_string("is now %s%s%s", pmk_status_name(newer->status),
                             newer->reason.code != 0 ? ": " : "",
                             newer->reason.code != 0 ? reason_sentence(newer->reason) : "");
    return copy_string(newer->has_value ? "has no worst pass in the new results"
                                        : "has no samples in the new results");
}

static bool is_above_ceiling(const limit *rule, const side *of)
{
    const count *counted = of->counted;
    if (counted == NULL || counted->scale != 1 || !rule->is_whole)
        return (rule->on_worst ? side_worst(of) : of->mean) > rule->amount;
    if (rule->on_worst)
        return count_worst(counted) > rule->whole;
    uint64_t mean = counted->numbers.value / counted->numbers.samples;
    return mean > rule->whole ||
           (mean == rule->whole && counted->numbers.value % counted->numbers.samples != 0);
}

static char *describe_rise(const limit *rule, double before, double rise, figure was, figure now,
                           const char *where)
{
    if (before == 0)
        return format_string("rose from 0 to %s%s, beyond the limit %s", now.text, where,
                             rule->text);
    return format_string("rose %s%%%s, from %s to %s, beyond the limit %s",
                         figure_percent(100 * rise / fabs(before)).text, where, was.text, now.text,
                         rule->text);
}

static enum verdict check_rise(const limit *rule, const change *each, char **finding,
                               bool *by_lowest)
{
    const side *older = &each->older;
    const side *newer = &each->newer;
    double fraction = rule->kind == LIMIT_PERCENT ? rule->amount / 100 : 0;
    double amount = rule->kind == LIMIT_PERCENT ? 0 : rule->amount;
    double before = rule->on_worst ? side_worst(older) : older->mean;
    double rise = rule->on_worst ? change_worst_rise(each) : each->rise;
    enum verdict verdict = !rule->on_worst ? verdict_on_rise(each, fraction, amount, by_lowest)
                           : is_allowed(rise, before * fraction + amount) ? VERDICT_PASS
                                                                          : VERDICT_FAIL;
    if (*by_lowest)
        *finding = describe_rise(rule, side_lowest(older), side_lowest(newer) - side_lowest(older),
                                 figure_scaled(older->counted, older->counted->numbers.min),
                                 figure_scaled(newer->counted, newer->counted->numbers.min),
                                 " in its lowest run");
    else if (verdict != VERDICT_PASS)
        *finding = describe_rise(rule, before, rise, figure_of(older, rule->on_worst),
                                 figure_of(newer, rule->on_worst),
                                 rule->on_worst ? " in its worst pass" : "");
    return verdict;
}

/* A ceiling needs nothing of the old results, unless to show what the new ones have lost. */
static const char *damage_under(const limit *rule, const change *each)
{
    if (each->newer.hidden_by != NULL)
        return each->newer.hidden_by;
    return rule->kind != LIMIT_CEILING ? each->older.hidden_by : NULL;
}

static enum verdict exceed_ceiling(const limit *rule, const side *newer, char **finding)
{
    *finding = format_string("is %s%s, above the limit %s", figure_of(newer, rule->on_worst).text,
                             rule->on_worst ? " in its worst pass" : "", rule->text);
    return newer->sampling_margin > 0 && newer->mean - rule->amount <= newer->sampling_margin
               ? VERDICT_INCONCLUSIVE
               : VERDICT_FAIL;
}

/* Unless it passes, *finding says why. */
static enum verdict check(const limit *rule, const change *each, char **finding, bool *by_lowest)
{
    if (damage_under(rule, each) != NULL)
        *finding = format_string("cannot be judged: the damage at %s could hide some of it",
                                 damage_under(rule, each));
    else if (!is_trusted(&each->newer, rule->on_worst))
        *finding = describe_loss(&each->newer);
    else if (rule->kind != LIMIT_CEILING)
        return check_rise(rule, each, finding, by_lowest);
    else if (is_above_ceiling(rule, &each->newer))
        return exceed_ceiling(rule, &each->newer, finding);
    return *finding != NULL ? VERDICT_FAIL : VERDICT_PASS;
}

static uint64_t runs_needed(const limit *rule, const change *each)
{
    const side *newer = &each->newer;
    if (rule->kind == LIMIT_CEILING)
        return runs_to_sample(newer, newer->mean - rule->amount, newer->sampling_margin);
    return each->older.sampling_margin + newer->sampling_margin > 0
               ? runs_to_sample(newer, each->rise, each->margin)
               : runs_to_settle(each);
}

static void worsen(const limit *rule, change *each, enum verdict verdict, const char *finding)
{
    each->verdict = verdict;
    if (finding == NULL)
        return;
    char *name = record_full_label(each->of);
    buffer sentence = {0};
    buffer_print(&sentence, "%s: %s %s", name, each->name, finding);
    each->runs_needed = verdict == VERDICT_INCONCLUSIVE ? runs_needed(rule, each) : 0;
    if (verdict == VERDICT_INCONCLUSIVE)
        buffer_print(&sentence,
                     ", but noise could explain that; about %s runs a side would settle it",
                     figure_whole(each->runs_needed).text);
    free(each->finding);
    each->finding = buffer_take(&sentence);
    free(name);
}

/* A count that was never trustworthy has nothing to be held to, unless damage made it so. */
static bool has_base(const limit *rule, const change *each)
{
    if (rule->kind == LIMIT_CEILING)
        return each->newer.present || is_trusted(&each->older, false);
    return is_trusted(&each->older, rule->on_worst) || each->older.hidden_by != NULL;
}

static void judge_change(gate *self, change *each)
{
    for (size_t index = 0; index < self->count; index++) {
        limit *rule = &self->limits[index];
        char *finding = NULL;
        if (!has_base(rule, each) || !applies(rule, each))
            continue;
        rule->checks++;
        if (is_overridden(self, rule, each))
            continue;
        bool by_lowest = false;
        enum verdict verdict = check(rule, each, &finding, &by_lowest);
        if (verdict > each->verdict) {
            each->by_lowest = by_lowest;
            worsen(rule, each, verdict, finding);
        }
        free(finding);
    }
    self->checked += each->verdict != VERDICT_NONE;
    self->inconclusive += each->verdict == VERDICT_INCONCLUSIVE;
    self->failed += each->verdict == VERDICT_FAIL;
}

/* Damage can also hide a record of which neither file shows anything. */
static char *explain_unknown(const limit *rule, const comparison *judged)
{
    const char *place =
        judged->newer_unknown != NULL ? judged->newer_unknown : judged->older_unknown;
    bool takes_any_name = rule->pattern == NULL || strpbrk(rule->pattern, "*?[") != NULL;
    bool needs_no_base = rule->kind == LIMIT_CEILING || judged->older_unknown != NULL;
    if (place == NULL ||
        (rule->checks > 0 && !(takes_any_name && needs_no_base && judged->newer_unknown != NULL)))
        return NULL;
    return format_string("the damage at %s could hide a result under the limit %s", place,
                         rule->text);
}

/* An old count that is in doubt is passed over, unless it leaves the limit idle or a whole profile
 * goes with it. */
static char *explain_old_doubt(const gate *self, const limit *rule, const comparison *judged)
{
    for (const change *each = judged->changes; each != PMK_END(judged->changes, judged->count);
         each++) {
        const side *older = &each->older;
        if (rule->kind == LIMIT_CEILING || older->status <= PMK_ESTIMATED ||
            older->reason.code == 0 || !applies(rule, each) ||
            (rule->checks > 0 && (!older->is_biased || is_overridden(self, rule, each))))
            continue;
        char *name = record_full_label(each->of);
        char *why = format_string("the limit %s cannot be judged, as %s of %s is %s in the old "
                                  "results: %s",
                                  rule->text, each->name, name, pmk_status_name(older->status),
                                  reason_sentence(older->reason));
        free(name);
        return why;
    }
    return NULL;
}

static char *explain_idle(const limit *rule, const comparison *judged)
{
    pmk_problem why;
    pmk_nearest events;
    pmk_nearest names;
    bool has_event = false;
    bool has_name = false;
    pmk_nearest_start(&events, pmk_text_of(rule->event != NULL ? rule->event : ""));
    pmk_nearest_start(&names, pmk_text_of(rule->pattern != NULL ? rule->pattern : ""));
    for (size_t index = 0; index < judged->count; index++) {
        const change *each = &judged->changes[index];
        has_event |= names_event(rule, each);
        has_name |= names_record(rule, each->of);
        pmk_nearest_offer(&events, each->name);
        pmk_nearest_offer(&names, each->of->name != NULL ? each->of->name : each->of->scope);
    }
    pmk_describe(&why, PMK_BAD_INPUT, "the limit %s has nothing to compare: ", rule->text);
    if (rule->event != NULL && !has_event) {
        pmk_problem_append(&why, "neither file has an event or metric '%s'", rule->event);
        pmk_nearest_suggest(&events, &why);
    } else if (rule->pattern != NULL && !has_name) {
        pmk_problem_append(&why, "neither file has a record named '%s'", rule->pattern);
        pmk_nearest_suggest(&names, &why);
    } else {
        pmk_problem_append(&why, "the old results have no such count that is ok%s",
                           rule->on_worst ? " and has a worst pass" : "");
    }
    return copy_string(why.text);
}

/* Firmware's only report may have been cut off at the end of a line, which leaves no damage. */
static void warn_of_new_names(const gate *self, comparison *judged)
{
    for (const change *each = judged->changes; each != PMK_END(judged->changes, judged->count);
         each++) {
        if (each->older.present || !each->of->cumulative || each->verdict != VERDICT_NONE ||
            !gate_covers(self, each, false))
            continue;
        char *name = record_full_label(each->of);
        comparison_warn(judged, format_string("the old results lack some counts, from %s of %s on, "
                                              "so those were not judged; unless they are new, the "
                                              "old log is cut off",
                                              each->name, name));
        free(name);
        return;
    }
}

void gate_judge(gate *self, comparison *judged)
{
    for (size_t index = 0; index < judged->count; index++)
        judge_change(self, &judged->changes[index]);
    warn_of_new_names(self, judged);
    for (size_t index = 0; index < self->count; index++) {
        limit *rule = &self->limits[index];
        rule->failure = explain_unknown(rule, judged);
        if (rule->failure == NULL)
            rule->failure = explain_old_doubt(self, rule, judged);
        if (rule->failure == NULL && rule->checks == 0)
            rule->failure = explain_idle(rule, judged);
        self->failed += rule->failure != NULL;
    }
}

enum verdict gate_verdict(const gate *self)
{
    if (self->failed > 0)
        return VERDICT_FAIL;
    return self->inconclusive > 0 ? VERDICT_INCONCLUSIVE
           : self->count > 0      ? VERDICT_PASS
                                  : VERDICT_NONE;
}

void gate_free(gate *gone)
{
    for (size_t index = 0; index < gone->count; index++) {
        free(gone->limits[index].text);
        free(gone->limits[index].event);
        free(gone->limits[index].pattern);
        free(gone->limits[index].failure);
    }
    free(gone->limits);
}
