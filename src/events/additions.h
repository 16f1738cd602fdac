/* Changing the command's catalogue. The built-in tables are constant, so whatever is changed is
 * copied first; all of it lasts until additions_free(). */
#ifndef PMK_EVENTS_ADDITIONS_H
#define PMK_EVENTS_ADDITIONS_H

#include "events/catalogue.h"

enum {

    MOST_EVENTS_OF_A_UNIT = 2048,
    MOST_METRICS_OF_A_UNIT = 128,
    LONGEST_NAME = 63
};

/* These start with what catalogue_overrides points to, so that a cast finds them again. */
typedef struct editable_kind {
    pmk_kind kind;
    pmk_event_name *events;
    pmk_metric_name *metrics;
    size_t event_count, metric_count;
    const void *owner; /* the chip that may change it */
    struct editable_kind *next;
} editable_kind;

typedef struct editable_chip {
    pmk_chip_names names;
    pmk_chip codes;
} editable_chip;

/* Copies that live as long as the catalogue. */
void *additions_keep(const void *bytes, size_t size);
const char *additions_keep_text(pmk_text text);

/* An editable copy of a chip of the catalogue; and a new one like it, or null if there are too
 * many. */
editable_chip *additions_edit_chip(const pmk_chip_names *chip);
editable_chip *additions_new_chip(pmk_text name, const pmk_chip_names *like);

/* A unit of that chip alone; its type; and a kind that --pmu takes, on every chip that has it. */
editable_kind *additions_edit_unit(editable_chip *chip, size_t unit);
pmk_unit_type *additions_edit_type(editable_chip *chip, size_t unit);
editable_kind *additions_edit_kind(const pmk_kind *kind);

/* Holds the metrics that apply to every chip. */
editable_kind *additions_everywhere(void);

/* Letters, digits, '_', '-' and '.', starting with a letter. */
bool is_valid_name(pmk_text name);

/* These return 0 or -1. A name that already means the same event is accepted. */
int additions_add_event(editable_kind *to, pmk_text name, const pmk_request *request, pmk_text help,
                        pmk_problem *problem);
int additions_add_metric(editable_kind *to, pmk_text name, pmk_text group, pmk_text formula,
                         pmk_text help, pmk_problem *problem);

/* Copies the event and its texts. */
void additions_add_kernel_event(const kernel_event *event);

void additions_free(void);

#endif
