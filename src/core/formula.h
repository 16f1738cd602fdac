/* Metric formulas: + - * / and parentheses over numbers and events.
 *
 * Names may hold '-', so subtraction needs spaces. An event holding / : , or = goes in [...]. */
#ifndef PMK_CORE_FORMULA_H
#define PMK_CORE_FORMULA_H

#include "core/names.h"
#include "core/number.h"

enum {
    PMK_FORMULA_MAX_DEPTH = 32,
    PMK_FORMULA_MAX_LENGTH = 4096
};

/* Gives the value of a name. Returns its status, or a negative code that ends the evaluation. */
typedef int (*pmk_formula_input)(void *user, pmk_text name, pmk_number *value);

/* Returns the worst input's status, FORMULA, DIVISION, or the input function's code. Every input
 * is visited even if the result is unavailable or divides by zero. */
int pmk_formula_evaluate(const char *formula, pmk_formula_input input, void *user,
                         pmk_number *result);

/* The metrics over portable events. */
extern const pmk_metric_name pmk_portable_metrics[];

#endif
