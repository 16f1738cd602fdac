#include "results/definitions.h"

#include <stdlib.h>

static int note_input(void *user, pmk_text name, pmk_number *value)
{
    definition *of = user;
    pmk_number_set(value, 1, 0);
    for (size_t index = 0; index < of->input_count; index++) {
        if (pmk_same_name(name, of->inputs[index]))
            return PMK_OK;
    }
    of->inputs = reallocate(of->inputs, of->input_count + 1, sizeof *of->inputs);
    of->inputs[of->input_count] = copy_text(name.at, name.length);
    of->input_count++;
    return PMK_OK;
}

bool definition_start(definition *made, pmk_text name, pmk_text formula)
{
    pmk_number ignored;
    *made = (definition){.name = copy_text(name.at, name.length),
                         .name_length = name.length,
                         .formula = copy_text(formula.at, formula.length)};
    int result = pmk_formula_evaluate(made->formula, note_input, made, &ignored);
    made->is_parameter = made->input_count == 0 && result >= 0;
    return result != PMK_WHY(FORMULA);
}

void definition_free(definition *gone)
{
    for (size_t index = 0; index < gone->input_count; index++)
        free(gone->inputs[index]);
    free(gone->inputs);
    free(gone->name);
    free(gone->formula);
}

definition *plan_find(const metric_plan *plan, pmk_text name)
{
    for (size_t index = 0; index < plan->count; index++) {
        if (name.length == plan->all[index].name_length &&
            pmk_same_name(name, plan->all[index].name))
            return &plan->all[index];
    }
    return NULL;
}
