/* Inside a metric plan: what planning and computing share. */
#ifndef PMK_RESULTS_DEFINITIONS_H
#define PMK_RESULTS_DEFINITIONS_H

#include "core/formula.h"
#include "util/buffer.h"

typedef struct definition {
    char *name, *formula;
    size_t name_length;
    const char *group;
    bool asked;     /* shown even when it has no value */
    bool from_user; /* given as name=formula */
    bool is_parameter;
    char **inputs; /* the names in the formula, each once */
    size_t input_count;
} definition;

/* Which definitions may have their inputs among some events. Records mostly repeat their events,
 * and matching names took a third of the time of a long report. */
typedef struct input_cache {
    buffer events, next_events;
    bool *definitions;
} input_cache;

typedef struct metric_plan {
    input_cache *cache;
    definition *all;
    size_t count;
} metric_plan;

/* Fills a definition with copies. Returns false, if the formula is bad; free it all the same. */
bool definition_start(definition *made, pmk_text name, pmk_text formula);
void definition_free(definition *gone);

definition *plan_find(const metric_plan *plan, pmk_text name);

#endif
