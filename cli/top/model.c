#include "cli/top/model.h"

#include <stdlib.h>
#include <string.h>

#include "core/reason.h"
#include "os/lib/clock.h"

static void replace(char **field, const char *text)
{
    free(*field);
    *field = copy_string(text);
}

static void row_free(counter_row *gone)
{
    free(gone->label);
    free(gone->sum.id);
    free(gone->sum.pmu);
    free(gone->sum.unit);
    count_set_reason(&gone->sum, NO_REASON);
    reason_keep(&gone->reason, NO_REASON);
}

void model_free(model *self)
{
    for (size_t row = 0; row < self->count; row++)
        row_free(&self->rows[row]);
    free(self->rows);
    self->rows = NULL;
    self->count = 0;
}

void model_follow(model *self, const view *setup)
{
    counter_row *rows = allocate(setup->count + 1, sizeof *rows);
    for (size_t row = 0; row < setup->count; row++) {
        const char *event = setup->counters[row].event.whole.at;
        size_t old = 0;
        while (old < self->count &&
               (self->rows[old].event == NULL || strcmp(self->rows[old].event, event) != 0))
            old++;
        if (old < self->count) {
            rows[row] = self->rows[old];
            memset(&self->rows[old], 0, sizeof *rows);
        }
        rows[row].event = event;
        rows[row].modes = setup->counters[row].event.modes;
    }
    model_free(self);
    self->rows = rows;
    self->count = setup->count;
}

void model_reset(model *self)
{
    for (counter_row *each = self->rows; each != PMK_END(self->rows, self->count); each++) {
        each->sum.numbers = (pmk_count){0};
        count_set_reason(&each->sum, NO_REASON);
        each->counted_ns = 0;
        each->peak = 0;
        each->peak_status = PMK_OK;
        memset(each->history, 0, sizeof each->history);
    }
}

static point add_count(counter_row *into, const count *taken, uint64_t elapsed_ns)
{
    count *sum = &into->sum;
    int status = taken->numbers.status;
    /* These two doubt a counter that has read only zeros, so its first count settles them. */
    bool stuck = taken->numbers.reason == PMK_WHY(STUCK);
    bool unproven = taken->numbers.reason == PMK_WHY(UNPROVEN);
    into->status = unproven && sum->numbers.value > 0 ? PMK_OK : status;
    reason_keep(&into->reason, into->status != PMK_OK ? count_reason(taken) : NO_REASON);
    replace(&sum->id, taken->id);
    replace(&sum->pmu, taken->pmu);
    replace(&sum->unit, taken->unit);
    sum->scale = taken->scale;
    if (status == PMK_UNAVAILABLE) {
        if (!stuck)
            count_degrade(sum, PMK_SUSPECT, count_reason(taken));
        return (point){POINT_NONE, status, 0};
    }
    /* A count with no sample had its value thrown away. */
    if (taken->numbers.samples == 0) {
        count_degrade(sum, PMK_SUSPECT, count_reason(taken));
        return (point){POINT_MISSED, status, 0};
    }
    count_add_sample(sum, taken->numbers.value, unproven ? PMK_OK : status, count_reason(taken));
    into->counted_ns += elapsed_ns;
    double amount = (double)taken->numbers.value * taken->scale;
    return (point){POINT_RATE, into->status, amount * PMK_NS_PER_SECOND / (double)elapsed_ns};
}

int row_total_status(const counter_row *of)
{
    const pmk_count *sum = &of->sum.numbers;
    if (sum->samples == 0)
        return PMK_UNAVAILABLE;
    return of->status >= PMK_SUSPECT && sum->status < PMK_SUSPECT ? PMK_SUSPECT : sum->status;
}

void model_add(model *self, const view *setup, const record *reading, bool shown)
{
    size_t next = 0;
    self->updates += shown;
    for (size_t row = 0; row < self->count; row++) {
        counter_row *each = &self->rows[row];
        point latest = {POINT_NONE, PMK_OK, 0};
        if (view_counts(setup, row) && next < reading->count_count)
            latest = add_count(each, &reading->counts[next++], reading->elapsed_ns);
        if (!shown)
            continue;
        each->history[self->updates % MODEL_HISTORY] = latest;
        if (latest.rate > each->peak) {
            each->peak = latest.rate;
            each->peak_status = latest.status;
        }
    }
}

void model_miss(model *self, const view *setup)
{
    self->updates++;
    for (size_t row = 0; row < self->count; row++) {
        counter_row *each = &self->rows[row];
        bool missed = view_counts(setup, row) && each->status != PMK_UNAVAILABLE;
        each->history[self->updates % MODEL_HISTORY] =
            (point){missed ? POINT_MISSED : POINT_NONE, PMK_OK, 0};
    }
}

point model_point(const model *self, size_t row, size_t age)
{
    if (age >= MODEL_HISTORY || age >= self->updates)
        return (point){POINT_NONE, PMK_OK, 0};
    return self->rows[row].history[(self->updates - age) % MODEL_HISTORY];
}

double model_highest(const model *self, size_t row, size_t points)
{
    double highest = 0;
    for (size_t age = 0; age < points; age++) {
        double rate = model_point(self, row, age).rate;
        highest = rate > highest ? rate : highest;
    }
    return highest;
}

point model_ratio(const model *self, size_t row, size_t divisor)
{
    point above = model_point(self, row, 0);
    point below = model_point(self, divisor, 0);
    if (above.kind != POINT_RATE || below.kind != POINT_RATE || below.rate <= 0)
        return (point){POINT_NONE, PMK_OK, 0};
    return (point){POINT_RATE, above.status > below.status ? above.status : below.status,
                   above.rate / below.rate};
}
