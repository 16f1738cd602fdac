#include "results/saved_metrics.h"

#include <stdlib.h>

#include "events/catalogue.h"

struct saved_metrics {
    const string_list *asked;
    size_t chip_count;
    metric_plan *everything; /* for a chip that lacks a metric that was asked for */
    metric_plan **plans;     /* made when needed; the last is for chips outside the catalogue */
};

/* Any chip can have a memory-mapped unit added, so those kinds always take part. */
static metric_plan *plan_for(const saved_metrics *self, size_t first_chip, size_t chip_count,
                             pmk_problem *problem)
{
    size_t length = 0;
    while (catalogue_kind_at(length) != NULL)
        length++;
    const pmk_kind **kinds = allocate(length + chip_count * PMK_CHIP_UNITS + 1, sizeof(void *));
    for (size_t index = 0; index < length; index++)
        kinds[index] = catalogue_kind_at(index);
    for (size_t chip = first_chip; chip < first_chip + chip_count; chip++) {
        for (size_t unit = 0; unit < PMK_CHIP_UNITS; unit++) {
            kinds[length] = catalogue_chip_at(chip)->units[unit].kind;
            length += kinds[length] != NULL;
        }
    }
    metric_plan *plan = metrics_plan(self->asked, kinds, problem);
    free(kinds);
    return plan;
}

saved_metrics *saved_metrics_open(const string_list *asked, pmk_problem *problem)
{
    saved_metrics *self = allocate(1, sizeof *self);
    self->asked = asked;
    while (catalogue_chip_at(self->chip_count) != NULL)
        self->chip_count++;
    self->plans = allocate(self->chip_count + 1, sizeof(void *));
    self->everything = plan_for(self, 0, self->chip_count, problem);
    if (self->everything != NULL)
        return self;
    saved_metrics_free(self);
    return NULL;
}

void saved_metrics_free(saved_metrics *gone)
{
    if (gone == NULL)
        return;
    for (size_t chip = 0; chip <= gone->chip_count; chip++) {
        if (gone->plans[chip] != gone->everything)
            metrics_free(gone->plans[chip]);
    }
    metrics_free(gone->everything);
    free(gone->plans);
    free(gone);
}

void saved_metrics_compute(saved_metrics *self, record *on)
{
    pmk_text name = pmk_text_of(on->chip != NULL ? on->chip : "");
    size_t chip = name.length > 0 ? 0 : self->chip_count;
    while (chip < self->chip_count && !pmk_same_name(name, catalogue_chip_at(chip)->name))
        chip++;
    if (self->plans[chip] == NULL) {
        pmk_problem ignored;
        metric_plan *plan = plan_for(self, chip, chip < self->chip_count, &ignored);
        self->plans[chip] = plan != NULL ? plan : self->everything;
    }
    metrics_compute(self->plans[chip], on);
}
