#include "offline/chip.h"

#include <stdlib.h>
#include <string.h>

#include "drivers/arm_pmu.h"
#include "drivers/riscv.h"

enum {
    MOST_RISCV_COUNTERS = 29
};

static int attach(target *self, const char *address, pmk_problem *problem)
{
    (void)address;
    return self->chip != NULL ? target_add_chip(self, NULL, false, problem) : 0;
}

static int map_unit(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem)
{
    (void)self;
    (void)problem;
    uint16_t block = unit->kind->block_size;
    unit->base = address + (block != 0 && address % block == 0 ? unit->kind->block_offset : 0);
    unit->route = &recorder_route;
    return 0;
}

static const target_scheme recording_scheme = {
    .name = "recorder", .attach = attach, .map_unit = map_unit};

static bool arm_runs_64_bit_code(const pmk_unit_type *type)
{
    /* These have a PMUv3 and no AArch64: the Cortex-R52, R52+ and A32. */
    bool only_32 =
        type->identity == 0x41D13 || type->identity == 0x41D16 || type->identity == 0x41D01;
    return type->span == 0 && (type->features & (ARM_V3 | ARM_UNLISTED)) != 0 && !only_32;
}

static bool runs_64_bit_code(const pmk_unit_type *type)
{
    static const struct {
        const pmk_driver *driver;
        bool (*test)(const pmk_unit_type *type); /* null if all of the family's cores may */
    } families[] = {{&pmk_arm_driver, arm_runs_64_bit_code}, {&pmk_riscv_driver, NULL}};
    for (size_t row = 0; row < PMK_LENGTH(families); row++) {
        if (families[row].driver == type->driver)
            return families[row].test == NULL || families[row].test(type);
    }
    return false;
}

int offline_open(offline_chip *made, const target_options *options, uint64_t bits,
                 pmk_problem *problem)
{
    *made = (offline_chip){0};
    if (options->chip == NULL && options->pmus.count == 0)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "name the chip with --chip; pmukit list --chips shows them");
    if (bits != 0 && bits != 32 && bits != 64)
        return pmk_fail(problem, PMK_BAD_INPUT, "--bits takes 32 or 64");
    made->on = target_open_with(&recording_scheme, "", options, problem);
    if (made->on == NULL)
        return -1;
    pmk_context *context = made->on->context;
    made->has_two_widths = runs_64_bit_code(context->units->type);
    if (bits == 64 && !made->has_two_widths)
        return pmk_fail(problem, PMK_BAD_INPUT, "the %s has only 32-bit registers: drop --bits",
                        context->units->kind->title);
    context->units->wide = made->has_two_widths && bits != 32;
    /* How many event counters a hart has is the vendor's choice, so all may be named. */
    if (context->units->type->counters == RISCV_COUNTERS(0))
        context->config.riscv_counters = MOST_RISCV_COUNTERS;
    for (pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        unit->route = &recorder_route;
        unit->link = &made->log;
        int error = unit->type->driver->probe(unit);
        if (error != 0)
            return pmk_fail(problem, PMK_FAILED, "%s: %s", unit->name, pmk_strerror(error));
        made->maps = reallocate(made->maps, made->map_count + 1, sizeof *made->maps);
        register_map_make(&made->maps[made->map_count++], unit);
    }
    return 0;
}

void offline_close(offline_chip *gone)
{
    pmk_problem ignored;
    target_close(gone->on, &ignored);
    register_maps_free(gone->maps, gone->map_count);
    recorder_free(&gone->log);
    *gone = (offline_chip){0};
}

const register_map *offline_map(const offline_chip *in, const pmk_unit *unit)
{
    const register_map *map = in->maps;
    while (map->unit != unit)
        map++;
    return map;
}
