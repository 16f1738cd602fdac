#include "events/catalogue.h"

#include <assert.h>

#include "drivers/arm_pmu.h"
#include "drivers/dwt.h"
#include "drivers/iop310_pmon.h"
#include "drivers/riscv.h"
#include "drivers/systick.h"
#include "hosted/nearest.h"

struct catalogue_overrides catalogue_overrides;

const pmk_chip_names *catalogue_chip_at(size_t index)
{
    size_t built_in = 0;
    assert(index <= MOST_CHIPS);
    if (catalogue_overrides.chips[index] != NULL)
        return catalogue_overrides.chips[index];
    while (built_in < index && pmk_chips[built_in] != NULL)
        built_in++;
    return pmk_chips[built_in];
}

const pmk_kind *catalogue_kind_at(size_t index)
{
    assert(index < MOST_KINDS);
    if (catalogue_overrides.kinds[index] != NULL)
        return catalogue_overrides.kinds[index];
    return pmk_mapped_kinds[index] != NULL ? pmk_mapped_kinds[index]() : NULL;
}

const pmk_metric_name *catalogue_metrics(void)
{
    return catalogue_overrides.metrics;
}

const pmk_chip_names *catalogue_find_chip(const char *name, pmk_problem *problem)
{
    const pmk_chip_names *chip;
    pmk_nearest nearest;
    pmk_nearest_start(&nearest, pmk_text_of(name));
    for (size_t index = 0; (chip = catalogue_chip_at(index)) != NULL; index++) {
        if (pmk_same_name(pmk_text_of(name), chip->name))
            return chip;
        pmk_nearest_offer(&nearest, chip->name);
    }
    pmk_describe(problem, PMK_BAD_INPUT, "no chip '%s'", name);
    if (!pmk_nearest_suggest(&nearest, problem))
        pmk_problem_append(problem, "; pmukit list --chips shows them");
    return NULL;
}

const pmk_kind *catalogue_find_kind(pmk_text name, pmk_problem *problem)
{
    const pmk_kind *kind;
    pmk_describe(problem, PMK_BAD_INPUT, "no kind of unit '%.*s'; --pmu takes", (int)name.length,
                 name.at);
    for (size_t index = 0; (kind = catalogue_kind_at(index)) != NULL; index++) {
        if (pmk_same_name(name, kind->name))
            return kind;
        pmk_problem_append(problem, "%s %s", index > 0 ? "," : "", kind->name);
    }
    return NULL;
}

const unit_family *unit_family_of(const pmk_unit_type *type)
{
    static const unit_family families[] = {
        {&pmk_arm_driver, .has_arm_identity = true, .takes_arm_events = true},
        {&pmk_dwt_driver, .has_arm_identity = true},
        {&pmk_systick_driver, .has_arm_identity = true},
        {&pmk_riscv_driver, .counters_unknown = true},
        /* The 80312's mode decides what a counter sees. */
        {&pmk_iop310_pmon_driver, .mode_in_code = PMON_CODE_MODE},
        {0},
    };
    const unit_family *row = families;
    while (row->driver != NULL && row->driver != type->driver)
        row++;
    return row;
}

const pmk_chip_names *catalogue_identify_arm(uint32_t identity)
{
    const pmk_chip_names *chip;
    for (size_t index = 0; (chip = catalogue_chip_at(index)) != NULL; index++) {
        const pmk_unit_type *core = chip->chip->units[0].type;
        const unit_family *family = unit_family_of(core);
        if (core->identity == identity &&
            (identity != 0 ? family->has_arm_identity : family->takes_arm_events))
            break;
    }
    return chip;
}
